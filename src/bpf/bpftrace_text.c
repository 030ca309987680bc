#include "bpf/bpftrace_text.h"

#include <inttypes.h>

#include "base/str.h"

static const char *integer_type(unsigned size, bool is_signed, struct arena *arena)
{
	return arena_printf(arena, "%sint%u", is_signed ? "" : "u", 8 * size);
}

/* bpftrace takes a literal with its top bit set for a negative number. */
static const char *literal(uint64_t number, struct arena *arena)
{
	if (number <= UINT16_MAX || (number <= INT64_MAX && number % 1000 == 0))
		return arena_printf(arena, "%" PRIu64, number);
	return arena_printf(arena, "%s0x%" PRIx64, number > INT64_MAX ? "(uint64)" : "", number);
}

static const char *signed_literal(uint64_t number, struct arena *arena)
{
	return (int64_t)number == INT64_MIN ? "(int64)0x8000000000000000"
	                                    : arena_printf(arena, "%" PRId64, (int64_t)number);
}

static bool is_comparison(const struct expr *expr)
{
	return expr->kind == EXPR_OPERATOR && expr->op >= OPERATOR_EQUAL;
}

/* What a cast can stand before. */
static const char *operand(const struct bpftrace_writer *writer, const struct expr *expr)
{
	const char *text = bpftrace_expr(writer, expr);

	return expr->kind == EXPR_OPERATOR && !is_comparison(expr)
	               ? arena_concat(writer->arena, "(", text, ")")
	               : text;
}

/* bpftrace warns of arithmetic on numbers of different signs. */
static const char *unsigned_operand(const struct bpftrace_writer *writer, const struct expr *expr)
{
	return arena_concat(writer->arena, expr->is_signed ? "(uint64)" : "",
	                    operand(writer, expr));
}

static const char *operation(const struct bpftrace_writer *writer, const struct expr *expr)
{
	static const char *const signs[OPERATOR_COUNT] = {
		[OPERATOR_ADD] = " + ",         [OPERATOR_SUBTRACT] = " - ",
		[OPERATOR_MULTIPLY] = " * ",    [OPERATOR_DIVIDE] = " / ",
		[OPERATOR_MODULO] = " % ",      [OPERATOR_AND] = " & ",
		[OPERATOR_OR] = " | ",          [OPERATOR_XOR] = " ^ ",
		[OPERATOR_SHIFT_LEFT] = " << ", [OPERATOR_SHIFT_RIGHT] = " >> ",
		[OPERATOR_EQUAL] = " == ",      [OPERATOR_NOT_EQUAL] = " != ",
		[OPERATOR_LESS] = " < ",        [OPERATOR_LESS_EQUAL] = " <= ",
	};
	struct arena *arena = writer->arena;
	const struct expr *right = expr->right;

	if (is_comparison(expr))
		return arena_concat(arena, "(uint64)((int64)", operand(writer, expr->left),
		                    signs[expr->op], "(int64)", operand(writer, right), ")");
	if (expr->op == OPERATOR_ADD && right->kind == EXPR_CONSTANT && right->number > INT64_MAX)
		return arena_concat(arena, unsigned_operand(writer, expr->left), " - ",
		                    literal(-right->number, arena));
	return arena_concat(arena, unsigned_operand(writer, expr->left), signs[expr->op],
	                    unsigned_operand(writer, right));
}

/* A cast extends by its own sign in 0.17, and by its operand's later, so the two must agree. */
static const char *widen(const char *text, unsigned size, bool is_signed, struct arena *arena)
{
	return size == sizeof(uint64_t)
	               ? text
	               : arena_concat(arena, is_signed ? "(int64)" : "(uint64)", text);
}

static const char *load(const char *address, unsigned size, bool is_signed, bool is_user,
                        struct arena *arena)
{
	return widen(arena_printf(arena, is_user ? "*uptr((%s *)%s)" : "*(%s *)%s",
	                          integer_type(size, is_signed, arena), address),
	             size, is_signed, arena);
}

const char *bpftrace_entry_map(const struct bpftrace_writer *writer, const struct expr *operand)
{
	return operand->reg
	               ? arena_printf(writer->arena, "@reg%u_%s", writer->pair, operand->reg->name)
	               : arena_printf(writer->arena, "@start%u", writer->pair);
}

