#include "values/read_value.h"

#include <inttypes.h>

#include "base/str.h"

bool is_large_aggregate(struct c_type type)
{
	uint64_t size;

	return type_has_members(c_type_bare(type)) &&
	       !(c_type_size(type, &size) && size <= 8 && is_integer_width(size * 8));
}

static struct problem wrong_type(const struct value *value, const char *complaint,
                                 struct arena *arena)
{
	return invalid(arena_printf(arena, "its type, %s, %s",
	                            c_type_declaration(value->type, "", arena), complaint));
}

static struct problem check_base(const struct read *read)
{
	return read->chain.base == CHAIN_ZERO && !read_is_constant(read)
	               ? unavailable(FIXED_ADDRESS)
	               : NO_PROBLEM;
}

static struct problem read_operand(const struct operand *operand, struct read *read)
{
	operand_to_read(operand, read);
	return check_base(read);
}

static struct problem read_constant(struct operand constant, struct read *read)
{
	uint64_t value = (uint64_t)constant.chain.last.offset;

	if (read->format == READ_SIGNED && constant.width < 64 && value >> (constant.width - 1))
		constant.chain.last.offset = (int64_t)(value | UINT64_MAX << constant.width);
	return read_operand(&constant, read);
}

/* Reads a number of `width` bits as the format and size that `read` has, or a smaller size. */
static struct problem read_number(const struct value *value, uint64_t width, struct read *read)
{
	uint64_t count = MIN(width, read->size * UINT64_C(8));
	struct operand operand = value_bits(value, width, count);

	if (operand.unavailable)
		return unavailable(operand.unavailable);
	if (operand_is_constant(&operand))
		return read_constant(operand, read);

	bool can_be_negative = read->format == READ_SIGNED && operand.width == count;
	if (operand_is_whole_integer(&operand) &&
	    (operand.width == read->size * UINT64_C(8) || can_be_negative)) {
		read->size = (uint8_t)(operand.width / 8);
		return read_operand(&operand, read);
	}
	if (read->format == READ_SIGNED && !can_be_negative)
		read->format = READ_UNSIGNED;
	if (!operand_to_bitfield_read(value->object.arch, operand, read))
		return unavailable("its bits do not lie within one word");
	return check_base(read);
}

/* A struct that only wraps one value, such as kuid_t or atomic_t, stands for that value. */
static const struct type *unwrapped(struct c_type type)
{
	type = c_type_defined(type);
	for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
		const struct type *bare = c_type_bare(type);

		if (bare->kind != TYPE_STRUCT || bare->members.count != 1 ||
		    bare->members.items[0].bit_size)
			break;

		struct c_type inner = c_type_with_id(type, bare->members.items[0].type);
		uint64_t size;
		if (!c_type_size(inner, &size) || size != bare->size)
			break;
		type = c_type_defined(inner);
	}
	return c_type_bare(type);
}

static enum read_format natural_format(struct c_type type)
{
	const struct type *bare = unwrapped(type);

	if (bare->kind != TYPE_INTEGER && bare->kind != TYPE_ENUM)
		return READ_HEX;
	return bare->flags & TYPE_IS_SIGNED ? READ_SIGNED : READ_UNSIGNED;
}

/*
 * The bits that a narrower cast chooses from. Those of a number are all of it, so that the cast
 * takes its low-order ones. Anything else has no order but that of its bytes, and gives its first.
 */
static uint64_t cast_source_bits(const struct value *value, uint64_t size, uint64_t cast_size)
{
	const struct type *bare = unwrapped(value->type);
	bool is_bytes = bare->kind == TYPE_ARRAY || type_has_members(bare);

	return value->bit_size ?: (is_bytes ? MIN(size, cast_size) : size) * 8;
}

/* Why no byte of a value can be read; NULL if one can. */
static const char *why_no_part(const struct value *value, uint64_t size)
{
	uint64_t start = 0, first = value->bit_offset / 8;
	const char *why = NULL;

	vec_for_each(piece, &value->object.pieces) {
		if (!piece->size || (start < first + size && first < start + piece->size)) {
			if (!piece->unavailable)
				return NULL;
			why = why ?: piece->unavailable;
		}
		start += piece->size;
	}
	return why ?: "optimized out";
}

