#include "plan/filter_spec.h"

#include <errno.h>
#include <stdlib.h>

#include "values/scanner.h"

enum {
	MAX_NESTING = 32,
	MAX_COMPARISONS = 256
};

struct parser {
	struct scanner in;
	unsigned comparisons;
};

const char *filter_op_text(enum filter_op op)
{
	static const char *const texts[] = {
		[FILTER_OR] = "||",     [FILTER_AND] = "&&",           [FILTER_NOT] = "!",
		[FILTER_EQUAL] = "==",  [FILTER_NOT_EQUAL] = "!=",     [FILTER_LESS_EQUAL] = "<=",
		[FILTER_LESS] = "<",    [FILTER_GREATER_EQUAL] = ">=", [FILTER_GREATER] = ">",
		[FILTER_ANY_BIT] = "&", [FILTER_GLOB] = "~",
	};

	return texts[op];
}

/* As in the kernel, a string has no escapes: it ends at the next quote of its kind. */
static struct error *parse_string(struct scanner *in, struct constant_spec *constant)
{
	const char *start = in->next + 1;
	const char *end = strchr(start, *in->next);

	if (!end)
		return error_new("a quote is not closed");
	for (const char *c = start; c < end; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			return error_new("a string cannot hold the character 0x%02x", *c);
	constant->kind = CONSTANT_STRING;
	constant->text = arena_strndup(in->arena, start, (size_t)(end - start));
	in->next = end + 1;
	return NULL;
}

static bool read_ipv4(const char *text, uint64_t *address)
{
	for (int left = 3; left >= 0; left--) {
		char *end;
		unsigned long byte = strtoul(text, &end, 10);

		if (!is_digit(*text) || byte > UINT8_MAX || *end != (left ? '.' : '\0'))
			return false;
		*address = *address << 8 | byte;
		text = end + 1;
	}
	return true;
}

static struct error *parse_number(struct scanner *in, struct constant_spec *constant)
{
	size_t length = strcspn(in->next, " \t\r\n\v\f()&|");
	char *end;

	constant->text = arena_strndup(in->arena, in->next, length);
	in->next += length;
	if (strchr(constant->text, '.')) {
		if (constant->is_negative || !read_ipv4(constant->text, &constant->magnitude))
			return error_new("'%s' is not an IPv4 address", constant->text);
		constant->kind = CONSTANT_IPV4;
		return NULL;
	}
	errno = 0;
	constant->kind = CONSTANT_NUMBER;
	constant->magnitude = strtoull(constant->text, &end, 0);
	if (*end)
		return error_new("'%s' is not a number", constant->text);
	if (errno || (constant->is_negative && constant->magnitude > 1ULL << 63))
		return error_new("%s does not fit in 64 bits", constant->text);
	return NULL;
}

static struct error *parse_constant(struct scanner *in, struct constant_spec *constant)
{
	skip_inner_blanks(in);
	if (*in->next == '"' || *in->next == '\'')
		return parse_string(in, constant);
	constant->is_negative = accept(in, "-");
	if (is_digit(*in->next))
		return parse_number(in, constant);
	constant->kind = CONSTANT_NAME;
	constant->text = accept_identifier(in);
	return constant->text ? NULL : expected(in, "a number, a name or a quoted string");
}

static struct error *parse_comparison(struct parser *parser, struct filter_spec *filter)
{
	struct scanner *in = &parser->in;

	if (++parser->comparisons > MAX_COMPARISONS)
		return error_new("it has more than %d comparisons", MAX_COMPARISONS);
	filter->field = accept_identifier(in);
	if (!filter->field)
		return expected(in, "a field's name");
	if (starts_with(in->next, "->") || *in->next == '.' || *in->next == '[')
		return error_new(
			"it takes fields, not expressions: record NAME=%s..., and use NAME",
			filter->field);
	skip_inner_blanks(in);
	if (!starts_with(in->next, "&&"))
		for (filter->op = FILTER_EQUAL; filter->op <= FILTER_GLOB; filter->op++)
			if (accept(in, filter_op_text(filter->op)))
				return parse_constant(in, &filter->constant);
	return expected(in, "one of == != < <= > >= & ~");
}

static struct error *parse_chain(struct parser *parser, enum filter_op op,
                                 const struct filter_spec **filter);

static struct error *parse_operand(struct parser *parser, const struct filter_spec **filter)
{
	struct scanner *in = &parser->in;

	if (++in->depth > MAX_NESTING)
		return error_new("it is nested too deeply");
	if (accept(in, "(")) {
		TRY(parse_chain(parser, FILTER_OR, filter));
		if (!accept(in, ")"))
			return expected(in, "')'");
	} else {
		struct filter_spec *node = arena_new(in->arena, struct filter_spec);

		*filter = node;
		node->op = FILTER_NOT;
		TRY(accept(in, "!") ? parse_operand(parser, &node->left)
		                    : parse_comparison(parser, node));
	}
	in->depth--;
	return NULL;
}

/* Operands with `op` between them. Those of || are chains of &&. */
static struct error *parse_chain(struct parser *parser, enum filter_op op,
                                 const struct filter_spec **filter)
{
	for (const struct filter_spec **operand = filter;;) {
		TRY(op == FILTER_OR ? parse_chain(parser, FILTER_AND, operand)
		                    : parse_operand(parser, operand));
		if (!accept(&parser->in, filter_op_text(op)))
			return NULL;

		struct filter_spec *node = arena_new(parser->in.arena, struct filter_spec);
		*node = (struct filter_spec){ .op = op, .left = *filter };
		*filter = node;
		operand = &node->right;
	}
}

struct error *filter_parse(const char **text, struct arena *arena,
                           const struct filter_spec **filter)
{
	/* At a depth, the scanner skips blanks. */
	struct parser parser = { .in = { .next = *text, .arena = arena, .depth = 1 } };

	TRY(error_wrap(parse_chain(&parser, FILTER_OR, filter), "filter"));
	*text = parser.in.next;
	return NULL;
}