const char *bpftrace_argument_map(const struct bpftrace_writer *writer,
                                  const struct argument *argument)
{
	return arena_printf(writer->arena, "@arg%u_%s", writer->pair, argument->name);
}

/* kaddr compares the name with all the rest of a line of /proc/kallsyms, the module's included. */
static const char *symbol_address(const struct expr *expr, struct arena *arena)
{
	const char *name = is_module(expr->image) ? arena_concat(arena, expr->symbol, "\t[",
	                                                         expr->image->identity.name, "]")
	                                          : expr->symbol;

	return arena_concat(arena, "kaddr(", bpftrace_string(name, arena), ")");
}

const char *bpftrace_expr(const struct bpftrace_writer *writer, const struct expr *expr)
{
	static const char *const leaves[] = { [EXPR_CURRENT] = "(uint64)curtask",
		                              [EXPR_CPU] = "(uint64)cpu",
		                              [EXPR_PID] = "(uint64)tid",
		                              [EXPR_COMM] = "comm",
		                              [EXPR_TIME] = "nsecs" };
	struct arena *arena = writer->arena;

	switch (expr->kind) {
	case EXPR_CONSTANT:
		return literal(expr->number, arena);
	case EXPR_REGISTER:
		if (writer->register_prefix)
			return arena_concat(arena, "$", writer->register_prefix, expr->reg->name);
		return arena_concat(arena, "reg(\"", expr->reg->bpftrace_name ?: expr->reg->name,
		                    "\")");
	case EXPR_SYMBOL:
		return symbol_address(expr, arena);
	case EXPR_AT_ENTRY:
		if (!writer->key)
			return arena_concat(arena, "at_entry(", bpftrace_expr(writer, expr->left),
			                    ")");
		return arena_concat(arena, bpftrace_entry_map(writer, expr->left), "[", writer->key,
		                    "]");
	case EXPR_LOAD:
		return load(operand(writer, expr->left), expr->size, expr->is_signed, expr->is_user,
		            arena);
	case EXPR_CAST:
		return widen(arena_concat(arena, "(",
		                          integer_type(expr->size, expr->is_signed, arena), ")",
		                          operand(writer, expr->left)),
		             expr->size, expr->is_signed, arena);
	case EXPR_OPERATOR:
		return operation(writer, expr);
	default:
		return leaves[expr->kind];
	}
}

static const char *load_anywhere(const char *address, unsigned size, bool is_signed,
                                 struct arena *arena)
{
	return arena_concat(arena, "((int64)", address, " < 0 ? ",
	                    load(address, size, is_signed, false, arena), " : ",
	                    load(address, size, is_signed, true, arena), ")");
}

static const char *string_at(const struct bpftrace_writer *writer, const struct expr *address,
                             bool is_user)
{
	const char *text = bpftrace_expr(writer, address);

	return address->kind == EXPR_COMM
	               ? text
	               : arena_printf(writer->arena, is_user ? "str(uptr(%s))" : "str(%s)", text);
}

static const char *in_host_order(const struct bpftrace_writer *writer, const char *number,
                                 unsigned size)
{
	if (size < 2 || writer->arch->big_endian)
		return number;
	if (starts_with(number, "(uint64)"))
		number += strlen("(uint64)");
	return widen(arena_printf(writer->arena, "bswap((uint%u)%s)", 8 * size, number), size,
	             false, writer->arena);
}

static const char *number_value(const struct bpftrace_writer *writer,
                                const struct argument *argument, const struct expr *value)
{
	bool is_signed = argument->read.format == READ_SIGNED;

	if (value->kind == EXPR_CONSTANT)
		return is_signed ? signed_literal(value->number, writer->arena)
		                 : arena_concat(writer->arena,
		                                value->number > INT64_MAX ? "" : "(uint64)",
		                                literal(value->number, writer->arena));
	if (is_signed != value->is_signed)
		return arena_concat(writer->arena, is_signed ? "(int64)" : "(uint64)",
		                    operand(writer, value));
	return argument->display == DISPLAY_PLAIN ? bpftrace_expr(writer, value)
	                                          : operand(writer, value);
}

