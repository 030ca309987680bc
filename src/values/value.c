#include "values/value.h"

struct value value_of(struct c_type type, operand_vec pieces)
{
	struct value value = { .type = type, .object = { type.image->arch, pieces, 0 } };

	/* A size can take a search for the type's definition, so only ask where it matters. */
	if (value.object.arch->big_endian && !c_type_size(type, &value.object.size))
		value.object.size = 0;
	return value;
}

struct operand value_bits(const struct value *value, uint64_t width, uint64_t count)
{
	struct bit_range number = { value->bit_offset, width };

	return operand_select(&value->object, low_order_bits(value->object.arch, number, count));
}

struct operand value_first_byte(const struct value *value)
{
	const operand_vec *pieces = &value->object.pieces;
	struct operand first = value_bits(value, 8, 8);

	/* A piece with a size, or a loaded word, says nothing of the bytes that follow it. */
	if (!first.unavailable && (pieces->count != 1 || !pieces->items[0].in_memory))
		return operand_unavailable("it is not in memory as a whole");
	return first;
}

void value_enter(struct value *value, struct arena *arena)
{
	if (c_type_bare(value->type)->kind != TYPE_ARRAY) {
		const struct arch *arch = value->object.arch;
		uint64_t bits = arch->pointer_size * UINT64_C(8);
		struct operand target = operand_follow(arch, value_bits(value, bits, bits),
		                                       value->points_to_user, arena);

		if (c_type_bare(value->type)->flags & TYPE_IS_PERCPU && !target.unavailable)
			target = operand_unavailable(
				"it is behind a __percpu pointer, which is an "
				"offset: this_cpu(POINTER) makes it an address");
		value->object.pieces = one_operand(target, arena);
		value->bit_offset = 0;
		value->extended_size = 0;
		value->pointee = c_type_target(value->type);
	}
	value->type = c_type_target(value->type);
}

void value_take_member(struct value *value, const struct c_member *member)
{
	value->type = member->type;
	value->bit_offset += member->bit_offset;
	value->bit_size = member->bit_size;
}
