#include "values/operand.h"

void operand_add(struct operand *operand, int64_t bytes)
{
	int64_t *last = &operand->offsets[operand->loads];

	*last = (int64_t)((uint64_t)*last + (uint64_t)bytes);
}

static uint64_t low_bits(uint64_t value, uint64_t count)
{
	return count < 64 ? value & ((UINT64_C(1) << count) - 1) : value;
}

static struct operand constant(uint64_t value, uint64_t bits)
{
	return (struct operand){ .width = bits, .offsets = { (int64_t)value } };
}

static struct operand select_in_part(struct operand part, uint64_t bit_offset, uint64_t bits)
{
	if (part.unavailable)
		return part;
	if (!part.in_memory && (bit_offset > 64 || bits > 64 - bit_offset))
		return operand_missing("it is wider than the register that is said to hold it");
	if (part.width && bit_offset >= part.width)
		return constant(0, bits);

	part.shift += bit_offset;
	part.width = part.width ? MIN(bits, part.width - bit_offset) : bits;
	if (operand_is_constant(&part)) {
		uint64_t word = part.shift < 64 ? (uint64_t)part.offsets[0] >> part.shift : 0;

		return constant(low_bits(word, part.width), bits);
	}
	if (!part.in_memory && part.loads && !part.offsets[part.loads]) {
		part.loads--;
		part.in_memory = true;
	}
	return part;
}

struct operand operand_select(const operand_vec *parts, uint64_t bit_offset, uint64_t bits)
{
	vec_for_each(part, parts) {
		uint64_t part_bits = (uint64_t)part->size * 8;

		if (part_bits && bit_offset >= part_bits) {
			bit_offset -= part_bits;
			continue;
		}
		if (part_bits && bits > part_bits - bit_offset && !part->unavailable)
			return operand_missing("it is split over several places");
		return select_in_part(*part, bit_offset, bits);
	}
	return operand_missing("optimized out");
}

struct operand operand_follow(struct operand pointer, bool is_user)
{
	if (pointer.unavailable)
		return operand_missing(pointer.unavailable);
	if (operand_is_constant(&pointer))
		return operand_missing(pointer.offsets[0] ? "the pointer is a constant here"
		                                          : "the pointer is NULL here");
	if (pointer.width != 64 || (pointer.in_memory ? pointer.shift % 8 : pointer.shift))
		return operand_missing("the pointer is computed from other values");
	if (pointer.in_memory) {
		if (pointer.loads == MAX_LOADS)
			return operand_missing("it takes more loads than the kernel allows");
		operand_add(&pointer, (int64_t)(pointer.shift / 8));
		pointer.offsets[++pointer.loads] = 0;
	}
	pointer.user_accesses |= (uint32_t)is_user << pointer.loads;
	pointer.in_memory = true;
	pointer.size = 0;
	pointer.shift = 0;
	pointer.width = 0;
	return pointer;
}

static void put_offset(struct buffer *out, int64_t offset, bool is_user)
{
	buffer_printf(out, "%c%s%llu", offset < 0 ? '-' : '+', is_user ? "u" : "",
	              offset < 0 ? -(unsigned long long)offset : (unsigned long long)offset);
}

static void put_accesses(struct buffer *out, const struct operand *operand, unsigned count)
{
	/* @SYM+OFF is a start and a first access in one. */
	unsigned first = operand->start == START_SYMBOL;

	for (unsigned i = count; i-- > first;) {
		put_offset(out, operand->offsets[i], operand->user_accesses >> i & 1);
		buffer_put_u8(out, '(');
	}
	if (first)
		buffer_put_u8(out, '@');
	buffer_append_string(out, operand->text);
	if (first && operand->offsets[0])
		put_offset(out, operand->offsets[0], false);
	for (unsigned i = first; i < count; i++)
		buffer_put_u8(out, ')');
}

static const char *why_not_fetched(const struct operand *operand)
{
	if (operand->unavailable)
		return operand->unavailable;
	if (operand->start == START_ZERO)
		return "it is at a fixed address, or in per-CPU memory";
	if (operand->in_memory)
		return NULL;
	if (operand->start == START_SYMBOL && !operand->loads)
		return "it is the address of a symbol, which a probe can follow but not record";
	if (operand->offsets[operand->loads])
		return "it is another value plus a constant, which a probe can follow but not "
		       "record";
	return NULL;
}

const char *operand_fetch(const struct operand *operand, struct arena *arena, const char **why)
{
	*why = why_not_fetched(operand);
	if (*why)
		return NULL;
	if (!operand->in_memory && !operand->loads)
		return operand->text;

	struct buffer out = { 0 };
	put_accesses(&out, operand, operand->loads + operand->in_memory);

	const char *fetch = arena_strndup(arena, (const char *)out.data, out.size);
	buffer_free(&out);
	return fetch;
}