/* A number in memory is one load, with any steps for a bitfield on its left. */
static const struct expr *last_load(const struct expr *number)
{
	return number->kind == EXPR_LOAD ? number : last_load(number->left);
}

static const struct expr *with_user_load(const struct bpftrace_writer *writer,
                                         const struct expr *number)
{
	struct expr *copy = arena_copy(writer->arena, number, sizeof(*number));

	if (copy->kind == EXPR_LOAD)
		copy->is_user = true;
	else
		copy->left = with_user_load(writer, copy->left);
	return copy;
}

/* With `as_user`, for one that may_be_user, it reads from user memory. */
static const char *argument_value(const struct bpftrace_writer *writer,
                                  const struct argument *argument, bool as_user)
{
	struct bpf_argument source = bpf_argument_of(argument, writer->arena);
	struct expr value = *source.value;

	if (source.is_saved && writer->key)
		return arena_concat(writer->arena, bpftrace_argument_map(writer, argument), "[",
		                    writer->key, "]");
	if (argument->read.count)
		return bpftrace_expr(writer, &value);
	if (read_is_string(&argument->read))
		return string_at(writer, &value, source.is_user || as_user);
	if (as_user)
		value = *with_user_load(writer, source.value);

	const char *number = number_value(writer, argument, &value);
	return argument->display == DISPLAY_BIG_ENDIAN
	               ? in_host_order(writer, number, argument->display_size)
	               : number;
}

/* The address that tells in which memory its string or number is; NULL if that is known. */
static const char *deciding_address(const struct bpftrace_writer *writer,
                                    const struct argument *argument)
{
	struct bpf_argument source = bpf_argument_of(argument, writer->arena);

	if (argument->read.count || (source.is_saved && writer->key) || !source.may_be_user)
		return NULL;
	return operand(writer, read_is_string(&argument->read) ? source.value
	                                                       : last_load(source.value)->left);
}

/* Not a ?:, whose arms take more stack in 0.17, and crash 0.23 if they use a map or strncmp. */
static const char *read_again(const char *target, const char *address, const char *if_user,
                              struct arena *arena)
{
	return arena_concat(arena, "\n\tif ((int64)", address, " >= 0) {\n\t\t", target, " = ",
	                    if_user, ";\n\t}");
}

const char *bpftrace_assignment(const struct bpftrace_writer *writer, const char *target,
                                const struct argument *argument)
{
	struct arena *arena = writer->arena;
	const char *address = deciding_address(writer, argument);

	return arena_concat(
		arena, target, " = ", argument_value(writer, argument, false), ";",
		address ? read_again(target, address, argument_value(writer, argument, true), arena)
			: "");
}

const char *bpftrace_ipv6_assignment(const struct bpftrace_writer *writer, const char *target,
                                     const struct argument *argument)
{
	struct arena *arena = writer->arena;
	struct bpf_argument source = bpf_argument_of(argument, arena);
	const char *address = arena_concat(arena, "$", argument->name);
	const char *in_kernel =
		arena_concat(arena, "ntop(10, ((" IPV6_TYPE " *)", address, ")->bytes)");
	const char *in_user =
		arena_concat(arena, "ntop(10, uptr((" IPV6_TYPE " *)", address, ")->bytes)");

	return arena_concat(arena, target, " = ", source.is_user ? in_user : in_kernel, ";",
	                    source.may_be_user ? read_again(target, address, in_user, arena) : "");
}

const char *bpftrace_element(const struct bpftrace_writer *writer, const struct argument *argument,
                             unsigned index)
{
	struct arena *arena = writer->arena;
	struct bpf_argument source = bpf_argument_of(argument, arena);
	unsigned size = argument->read.size;
	bool is_signed = argument->read.format == READ_SIGNED;
	const char *address = arena_printf(arena, "($%s + %u)", argument->name, index * size);
	const char *number = source.may_be_user
	                             ? load_anywhere(address, size, is_signed, arena)
	                             : load(address, size, is_signed, source.is_user, arena);

	return argument->display == DISPLAY_BIG_ENDIAN ? in_host_order(writer, number, size)
	                                               : number;
}

