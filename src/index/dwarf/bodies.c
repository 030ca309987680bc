/* Reads one out-of-line function: the instances that are inlined into it, and their scopes. */
#include <dwarf.h>

#include "dwarf/lists.h"
#include "index/dwarf/worker.h"

/* The current position in the function's tree of DIEs. */
struct level {
	const struct origin *origin;
	uint32_t instance;
	uint32_t outermost; /* the instance's scope */
	uint32_t scope;
	const struct die *block; /* the scope's DIE, unless it is the outermost */
	unsigned depth;
};

static void read_children(struct worker *worker, struct die *parent, struct level level);

/* Fills `worker->ranges`, omitting the ranges of code that the linker discarded. */
static void read_ranges(struct worker *worker, const struct die *die)
{
	struct dwarf_list list;
	struct list_entry entry;
	struct range range;

	worker->ranges.count = 0;
	for (list_ranges(die, &list); list_next(&list, &entry);)
		if (range_of_addresses(&worker->code, entry.start, entry.end, &range))
			vec_push(&worker->ranges, range);
}

static const struct range *copy_ranges(struct worker *worker, struct arena *arena, uint32_t *count)
{
	*count = (uint32_t)worker->ranges.count;
	return arena_copy(arena, worker->ranges.items, *count * sizeof(struct range));
}

/* Call read_ranges first. The entry is in the first range, even if a cold one lies lower. */
static place_t read_entry(struct worker *worker, const struct die *die)
{
	place_t start = worker->ranges.count ? worker->ranges.items[0].start : NOWHERE;

	if (die_has(die, AT_LOW_PC))
		start = place_of_address(&worker->code, die_address(die, AT_LOW_PC)) ?: start;
	if (die_class(die, AT_ENTRY_PC) == FORM_CONSTANT)
		return start == NOWHERE ? NOWHERE : start + (uint32_t)die_number(die, AT_ENTRY_PC);
	if (die_has(die, AT_ENTRY_PC))
		return place_of_address(&worker->code, die_address(die, AT_ENTRY_PC)) ?: start;
	return start;
}

static void read_call_site(struct worker *worker, const struct die *die,
                           const struct origin *origin, struct instance *instance)
{
	const struct function *function =
		&worker->facts->functions.items[origin->function].function;

	instance->call_file =
		die_has(die, AT_CALL_FILE)
			? worker_file(worker, die->unit, die_number(die, AT_CALL_FILE))
			: NO_FILE;
	instance->call_line = (uint32_t)die_number(die, AT_CALL_LINE);
	instance->called_from_definition = instance->call_line &&
	                                   instance->call_line == function->line &&
	                                   instance->call_file == function->file &&
	                                   die_number(die, AT_CALL_COLUMN) == origin->column;
}

static uint32_t add_outermost_scope(struct worker *worker, const struct die *die,
                                    const struct origin *origin, uint32_t instance)
{
	struct scope *scope = vec_push(&worker->scopes, origin->scope);
	variable_vec *variables = &scope->variables;

	scope->instance = instance;
	scope->has_own_convention |= die_number(die, AT_CALLING_CONVENTION) > DW_CC_normal;
	if (!dwarf_spend(&worker->dwarf, variables->count))
		variables->count = 0;
	variables->items = arena_copy(&worker->scratch, variables->items,
	                              variables->count * sizeof(struct variable));
	variables->capacity = variables->count;
	return (uint32_t)worker->scopes.count - 1;
}

static bool is_described(struct worker *worker, const struct level *level,
                         const struct variable *wanted)
{
	if (!dwarf_spend(&worker->dwarf, (worker->scopes.count - level->outermost) / 8))
		return true;
	for (size_t i = level->outermost; i < worker->scopes.count; i++) {
		const struct scope *scope = &worker->scopes.items[i];

		if (scope->instance != level->instance)
			continue;
		vec_for_each(variable, &scope->variables)
			if (variable->name == wanted->name && variable->line == wanted->line)
				return true;
	}
	return false;
}

