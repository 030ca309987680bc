#include "values/variable_location.h"

#include "base/str.h"
#include "target/debug.h"
#include "values/convention.h"
#include "values/int_arithmetic.h"
#include "values/location.h"

static operand_vec no_location(const struct probe_context *context, const char *why)
{
	return one_operand(operand_unavailable(why), context->arena);
}

/* A static's address, or a constant that never changes: true wherever the probe is. */
static bool is_always_valid(const struct location *location)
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
		return no_location(context,
		                   "it is only declared, and no one cached file defines it");

	struct piece piece = { .base = BASE_PLACE,
		               .in_memory = true,
		               .place = chosen->symbol.place,
		               .offsets = &zero };
	return location_operands(context, chosen->image,
	                         &(struct location){ .piece_count = 1, .pieces = &piece });
}

static bool is_in_own_frame(const struct calling_convention *convention, const struct piece *piece)
{
	if (piece->base == BASE_FRAME)
		return piece->offsets[0] < (int64_t)convention->stack_arguments_offset;
	return piece->base == BASE_REGISTER && abi_argument_index(convention, piece->reg) < 0;
}

/*
 * A variable's stack slot is often stated for the whole function, and by clang even in a
 * list, though it holds only once the prologue has made the frame and stored the value.
 */
static bool is_not_stored_yet(const struct probe_context *context, const struct variable *variable,
                              const struct location *location)
{
	bool is_for_whole_scope = location_is_whole_scope(location);
	bool uses_frame = false, is_in_memory = false;

	for (uint32_t i = 0; i < location->piece_count; i++) {
		uses_frame |= is_in_own_frame(context->arch->convention, &location->pieces[i]);
		is_in_memory |= location->pieces[i].in_memory;
	}
	if (context->site->is_entry && !variable->is_parameter)
		return is_for_whole_scope || (uses_frame && is_in_memory);
	if (!uses_frame)
		return false;
	if (is_for_whole_scope && is_in_memory && context->site->is_entry &&
	    !built_by_clang(context))
		return true; /* gcc may schedule an inlined parameter's store after the entry */
	return (is_for_whole_scope || (is_in_memory && built_by_clang(context))) &&
	       is_in_prologue(context);
}

/*
 * clang counts from the stack pointer as if that never moved after the prologue, and
 * both compilers count from the frame pointer even where it is the caller's.
 */
static bool is_displaced(const struct probe_context *context, const struct location *location)
{
	const struct calling_convention *convention = context->arch->convention;

	for (uint32_t i = 0; i < location->piece_count; i++) {
		const struct piece *piece = &location->pieces[i];

		if (piece->base != BASE_REGISTER)
			continue;

		bool is_base = piece->in_memory || piece->loads || piece->offsets[0];
		if (piece->reg == convention->stack_pointer && built_by_clang(context) &&
		    is_stack_displaced(context))
			return true;
		if (piece->reg == convention->frame_pointer && is_base && has_no_frame(context))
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
                                             const struct visible_variable *local)
{
	const struct variable *parameter = local->variable;
	struct location_view next = { context->position.place, context->position.view + 1 };
	const struct location *found = location_at(parameter, next);

	if (!found && context->is_body_entry && !site_is_inlined(context->site))
		found = location_at(parameter, (struct location_view){ context->padding_end, 0 });
	if (!found || is_untracked(context, local->type, found) ||
	    is_not_stored_yet(context, parameter, found))
		return NULL;
	return found;
}

/* Uses the DWARF location unless it is missing or in pieces. */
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
	               ? instance_holds(instance, context->place)
	               : ranges_hold(scope->ranges, scope->range_count, context->place);
}

/* Whether each operand passes the tests that a whole location does. */
static bool can_compute(const struct probe_context *context, const struct visible_variable *local,
                        const struct location *whole, const struct piece *piece)
{
	const struct computation *computation = piece_computation(piece);
	struct location alone = *whole;
	struct piece operand = *piece;

	if (computation)
		return can_compute(context, local, whole, &computation->left) &&
		       can_compute(context, local, whole, &computation->right);
	operand.in_memory = operand.loads;
	alone.pieces = &operand;
	alone.piece_count = 1;
	return !is_untracked(context, local->type, &alone) &&
	       !is_not_stored_yet(context, local->variable, &alone) &&
	       !is_displaced(context, &alone) && survives_move(context, local, &alone);
}

