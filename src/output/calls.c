#include "output/calls.h"

#include "base/str.h"

enum {
	MAX_COLUMN = 44 /* one long name should not push all other rows aside */
};

/* As a spec takes it. */
static void append_place(struct buffer *out, const struct listed_call *call)
{
	if (is_module(call->site.at.image)) {
		append_printable(out, call->site.at.image->identity.name);
		buffer_put_u8(out, ':');
	}
	append_printable(out, call->shown.symbol);
	buffer_printf(out, "+0x%x", call->shown.offset);
}

static void append_callee(struct buffer *out, const struct listed_call *call)
{
	append_printable(out, call->callee_symbol ?: call->site.function);
}

static size_t column_width(const listed_call_vec *calls,
                           void (*append)(struct buffer *, const struct listed_call *))
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	size_t width = 0;

	vec_for_each(call, calls) {
		text.size = 0;
		append(&text, call);
		width = MAX(width, MIN(text.size, (size_t)MAX_COLUMN));
	}
	return width;
}

/* Ends a column that began at `start`. */
static void pad(struct buffer *out, size_t start, size_t width)
{
	buffer_printf(out, "%*s", (int)(width - MIN(width, out->size - start)) + 2, "");
}

static void append_source(struct buffer *out, const struct listed_call *call)
{
	const char *symbol = call->shown.symbol, *caller = call->caller.function;

	append_printable(out, call->caller.file);
	buffer_printf(out, ":%u", call->caller.line);
	if (!starts_with(symbol, caller) || !strchr(".", symbol[strlen(caller)])) {
		buffer_append_string(out, " in ");
		append_printable(out, caller);
	}
}

void print_calls(struct lookup_output *output, const listed_call_vec *calls)
{
	struct buffer *out = &output->buffer;
	size_t place_width = column_width(calls, append_place);
	size_t callee_width = column_width(calls, append_callee);

	vec_for_each(call, calls) {
		size_t start = out->size;

		append_place(out, call);
		pad(out, start, place_width);
		buffer_printf(out, "%-11s", call_kind_name(&call->site));
		start = out->size;
		append_callee(out, call);
		if (call->caller.file) {
			pad(out, start, callee_width);
			append_source(out, call);
		}
		if (call->site.call_flags & CALL_IS_CONDITIONAL)
			buffer_append_string(out, " (conditional)");
		if (call->site.call_flags & CALL_IS_PATCHED)
			buffer_append_string(out, " (patched at boot)");
		buffer_put_u8(out, '\n');
	}
}

static json_t *json_call(const char *operand, const struct listed_call *call)
{
	const struct site *site = &call->site;
	const struct section *section = section_of(image_sections(site->at.image), site->at.place);
	const struct image *home = site->callee ? site->callee->at.image : site->at.image;
	json_t *object = json_object();

	json_set(object, "query", json_safe_string(operand));
	json_set(object, "kind", json_safe_string(call_kind_name(site)));
	json_set(object, "module", json_module(site->at.image));
	json_set(object, "symbol", json_safe_string(call->shown.symbol));
	json_set(object, "offset", json_integer(call->shown.offset));
	json_set(object, "section", json_safe_string(section ? section->name : NULL));
	json_set(object, "address", json_hex(place_address(site->at.image, site->at.place)));
	json_set(object, "caller", json_safe_string(call->caller.function));
	json_set(object, "file", json_safe_string(call->caller.file));
	json_set(object, "line", call->caller.file ? json_integer(call->caller.line) : json_null());
	json_set(object, "callee", json_safe_string(site->function));
	json_set(object, "callee_symbol", json_safe_string(call->callee_symbol));
	if (home)
		json_set(object, "callee_module", json_module(home));
	json_set(object, "conditional", json_boolean(site->call_flags & CALL_IS_CONDITIONAL));
	json_set(object, "patched", json_boolean(site->call_flags & CALL_IS_PATCHED));
	return object;
}

void put_calls(struct lookup_output *output, const char *operand, const listed_call_vec *calls)
{
	vec_for_each(call, calls)
		json_put(&output->json, NULL, json_call(operand, call));
}
