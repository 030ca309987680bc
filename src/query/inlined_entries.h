/*
 * Chooses where to probe an inlined copy whose entry gcc duplicated, so that a call is one hit.
 *
 * Each duplicate is the entry on a path of its own. But an entry that no instruction follows in its
 * basic block has the address of the next block, which other paths jump to. Its probe then goes on
 * the last instruction of its own block.
 */
#pragma once

#include "query/site.h"

/*
 * `named` is the entry that the copy's DIE names. Appends all of the copy's entries to a heap
 * vector, or none if it has only that one.
 */
void add_duplicated_entries(const struct site *named, site_vec *entries);
