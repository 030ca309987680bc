/* Any text is an error, or starts with a filter that parses the same once it is printed. */
#include <assert.h>

#include "base/str.h"
#include "plan/filter_spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* With the fewest parentheses, so that it is nested no deeper than it was. */
static void print(struct buffer *out, const struct filter_spec *filter, enum filter_op least)
{
	const struct constant_spec *constant = &filter->constant;

	buffer_append_string(out, filter->op < least ? "(" : "");
	if (filter->field) {
		const char *quote = constant->kind != CONSTANT_STRING ? ""
		                    : strchr(constant->text, '"')     ? "'"
		                                                      : "\"";

		assert(filter->op >= FILTER_EQUAL && filter->op <= FILTER_GLOB && !filter->left);
		buffer_printf(out, "%s %s %s%s%s%s", filter->field, filter_op_text(filter->op),
		              constant->is_negative ? "-" : "", quote, constant->text, quote);
	} else if (filter->op == FILTER_NOT) {
		buffer_put_u8(out, '!');
		print(out, filter->left, FILTER_NOT);
	} else {
		print(out, filter->left, filter->op);
		buffer_printf(out, " %s ", filter_op_text(filter->op));
		print(out, filter->right, filter->op + 1);
	}
	buffer_append_string(out, filter->op < least ? ")" : "");
}

static bool are_same(const struct filter_spec *a, const struct filter_spec *b)
{
	if (!a || !b)
		return a == b;
	if (a->op != b->op || !a->field)
		return a->op == b->op && are_same(a->left, b->left) && are_same(a->right, b->right);
	return streq(a->field, b->field) && a->constant.kind == b->constant.kind &&
	       a->constant.is_negative == b->constant.is_negative &&
	       a->constant.magnitude == b->constant.magnitude &&
	       streq(a->constant.text, b->constant.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(buffer_free) struct buffer printed = { 0 };
	const char *text = arena_strndup(&arena, size ? (const char *)data : "", size);
	const char *rest = text;
	const struct filter_spec *filter, *again;
	CLEANUP(error_free_p) struct error *error = filter_parse(&rest, &arena, &filter);

	if (error)
		return 0;
	assert(rest > text && rest <= text + strlen(text));
	print(&printed, filter, FILTER_OR);
	rest = buffer_string(&printed);
	error = filter_parse(&rest, &arena, &again);
	assert(!error && !*rest && are_same(filter, again));
	return 0;
}
