#include "index/dwarf/unit_filter.h"

#include <dwarf.h>

#include "base/string_list.h"

/* After LTO or dwz, a function's name may be in another unit than its code. */
static bool refers_to_other_units(const struct dwarf_unit *unit)
{
	static const enum attribute_name links[] = { AT_ABSTRACT_ORIGIN, AT_SPECIFICATION,
		                                     AT_IMPORT };

	vec_for_each(abbrev, &unit->abbrevs) {
		for (size_t i = 0; abbrev->tag && i < ARRAY_SIZE(links); i++) {
			uint8_t index = abbrev->attribute_of[links[i]];

			if (index && abbrev->attributes[index].form.class != FORM_UNIT_REFERENCE)
				return true;
		}
	}
	return false;
}

static bool is_aggregate(const struct die *die)
{
	return die_tag(die) == DW_TAG_structure_type || die_tag(die) == DW_TAG_union_type ||
	       die_tag(die) == DW_TAG_enumeration_type;
}

static bool has_name_among(const struct die *die, string_vec functions)
{
	return ends_with_any(die_string(die, AT_NAME) ?: "", functions);
}

/* Every caller's unit declares a function, so a declaration counts only if a copy refers to it. */
static bool defines_one_of(const struct die *die, string_vec functions)
{
	die_ref link = die_origin(die);
	struct die origin;

	if (link && die_at(die->unit, link, &origin) && die_has(&origin, AT_DECLARATION) &&
	    has_name_among(&origin, functions))
		return true;
	return die_has(die, AT_NAME) && !die_has(die, AT_DECLARATION) &&
	       has_name_among(die, functions);
}

bool unit_may_have_functions(const struct die *root, string_vec functions)
{
	struct dwarf_unit *unit = root->unit;
	const uint8_t *at = root->end, *end = unit->bytes.data + unit->bytes.size;
	struct die die = { .unit = unit };

	/* A Rust function is known by its path, which no one DIE has. */
	if (unit->is_rust || refers_to_other_units(unit))
		return true;
	while (at < end) {
		bool is_null_entry = !die_step(&die, at);

		at = die.end;
		if (is_null_entry)
			continue;
		if ((die_tag(&die) == DW_TAG_subprogram ||
		     die_tag(&die) == DW_TAG_inlined_subroutine) &&
		    defines_one_of(&die, functions))
			return true;
		if (is_aggregate(&die) && die.abbrev->has_children)
			at = die_skip_children(&die);
	}
	return false;
}