static const char *doubt_computation(const struct probe_context *context,
                                     const struct visible_variable *local,
                                     const struct location *location, const struct piece *piece)
{
	uint64_t size = piece->size;
	bool is_narrow = (!size && !c_type_size(local->type, &size)) || size < sizeof(uint64_t);

	if (may_misread_int(piece, is_narrow, built_by_clang(context)))
		return "it is computed from other values, whose size the debug info does not give";
	return !piece_computation(piece) || can_compute(context, local, location, piece)
	               ? NULL
	               : "it is computed from other values, which are not known to hold here";
}

static operand_vec local_operands(const struct probe_context *context,
                                  const struct visible_variable *local,
                                  const struct location *location)
{
	operand_vec operands = location_operands(context, context->site->at.image, location);

	for (uint32_t i = 0; i < location->piece_count; i++)
		if (is_result_of_arithmetic(&location->pieces[i]) && !operands.items[i].unavailable)
			operands.items[i].unavailable =
				doubt_computation(context, local, location, &location->pieces[i]);
	return operands;
}

static operand_vec locate_local(const struct probe_context *context,
                                const struct visible_variable *local)
{
	const struct site *site = context->site;
	const struct variable *variable = local->variable;
	const struct location *location = location_at(variable, context->position);
	const char *why = "optimized out";

	if (site->lacks_locations)
		return no_location(context, "the compiler duplicated this entry, and does not say "
		                            "where it is here");
	if (location && is_untracked(context, local->type, location)) {
		why = "the compiler did not track which register holds it";
		location = NULL;
	}
	if (location && is_not_stored_yet(context, variable, location)) {
		why = variable->is_parameter ? "it is not stored in its stack slot yet"
		                             : "it is not set yet";
		location = NULL;
	}
	if (variable->is_parameter && context->is_body_entry && !site_is_inlined(site))
		location = with_convention(context, variable, location);
	if (!location && variable->is_parameter && site->is_entry)
		location = first_location(context, local);
	if (!location)
		return no_location(context, why);
	if (is_displaced(context, location))
		return no_location(context,
		                   "it is on the stack, which is not as the debug info says here");
	if (has_value(location) && !survives_move(context, local, location))
		return no_location(
			context,
			"it is not known to have the same value where the probe was moved");
	return local_operands(context, local, location);
}

/* A return probe can have the argument registers saved at the entry, and nothing else from then. */
static struct operand saved_argument(const struct probe_context *context, struct operand operand)
{
	struct pointer_chain *chain = &operand.chain;

	if (operand.unavailable || operand_is_constant(&operand))
		return operand;
	if (chain->base != CHAIN_REGISTER || chain->load_count || operand.in_memory ||
	    abi_argument_index(context->arch->convention, chain->reg) < 0)
		return operand_unavailable(
			"it is not passed in a register, so it is not kept until the return");
	chain->base = CHAIN_ENTRY_REGISTER;
	return operand;
}

static operand_vec locate_on_return(const struct probe_context *context,
                                    const struct visible_variable *local)
{
	if (!local->variable->is_parameter)
		return no_location(context, "it is gone when the function returns");

	operand_vec pieces = locate_local(context, local);
	vec_for_each(piece, &pieces) {
		uint32_t size = piece->size;

		*piece = saved_argument(context, *piece);
		piece->size = size;
	}
	return pieces;
}

operand_vec locate_variable(const struct probe_context *context,
                            const struct visible_variable *visible)
{
	const struct variable *variable = visible->variable;

	if (!context->arch->convention)
		return no_location(context, "variables cannot be read on this architecture");
	if (visible->is_ambiguous)
		return no_location(context,
		                   "two variables have this name, and it is not known whether "
		                   "the line is in the inner one's block");
	if (variable->location_count == 1 && is_always_valid(variable->locations) &&
	    !variable->is_parameter)
		return location_operands(context, visible->type.image, variable->locations);
	if (variable->is_declaration || (variable->is_external && !variable->location_count))
		return locate_by_symbol(context, visible->type.image, variable->name);
	if (!visible->scope)
		return variable->location_count == 1 && location_is_whole_scope(variable->locations)
		               ? location_operands(context, visible->type.image,
		                                   variable->locations)
		               : no_location(context, "optimized out");
	return context->kind == PROBE_KRETPROBE ? locate_on_return(context, visible)
	                                        : locate_local(context, visible);
}
