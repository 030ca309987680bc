#include "values/convention.h"

#include "facts/clone_suffix.h"
#include "target/symbols.h"
#include "values/location.h"

enum {
	MAX_CLASSIFIED_MEMBERS = 1024
};

/* What the names at a body's entry tell of the compiler's changes to it. */
struct changes {
	bool parameters;
	bool result;
	bool is_local; /* it is static, so clang may change it without renaming it */
};

static struct changes changes_of(const struct probe_context *context)
{
	const struct site *site = context->site;
	/* On arm64 the DWARF's entry can lie past the symbol. */
	place_t entry = MIN(site->at.place, context->body_entry);
	struct symbol_group group = image_symbols_at(site->at.image, entry);
	bool is_unknown = !group.count || group.symbols[0].place != entry ||
	                  context->function->has_own_convention;
	struct changes changes = { is_unknown, is_unknown, true };

	for (size_t i = 0; i < group.count; i++) {
		const struct symbol *symbol = &group.symbols[i];

		if (symbol_role(symbol->name) == ROLE_PLAIN)
			changes.is_local &= symbol->binding == BINDING_LOCAL;
		changes.parameters |= clone_may_change_parameters(symbol->name);
		changes.result |= clone_may_drop_result(symbol->name);
	}
	return changes;
}

struct classification {
	unsigned budget;
	bool may_be_packed; /* it is too large for registers anyway */
};

/*
 * Whether a type is made of integers and pointers of at most a word, each aligned. Floats, __int128
 * and small packed structs follow further rules, which kernels hardly use.
 */
static bool is_plain(struct c_type type, uint64_t bit_offset, struct classification *state)
{
	type = c_type_defined(type);

	const struct type *bare = c_type_bare(type);
	uint64_t word = type.image->arch->pointer_size;
	if (!state->budget)
		return false;
	state->budget--;
	if (state->may_be_packed)
		bit_offset = 0;
	switch (bare->kind) {
	case TYPE_POINTER:
		return bit_offset % (word * 8) == 0;
	case TYPE_INTEGER:
	case TYPE_ENUM:
		return bare->size && bare->size <= word && bit_offset % (bare->size * 8) == 0;
	case TYPE_ARRAY:
		return is_plain(c_type_target(type), bit_offset, state);
	case TYPE_STRUCT:
	case TYPE_UNION:
		vec_for_each(member, &bare->members)
			if (!member->bit_size && !is_plain(c_type_with_id(type, member->type),
			                                   bit_offset + member->bit_offset, state))
				return false;
		return true;
	default:
		return false;
	}
}

/* False if the type's size is not known. */
static bool classify(struct c_type type, struct abi_type *result)
{
	if (!c_type_size(type, &result->size) || result->size > INT32_MAX)
		return false;

	struct classification state = {
		MAX_CLASSIFIED_MEMBERS, result->size > UINT64_C(2) * type.image->arch->pointer_size
	};
	result->is_aggregate = type_has_members(c_type_bare(type));
	result->is_plain = is_plain(type, 0, &state);
	return true;
}

/* In the form that the debug info's locations have. */
static const struct location *as_location(const struct probe_context *context,
                                          struct abi_location passed, uint64_t size)
{
	uint32_t word = context->arch->pointer_size;
	struct location *location = arena_new(context->arena, struct location);
	struct piece *pieces =
		arena_array(context->arena, struct piece, MAX(passed.piece_count, 1));

	*location = (struct location){ .piece_count = MAX((uint32_t)passed.piece_count, 1),
		                       .pieces = pieces };
	pieces[0].base = BASE_OPTIMIZED_OUT;
	for (size_t i = 0; i < passed.piece_count; i++) {
		const struct abi_piece *piece = &passed.pieces[i];
		int64_t *offsets = arena_array(context->arena, int64_t, 2);
		uint32_t held = piece->on_stack ? (uint32_t)(size - i * word) : word;

		if (piece->on_stack)
			offsets[0] =
				piece->offset + context->arch->convention->stack_arguments_offset;
		pieces[i] = (struct piece){
			.size = passed.piece_count > 1 ? held : 0,
			.base = piece->on_stack ? BASE_FRAME : BASE_REGISTER,
			.in_memory = piece->on_stack || passed.by_reference,
			.loads = piece->on_stack && passed.by_reference,
			.reg = piece->reg,
			.offsets = offsets,
		};
	}
	return location;
}