static struct problem too_large(const struct value *value, uint64_t size, struct arena *arena)
{
	const char *why = why_no_part(value, size);

	if (why)
		return unavailable(why);
	if (!type_has_members(c_type_bare(value->type)))
		return unavailable("it does not fit one field (:x64 gives its first bytes)");
	return unavailable(arena_printf(arena, "it has %" PRIu64 " bytes: name a member", size));
}

/* A cast never widens: what lies beyond a variable's own bits is not its value. */
static struct problem read_as_number(const struct value *value, struct cast cast,
                                     struct arena *arena, struct read *read)
{
	enum read_format natural = natural_format(value->type);
	uint64_t size;

	if (!c_type_size(value->type, &size) || !size)
		return wrong_type(value, "has no known size", arena);
	if (value->extended_size && size > value->extended_size) {
		size = value->extended_size;
		if (natural == READ_SIGNED && !value->is_sign_extended)
			natural = READ_UNSIGNED;
	}
	*read = (struct read){ .format = cast.text ? cast.format : natural, .size = cast.size };
	if (!cast.size || cast.size > size) {
		if (size > 8 || !is_integer_width(size * 8))
			return too_large(value, size, arena);
		read->size = (uint8_t)size;
	}

	/* An unsigned value stays positive in a wider signed type. */
	uint64_t width = cast_source_bits(value, MIN(size, UINT32_MAX), read->size);
	if (read->format == READ_SIGNED && natural != READ_SIGNED &&
	    width < MAX(cast.size, read->size) * UINT64_C(8))
		read->format = READ_UNSIGNED;
	return read_number(value, width, read);
}

struct read typed_read(const struct arch *arch, struct cast cast)
{
	bool is_one_string = cast_is_string(cast) && !cast.count;

	return (struct read){ .format = cast.format,
		              .size = is_one_string ? 0 : cast.size ?: arch->pointer_size,
		              .bit_offset = cast.bit_offset,
		              .bit_size = cast.bit_size,
		              .count = cast.count };
}

/* A character, a bitfield of the user's own, or a pointer that is shown by name. */
static struct problem read_as_given(const struct value *value, struct cast cast,
                                    struct arena *arena, struct read *read)
{
	uint64_t size;

	*read = typed_read(value->object.arch, cast);
	if (!c_type_size(value->type, &size))
		return wrong_type(value, "has no known size", arena);
	if (size < read->size || value->bit_size)
		return wrong_type(value, arena_printf(arena, "is too narrow for :%s", cast.text),
		                  arena);

	uint64_t bits = read->size * UINT64_C(8);
	struct operand operand = value_bits(value, cast_source_bits(value, size, read->size), bits);
	if (operand.unavailable)
		return unavailable(operand.unavailable);
	if (operand_is_constant(&operand))
		return read_constant(operand, read);
	if (operand.width != bits || !operand_is_whole_integer(&operand))
		return unavailable("only part of a word holds it here");
	return read_operand(&operand, read);
}

/* Reads what starts at the value's address, as the type that `read` has. */
static struct problem read_memory(const struct value *value, struct read *read)
{
	struct operand first_byte = value_first_byte(value);

	if (first_byte.unavailable)
		return unavailable(first_byte.unavailable);
	first_byte.chain.last.is_user |= read->format == READ_USTRING && !read->count;
	return read_operand(&first_byte, read);
}

static bool is_pointer_or_array(const struct type *bare)
{
	return bare->kind == TYPE_POINTER || bare->kind == TYPE_ARRAY;
}

static bool can_hold_string(struct c_type type)
{
	const struct type *bare = c_type_bare(type);

	/* The kernel keeps addresses in `unsigned long` and `u64` as often as in `void *`. */
	if (!is_pointer_or_array(bare))
		return bare->kind == TYPE_INTEGER && bare->size == type.image->arch->pointer_size;

	const struct type *element = c_type_bare(c_type_target(type));
	return element->kind == TYPE_VOID || (element->kind == TYPE_INTEGER && element->size == 1);
}

static struct problem read_as_string(struct value value, enum read_format format,
                                     struct arena *arena, struct read *read)
{
	if (!can_hold_string(value.type) || value.bit_size)
		return wrong_type(&value, "is not a string", arena);
	value_enter(&value, arena);
	*read = (struct read){ .format = format };
	return read_memory(&value, read);
}

