#include "lookup/sym.h"

#include "base/map.h"
#include "base/str.h"
#include "query/entries.h"
#include "query/function_symbols.h"
#include "query/match.h"
#include "query/rust_symbols.h"
#include "query/search_scope.h"
#include "query/sections.h"
#include "query/symbolize.h"
#include "query/syscalls.h"
#include "target/debug.h"
#include "target/symbols.h"

struct search {
	struct target *target;
	struct arena *arena;
	symbol_info_vec *found;
	struct map has_symbol; /* the struct function of each symbol that was found */
};

static const struct function *function_at(struct image *image, place_t place)
{
	const struct body *body = body_holding(image, place);

	return body ? instance_function(image, body, 0) : NULL;
}

static size_t count_inlined(struct image *image, const struct function *function)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct entry_query query = { .name = function->name, .image = image, .one_per_copy = true };
	site_vec entries = { 0 };
	size_t count = 0;

	find_entries(image->target, &query, &scratch, &entries, NULL);
	vec_for_each(entry, &entries)
		count += site_is_inlined(entry) && site_function(entry) == function;
	return count;
}

static void set_function(struct symbol_info *info, const struct function *function)
{
	info->function = function;
	info->source = file_path(info->image, function->file);
	info->inlined_copies = count_inlined(info->image, function);
}

/* Static functions may share a name; the debug info, where there is any, tells them apart. */
static void add_clones(struct search *search, struct symbol_info *info, enum match match,
                       const char *name)
{
	symbol_hit_vec hits = target_symbols(search->target, info->image, match, name);

	vec_for_each(hit, &hits)
		if (hit->symbol.type == SYMBOL_FUNCTION && !streq(hit->symbol.name, info->name) &&
		    function_at(info->image, hit->symbol.place) == info->function)
			vec_push_in(search->arena, &info->clones, hit->symbol.name);
}

static void add_symbol(struct search *search, const struct symbol_hit *hit)
{
	const struct symbol *symbol = &hit->symbol;
	const struct section *section = section_at(hit->image, symbol->place);
	struct symbol_group group = image_symbols_at(hit->image, symbol->place);
	const struct function *function = function_at(hit->image, symbol->place);
	struct symbol_info info = {
		.image = hit->image,
		.name = symbol->name,
		.symbol = symbol,
		.section = section ? section->name : "?",
		.start = place_address(hit->image, symbol->place),
		.size = symbol->size ?: MAX(group.end, symbol->place) - symbol->place,
	};

	for (size_t i = 0; i < group.count; i++)
		if (!streq(group.symbols[i].name, symbol->name))
			vec_push_in(search->arena, &info.aliases, group.symbols[i].name);
	vec_sort(&info.aliases, compare_strings);
	if (function) {
		set_function(&info, function);
		map_add(&search->has_symbol, (uintptr_t)function);
	}
	if (symbol->type == SYMBOL_FUNCTION) {
		const char *stem = source_name(symbol->name, search->arena);

		add_clones(search, &info, MATCH_PREFIX, arena_printf(search->arena, "%s.", stem));
	}
	vec_push_in(search->arena, search->found, info);
}

static void add_symbols(struct search *search, struct image *only, const char *name)
{
	bool glob = is_glob(name);
	const char *clones = arena_printf(search->arena, "%s.%s", name, glob ? "*" : "");
	symbol_hit_vec hits = target_symbols(search->target, only, match_for(name), name);

	vec_for_each(hit, &hits)
		if (symbol_role(hit->symbol.name) != ROLE_PADDING ||
		    symbol_role(name) == ROLE_PADDING)
			add_symbol(search, hit);
	hits = rust_symbols(search->target, only, name);
	vec_for_each(hit, &hits)
		add_symbol(search, hit);
	hits = target_symbols(search->target, only, glob ? MATCH_GLOB : MATCH_PREFIX, clones);
	vec_for_each(hit, &hits)
		if (!glob_matches(name, hit->symbol.name) &&
		    symbol_role(hit->symbol.name) != ROLE_PADDING)
			add_symbol(search, hit);
}

static void add_inlined(struct search *search, struct image *only, const char *name)
{
	function_hit_vec hits = target_functions(search->target, only, match_for(name), name);

	vec_for_each(hit, &hits) {
		const struct function *function = image_function(hit->image, hit->row.id);
		struct symbol_info info = { .image = hit->image, .name = function->name };

		if (map_get(&search->has_symbol, (uintptr_t)function).number)
			continue;
		set_function(&info, function);
		if (info.inlined_copies)
			vec_push_in(search->arena, search->found, info);
	}
}

/* A glob that matches both names of a renamed call has its entry point already. */
static void add_syscalls(struct search *search, struct image *only, const char *name)
{
	syscall_hit_vec calls = find_syscalls(search->target, only, match_for(name), name);

	vec_for_each(call, &calls) {
		bool is_listed = false;

		vec_for_each(info, search->found)
			is_listed |= info->image == call->entry->image &&
			             streq(info->name, call->entry->symbol.name);
		if (!is_listed)
			add_symbols(search, only, call->entry->symbol.name);
	}
}

static void add_named(struct search *search, const image_vec *scope, const char *name)
{
	vec_for_each(image, scope) {
		add_symbols(search, *image, name);
		if (starts_with(name, "sys_"))
			add_syscalls(search, *image, name);
		add_inlined(search, *image, name);
	}
}

static int compare_infos(const void *a, const void *b)
{
	const struct symbol_info *x = a, *y = b;
	int order = compare_images(x->image, y->image) ?: strcmp(x->name, y->name);

	if (order)
		return order;
	if (x->symbol || y->symbol)
		return COMPARE(x->symbol ? x->symbol->place : UINT64_MAX,
		               y->symbol ? y->symbol->place : UINT64_MAX);
	return strcmp(x->source ?: "", y->source ?: "")
	               ?: COMPARE(x->function->line, y->function->line);
}

struct error *find_symbol_info(struct target *target, struct suggester *suggester, const char *name,
                               symbol_info_vec *found)
{
	struct search search = { .target = target, .arena = target_arena(target), .found = found };
	image_vec scope;

	*found = (symbol_info_vec){ 0 };
	TRY(search_scope_of_name(target, &name, &scope));
	add_named(&search, &scope, name);

	string_vec others = profiled_names(name, search.arena);
	for (size_t i = 0; i < others.count && !found->count; i++)
		add_named(&search, &scope, others.items[i]);
	map_free(&search.has_symbol);
	vec_sort(found, compare_infos);
	return found->count ? NULL
	                    : not_in_scope(target, &scope, suggester, "symbol or function", name);
}

const char *symbol_type_name(const struct symbol *symbol)
{
	if (symbol->type == SYMBOL_FUNCTION)
		return "function";
	return symbol->type == SYMBOL_OBJECT ? "object" : "label";
}

const char *symbol_binding_name(const struct symbol *symbol)
{
	if (symbol->binding == BINDING_GLOBAL)
		return "global";
	return symbol->binding == BINDING_WEAK ? "weak" : "local";
}
