#include "query/inline_filter.h"

#include "base/str.h"
#include "query/function_symbols.h"
#include "query/syscalls.h"
#include "target/symbols.h"

struct inline_filter inline_filter_new(struct target *target, const struct entry_query *query)
{
	struct inline_filter filter = { .query = query };

	if (query->within && !is_glob(query->within))
		find_named(target, query->image, query->within, &filter.hosts,
		           &(struct entry_misses){ 0 });
	return filter;
}

void inline_filter_free(struct inline_filter *filter)
{
	vec_free(&filter->hosts);
}

static bool symbol_matches(const char *glob, struct image *image, place_t place)
{
	struct symbol_group group = image_symbols_at(image, place);

	for (size_t i = 0; i < group.count; i++) {
		const char *name = group.symbols[i].name;
		if (glob_matches(glob, name) ||
		    glob_matches(glob, source_name(name, target_arena(image->target))) ||
		    syscall_matches(image->target, glob, name))
			return true;
	}
	return false;
}

/* Whether an instance, or one that it is inlined into, is the function that `within` names. */
static bool is_within(const struct inline_filter *filter, struct image *image,
                      const struct body *body, uint32_t index)
{
	for (; index != NO_PARENT; index = body->instances.items[index].parent) {
		if (glob_matches(filter->query->within,
		                 instance_function(image, body, index)->name))
			return true;
		vec_for_each(host, &filter->hosts)
			if (host->image == image && host->function &&
			    host->function->row.id == body->instances.items[index].function)
				return true;
	}
	return symbol_matches(filter->query->within, image, body->instances.items[0].entry);
}

static bool call_is_within(const struct inline_filter *filter, struct image_place call)
{
	const struct body *body = image_body_at(call.image, call.place);

	return body ? is_within(filter, call.image, body, innermost_instance(body, call.place))
	            : symbol_matches(filter->query->within, call.image, call.place);
}

bool inline_filter_wants(const struct inline_filter *filter, const struct site *site,
                         struct entry_misses *misses)
{
	const struct entry_query *query = filter->query;
	bool is_inlined = site_is_inlined(site);
	/* A direct call to a .part is what is left of an inlined header: it counts as inlined. */
	bool is_direct_call = !site->body && !site->is_entry;
	bool is_inside = !query->within;

	if (query->no_inlines && (is_inlined || is_direct_call)) {
		misses->inlined++;
		return false;
	}
	if (query->within && is_inlined)
		is_inside = is_within(filter, site->at.image, site->body,
		                      site->body->instances.items[site->instance].parent);
	else if (query->within && is_direct_call)
		is_inside = call_is_within(filter, site->at);
	misses->outside += !is_inside;
	return is_inside;
}

void filter_inlined_sites(struct target *target, const struct entry_query *query, site_vec *sites)
{
	CLEANUP(inline_filter_free) struct inline_filter filter = inline_filter_new(target, query);
	struct entry_misses ignored = { 0 };
	size_t kept = 0;

	vec_for_each(site, sites)
		if (inline_filter_wants(&filter, site, &ignored))
			sites->items[kept++] = *site;
	sites->count = kept;
}
