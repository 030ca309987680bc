/* find_callees of query/calls.h. */
#include "query/calls.h"
#include "query/function_symbols.h"
#include "query/imports.h"
#include "query/split_functions.h"
#include "query/symbolize.h"
#include "target/calls.h"
#include "target/jumps.h"
#include "target/symbols.h"

struct search {
	struct arena *arena;
	site_vec found;
	site_vec through_pointers;
};

static void search_free(struct search *search)
{
	vec_free(&search->found);
	vec_free(&search->through_pointers);
}

static struct range symbol_extent(struct symbol_group group)
{
	place_t start = group.symbols->place;

	return (struct range){ start, group_size(group) ? start + group_size(group) : group.end };
}

/* Without debug info: the symbol, and the .cold symbol that it jumps into. */
static range_vec symbol_code(struct image_place at, struct arena *arena)
{
	struct symbol_group group = image_symbols_at(at.image, at.place);
	range_vec code = { 0 };

	if (!group.count)
		return code;
	vec_push_in(arena, &code, symbol_extent(group));

	jump_vec jumps = image_jumps_in(at.image, code.items[0], arena);
	vec_for_each(jump, &jumps) {
		if (!jump->target || ranges_hold(code.items, code.count, jump->target))
			continue;
		group = image_symbols_at(at.image, jump->target);
		if (group.count && symbol_role(group.symbols->name) == ROLE_COLD)
			vec_push_in(arena, &code, symbol_extent(group));
	}
	return code;
}

static range_vec code_of(const struct site *copy, struct arena *arena)
{
	if (!copy->body)
		return symbol_code(copy->at, arena);

	const struct instance *instance = &copy->body->instances.items[copy->instance];
	size_t count = instance->range_count;
	return (range_vec){ arena_copy(arena, instance->ranges, count * sizeof(struct range)),
		            count, count };
}

/* Of aliases, the one that the kernel prints; but a function before a section's label. */
static const char *function_name_at(struct image *image, place_t place)
{
	struct symbol_group group = image_symbols_at(image, place);

	for (size_t i = 0; i < group.count; i++)
		if (group.symbols[i].place == place && symbol_is_entry(image, &group.symbols[i]))
			return group.symbols[i].name;
	return symbol_offset_at(image, place).symbol;
}

static const struct site *callee_of(struct image *image, const struct call *call,
                                    struct arena *arena)
{
	struct site *callee = arena_new(arena, struct site);

	callee->is_entry = true;
	if (call->import) {
		symbol_hit_vec definitions = import_definitions(image->target, call->import);

		callee->function = call->import;
		if (definitions.count == 1)
			callee->at = (struct image_place){ definitions.items->image,
				                           definitions.items->symbol.place };
	} else {
		callee->function = source_name(function_name_at(image, call->callee), arena);
		callee->at = (struct image_place){ image, call->callee };
	}
	return callee;
}

static void add_calls(struct search *search, const struct site *copy)
{
	struct image *image = copy->at.image;
	range_vec code = code_of(copy, search->arena);

	vec_for_each(range, &code) {
		call_vec calls = image_calls_in(image, *range, search->arena);

		vec_for_each(call, &calls) {
			if (call_is_direct(call))
				vec_push(&search->found,
				         call_site(image, call,
				                   callee_of(image, call, search->arena)));
			else
				vec_push(&search->through_pointers,
				         { .at = { image, call->place }, .function = "" });
		}
	}
}

static void add_inlined_copies(struct search *search, const struct site *host)
{
	const struct body *body = host->body;

	for (uint32_t i = host->instance + 1; body && i < body->instances.count; i++) {
		const struct instance *copy = &body->instances.items[i];

		if (copy->parent == host->instance && !is_inlined_part(body, i))
			vec_push(&search->found,
			         { .at = { host->at.image, copy->entry },
			           .view = copy->entry_view,
			           .body = body,
			           .instance = i,
			           .function = instance_function(host->at.image, body, i)->name,
			           .is_entry = true });
	}
}

struct error *find_callees(struct target *target, const struct entry_query *query,
                           struct arena *arena, struct callees *found)
{
	CLEANUP(search_free) struct search search = { .arena = arena };
	struct entry_query all_code = *query;
	struct entry_misses misses = { 0 };
	site_vec copies = { 0 };

	all_code.with_split_parts = true;
	find_entries(target, &all_code, arena, &copies, &misses);
	if (!copies.count)
		return no_entries_error(target, query, &misses);
	vec_for_each(copy, &copies) {
		TRY(image_require(copy->at.image, FACT_CALLS));
		add_calls(&search, copy);
		if (!query->no_inlines)
			add_inlined_copies(&search, copy);
	}
	/* A copy that is inlined into another copy shares its code. */
	vec_sort_unique(&search.found, compare_sites);
	vec_sort_unique(&search.through_pointers, compare_sites);
	vec_copy_in(arena, &found->sites, &search.found);
	found->through_pointers = search.through_pointers.count;
	return NULL;
}
