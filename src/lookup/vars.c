#include "lookup/vars.h"

#include "base/str.h"
#include "plan/arguments.h"
#include "target/symbols.h"

/* One site's variables while they are listed. */
struct lister {
	const struct plan *plan;
	struct argument_pool *pool;
	struct names names; /* in a scratch arena */
	struct site_variables *result;
};

static bool can_start_fetch(const struct plan *plan, const struct operand *piece)
{
	return !piece->unavailable &&
	       (piece->chain.base != CHAIN_ZERO || operand_is_constant(piece)) &&
	       !plan->options.backend->base_unavailable(plan->kernel, &piece->chain);
}

static bool has_readable_parts(const struct lister *lister, struct value value)
{
	const struct type *bare = c_type_bare(value.type);

	if (bare->kind == TYPE_POINTER)
		value_enter(&value, lister->names.context.arena);
	else if (bare->kind != TYPE_ARRAY && !type_has_members(bare))
		return false;
	vec_for_each(piece, &value.object.pieces)
		if (can_start_fetch(lister->plan, piece))
			return true;
	return false;
}

/* Leaves out what only a debugger could work out. */
static bool is_within_reach(const struct plan *plan, const struct location *location)
{
	for (uint32_t i = 0; i < location->piece_count; i++) {
		const struct piece *piece = &location->pieces[i];

		if (piece_has_value(piece) && piece->base != BASE_ENTRY_REGISTER &&
		    (piece->base != BASE_COMPUTED || plan->options.backend->computes))
			return true;
	}
	return false;
}

static void add_scope_ranges(const struct site *site, const struct scope *scope,
                             struct arena *arena, range_vec *ranges)
{
	const struct instance *instance = &site->body->instances.items[site->instance];
	bool is_block = scope->parent != NO_PARENT;

	for (uint32_t i = 0; i < (is_block ? scope->range_count : instance->range_count); i++)
		vec_push_in(arena, ranges, is_block ? scope->ranges[i] : instance->ranges[i]);
}

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

static range_vec live_ranges(const struct plan *plan, const struct probe_context *context,
                             const struct visible_variable *local)
{
	range_vec ranges = { 0 };

	for (uint32_t i = 0; i < local->variable->location_count; i++) {
		const struct location *location = &local->variable->locations[i];
		struct range range = location->range;

		/* It may hold for some views of one instruction only. */
		range.end += range.start == range.end && location->start_view < location->end_view;
		if (is_within_reach(plan, location) && location_is_whole_scope(location))
			add_scope_ranges(context->site, local->scope, context->arena, &ranges);
		else if (is_within_reach(plan, location))
			vec_push_in(context->arena, &ranges, range);
	}
	vec_sort(&ranges, compare_ranges);
	return ranges;
}

static void add_ranges(const struct lister *lister, const struct visible_variable *local,
                       struct listed_variable *item)
{
	const struct probe_context *context = &lister->names.context;
	range_vec ranges = live_ranges(lister->plan, context, local);
	place_t last_symbol = NOWHERE;

	vec_for_each(range, &ranges) {
		struct symbol_group group =
			image_kallsyms_at(context->site->at.image, range->start);

		if (!group.count || range->end <= range->start)
			continue;

		place_t symbol = group.symbols[0].place;
		struct symbol_range next = { group.symbols[0].name,
			                     (uint32_t)(range->start - symbol),
			                     (uint32_t)(range->end - symbol) };
		if (symbol == last_symbol && next.start <= vec_last(&item->ranges)->end)
			vec_last(&item->ranges)->end = MAX(vec_last(&item->ranges)->end, next.end);
		else
			vec_push_in(lister->pool->arena, &item->ranges, next);
		last_symbol = symbol;
	}
}

/* The back end encodes it as the site's only argument, so that no limit on a whole line applies. */
static struct listed_variable *add_variable(const struct lister *lister, const char *name,
                                            struct value value, enum variable_kind kind)
{
	static const struct argument_spec by_name = { .kind = ARGUMENT_EXPRESSION };
	struct arena *arena = lister->pool->arena;
	struct evaluation evaluation =
		evaluate_value(&lister->names.context, value, (struct cast){ 0 });
	struct listed_variable item = {
		.argument = argument_keep(lister->pool, &by_name, name, &evaluation),
		.declaration = c_type_declaration(value.type, name, arena),
		.kind = kind,
	};
	struct planned_site site = *lister->result->site;

	site.arguments = (argument_vec){ &item.argument, 1, 1 };
	lister->plan->options.backend->encode_arguments(lister->plan, &site, arena);
	if (!item.argument.unavailable)
		item.text = lister->plan->options.backend->describe(&item.argument, arena);
	item.has_readable_parts = item.argument.unavailable && has_readable_parts(lister, value);
	return vec_push(&lister->result->variables, item);
}

static const struct visible_variable *local_named(const struct probe_context *context,
                                                  const char *name)
{
	vec_for_each(local, &context->locals)
		if (streq(local->variable->name, name))
			return local;
	return NULL;
}

static void add_globals(const struct lister *lister)
{
	const struct probe_context *context = &lister->names.context;
	visible_variable_vec globals = site_globals(context->site, context->arena);

	vec_for_each(global, &globals)
		if (!local_named(context, global->variable->name))
			add_variable(lister, global->variable->name,
			             names_value_of(&lister->names, global).value, VARIABLE_GLOBAL);
}

static void add_variables(const struct lister *lister, struct vars_options options)
{
	const struct probe_context *context = &lister->names.context;
	bool at_return = context->kind == PROBE_KRETPROBE;
	named_value_vec locals = names_locals(&lister->names, at_return);
	struct value result;

	vec_for_each(local, &locals) {
		struct listed_variable *item =
			add_variable(lister, local->name, local->value,
		                     local->is_parameter ? VARIABLE_PARAMETER : VARIABLE_LOCAL);

		if (options.ranges && local->variable && context->site->body)
			add_ranges(lister, local_named(context, local->name), item);
	}
	if (at_return && !names_find(&lister->names, RETVAL_NAME, &result).reason)
		add_variable(lister, RETVAL_NAME, result, VARIABLE_RESULT);
	if (options.globals)
		add_globals(lister);
}

static void add_site(const struct plan *plan, const struct planned_site *site,
                     struct vars_options options, struct argument_pool *pool,
                     struct spec_variables *spec)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct site_variables found = { .site = site };
	struct lister lister = { plan, pool,
		                 names_at(&site->site, site->place, site->kind, &scratch), &found };

	add_variables(&lister, options);
	spec->has_debug_info |= lister.names.context.function || lister.names.is_syscall;

	vec_move_to(pool->arena, &found.variables);
	vec_push_in(pool->arena, &spec->sites, found);
}

struct kernel_variables list_variables(const struct plan *plan, struct vars_options options)
{
	struct arena *arena = target_arena(plan->kernel->target);
	CLEANUP(argument_pool_free) struct argument_pool pool = { arena, .string_arena = arena };
	struct kernel_variables result = { .plan = plan };

	vec_for_each(planned, &plan->specs) {
		struct spec_variables spec = { .planned = planned };

		vec_for_each(site, &planned->sites)
			add_site(plan, site, options, &pool, &spec);
		vec_push_in(pool.arena, &result.specs, spec);
	}
	return result;
}
