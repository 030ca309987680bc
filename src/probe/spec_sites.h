/* The place of a spec to its sites, before the kernel has a say. */
#pragma once

#include "probe/spec.h"
#include "query/line_sites.h"

struct site_options {
	const char *within; /* a glob, or NULL */
	bool no_inlines;
	struct sources sources;
};

/*
 * Sets `sites`, in `arena`, sorted by image, then place. Finding none is an error. Warnings, such
 * as the calls that a return probe misses, are appended to `notes`.
 */
MUST_CHECK struct error *spec_sites(struct target *target, const struct spec *spec,
                                    const struct site_options *options, struct arena *arena,
                                    site_vec *sites, text_vec *notes);
