/*
 * Chooses where to probe an inlined copy, so that a call is one hit.
 *
 * gcc may duplicate the entry. Each duplicate is the entry on a path of its own. But an entry that
 * no instruction follows in its basic block has the address of the next block, which other paths
 * jump to. Its probe then goes on the last instruction of its own block.
 */
#pragma once

#include "query/site.h"

/*
 * `named` is the entry that the copy's DIE names. Appends all of the copy's entries to a heap
 * vector, or none if it has only that one.
 */
void add_duplicated_entries(const struct site *named, site_vec *entries);

/*
 * clang's range for a copy that starts a basic block begins with the nops that align that block.
 * Calls that jump to the block never run them. Returns the block's start then, else the entry.
 */
place_t entry_past_alignment(const struct site *named);
