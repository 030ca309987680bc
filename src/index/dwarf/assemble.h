/* Joins the units of an image: assigns its ids, and builds the tables that span units. */
#pragma once

#include "base/runner.h"
#include "index/dwarf/frames.h"
#include "index/dwarf/unit_facts.h"

struct assembly_input {
	struct unit_facts *units;
	size_t unit_count;
	struct frame_section frames;
	struct address_map code;
	bool lacks_units; /* some were left empty */
};

/* Modifies the units. `facts->types` must be complete. The ids do not depend on timing. */
void assemble_debug_facts(const struct assembly_input *input, struct runner *runner,
                          struct image_facts *facts);
