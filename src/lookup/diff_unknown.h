/* For diff.c: keeps a kernel's lack of DWARF from being reported as a change. */
#pragma once

#include "lookup/diff_sites.h"

/* Where one side lacks DWARF, drops the sites of the other that only DWARF finds. */
void keep_comparable_sites(struct comparison *comparison);

/* One spec on one kernel. */
struct known_side {
	struct target *target;
	planned_site_refs sites;
	const char *argument_error; /* an argument that is known not to exist; or NULL */
};

/* Turns the changes that a lack of DWARF can explain into CHANGE_UNKNOWN. */
void mark_unknown_changes(struct spec_diff *diff, const struct known_side *before,
                          const struct known_side *after, struct arena *arena);
