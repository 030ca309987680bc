/* Finds the sites of a C label. */
#pragma once

#include "query/site.h"

/*
 * FUNC:LABEL, given the entries of the function's copies and .parts. Appends to `sites`, in
 * `arena`; finding none is an error. `notes` gets a warning if they may miss a pass of the label,
 * or fire for another.
 */
MUST_CHECK struct error *label_sites(const site_vec *entries, const char *name, struct arena *arena,
                                     site_vec *sites, string_vec *notes);
