/* Finds the sites that a spec names. Whether the kernel accepts them is for placement.h. */
#pragma once

#include "plan/spec.h"
#include "query/line_sites.h"
#include "query/suggestions.h"

struct site_options {
	const char *within; /* a glob, or NULL */
	bool no_inlines;
	bool may_forget_code; /* as in struct entry_query */
	struct sources sources;
	struct suggester *suggester; /* if a run of specs shares one */
	/*
	 * If not NULL: the index of the first of the spec's functions to try. It is set to that of
	 * the one that exists, or to their count if none does.
	 */
	size_t *alternative;
};

/*
 * Sets `sites`, in `arena`, sorted by image, then place. Finding none is an error. If the sites
 * will miss calls, as a return probe misses inlined ones, a warning is appended to `notes`.
 */
MUST_CHECK struct error *spec_sites(struct target *target, const struct spec *spec,
                                    const struct site_options *options, struct arena *arena,
                                    site_vec *sites, string_vec *notes);
