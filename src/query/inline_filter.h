/* --no-inlines and --within: which copies of a function a query wants. */
#pragma once

#include "query/named.h"

struct inline_filter {
	const struct entry_query *query;
	named_function_vec hosts; /* the functions that `within` names, unless it is a glob */
};

struct inline_filter inline_filter_new(struct target *target, const struct entry_query *query);
void inline_filter_free(struct inline_filter *filter);

/* A site that is not wanted is counted in `misses`. */
bool inline_filter_wants(const struct inline_filter *filter, const struct site *site,
                         struct entry_misses *misses);

/* Removes the unwanted ones from sites that find_entries did not find. */
void filter_inlined_sites(struct target *target, const struct entry_query *query, site_vec *sites);