/* The elements of an array, those that a pointer points at, or the bytes of anything else. */
static struct problem read_as_array(struct value value, struct cast cast, struct arena *arena,
                                    struct read *read)
{
	const struct value whole = value;
	const struct type *bare = c_type_bare(value.type);
	bool is_unbounded =
		bare->kind == TYPE_POINTER || (bare->kind == TYPE_ARRAY && bare->size <= 1);
	uint64_t size;

	if (is_pointer_or_array(bare))
		value_enter(&value, arena);
	if (cast_is_string(cast) &&
	    (c_type_bare(value.type)->kind == TYPE_ARRAY || !can_hold_string(value.type)))
		return wrong_type(&value, "is not a pointer to a string", arena);
	if (cast_is_number(cast) && !cast.size) {
		if (!c_type_size(value.type, &size) || size > 8 || !is_integer_width(size * 8))
			return wrong_type(&value, "needs a cast with a size", arena);
		cast.size = (uint8_t)size;
	}
	*read = typed_read(value.object.arch, cast);
	if (!is_unbounded && (whole.bit_size || !c_type_size(whole.type, &size) ||
	                      size < (uint64_t)read->size * read->count))
		return wrong_type(&whole, "is smaller than the cast", arena);
	return read_memory(&value, read);
}

/* An array without a size in its cast: a string if it is of plain char, else all its elements. */
static struct problem read_whole_array(struct value value, struct cast cast, struct arena *arena,
                                       struct read *read)
{
	const struct type *array = c_type_bare(value.type);
	struct c_type element = c_type_target(value.type);
	uint64_t size;

	if (!cast.text && streq(c_type_bare(element)->name, "char"))
		return read_as_string(value, READ_STRING, arena, read);

	const char *why = c_type_size(value.type, &size) && size ? why_no_part(&value, size) : NULL;
	if (why)
		return unavailable(why);
	if (!c_type_size(element, &size) || size > 8 || !is_integer_width(size * 8))
		return unavailable("it is an array of structs or arrays: name an element");
	if (!array->size || array->size > UINT32_MAX)
		return unavailable(
			"it is an array of unknown length: name an element, or cast it to TYPE[N]");
	cast.format = cast.text ? cast.format : natural_format(element);
	cast.count = (uint32_t)array->size;
	return read_as_array(value, cast, arena, read);
}

/* Fewer bytes than an address or a port has, or a pointer's own, would be shown as a wrong one. */
static struct problem check_network_order(const struct value *value, struct cast cast,
                                          struct arena *arena)
{
	uint64_t size;

	if (c_type_bare(value->type)->kind == TYPE_POINTER)
		return wrong_type(value, "is a pointer: put * before it", arena);
	if (c_type_size(value->type, &size) && (value->bit_size ?: size * 8) < cast.size * 8ULL)
		return wrong_type(value, arena_printf(arena, "is too narrow for :%s", cast.text),
		                  arena);
	return NO_PROBLEM;
}

struct problem read_value(struct value value, struct cast cast, struct arena *arena,
                          struct read *read)
{
	if (cast.display == DISPLAY_ERRNO && c_type_bare(value.type)->kind == TYPE_POINTER &&
	    !cast.count)
		cast.format = READ_HEX;
	if (cast.display && cast.size && !cast.count) {
		struct problem problem = check_network_order(&value, cast, arena);

		if (problem.reason)
			return problem;
	}
	if (cast.count)
		return read_as_array(value, cast, arena, read);
	if (cast_is_string(cast))
		return read_as_string(value, cast.format, arena, read);
	if (cast.text && !cast_is_number(cast))
		return read_as_given(&value, cast, arena, read);
	if (!cast.size && c_type_bare(value.type)->kind == TYPE_ARRAY)
		return read_whole_array(value, cast, arena, read);
	return read_as_number(&value, cast, arena, read);
}

struct read read_untyped_retval(const struct arch *arch, struct cast cast)
{
	if (cast.display == DISPLAY_ERRNO)
		cast.size = UNTYPED_ERRNO_SIZE;

	struct read read = typed_read(arch, cast);
	read.chain.base = CHAIN_RETVAL;
	read.chain.last.is_user = cast.format == READ_USTRING && !cast.count;
	read.in_memory = cast_is_string(cast) || cast.count;
	return read;
}
