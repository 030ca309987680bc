#include "index/dwarf/rust_paths.h"

#include <dwarf.h>

#include "base/str.h"

/* A method is declared in its type, and an enum's variant is a struct in the enum. */
static bool is_path_segment(unsigned tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

static void scan(struct rust_paths *paths, struct die *parent, const char *prefix, unsigned depth)
{
	struct die child;

	die_for_each_child(&child, parent) {
		const char *name = die_string(&child, AT_NAME);
		unsigned tag = die_tag(&child);

		if (!name ||
		    !(is_path_segment(tag) || tag == DW_TAG_subprogram || tag == DW_TAG_variable))
			continue;
		map_slot(&paths->prefixes, die_ref_of(&child))->pointer = (void *)prefix;
		if (is_path_segment(tag) && depth < MAX_NESTING &&
		    dwarf_spend(parent->unit->dwarf, (strlen(prefix) + strlen(name)) / 8))
			scan(paths, &child, arena_concat(&paths->arena, prefix, name, "::"),
			     depth + 1);
	}
}

const char *rust_path_of(struct rust_paths *paths, const struct die *die)
{
	const char *name = die_string(die, AT_NAME);
	struct die root;

	if (likely(!die->unit->is_rust) || !name)
		return name;
	if (map_add(&paths->units, die->unit->start) && die_at(die->unit, die->unit->root, &root))
		scan(paths, &root, "", 0);

	const char *prefix = map_get(&paths->prefixes, die_ref_of(die)).pointer;
	return prefix && dwarf_spend(die->unit->dwarf, (strlen(prefix) + strlen(name)) / 8)
	               ? arena_concat(&paths->arena, prefix, name)
	               : name;
}

const char *rust_function_name(const char *path, struct arena *arena)
{
	char *name = arena_strdup(arena, path), *out = name;
	size_t depth = 0;

	for (const char *in = path; *in; in++) {
		if (*in == '<') {
			depth++;
		} else if (depth) {
			/* The arrow in `fn() -> T` closes nothing. */
			depth -= *in == '>' && in[-1] != '-';
		} else if (starts_with(in, "::{impl#")) {
			in += strlen("::") + strcspn(in + strlen("::"), ":") - 1;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return name;
}

void rust_paths_free(struct rust_paths *paths)
{
	arena_free(&paths->arena);
	map_free(&paths->units);
	map_free(&paths->prefixes);
}
