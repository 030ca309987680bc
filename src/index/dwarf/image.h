/*
 * Indexes DWARF sections that are already in memory: reads the units in parallel, then joins them.
 */
#pragma once

#include "base/error.h"
#include "base/runner.h"
#include "dwarf/unit.h"
#include "facts/image.h"
#include "index/dwarf/frames.h"

struct dwarf_sections {
	struct dwarf_file file;
	struct dwarf_file dwz; /* empty if there is none */
	struct frame_section frames;
	const section_vec *sections; /* at the addresses that the DWARF uses */
	string_vec only_functions;   /* if there are any, units without them are left empty */
};

/* Like index_dwarf. The facts do not point into `input`. */
MUST_CHECK struct error *index_dwarf_sections(struct dwarf_sections *input, struct runner *runner,
                                              struct image_facts *facts);
