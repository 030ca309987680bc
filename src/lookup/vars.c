#include "lookup/vars.h"

#include "base/str.h"
#include "target/symbols.h"
#include "values/evaluate.h"

static bool has_readable_parts(struct value value, struct arena *arena)
{
	const struct type *bare = c_type_bare(value.type);

	if (bare->kind == TYPE_POINTER)
		value_enter(&value, arena);
	else if (bare->kind != TYPE_ARRAY && !type_has_members(bare))
		return false;
	vec_for_each(part, &value.parts)
		if (!part->unavailable && (part->start != START_ZERO || operand_is_constant(part)))
			return true;
	return false;
}

/* Leaves out what only a debugger could work out. */
static bool is_within_reach(const struct location *location)
{
	for (uint32_t i = 0; i < location->piece_count; i++)
		if (location->pieces[i].base < BASE_OPTIMIZED_OUT &&
		    location->pieces[i].base != BASE_ENTRY_REGISTER)
			return true;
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

static range_vec live_ranges(const struct probe_context *context,
                             const struct visible_variable *local)
{
	range_vec ranges = { 0 };

	for (uint32_t i = 0; i < local->variable->location_count; i++) {
		const struct location *location = &local->variable->locations[i];
		struct range range = location->range;

		/* It may hold for some views of one instruction only. */
		range.end += range.start == range.end && location->start_view < location->end_view;
		if (is_within_reach(location) && location_is_whole_scope(location))
			add_scope_ranges(context->site, local->scope, context->arena, &ranges);
		else if (is_within_reach(location))
			vec_push_in(context->arena, &ranges, range);
	}
	vec_sort(&ranges, compare_ranges);
	return ranges;
}

static void add_ranges(const struct probe_context *context, const struct visible_variable *local,
                       struct inventory_item *item)
{
	range_vec ranges = live_ranges(context, local);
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
			vec_push_in(context->arena, &item->ranges, next);
		last_symbol = symbol;
	}
}

static struct inventory_item *add_item(const struct probe_context *context, const char *name,
                                       struct value value, enum variable_role role,
                                       inventory_vec *items)
{
	struct arena *arena = context->arena;
	struct inventory_item item = { .argument.name = name,
		                       .declaration = c_type_declaration(value.type, name, arena),
		                       .role = role };

	evaluate_value(context, value, (struct cast){ 0 }, &item.argument);
	item.has_readable_parts = !item.argument.fetch && has_readable_parts(value, arena);
	return vec_push_in(arena, items, item);
}

static const struct visible_variable *local_named(const struct probe_context *context,
                                                  const char *name)
{
	vec_for_each(local, &context->locals)
		if (streq(local->variable->name, name))
			return local;
	return NULL;
}

static void add_globals(const struct names *names, inventory_vec *items)
{
	const struct probe_context *context = &names->context;
	visible_variable_vec globals = site_globals(context->site, context->arena);

	vec_for_each(global, &globals)
		if (!local_named(context, global->variable->name))
			add_item(context, global->variable->name,
			         names_value_of(names, global).value, ROLE_GLOBAL, items);
}

bool take_inventory(struct kernel *kernel, const struct argument_site *probe, bool is_return,
                    struct inventory_options options, struct arena *arena, inventory_vec *items)
{
	struct names names = names_at(kernel, probe->site, probe->place, is_return, arena);
	const struct probe_context *context = &names.context;
	named_value_vec locals = names_locals(&names, is_return);
	struct value result;

	*items = (inventory_vec){ 0 };
	vec_for_each(local, &locals) {
		struct inventory_item *item =
			add_item(context, local->name, local->value,
		                 local->is_parameter ? ROLE_PARAMETER : ROLE_LOCAL, items);

		if (options.ranges && local->variable && probe->site->body)
			add_ranges(context, local_named(context, local->name), item);
	}
	if (is_return && !names_find(&names, RESULT_NAME, &result).reason)
		add_item(context, RESULT_NAME, result, ROLE_RESULT, items);
	if (options.globals)
		add_globals(&names, items);
	return context->function || names.is_syscall;
}