/* A variable that clang omitted from this copy still shadows others, so add a block for it. */
static void add_omitted_variables(struct worker *worker, const struct level *level)
{
	struct scope block = { .instance = level->instance, .parent = level->outermost };

	if (!level->origin->inner.count || !dwarf_spend(&worker->dwarf, level->origin->inner.count))
		return;
	vec_for_each(variable, &level->origin->inner)
		if (!is_described(worker, level, variable))
			vec_push_in(&worker->scratch, &block.variables, *variable);
	vec_push(&worker->scopes, block);
}

/* False if it has no code. */
static bool read_instance(struct worker *worker, struct die *die, uint32_t parent, unsigned depth)
{
	read_ranges(worker, die);

	struct instance instance = { .parent = parent,
		                     .entry = read_entry(worker, die),
		                     .entry_view = (uint32_t)die_number(die, AT_ENTRY_VIEW) };
	const struct origin *origin = instance.entry == NOWHERE ? NULL : worker_origin(worker, die);
	if (!origin)
		return false;
	instance.function = origin->function;
	instance.ranges = copy_ranges(worker, &worker->results, &instance.range_count);
	read_call_site(worker, die, origin, &instance);

	struct level level = { .origin = origin,
		               .instance = (uint32_t)worker->instances.count,
		               .depth = depth };
	vec_push(&worker->instances, instance);
	level.scope = level.outermost = add_outermost_scope(worker, die, origin, level.instance);
	read_children(worker, die, level);
	add_omitted_variables(worker, &level);
	order_parameters(&worker->scopes.items[level.outermost].variables, &worker->scratch);
	return true;
}

static void read_block(struct worker *worker, struct die *die, struct level level)
{
	vec_push(&worker->scopes, { .instance = level.instance, .parent = level.scope });
	level.scope = (uint32_t)worker->scopes.count - 1;
	level.block = die;
	read_children(worker, die, level);

	struct scope *scope = &worker->scopes.items[level.scope];
	if (scope->variables.count) {
		read_ranges(worker, die);
		scope->ranges = copy_ranges(worker, &worker->scratch, &scope->range_count);
	}
}

/* Narrows a location from "throughout the scope" to a block, as a stack slot may be shared. */
static void restrict_to_block(struct worker *worker, struct variable *variable,
                              const struct die *block)
{
	const struct location *only = variable->locations;

	if (variable->location_count != 1 || only->range.start != NOWHERE ||
	    only->pieces->base == BASE_PLACE)
		return;
	read_ranges(worker, block);
	if (!worker->ranges.count)
		return;

	struct location *locations =
		arena_array(&worker->scratch, struct location, worker->ranges.count);
	for (size_t i = 0; i < worker->ranges.count; i++) {
		locations[i] = *only;
		locations[i].range = worker->ranges.items[i];
	}
	variable->locations = locations;
	variable->location_count = (uint32_t)worker->ranges.count;
}

/* gcc can describe one variable twice in a copy: as a parameter, and where a clone keeps it. */
static void add_locations(struct worker *worker, struct variable *to, const struct variable *from)
{
	size_t count = (size_t)to->location_count + from->location_count;

	if (!from->location_count || !dwarf_spend(&worker->dwarf, to->location_count))
		return;
	if (!to->location_count || to->locations->range.start == NOWHERE ||
	    from->locations->range.start == NOWHERE) {
		*to = *from;
		return;
	}

	struct location *both = arena_array(&worker->scratch, struct location, count);
	memcpy(mempcpy(both, to->locations, to->location_count * sizeof(*both)), from->locations,
	       from->location_count * sizeof(*both));
	to->locations = both;
	to->location_count = (uint32_t)count;
}

static void read_variable(struct worker *worker, const struct die *die, const struct level *level)
{
	struct scope *outermost = &worker->scopes.items[level->outermost];
	struct found_variable found;

	if (!worker_read_variable(worker, die, &found)) {
		/* An unnamed parameter still takes its place in the calling convention. */
		outermost->has_own_convention |= found.variable.is_parameter;
	} else if (found.origin == level->origin && found.index < outermost->variables.count) {
		/* gcc wraps an inlined function's locals in a block that is not in the source. */
		if (level->block)
			restrict_to_block(worker, &found.variable, level->block);
		add_locations(worker, &outermost->variables.items[found.index], &found.variable);
	} else {
		vec_push_in(&worker->scratch, &worker->scopes.items[level->scope].variables,
		            found.variable);
	}
}