const char *bpftrace_field(const struct bpftrace_writer *writer, struct field_ref field)
{
	static const char *const names[] = {
		[FIELD_PID] = "tid", [FIELD_COMM] = "comm", [FIELD_CPU] = "cpu"
	};

	if (!field.argument)
		return names[field.source];
	return writer->has_variables ? arena_concat(writer->arena, "$", field.argument->name)
	                             : argument_value(writer, field.argument, false);
}

const char *bpftrace_string(const char *text, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer out = { 0 };

	append_c_string(&out, text);
	return arena_strdup(arena, buffer_string(&out));
}

/* bpftrace warns of == between a literal and a string from user memory. */
static const char *string_comparison(const char *field, struct string_match match, bool is_user,
                                     struct arena *arena)
{
	const char *text = bpftrace_string(match.text, arena),
		   *sign = match.is_negated ? "!=" : "==";
	size_t length = strlen(match.text) + !match.is_prefix;

	if (!length)
		return "1";
	return match.is_prefix || is_user
	               ? arena_printf(arena, "strncmp(%s, %s, %zu) %s 0", field, text, length, sign)
	               : arena_printf(arena, "%s %s %s", field, sign, text);
}

static const char *compare_in(const struct bpftrace_writer *writer, const struct filter *filter,
                              bool as_user)
{
	struct arena *arena = writer->arena;
	const struct argument *argument = filter->field.argument;
	const char *field = as_user ? argument_value(writer, argument, true)
	                            : bpftrace_field(writer, filter->field);

	if (filter->string)
		return string_comparison(field, string_match_of(filter, arena),
		                         as_user || bpf_field(filter->field, arena).is_user, arena);
	if (!argument)
		field = arena_concat(arena, "(int64)", field);
	else if (argument->display == DISPLAY_IPV4)
		field = in_host_order(writer, field, argument->display_size);
	else if (!writer->has_variables &&
	         bpf_argument_of(argument, arena).value->kind == EXPR_OPERATOR)
		field = arena_concat(arena, "(", field, ")");

	const char *constant = filter->is_signed ? signed_literal(filter->number, arena)
	                                         : literal(filter->number, arena);
	if (filter->op == FILTER_ANY_BIT)
		return arena_concat(arena, "(", field, " & ", constant, ") != 0");
	return arena_concat(arena, field, " ", filter_op_text(filter->op), " ", constant);
}

static const char *comparison(const struct bpftrace_writer *writer, const struct filter *filter)
{
	const struct argument *argument = filter->field.argument;
	const char *address =
		argument && !writer->has_variables ? deciding_address(writer, argument) : NULL;

	if (!address)
		return compare_in(writer, filter, false);
	return arena_concat(writer->arena, "((int64)", address, " < 0 && ",
	                    compare_in(writer, filter, false), " ||\n  (int64)", address,
	                    " >= 0 && ", compare_in(writer, filter, true), ")");
}

static const char *filter_operand(const struct bpftrace_writer *writer, const struct filter *filter,
                                  enum filter_op outer)
{
	const char *text = bpftrace_filter(writer, filter);

	return outer == FILTER_NOT || (outer == FILTER_AND && filter->op == FILTER_OR)
	               ? arena_concat(writer->arena, "(", text, ")")
	               : text;
}

const char *bpftrace_filter(const struct bpftrace_writer *writer, const struct filter *filter)
{
	if (!filter->left)
		return comparison(writer, filter);

	const char *left = filter_operand(writer, filter->left, filter->op);
	if (filter->op == FILTER_NOT)
		return arena_concat(writer->arena, "!", left);
	return arena_concat(writer->arena, left, " ", filter_op_text(filter->op), " ",
	                    filter_operand(writer, filter->right, filter->op));
}

struct argument_text describe_bpf_argument(const struct argument *argument, struct arena *arena)
{
	struct bpftrace_writer writer = { .arena = arena };
	struct field_type type = argument->field;

	return (struct argument_text){
		bpftrace_expr(&writer, bpf_argument_of(argument, arena).value),
		type.count ? arena_printf(arena, "%s[%u]", type.name, type.count) : type.name
	};
}
