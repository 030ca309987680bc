#include "values/variable_location.h"

#include "base/str.h"
#include "target/debug.h"
#include "values/convention.h"
#include "values/value.h"

static operand_vec nowhere(const struct probe_context *context, const char *why)
{
	return one_part(operand_missing(why), context->arena);
}

/* A static's address, or a constant that never changes: true wherever the probe is. */
static bool is_timeless(const struct location *location)
{
	return location_is_whole_scope(location) && location->piece_count == 1 &&
	       (location->pieces[0].base == BASE_PLACE ||
	        location->pieces[0].base == BASE_CONSTANT);
}

/* The place that the linker gave to an `extern` name. */
static operand_vec locate_by_symbol(const struct probe_context *context, struct image *user,
                                    const char *name)
{
	static const int64_t zero;
	symbol_hit_vec hits = target_symbols(user->target, NULL, MATCH_EXACT, name);
	const struct symbol_hit *chosen = NULL;
	size_t in_other_modules = 0;

	vec_for_each(hit, &hits) {
		/* Linking vmlinux makes hidden symbols local; what a module imports is global. */
		if (hit->symbol.binding == BINDING_LOCAL && (hit->image != user || hits.count > 1))
			continue;
		if (hit->image == user || (!is_module(hit->image) && !chosen))
			chosen = hit;
	}
	if (!chosen && is_module(user)) {
		vec_for_each(hit, &hits)
			if (hit->symbol.binding != BINDING_LOCAL && !in_other_modules++)
				chosen = hit;
	}
	if (!chosen || in_other_modules > 1)
		return nowhere(context, "it is only declared, and no one cached file defines it");

	struct piece piece = { .base = BASE_PLACE,
		               .in_memory = true,
		               .place = chosen->symbol.place,
		               .offsets = &zero };
	return location_operands(context, chosen->image,
	                         &(struct location){ .piece_count = 1, .pieces = &piece });
}

static bool is_in_own_frame(const struct arch *arch, const struct piece *piece)
{
	if (piece->base == BASE_FRAME)
		return piece->offsets[0] < 0;
	return piece->base == BASE_REGISTER && argument_register_index(arch, piece->reg) < 0;
}

/*
 * A variable's home in the frame is often stated for the whole function, and by clang even in a
 * list, though it holds only once the prologue has made the frame and stored the value.
 */
static bool is_premature(const struct probe_context *context, const struct variable *variable,
                         const struct location *location)
{
	bool is_loose = location_is_whole_scope(location);
	bool uses_frame = false, is_in_memory = false;

	for (uint32_t i = 0; i < location->piece_count; i++) {
		uses_frame |= is_in_own_frame(context->kernel->arch, &location->pieces[i]);
		is_in_memory |= location->pieces[i].in_memory;
	}
	if (context->site->is_entry && !variable->is_parameter)
		return is_loose || (uses_frame && is_in_memory);
	if (!uses_frame)
		return false;
	if (is_loose && is_in_memory && context->site->is_entry && !built_by_clang(context))
		return true; /* gcc may schedule an inlined parameter's store after the entry */
	return (is_loose || (is_in_memory && built_by_clang(context))) && is_in_prologue(context);
}

/*
 * clang counts from the stack pointer as if that stood still from the first line to the last, and
 * both compilers count from the frame pointer even where it is the caller's.
 */
static bool is_displaced(const struct probe_context *context, const struct location *location)
{
	const struct arch *arch = context->kernel->arch;

	for (uint32_t i = 0; i < location->piece_count; i++) {
		const struct piece *piece = &location->pieces[i];

		if (piece->base != BASE_REGISTER)
			continue;

		bool is_base = piece->in_memory || piece->loads || piece->offsets[0];
		if (piece->reg == arch->stack_pointer && built_by_clang(context) &&
		    is_stack_displaced(context))
			return true;
		if (piece->reg == arch->frame_pointer && is_base && has_no_frame(context))
			return true;
	}
	return false;
}

static bool has_value(const struct location *location)
{
	for (uint32_t i = 0; location && i < location->piece_count; i++)
		if (location->pieces[i].base < BASE_OPTIMIZED_OUT)
			return true;
	return false;
}

/*
 * A parameter at its function's entry, where the compiler's list has not begun. gcc often binds it
 * one view later, or after the padding; two views later, a statement may have changed it.
 */
static const struct location *first_location(const struct probe_context *context,
                                             const struct variable *parameter)
{
	struct location_view next = { context->position.place, context->position.view + 1 };
	const struct location *found = location_at(parameter, next);

	if (!found && context->is_body_entry && !site_is_inlined(context->site))
		found = location_at(parameter, (struct location_view){ context->padding_end, 0 });
	return found && !is_premature(context, parameter, found) ? found : NULL;
}