/* Whether the DWARF puts a parameter in another argument register at the entry. */
static bool contradicts(const struct probe_context *context, const struct variable *parameter,
                        const struct location *expected)
{
	place_t entry = context->body_entry;
	const struct location *stated = location_at(parameter, (struct location_view){ entry, 0 });
	struct c_type type = { context->site->at.image, context->unit, parameter->type };

	if (!stated || stated->pieces[0].base != BASE_REGISTER ||
	    is_untracked(context, type, stated) ||
	    abi_argument_index(context->arch->convention, stated->pieces[0].reg) < 0)
		return false;
	return expected->pieces[0].base != BASE_REGISTER ||
	       expected->pieces[0].reg != stated->pieces[0].reg;
}

/*
 * clang passes nothing for a word of a parameter that is unused or constant, and keeps the
 * function's name. A word that is in a register or in the frame at some point was passed.
 */
static bool may_be_dropped(const struct variable *parameter, uint64_t size, uint64_t word)
{
	bool has_first = false, has_second = size <= word || size > 2 * word;

	for (uint32_t i = 0; i < parameter->location_count; i++) {
		const struct location *location = &parameter->locations[i];
		uint64_t start = 0;

		for (const struct piece *piece = location->pieces;
		     piece < location->pieces + location->piece_count; start += piece++->size) {
			if (piece->base != BASE_REGISTER && piece->base != BASE_FRAME &&
			    piece->base != BASE_COMPUTED)
				continue;
			has_first |= start < word;
			has_second |= !piece->size || start + piece->size > word;
		}
	}
	return !has_first || !has_second;
}

static bool reserve_result_pointer(const struct calling_convention *convention,
                                   struct c_type result, struct abi_call *call)
{
	struct abi_type type;

	if (!convention->reserve_result_pointer || c_type_bare(result)->kind == TYPE_VOID)
		return true;
	return classify(result, &type) && convention->reserve_result_pointer(call, type);
}

const struct location *convention_location(const struct probe_context *context,
                                           const struct variable *parameter)
{
	const struct calling_convention *convention = context->arch->convention;
	struct c_type result = { context->site->at.image, context->unit,
		                 context->function->result };
	struct changes changes = changes_of(context);
	/* BTF has no locations to judge by, and gives no prototype where clang may drop any. */
	bool is_clang = context->unit != NO_UNIT && built_by_clang(context);
	const struct location *found = NULL;
	struct abi_call call = { 0 };
	struct abi_type type;

	/* Rust has a calling convention of its own, and DWARF does not say who uses C's. */
	if (changes.parameters || built_by_rustc(context) ||
	    !reserve_result_pointer(convention, result, &call))
		return NULL;
	vec_for_each(each, &context->function->variables) {
		if (!each->is_parameter || !classify(c_type_with_id(result, each->type), &type) ||
		    !type.is_plain)
			break;
		if (!found && is_clang && type.size && (changes.is_local || each == parameter) &&
		    may_be_dropped(each, type.size, context->arch->pointer_size))
			return NULL;

		bool is_passed = type.size || convention->passes_empty_structs;
		const struct location *location =
			as_location(context,
		                    is_passed ? convention->next_argument(&call, type)
		                              : (struct abi_location){ 0 },
		                    type.size);
		if (type.size && contradicts(context, each, location))
			return NULL;
		if (each == parameter)
			found = location;
	}
	return found;
}

/* Why the result is not where the convention puts it; or NULL. */
static const char *locate_result(const struct probe_context *context, struct c_type type,
                                 struct abi_location *returned)
{
	const struct arch *arch = context->arch;
	struct abi_type classified;

	if (changes_of(context).result)
		return arena_printf(
			context->arena,
			"the compiler may have removed the result from this copy (%%%s reads its "
			"register)",
			arch_register_by_number(arch, arch->convention->result_register)->name);
	/* Rust returns a number or a pointer as C does, but not a struct. */
	if (!classify(type, &classified) || (classified.is_aggregate && built_by_rustc(context)) ||
	    !arch->convention->result(classified, returned))
		return "it is not known where a result of this type is returned";
	return returned->piece_count ? NULL : "the result's address is not kept until the return";
}

operand_vec convention_result(const struct probe_context *context, struct c_type type)
{
	struct abi_location returned;
	const char *why = locate_result(context, type, &returned);

	if (why)
		return one_operand(operand_unavailable(why), context->arena);

	operand_vec pieces =
		location_operands(context, type.image, as_location(context, returned, 0));
	vec_for_each(piece, &pieces)
		if (piece->chain.base == CHAIN_REGISTER &&
		    piece->chain.reg == context->arch->convention->result_register)
			piece->chain.base = CHAIN_RETVAL;
	return pieces;
}
