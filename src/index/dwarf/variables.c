/* Variables and parameters: their declarations, and their locations in one copy of the code. */
#include <dwarf.h>

#include "dwarf/lists.h"
#include "index/dwarf/worker.h"

static void evaluate(struct worker *worker, const struct die *die, struct bytes expression,
                     struct location *location)
{
	struct expression_context context = { die->unit, &worker->data, &worker->scratch,
		                              worker->frame_base };

	evaluate_expression(&context, expression, location);
}

static bool is_optimized_out(const struct location *location)
{
	return location->piece_count == 1 && location->pieces->base == BASE_OPTIMIZED_OUT;
}

static bool same_piece(const struct piece *a, const struct piece *b)
{
	return a == b ||
	       (a->size == b->size && a->base == b->base && a->in_memory == b->in_memory &&
	        a->loads == b->loads && a->load_size == b->load_size &&
	        a->bit_shift == b->bit_shift && a->bit_count == b->bit_count && a->reg == b->reg &&
	        a->place == b->place &&
	        memcmp(a->offsets, b->offsets, (a->loads + 1U) * sizeof(*a->offsets)) == 0);
}

/* Whether two list entries can be merged. Different expressions often give the same pieces. */
static bool continues(const struct location *last, const struct location *next)
{
	if (last->range.end != next->range.start || last->end_view != next->start_view ||
	    last->piece_count != next->piece_count)
		return false;
	for (size_t i = 0; i < last->piece_count; i++)
		if (!same_piece(&last->pieces[i], &next->pieces[i]))
			return false;
	return true;
}

static void add_location(struct worker *worker, const struct location *location)
{
	struct location *last = worker->locations.count ? vec_last(&worker->locations) : NULL;

	if (last && continues(last, location)) {
		last->range.end = location->range.end;
		last->end_view = location->end_view;
	} else if (!is_optimized_out(location)) {
		vec_push(&worker->locations, *location);
	}
}

static void read_location_list(struct worker *worker, const struct die *die)
{
	struct dwarf_list list;
	struct list_entry entry;

	for (list_locations(die, &list); list_next(&list, &entry);) {
		struct location location = { .start_view = (uint32_t)entry.start_view,
			                     .end_view = (uint32_t)entry.end_view };

		if (!range_of_addresses(&worker->code, entry.start, entry.end, &location.range) ||
		    (entry.start == entry.end && location.start_view >= location.end_view))
			continue;
		evaluate(worker, die, entry.expression, &location);
		add_location(worker, &location);
	}
}

static const struct piece *read_constant(struct worker *worker, const struct die *die)
{
	if (die_class(die, AT_CONST_VALUE) == FORM_CONSTANT)
		return simple_piece(&worker->scratch, BASE_CONSTANT,
		                    (int64_t)die_number(die, AT_CONST_VALUE));

	/* Else it is a string, or bytes that may be few enough to be a number. */
	struct bytes block = die_block(die, AT_CONST_VALUE);
	struct reader in = dwarf_reader_at(die->unit->file, block, 0);
	uint64_t value = read_fixed(&in, block.size);
	return simple_piece(&worker->scratch, in.failed ? BASE_IMPLICIT_POINTER : BASE_CONSTANT,
	                    (int64_t)value);
}

/* Leaves the variable as it is if the DIE has no location. */
static void read_locations(struct worker *worker, const struct die *die, struct variable *variable)
{
	struct location everywhere = { .piece_count = 1 };

	worker->locations.count = 0;
	if (die_class(die, AT_LOCATION) == FORM_BLOCK) {
		evaluate(worker, die, die_block(die, AT_LOCATION), &everywhere);
		if (!is_optimized_out(&everywhere))
			vec_push(&worker->locations, everywhere);
	} else if (die_has(die, AT_LOCATION)) {
		read_location_list(worker, die);
	} else if (die_has(die, AT_CONST_VALUE)) {
		everywhere.pieces = read_constant(worker, die);
		vec_push(&worker->locations, everywhere);
	}
	if (worker->locations.count) {
		variable->location_count = (uint32_t)worker->locations.count;
		variable->locations = arena_copy(&worker->scratch, worker->locations.items,
		                                 worker->locations.count * sizeof(struct location));
	}
}

