#include "query/imports.h"

#include "target/symbols.h"

static bool is_in_image(const symbol_hit_vec *hits, const struct image *image)
{
	vec_for_each(hit, hits)
		if (hit->image == image)
			return true;
	return false;
}

/*
 * resolve_symbol takes only what is exported. Not every image keeps the symbols that tell, so they
 * are used only to choose among several.
 */
symbol_hit_vec import_definitions(struct target *target, const char *name)
{
	struct arena *arena = target_arena(target);
	symbol_hit_vec hits = target_symbols(target, NULL, MATCH_EXACT, name);
	symbol_hit_vec global = { 0 }, exported = { 0 };

	vec_for_each(hit, &hits)
		if (hit->symbol.binding != BINDING_LOCAL)
			vec_push_in(arena, &global, *hit);
	if (global.count < 2)
		return global;

	symbol_hit_vec exports =
		target_symbols(target, NULL, MATCH_EXACT, arena_concat(arena, "__ksymtab_", name));
	vec_for_each(hit, &global)
		if (is_in_image(&exports, hit->image))
			vec_push_in(arena, &exported, *hit);
	return exported.count ? exported : global;
}

string_vec importable_names(struct image_place at, struct arena *arena)
{
	struct symbol_group group = image_symbols_at(at.image, at.place);
	string_vec names = { 0 };

	for (size_t i = 0; i < group.count; i++) {
		const struct symbol *symbol = &group.symbols[i];

		if (symbol->place != at.place || symbol->binding == BINDING_LOCAL)
			continue;

		symbol_hit_vec definitions = import_definitions(at.image->target, symbol->name);
		if (is_in_image(&definitions, at.image))
			vec_push_in(arena, &names, symbol->name);
	}
	return names;
}
