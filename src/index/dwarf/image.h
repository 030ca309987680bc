/* An image's DWARF, as plain bytes, to its debug facts. */
#pragma once

#include "base/error.h"
#include "base/runner.h"
#include "dwarf/unit.h"
#include "facts/image.h"
#include "index/dwarf/frames.h"

struct debug_input {
	struct dwarf_file file;
	struct dwarf_file alternate; /* empty if there is none */
	struct frame_section frames;
	const section_vec *sections; /* at the addresses that the DWARF uses */
};

/* As index_debug. The facts keep nothing of `input`. */
MUST_CHECK struct error *index_dwarf(struct debug_input *input, struct runner *runner,
                                     struct image_facts *facts);
