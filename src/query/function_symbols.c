#include "query/function_symbols.h"

#include "base/str.h"
#include "query/sections.h"
#include "target/symbols.h"

#define DESCRIPTORS ".opd"

/* The linker script's bounds, as in _stext, __sched_text_start and __start_rodata. */
static bool is_section_boundary(const char *name)
{
	return name[0] == '_' &&
	       (ends_with(name, "text") || ends_with(name, "_start") || ends_with(name, "_end") ||
	        ends_with(name, "_begin") || starts_with(name, "__start_") ||
	        starts_with(name, "__stop_") || starts_with(name, "__end_"));
}

/* Whether a symbol that starts before `place` covers it. Only labels can lie between. */
static bool is_inside_sized_symbol(struct image *image, place_t place)
{
	while (place_offset(place) > 0) {
		struct symbol_group group = image_symbols_at(image, place - 1);
		uint32_t size = group_size(group);

		if (!group.count)
			break;
		if (size)
			return group.symbols[0].place + size > place;
		place = group.symbols[0].place;
	}
	return false;
}

bool has_descriptors(struct image *image)
{
	return image->arch->may_use_descriptors && section_start(image, DESCRIPTORS) != NOWHERE;
}

bool symbol_is_entry(struct image *image, const struct symbol *symbol)
{
	const struct section *section = section_at(image, symbol->place);
	enum symbol_role role = symbol_role(symbol->name);

	if (section && symbol->type == SYMBOL_FUNCTION && streq(section->name, DESCRIPTORS))
		return true;
	if (!section || !section->is_code || place_offset(symbol->place) >= section->size ||
	    symbol->type == SYMBOL_OBJECT || role == ROLE_COLD || role == ROLE_PADDING)
		return false;
	if (symbol->type == SYMBOL_FUNCTION)
		return true;
	/*
	 * Entries in assembly can be STT_NOTYPE: with a size from SYM_CODE_END, or none in old
	 * kernels.
	 */
	if (symbol->name[0] == '.' || symbol->name[0] == '$')
		return false;
	return symbol->size ||
	       (symbol->binding != BINDING_LOCAL && !is_section_boundary(symbol->name) &&
	        !is_inside_sized_symbol(image, symbol->place));
}

string_vec profiled_names(const char *name, struct arena *arena)
{
	const char *suffix = ends_with(name, PROFILED_SUFFIX) ? "" : PROFILED_SUFFIX;
	string_vec names = { 0 };

	if (is_glob(name))
		return names;
	if (*suffix)
		vec_push_in(arena, &names, arena_concat(arena, name, suffix));
	vec_push_in(arena, &names, arena_concat(arena, "_", name, suffix));
	vec_push_in(arena, &names, arena_concat(arena, "__", name, suffix));
	if (starts_with(name, "__") && *suffix)
		vec_push_in(arena, &names, arena_concat(arena, name + 2, suffix));
	return names;
}
