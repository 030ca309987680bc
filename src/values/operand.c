#include "values/operand.h"

static uint64_t low_bits(uint64_t value, uint64_t count)
{
	return count < 64 ? value & ((UINT64_C(1) << count) - 1) : value;
}

static struct operand constant(uint64_t value, uint64_t bits)
{
	return (struct operand){ .width = bits, .chain.last.offset = (int64_t)value };
}

/*
 * Turns the offset of some bits within an integer of `total` bits from memory order into a shift
 * from the least significant bit, or back.
 */
static uint64_t convert_offset(const struct arch *arch, struct bit_range bits, uint64_t total)
{
	return arch->big_endian ? total - bits.offset - bits.size : bits.offset;
}

struct bit_range low_order_bits(const struct arch *arch, struct bit_range number, uint64_t count)
{
	uint64_t skipped = convert_offset(arch, (struct bit_range){ 0, count }, number.size);

	return (struct bit_range){ number.offset + skipped, count };
}

/* Bits of a word that was just loaded can be read from where that word is. */
static struct operand undo_last_load(const struct arch *arch, struct operand operand)
{
	uint64_t loaded_bits = (operand.last_load_size ?: arch->pointer_size) * UINT64_C(8);

	operand.chain.last = operand.chain.loads[--operand.chain.load_count];
	operand.in_memory = true;
	operand.last_load_size = 0;
	operand.shift = convert_offset(arch, (struct bit_range){ operand.shift, operand.width },
	                               loaded_bits);
	return operand;
}

static struct operand select_in_piece(const struct object *object, struct operand piece,
                                      struct bit_range bits)
{
	const struct arch *arch = object->arch;

	if (piece.unavailable)
		return piece;
	if (piece.in_memory) {
		piece.shift += bits.offset;
		piece.width = bits.size;
		return piece;
	}

	/* A value that is smaller than its register is in the low-order bits. */
	uint64_t held = arch->big_endian ? (piece.size ?: object->size) * 8 : 64;
	if (held > 64 || bits.offset > held || bits.size > held - bits.offset)
		return operand_unavailable("it is wider than the register that is said to hold it");

	uint64_t shift = convert_offset(arch, bits, held);
	if (piece.width && shift >= piece.width)
		return constant(0, bits.size);
	piece.shift += shift;
	piece.width = piece.width ? MIN(bits.size, piece.width - shift) : bits.size;
	if (operand_is_constant(&piece)) {
		uint64_t word =
			piece.shift < 64 ? (uint64_t)piece.chain.last.offset >> piece.shift : 0;

		return constant(low_bits(word, piece.width), bits.size);
	}

	bool is_as_loaded = !piece.chain.last.offset && !piece.chain.last.is_per_cpu;
	return piece.chain.load_count && is_as_loaded ? undo_last_load(arch, piece) : piece;
}

struct operand operand_select(const struct object *object, struct bit_range bits)
{
	vec_for_each(piece, &object->pieces) {
		uint64_t piece_bits = (uint64_t)piece->size * 8;

		if (piece_bits && bits.offset >= piece_bits) {
			bits.offset -= piece_bits;
			continue;
		}
		if (piece_bits && bits.size > piece_bits - bits.offset && !piece->unavailable)
			return operand_unavailable("it is split over several places");
		return select_in_piece(object, *piece, bits);
	}
	return operand_unavailable("optimized out");
}

/* The chain's loads are shared with other operands, so a longer chain needs a copy. */
static void add_load(struct pointer_chain *chain, struct arena *arena)
{
	struct access *loads = arena_array(arena, struct access, chain->load_count + 1);

	for (uint32_t i = 0; i < chain->load_count; i++)
		loads[i] = chain->loads[i];
	loads[chain->load_count++] = chain->last;
	chain->loads = loads;
	chain->last = (struct access){ 0 };
}

struct operand operand_follow(const struct arch *arch, struct operand pointer, bool is_user,
                              struct arena *arena)
{
	struct pointer_chain chain = pointer.chain;

	if (pointer.unavailable)
		return operand_unavailable(pointer.unavailable);
	if (operand_is_constant(&pointer))
		return operand_unavailable(chain.last.offset ? "the pointer is a constant here"
		                                             : "the pointer is NULL here");
	if (pointer.width < arch->pointer_size * UINT64_C(8) || !operand_is_whole_integer(&pointer))
		return operand_unavailable("the pointer is computed from other values");
	if (pointer.in_memory) {
		chain_add(&chain, (int64_t)(pointer.shift / 8));
		add_load(&chain, arena);
	}
	chain.last.is_user |= is_user;
	return (struct operand){ .in_memory = true, .chain = chain };
}

struct operand operand_address(struct operand operand)
{
	if (operand.unavailable)
		return operand;
	chain_add(&operand.chain, (int64_t)(operand.shift / 8));
	if (chain_is_constant(&operand.chain))
		return operand_unavailable(FIXED_ADDRESS);
	return (struct operand){ .chain = operand.chain, .width = 64 };
}

bool operand_is_whole_integer(const struct operand *operand)
{
	return is_integer_width(operand->width) &&
	       (operand->in_memory ? operand->shift % 8 : operand->shift) == 0;
}

void operand_to_read(const struct operand *operand, struct read *read)
{
	read->chain = operand->chain;
	read->in_memory = operand->in_memory;
	if (operand->in_memory)
		chain_add(&read->chain, (int64_t)(operand->shift / 8));
}

/* Finds the smallest integer of at least `unit->size` bits that holds the operand. */
static bool find_storage_unit(const struct operand *operand, struct bit_range *unit)
{
	for (; unit->size <= 64; unit->size *= 2) {
		/* An aligned unit cannot reach into another page. Only packed structs need more. */
		uint64_t aligned =
			operand->in_memory ? operand->shift / unit->size * unit->size : 0;
		uint64_t packed = operand->in_memory ? operand->shift / 8 * 8 : 0;
		uint64_t end = operand->shift + operand->width;

		unit->offset = end <= aligned + unit->size ? aligned : packed;
		if (end <= unit->offset + unit->size)
			return true;
	}
	return false;
}

bool operand_to_bitfield_read(const struct arch *arch, struct operand operand, struct read *read)
{
	struct bit_range unit = { .size = read->size * UINT64_C(8) };

	if (!find_storage_unit(&operand, &unit))
		return false;

	struct bit_range bits = { operand.shift - unit.offset, operand.width };
	read->size = (uint8_t)(unit.size / 8);
	read->bit_size = (uint8_t)bits.size;
	read->bit_offset =
		(uint8_t)(operand.in_memory ? convert_offset(arch, bits, unit.size) : bits.offset);
	operand.shift = unit.offset;
	operand_to_read(&operand, read);
	return true;
}

struct read operand_to_number(const struct arch *arch, struct operand operand)
{
	struct object word = { arch, { &operand, 1, 1 }, sizeof(uint64_t) };
	struct operand bits = operand_select(&word, (struct bit_range){ 0, 64 });
	struct read read = { .format = READ_UNSIGNED, .size = 1 };

	if (operand_is_whole_integer(&bits)) {
		read.size = (uint8_t)(bits.width / 8);
		operand_to_read(&bits, &read);
	} else {
		operand_to_bitfield_read(arch, bits, &read);
	}
	return read;
}
