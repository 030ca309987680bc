#include "lookup/calls.h"

#include "base/str.h"
#include "facts/clone_suffix.h"
#include "query/btf_functions.h"
#include "query/search_scope.h"
#include "target/symbols.h"

static struct error *parse_operand(struct target *target, const char *operand,
                                   struct entry_query *query)
{
	struct arena *arena = target_arena(target);
	const char *module = module_prefix(operand, arena);
	const char *name = module ? operand + strlen(module) + 1 : operand;
	const char *at = strchr(name, '@');

	query->name = at ? arena_strndup(arena, name, (size_t)(at - name)) : name;
	query->file = at ? at + 1 : NULL;
	if (!*query->name || (at && !*query->file))
		return error_new("expected [MOD:]FUNC[@SRC]");
	return module ? target_find_image(target, module, &query->image) : NULL;
}

/* Of the names at the callee's place, the one of the function that was asked for. */
static const char *symbol_of(const struct site *callee, struct arena *arena)
{
	struct symbol_group group = callee->at.image
	                                    ? image_symbols_at(callee->at.image, callee->at.place)
	                                    : (struct symbol_group){ 0 };

	for (size_t i = 0; i < group.count; i++)
		if (streq(source_name(group.symbols[i].name, arena), site_name(callee)))
			return group.symbols[i].name;
	return group.count ? group.symbols->name : callee->function;
}

static struct frame caller_of(const struct site *site)
{
	struct image *image = site->at.image;

	if (site->callee)
		return (struct frame){ site_at(image, site->at.place).function, site->file,
			               site->line };

	const struct instance *copy = &site->body->instances.items[site->instance];
	return (struct frame){
		instance_function(image, site->body, copy->parent)->name,
		file_path(image, copy->call_file),
		copy->call_line,
	};
}

static void note_missing_dwarf(struct image *image, struct arena *arena, string_vec *notes)
{
	if (!image || image_has(image, FACT_INLINED_COPIES) || !image_has(image, FACT_SYMBOLS))
		return;

	const char *note = missing_dwarf_note(image, arena);
	vec_for_each(known, notes)
		if (streq(*known, note))
			return;
	vec_push_in(arena, notes, note);
}

static void list_sites(struct target *target, const site_vec *sites, struct call_listing *listing)
{
	struct arena *arena = target_arena(target);

	note_missing_dwarf(target_image_without_dwarf(target, NULL), arena, &listing->notes);
	vec_for_each(site, sites) {
		if (site == sites->items || site->at.image != site[-1].at.image)
			note_missing_dwarf(site->at.image, arena, &listing->notes);
		vec_push_in(arena, &listing->calls,
		            { *site, symbol_offset_at(site->at.image, site->at.place),
		              caller_of(site),
		              site->callee ? symbol_of(site->callee, arena) : NULL });
	}
}

struct error *list_callers(struct target *target, struct suggester *suggester, const char *operand,
                           struct call_options options, struct call_listing *listing)
{
	struct arena *arena = target_arena(target);
	struct entry_query query = { .within = options.within,
		                     .no_inlines = options.no_inlines,
		                     .one_per_copy = true,
		                     .suggester = suggester };
	struct entry_misses misses = { 0 };
	site_vec sites = { 0 };

	TRY(parse_operand(target, operand, &query));
	TRY(find_callers(target, &query, arena, &sites, &misses, &listing->notes));
	list_sites(target, &sites, listing);
	if (sites.count)
		return NULL;

	struct error *why = no_callers_error(target, &query, &misses);
	if (!misses.uncalled && !misses.outside)
		return why;
	vec_push_in(arena, &listing->notes, arena_printf(arena, "%s; %s", why->message, why->hint));
	error_free(why);
	return NULL;
}

struct error *list_callees(struct target *target, struct suggester *suggester, const char *operand,
                           struct call_options options, struct call_listing *listing)
{
	struct arena *arena = target_arena(target);
	struct entry_query query = { .within = options.within,
		                     .no_inlines = options.no_inlines,
		                     .suggester = suggester };
	struct callees found;

	TRY(parse_operand(target, operand, &query));
	TRY(find_callees(target, &query, arena, &found));
	list_sites(target, &found.sites, listing);
	if (found.through_pointers)
		vec_push_in(arena, &listing->notes,
		            arena_printf(arena, "it also makes %zu call%s through a pointer",
		                         found.through_pointers, plural(found.through_pointers)));
	return NULL;
}

const char *call_kind_name(const struct site *call)
{
	if (!call->callee)
		return "inlined";
	return call->call_flags & CALL_IS_TAIL ? "tail-call" : "call";
}