/* The compiler's word stands where it is whole. */
static const struct location *with_convention(const struct probe_context *context,
                                              const struct variable *parameter,
                                              const struct location *stated)
{
	if (stated && has_value(stated) && !stated->pieces[0].size)
		return stated;
	return convention_location(context, parameter) ?: stated;
}

/* A number, or an address that the linker fixed. */
static bool is_constant(const struct location *location)
{
	for (uint32_t i = 0; i < location->piece_count; i++) {
		const struct piece *piece = &location->pieces[i];

		if ((piece->base != BASE_CONSTANT && piece->base != BASE_PLACE) || piece->loads ||
		    piece->in_memory)
			return false;
	}
	return true;
}

/* Whether a location that holds at the site also holds where its probe was moved to. */
static bool survives_move(const struct probe_context *context,
                          const struct visible_variable *variable, const struct location *location)
{
	const struct site *site = context->site;
	const struct scope *scope = variable->scope;

	if (context->place == site->at.place || context->is_body_entry || is_constant(location))
		return true;
	if (!location_is_whole_scope(location))
		return location_holds(
			location,
			(struct location_view){ context->place,
		                           context->place < site->at.place ? LAST_VIEW : 0 });
	if (!site->body)
		return false;

	const struct instance *instance = &site->body->instances.items[site->instance];
	return scope->parent == NO_PARENT
	               ? ranges_hold(instance->ranges, instance->range_count, context->place)
	               : ranges_hold(scope->ranges, scope->range_count, context->place);
}

static operand_vec locate_local(const struct probe_context *context,
                                const struct visible_variable *local)
{
	const struct site *site = context->site;
	const struct variable *variable = local->variable;
	const struct location *location = location_at(variable, context->position);
	const char *why = "optimized out";

	if (location && is_premature(context, variable, location)) {
		why = variable->is_parameter ? "it is not stored in its stack slot yet"
		                             : "it is not set yet";
		location = NULL;
	}
	if (variable->is_parameter && context->is_body_entry && !site_is_inlined(site))
		location = with_convention(context, variable, location);
	if (!location && variable->is_parameter && site->is_entry)
		location = first_location(context, variable);
	if (!location)
		return nowhere(context, why);
	if (is_displaced(context, location))
		return nowhere(context,
		               "it is on the stack, which is not as the debug info says here");
	if (has_value(location) && !survives_move(context, local, location))
		return nowhere(context,
		               "it is not known to have the same value where the probe was moved");
	return location_operands(context, site->at.image, location);
}

/* At a return, only what the kernel saved of the argument registers is left of the entry. */
static struct operand saved_argument(const struct probe_context *context, struct operand operand)
{
	const struct arch *arch = context->kernel->arch;

	if (operand.unavailable || operand_is_constant(&operand))
		return operand;
	if (!context->kernel->features.entry_args_on_return)
		return operand_missing(
			"this kernel's return probes cannot read a function's arguments");
	if (operand.start == START_FETCH && !operand.loads && !operand.in_memory) {
		const struct arch_register *found = arch_register_by_name(arch, operand.text + 1);
		int index =
			found ? argument_register_index(arch, (unsigned)found->dwarf_number) : -1;

		operand.text = arena_printf(context->arena, "$arg%d", index + 1);
		if (index >= 0)
			return operand;
	}
	return operand_missing(
		"it is not passed in a register, so it is not kept until the return");
}

static operand_vec locate_on_return(const struct probe_context *context,
                                    const struct visible_variable *local)
{
	if (!local->variable->is_parameter)
		return nowhere(context, "it is gone when the function returns");

	operand_vec parts = locate_local(context, local);
	vec_for_each(part, &parts) {
		uint32_t size = part->size;

		*part = saved_argument(context, *part);
		part->size = size;
	}
	return parts;
}

operand_vec locate_variable(const struct probe_context *context,
                            const struct visible_variable *visible)
{
	const struct variable *variable = visible->variable;

	if (!arch_has_registers(context->kernel->arch))
		return nowhere(context, "variables cannot be read on this architecture");
	if (visible->is_ambiguous)
		return nowhere(context, "two variables have this name, and it is not known whether "
		                        "the line is in the inner one's block");
	if (variable->location_count == 1 && is_timeless(variable->locations) &&
	    !variable->is_parameter)
		return location_operands(context, visible->type.image, variable->locations);
	if (variable->is_declaration || (variable->is_external && !variable->location_count))
		return locate_by_symbol(context, visible->type.image, variable->name);
	if (!visible->scope)
		return variable->location_count == 1 && location_is_whole_scope(variable->locations)
		               ? location_operands(context, visible->type.image,
		                                   variable->locations)
		               : nowhere(context, "optimized out");
	return context->is_return ? locate_on_return(context, visible)
	                          : locate_local(context, visible);
}