/* An instance without code can contain instances that have some. Its variables are dropped. */
static void read_nested_instances(struct worker *worker, struct die *parent, uint32_t instance,
                                  unsigned depth)
{
	struct die child;

	if (depth == MAX_NESTING) {
		dwarf_fail(&worker->dwarf, "DIEs nest deeper than " STRINGIFY(MAX_NESTING));
		return;
	}
	die_for_each_child(&child, parent) {
		bool is_inlined = die_tag(&child) == DW_TAG_inlined_subroutine;

		if (is_inlined ? !read_instance(worker, &child, instance, depth + 1)
		               : die_tag(&child) == DW_TAG_lexical_block)
			read_nested_instances(worker, &child, instance, depth + 1);
	}
}

static void read_children(struct worker *worker, struct die *parent, struct level level)
{
	struct die child;

	if (++level.depth >= MAX_NESTING) {
		dwarf_fail(&worker->dwarf, "DIEs nest deeper than " STRINGIFY(MAX_NESTING));
		return;
	}
	die_for_each_child(&child, parent) {
		switch (die_tag(&child)) {
		case DW_TAG_formal_parameter:
		case DW_TAG_variable:
			read_variable(worker, &child, &level);
			break;
		case DW_TAG_inlined_subroutine:
			if (!read_instance(worker, &child, level.instance, level.depth))
				read_nested_instances(worker, &child, level.instance, level.depth);
			break;
		case DW_TAG_lexical_block:
			read_block(worker, &child, level);
			break;
		case DW_TAG_label:
			worker_read_label(worker, &child, level.instance);
			break;
		case DW_TAG_unspecified_parameters:
			worker->scopes.items[level.outermost].is_variadic = true;
			break;
		case DW_TAG_subprogram:
			vec_push(&worker->functions, die_ref_of(&child));
			break;
		default:
			type_reader_add_names(&worker->types, &child);
			break;
		}
	}
}

/* Most blocks come from macros, and declare nothing. */
static void drop_empty_blocks(struct worker *worker)
{
	scope_vec *scopes = &worker->scopes;
	uint32_t *nearest_kept = arena_array(&worker->scratch, uint32_t, scopes->count);
	uint32_t kept = 0;

	for (size_t i = 0; i < scopes->count; i++) {
		struct scope scope = scopes->items[i];

		if (scope.parent != NO_PARENT)
			scope.parent = nearest_kept[scope.parent];
		if (scope.parent == NO_PARENT || scope.variables.count) {
			nearest_kept[i] = kept;
			scopes->items[kept++] = scope;
		} else {
			nearest_kept[i] = scope.parent;
		}
	}
	scopes->count = kept;
}

static const struct piece *read_frame_base(struct worker *worker, const struct die *die)
{
	struct expression_context context = { die->unit, &worker->data, &worker->scratch, NULL };
	struct location base;

	evaluate_expression(&context, die_block(die, AT_FRAME_BASE), &base);
	return base.pieces;
}

void worker_flush_scopes(struct worker *worker)
{
	size_t first = worker->facts->bodies.count - worker->packer.body_count;

	if (worker->packer.body_count)
		vec_push_in(&worker->results, &worker->facts->chunks,
		            scope_packer_finish(&worker->packer, CHUNK_SCOPES, first));
}

void worker_read_body(struct worker *worker, struct die *die)
{
	if (!die_has(die, AT_LOW_PC) && !die_has(die, AT_RANGES))
		return;
	worker->instances.count = worker->scopes.count = 0;
	worker->frame_base = read_frame_base(worker, die);

	bool has_code = read_instance(worker, die, NO_PARENT, 0);
	worker->frame_base = NULL;
	if (!has_code)
		return;

	struct body *body = vec_push_in(&worker->results, &worker->facts->bodies, { 0 });
	body->instances.count = worker->instances.count;
	body->instances.items = arena_copy(&worker->results, worker->instances.items,
	                                   worker->instances.count * sizeof(struct instance));
	drop_empty_blocks(worker);
	scope_packer_add(&worker->packer, &worker->scopes);
	if (scope_packer_is_full(&worker->packer))
		worker_flush_scopes(worker);
}