/* Only a static's address, or a local constant, is the same in every copy of a function. */
static void read_shared_location(struct worker *worker, const struct die *die,
                                 struct variable *variable)
{
	if (variable->is_parameter ||
	    (die_class(die, AT_LOCATION) != FORM_BLOCK && !die_has(die, AT_CONST_VALUE)))
		return;
	read_locations(worker, die, variable);
	if (variable->location_count && !die_has(die, AT_CONST_VALUE) &&
	    (variable->locations->pieces->base != BASE_PLACE ||
	     !variable->locations->pieces->in_memory))
		variable->location_count = 0;
}

static struct variable read_declaration(struct worker *worker, const struct die *first)
{
	struct variable variable = {
		.is_parameter = die_tag(first) == DW_TAG_formal_parameter,
		.is_declaration = die_number(first, AT_DECLARATION) != 0,
	};
	const struct die *die = first;
	struct die linked;

	for (unsigned links = 0; links < MAX_LINKS; links++, die = &linked) {
		if (!variable.name)
			variable.name = die_string(die, AT_NAME);
		if (variable.type == VOID_TYPE)
			variable.type = type_of(&worker->types, die);
		if (!variable.line && !variable.is_parameter)
			variable.line = (uint32_t)die_number(die, AT_DECL_LINE);
		variable.is_external |= die_number(die, AT_EXTERNAL) != 0;

		die_ref next = die_origin(die);
		if (!next || !die_at(die->unit, next, &linked))
			break;
	}
	if (variable.name)
		dwarf_spend(&worker->dwarf, strlen(variable.name) / 8);
	return variable;
}

static struct found_variable *cache_declaration(struct worker *worker, const struct die *die)
{
	struct found_variable *found = arena_new(&worker->scratch, struct found_variable);

	found->variable = read_declaration(worker, die);
	read_shared_location(worker, die, &found->variable);
	map_slot(&worker->declarations, die_ref_of(die))->pointer = found;
	return found;
}

void worker_declare(struct worker *worker, struct origin *origin, const struct die *die)
{
	struct found_variable *found = cache_declaration(worker, die);

	/* An unnamed parameter still takes its place in the calling convention. */
	if (!found->variable.name) {
		origin->scope.has_own_convention |= found->variable.is_parameter;
		return;
	}
	found->origin = origin;
	found->index = origin->scope.variables.count;
	vec_push_in(&worker->scratch, &origin->scope.variables, found->variable);
}

void worker_declare_block(struct worker *worker, struct origin *origin, struct die *block,
                          unsigned depth)
{
	struct die child;

	die_for_each_child(&child, block) {
		if (die_tag(&child) == DW_TAG_lexical_block && depth < MAX_NESTING)
			worker_declare_block(worker, origin, &child, depth + 1);
		else if (die_tag(&child) == DW_TAG_variable && die_string(&child, AT_NAME))
			vec_push_in(&worker->scratch, &origin->inner,
			            read_declaration(worker, &child));
	}
}

/* The declaration at the end of a chain of abstract origins. */
static const struct found_variable *find_abstract(struct worker *worker, struct dwarf_unit *near,
                                                  die_ref ref)
{
	struct die die;

	for (unsigned links = 0;; links++) {
		const struct found_variable *found = map_get(&worker->declarations, ref).pointer;
		if (found)
			return found;
		if (!die_at(near, ref, &die))
			return NULL;
		ref = die_reference(&die, AT_ABSTRACT_ORIGIN);
		if (!ref || links == MAX_LINKS)
			return cache_declaration(worker, &die);
	}
}

bool worker_read_variable(struct worker *worker, const struct die *die,
                          struct found_variable *found)
{
	die_ref abstract = die_reference(die, AT_ABSTRACT_ORIGIN);
	const struct found_variable *declared =
		abstract ? find_abstract(worker, die->unit, abstract) : NULL;

	if (declared)
		*found = *declared;
	else
		*found = (struct found_variable){ .variable = read_declaration(worker, die) };
	if (!found->variable.name)
		return false;
	read_locations(worker, die, &found->variable);
	return true;
}

void order_parameters(variable_vec *variables, struct arena *arena)
{
	size_t first_local = 0, next = 0;

	while (first_local < variables->count && variables->items[first_local].is_parameter)
		first_local++;
	for (next = first_local; next < variables->count && !variables->items[next].is_parameter;)
		next++;
	if (next == variables->count)
		return;

	struct variable *ordered = arena_array(arena, struct variable, variables->count);
	next = 0;
	vec_for_each(variable, variables)
		if (variable->is_parameter)
			ordered[next++] = *variable;
	vec_for_each(variable, variables)
		if (!variable->is_parameter)
			ordered[next++] = *variable;
	variables->items = ordered;
	variables->capacity = variables->count;
}
