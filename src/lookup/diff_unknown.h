/* For diff.c: keeps a kernel's lack of DWARF from being reported as a change. */
#pragma once

#include "lookup/diff_sites.h"

/* Where one side lacks DWARF, drops the sites of the other that only DWARF finds. */
void keep_comparable_sites(struct comparison *comparison);

/* Turns the changes that a lack of DWARF can explain into CHANGE_UNKNOWN. */
void mark_unknown_changes(struct spec_diff *diff, const struct spec_summary *before,
                          const struct spec_summary *after, struct arena *arena);
