#include "values/reading.h"

#include <inttypes.h>

#include "base/str.h"
#include "kernel/fetch.h"

struct reading {
	const struct kernel_features *features;
	struct arena *arena;
	struct argument *argument;
};

/* How a number is recorded. */
struct number {
	char format;   /* 'u', 's' or 'x' */
	unsigned bits; /* of the field: 8, 16, 32 or 64 */
};

static bool is_word_size(uint64_t bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

bool is_large_aggregate(struct c_type type)
{
	uint64_t size;

	return type_has_members(c_type_bare(type)) &&
	       !(c_type_size(type, &size) && size <= 8 && is_word_size(size * 8));
}

static struct problem wrong_type(const struct reading *reading, const struct value *value,
                                 const char *complaint)
{
	return mistake(arena_printf(reading->arena, "its type, %s, %s",
	                            c_type_declaration(value->type, "", reading->arena),
	                            complaint));
}

static const char *number_type(const struct reading *reading, struct number number)
{
	/* Before the x types, the u types printed in hexadecimal. */
	bool as_unsigned = number.format == 'x' && !reading->features->hex_types;

	return arena_printf(reading->arena, "%c%u", as_unsigned ? 'u' : number.format, number.bits);
}

static struct problem emit(const struct reading *reading, struct operand operand, const char *type)
{
	const char *why;

	if (operand.in_memory)
		operand_add(&operand, (int64_t)(operand.shift / 8));
	/* Until they had a syntax for it, kernels read user memory like their own. */
	if (!reading->features->user_memory)
		operand.user_accesses = 0;
	reading->argument->fetch = operand_fetch(&operand, reading->arena, &why);
	reading->argument->type = reading->argument->field_type = type;
	return gap(why);
}

static struct problem emit_constant(const struct reading *reading, const struct operand *constant,
                                    char format, const char *type)
{
	uint64_t value = (uint64_t)constant->offsets[0];
	struct argument *argument = reading->argument;

	if (!reading->features->immediates)
		return gap("it is a constant here, and this kernel has no immediates");
	if (format == 's' && constant->width < 64 && value >> (constant->width - 1))
		value |= UINT64_MAX << constant->width;
	argument->fetch = format == 's' ? arena_printf(reading->arena, "\\%" PRId64, (int64_t)value)
	                  : format == 'u' ? arena_printf(reading->arena, "\\%" PRIu64, value)
	                  : value < 10    ? arena_printf(reading->arena, "\\%" PRIu64, value)
	                                  : arena_printf(reading->arena, "\\0x%" PRIx64, value);
	argument->type = argument->field_type = type;
	return gap(NULL);
}

/* Whether a plain type of the operand's width reads just its bits. */
static bool is_whole_word(const struct operand *operand)
{
	return is_word_size(operand->width) &&
	       (operand->in_memory ? operand->shift % 8 : operand->shift) == 0;
}

/* Finds the smallest unit of at least `*bits` that holds the operand, and the bit that it starts
 * at. */
static bool find_unit(const struct operand *operand, unsigned *bits, uint64_t *start)
{
	for (; *bits <= 64; *bits *= 2) {
		/* An aligned unit cannot reach into another page. Only packed structs need more. */
		uint64_t aligned = operand->in_memory ? operand->shift / *bits * *bits : 0;
		uint64_t packed = operand->in_memory ? operand->shift / 8 * 8 : 0;
		uint64_t end = operand->shift + operand->width;

		*start = end <= aligned + *bits ? aligned : packed;
		if (end <= *start + *bits)
			return true;
	}
	return false;
}

static struct problem emit_bitfield(const struct reading *reading, struct operand operand,
                                    unsigned bits)
{
	uint64_t start;

	if (!find_unit(&operand, &bits, &start))
		return gap("its bits do not lie within one word");

	const char *type = arena_printf(reading->arena, "b%" PRIu64 "@%" PRIu64 "/%u",
	                                operand.width, operand.shift - start, bits);
	operand.shift = start;

	struct problem problem = emit(reading, operand, type);
	reading->argument->field_type = number_type(reading, (struct number){ 'u', bits });
	return problem;
}

/* Records the value's first `width` bits, which are at most the field's. */
static struct problem read_number(const struct reading *reading, const struct value *value,
                                  uint64_t width, struct number number)
{
	struct operand operand = value_bits(value, width);

	if (operand.unavailable)
		return gap(operand.unavailable);
	if (operand_is_constant(&operand))
		return emit_constant(reading, &operand, number.format,
		                     number_type(reading, number));

	bool can_be_negative = number.format == 's' && operand.width == width;
	if (is_whole_word(&operand) && (operand.width == number.bits || can_be_negative)) {
		number.bits = (unsigned)operand.width;
		return emit(reading, operand, number_type(reading, number));
	}
	if (can_be_negative)
		return gap("it is signed, and the kernel cannot extend the sign of part of a word "
		           "(:u gives its bits)");
	return emit_bitfield(reading, operand, number.bits);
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

static char natural_format(struct c_type type)
{
	const struct type *bare = unwrapped(type);

	if (bare->kind != TYPE_INTEGER && bare->kind != TYPE_ENUM)
		return 'x';
	return bare->flags & TYPE_IS_SIGNED ? 's' : 'u';
}

static struct problem unknown_size(const struct reading *reading, const struct value *value)
{
	return wrong_type(reading, value, "has no known size");
}

/* A cast never widens: what lies beyond a variable's own bits is not its value. */
static struct problem read_as_number(const struct reading *reading, const struct value *value,
                                     struct cast cast)
{
	char natural = natural_format(value->type);
	struct number number = { (char)(cast.kind == CAST_NONE ? natural : cast.text[0]),
		                 cast.bits };
	uint64_t size;

	if (!c_type_size(value->type, &size) || !size)
		return unknown_size(reading, value);

	uint64_t own_bits = MIN(size, UINT32_MAX) * 8;
	if (!number.bits || number.bits > own_bits) {
		if (!is_word_size(own_bits))
			return type_has_members(c_type_bare(value->type))
			               ? gap(arena_printf(reading->arena,
			                                  "it has %" PRIu64 " bytes: name a member",
			                                  size))
			               : gap("it does not fit one field (:x64 gives its first "
			                     "bytes)");
		number.bits = (unsigned)own_bits;
	}

	uint64_t width = value->bit_size ? value->bit_size : own_bits;
	if (number.format == 's' && natural != 's' && width < MAX(cast.bits, number.bits))
		number.format = 'u';
	return read_number(reading, value, MIN(width, number.bits), number);
}

/* The kernel's name for a cast that is neither a number nor a string, or the nearest it has. */
static const char *special_type(const struct reading *reading, struct cast cast)
{
	const struct kernel_features *features = reading->features;

	if (cast.kind == CAST_CHAR)
		return features->char_type ? "char" : "u8";
	if (!starts_with(cast.text, "sym") || (streq(cast.text, "symstr") && features->symstr_type))
		return cast.text;
	return features->symbol_type ? "symbol" : number_type(reading, (struct number){ 'x', 64 });
}

static unsigned special_bits(struct cast cast)
{
	return cast.kind == CAST_ADDRESS ? 64 : cast.bits;
}

static struct problem read_as_special(const struct reading *reading, const struct value *value,
                                      struct cast cast)
{
	unsigned bits = special_bits(cast);
	uint64_t size;

	if (!c_type_size(value->type, &size))
		return unknown_size(reading, value);
	if (size < bits / 8 || value->bit_size)
		return wrong_type(reading, value,
		                  arena_printf(reading->arena, "is too narrow for :%s", cast.text));

	struct operand operand = value_bits(value, bits);
	if (operand.unavailable)
		return gap(operand.unavailable);
	if (operand_is_constant(&operand))
		return emit_constant(reading, &operand, 'x', special_type(reading, cast));
	if (operand.width != bits || !is_whole_word(&operand))
		return gap("only part of a word holds it here");
	return emit(reading, operand, special_type(reading, cast));
}

/* Records what starts at the value's address. */
static struct problem read_memory(const struct reading *reading, const struct value *value,
                                  const char *type)
{
	struct operand operand = value_bits(value, 8);

	if (operand.unavailable)
		return gap(operand.unavailable);
	/* A part with a size, or a loaded word, says nothing of the bytes that follow it. */
	if (value->parts.count != 1 || !value->parts.items[0].in_memory)
		return gap("it is not in memory as a whole");
	if (starts_with(type, "ustring"))
		operand.user_accesses &= ~((uint32_t)!strchr(type, '[') << operand.loads);
	return emit(reading, operand, type);
}

static bool is_pointer_or_array(const struct type *bare)
{
	return bare->kind == TYPE_POINTER || bare->kind == TYPE_ARRAY;
}

/* The kernel keeps addresses in `unsigned long` and `u64` as often as in `void *`. */
static bool is_address(const struct type *bare)
{
	return bare->kind == TYPE_INTEGER && bare->size == 8;
}

static bool can_hold_text(struct c_type type)
{
	const struct type *bare = c_type_bare(type);

	if (!is_pointer_or_array(bare))
		return is_address(bare);

	const struct type *element = c_type_bare(c_type_target(type));
	return element->kind == TYPE_VOID || (element->kind == TYPE_INTEGER && element->size == 1);
}

static const char *string_type(const struct reading *reading, struct cast cast)
{
	return reading->features->user_memory ? cast.text : "string";
}

static struct problem read_as_string(const struct reading *reading, struct value value,
                                     struct cast cast)
{
	if (!can_hold_text(value.type) || value.bit_size)
		return wrong_type(reading, &value, "is not a string");
	value_enter(&value, reading->arena);
	return read_memory(reading, &value, string_type(reading, cast));
}

/* The type of one element of an array cast, and its size. `value` is the first element. */
static struct problem element_type(const struct reading *reading, const struct value *value,
                                   struct cast cast, const char **type, uint64_t *bits)
{
	uint64_t size;

	if (cast.kind == CAST_STRING) {
		if (c_type_bare(value->type)->kind == TYPE_ARRAY || !can_hold_text(value->type))
			return wrong_type(reading, value, "is not a pointer to a string");
		*type = string_type(reading, cast);
		*bits = 64;
	} else if (cast.kind == CAST_NUMBER) {
		*bits = cast.bits ? cast.bits : c_type_size(value->type, &size) ? size * 8 : 0;
		if (!is_word_size(*bits))
			return wrong_type(reading, value, "needs a cast with a size");
		*type = number_type(reading, (struct number){ cast.text[0], (unsigned)*bits });
	} else {
		*type = special_type(reading, cast);
		*bits = special_bits(cast);
	}
	return gap(NULL);
}

/* The elements of an array, those that a pointer points at, or the bytes of anything else. */
static struct problem read_as_array(const struct reading *reading, struct value value,
                                    struct cast cast)
{
	const struct value whole = value;
	const struct type *bare = c_type_bare(value.type);
	bool runs_on = bare->kind == TYPE_POINTER || (bare->kind == TYPE_ARRAY && bare->size <= 1);
	const char *type = NULL;
	uint64_t bits = 0, size;

	if (is_pointer_or_array(bare))
		value_enter(&value, reading->arena);

	struct problem problem = element_type(reading, &value, cast, &type, &bits);
	if (problem.reason)
		return problem;
	if (!runs_on &&
	    (whole.bit_size || !c_type_size(whole.type, &size) || size < bits / 8 * cast.count))
		return wrong_type(reading, &whole, "is smaller than the cast");
	return read_memory(reading, &value,
	                   arena_printf(reading->arena, "%s[%u]", type, cast.count));
}

/* An array without a size in its cast: text if it is of plain char, else all of its elements. */
static struct problem read_whole_array(const struct reading *reading, struct value value,
                                       struct cast cast)
{
	const struct type *array = c_type_bare(value.type);
	struct c_type element = c_type_target(value.type);
	uint64_t size;

	if (cast.kind == CAST_NONE && streq(c_type_bare(element)->name, "char"))
		return read_as_string(reading, value, (struct cast){ CAST_STRING, "string", 0, 0 });
	if (!c_type_size(element, &size) || size > 8 || !is_word_size(size * 8))
		return gap("it is an array of structs or arrays: name an element");
	if (!array->size || array->size > MAX_ARRAY_LENGTH)
		return gap("it is a long array: name an element, or cast it to TYPE[N]");

	char format[] = { (char)(cast.kind == CAST_NONE ? natural_format(element) : cast.text[0]),
		          '\0' };
	return read_as_array(reading, value,
	                     (struct cast){ CAST_NUMBER, format, 0, (unsigned)array->size });
}

struct problem value_read(const struct kernel_features *features, struct value value,
                          struct cast cast, struct arena *arena, struct argument *argument)
{
	const struct reading reading = { features, arena, argument };

	if (cast.count)
		return read_as_array(&reading, value, cast);
	if (cast.kind == CAST_STRING)
		return read_as_string(&reading, value, cast);
	if (cast.kind != CAST_NONE && cast.kind != CAST_NUMBER)
		return read_as_special(&reading, &value, cast);
	if (!cast.bits && c_type_bare(value.type)->kind == TYPE_ARRAY)
		return read_whole_array(&reading, value, cast);
	return read_as_number(&reading, &value, cast);
}
