#include "values/location.h"

#include "query/sections.h"
#include "target/debug.h"

struct operand register_operand(const struct probe_context *context, unsigned dwarf_number)
{
	if (!arch_register_by_number(context->arch, dwarf_number))
		return operand_unavailable("it is in a register that probes cannot read");

	struct operand operand = operand_of_register(CHAIN_REGISTER, (uint16_t)dwarf_number);
	if (context->unpushed_bytes && dwarf_number == context->arch->convention->stack_pointer)
		chain_add(&operand.chain, -(int64_t)context->unpushed_bytes);
	return operand;
}

static struct operand frame_operand(const struct probe_context *context)
{
	const struct calling_convention *convention = context->arch->convention;
	struct frame_rule rule = { convention->stack_pointer,
		                   (int32_t)convention->entry_cfa_offset };

	if (!context->is_body_entry &&
	    !image_frame_at(context->site->at.image, context->place, &rule))
		return operand_unavailable(
			"it is on the stack, and the frame's address is not known here");

	struct operand frame = register_operand(context, rule.reg);
	chain_add(&frame.chain, rule.offset);
	return frame;
}

static struct operand place_operand(const struct probe_context *context, struct image *image,
                                    place_t place)
{
	const struct section *section = section_at(image, place);

	if (is_init_section(section) && (image != context->site->at.image ||
	                                 !is_init_section(section_at(image, context->place))))
		return operand_unavailable("it is init data, which has been freed");
	if (!section)
		return operand_unavailable("its address is in none of the file's sections");
	return (struct operand){ .chain = { .base = CHAIN_SYMBOL,
		                            .symbol = { image, place },
		                            .last.is_per_cpu = is_per_cpu_section(section) } };
}

static struct operand piece_operand(const struct probe_context *context, struct image *image,
                                    const struct piece *piece);

static struct operand result_operand(const struct probe_context *context, enum operator_kind op,
                                     struct operand left, struct operand right)
{
	if (left.unavailable || right.unavailable)
		return operand_unavailable(left.unavailable ?: right.unavailable);
	return (struct operand){ .chain = chain_of_arithmetic(
					 op, operand_to_number(context->arch, left),
					 operand_to_number(context->arch, right), context->arena) };
}

static struct operand computed_operand(const struct probe_context *context, struct image *image,
                                       const struct computation *computation)
{
	if (computation)
		return result_operand(context, computation->op,
		                      piece_operand(context, image, &computation->left),
		                      piece_operand(context, image, &computation->right));
	return operand_unavailable(
		image_has(image, FACT_COMPUTED_VALUES)
			? "it is computed from other values"
			: "it is computed from other values, and an older dbgidx "
			  "did not record how: add its file again");
}

/* A chain adds only to whole words. */
static struct operand add_to_narrow_load(const struct probe_context *context, struct operand sum)
{
	struct operand constant = { .chain.last = sum.chain.last, .width = 64 };

	sum.chain.last = (struct access){ 0 };
	sum.width = sum.last_load_size * UINT64_C(8);
	return result_operand(context, OPERATOR_ADD, sum, constant);
}

static struct operand base_operand(const struct probe_context *context, struct image *image,
                                   const struct piece *piece)
{
	switch (piece->base) {
	case BASE_CONSTANT:
		return (struct operand){ .chain.base = CHAIN_ZERO };
	case BASE_REGISTER:
		return register_operand(context, piece->reg);
	case BASE_ENTRY_REGISTER:
		return context->is_body_entry
		               ? register_operand(context, piece->reg)
		               : operand_unavailable(
					 "optimized out: only the function's entry had it");
	case BASE_FRAME:
		return frame_operand(context);
	case BASE_PLACE:
		return place_operand(context, image, piece->place);
	case BASE_OPTIMIZED_OUT:
		return operand_unavailable("optimized out");
	case BASE_COMPUTED:
		return computed_operand(context, image, piece->computation);
	case BASE_IMPLICIT_POINTER:
		return operand_unavailable("it points at something that is not in memory");
	case BASE_UNINITIALIZED:
		return operand_unavailable("it is not set yet");
	default:
		return operand_unavailable(
			"its location is described in a way that is not understood");
	}
}

static void add_loads(struct pointer_chain *chain, const struct piece *piece, struct arena *arena)
{
	chain_add(chain, piece->offsets[0]);
	if (!piece->loads)
		return;

	struct access *loads = arena_array(arena, struct access, piece->loads);
	for (unsigned i = 0; i < piece->loads; i++) {
		loads[i] = chain->last;
		chain->last = (struct access){ .offset = piece->offsets[i + 1] };
	}
	chain->loads = loads;
	chain->load_count = piece->loads;
}

static struct operand piece_operand(const struct probe_context *context, struct image *image,
                                    const struct piece *piece)
{
	struct operand operand = base_operand(context, image, piece);

	if (operand.unavailable)
		return operand;
	/* Code that loads from per-CPU data may have run on another CPU, or left its offset out. */
	if (operand.chain.last.is_per_cpu && (piece->loads || !piece->in_memory))
		return operand_unavailable("it is computed from a per-CPU variable");
	add_loads(&operand.chain, piece, context->arena);
	operand.in_memory = piece->in_memory;
	operand.width = 0;
	if (piece->in_memory)
		return operand;

	unsigned known = piece->loads && piece->load_size ? MIN(piece->load_size, 8) * 8U : 64;
	operand.last_load_size = known < 64 ? (uint8_t)(known / 8) : 0;
	if (known < 64 && operand.chain.last.offset) {
		operand = add_to_narrow_load(context, operand);
		known = 64;
	}
	operand.shift = piece->bit_count ? piece->bit_shift : 0;
	if (operand.shift >= known)
		return (struct operand){ .chain.base = CHAIN_ZERO, .width = 64 };
	operand.width = MIN(piece->bit_count ? piece->bit_count : known, known - operand.shift);
	return operand;
}

operand_vec location_operands(const struct probe_context *context, struct image *image,
                              const struct location *location)
{
	size_t count = location->piece_count;
	operand_vec operands = { arena_array(context->arena, struct operand, count), count, count };

	for (size_t i = 0; i < count; i++) {
		operands.items[i] = piece_operand(context, image, &location->pieces[i]);
		operands.items[i].size = location->pieces[i].size;
	}
	return operands;
}
