/* `dbgidx type` for one kernel, in the manner of pahole. */
#include <inttypes.h>

#include "base/str.h"
#include "base/string_list.h"
#include "output/types.h"

enum {
	COMMENT_COLUMN = 64,
	TAB_WIDTH = 8
};

#define UNTAGGED_BODY " {...}"

struct printer {
	struct buffer *out;
	struct arena arena;
	unsigned depth;
};

const char *constant_text(const struct enumerator *constant, struct arena *arena)
{
	return constant->is_signed ? arena_printf(arena, "%" PRId64, (int64_t)constant->value)
	                           : arena_printf(arena, "%" PRIu64, constant->value);
}

static void put_line(struct printer *printer, const char *code, const char *comment)
{
	size_t width = (size_t)printer->depth * TAB_WIDTH + strlen(code);

	for (unsigned i = 0; i < printer->depth; i++)
		buffer_put_u8(printer->out, '\t');
	append_printable(printer->out, code);
	if (comment) {
		int gap = width < COMMENT_COLUMN ? (int)(COMMENT_COLUMN - width) : 1;

		buffer_printf(printer->out, "%*s/* ", *code ? gap : 0, "");
		append_printable(printer->out, comment);
		buffer_append_string(printer->out, " */");
	}
	buffer_put_u8(printer->out, '\n');
}

static const char *size_text(const struct layout *layout, struct arena *arena)
{
	return layout->has_size ? arena_printf(arena, "%" PRIu64, layout->size) : "?";
}

static const char *position_text(const struct layout *member, struct arena *arena)
{
	if (member->bit_size)
		return arena_printf(arena, "%5" PRIu64 ":%2u %2s", member->offset,
		                    member->bit_offset, size_text(member, arena));
	return arena_printf(arena, "%5" PRIu64 " %5s", member->offset, size_text(member, arena));
}

static void put_hole(struct printer *printer, uint64_t count, const char *unit)
{
	if (count)
		put_line(printer, "",
		         arena_printf(&printer->arena, "XXX %" PRIu64 " %s%s hole", count, unit,
		                      plural(count)));
}

static void put_member(struct printer *printer, const struct layout *member);

static void put_body(struct printer *printer, const struct layout *layout)
{
	struct arena *arena = &printer->arena;

	printer->depth++;
	vec_for_each(member, &layout->members) {
		put_member(printer, member);
		if (member != vec_last(&layout->members)) {
			put_hole(printer, member->hole.bits, "bit");
			put_hole(printer, member->hole.bytes, "byte");
		}
	}
	vec_for_each(constant, &layout->constants)
		put_line(printer,
		         arena_concat(arena, constant->name, " = ", constant_text(constant, arena),
		                      ","),
		         NULL);
	printer->depth--;
}

/* A declaration, cut where the members of its struct go. */
struct halves {
	const char *opening;
	const char *closing;
};

static struct halves halves_of(const char *declaration, struct arena *arena)
{
	const char *body = strstr(declaration, UNTAGGED_BODY);
	int length = (int)(body ? (size_t)(body - declaration) : strlen(declaration));

	return (struct halves){ arena_printf(arena, "%.*s {", length, declaration),
		                arena_concat(arena, "}", body ? body + strlen(UNTAGGED_BODY) : "",
		                             ";") };
}

static void put_member(struct printer *printer, const struct layout *member)
{
	struct arena *arena = &printer->arena;
	const char *code = member->bit_size ? arena_printf(arena, "%s:%u;", member->declaration,
	                                                   member->bit_size)
	                                    : arena_concat(arena, member->declaration, ";");

	if (member->body) {
		struct halves halves = halves_of(member->declaration, arena);

		put_line(printer, halves.opening, NULL);
		put_body(printer, member);
		code = halves.closing;
	}
	put_line(printer, code, position_text(member, arena));
}

static void put_count(struct buffer *text, const char *label, uint64_t count)
{
	if (count)
		buffer_printf(text, ", %s: %" PRIu64, label, count);
}

static void put_totals(struct printer *printer, const struct layout *layout)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	struct hole_totals totals = count_holes(layout);

	buffer_printf(&text, "size: %s", size_text(layout, &printer->arena));
	put_count(&text, "members", layout->members.count);
	put_count(&text, "holes", totals.holes);
	put_count(&text, "sum holes", totals.bytes);
	put_count(&text, "bit holes", totals.bit_holes);
	put_count(&text, "sum bit holes", totals.bits);
	put_count(&text, "padding", totals.padding.bytes);
	put_count(&text, "bit padding", totals.padding.bits);
	printer->depth++;
	put_line(printer, "", buffer_string(&text));
	printer->depth--;
}

static void put_definition(struct printer *printer, const char *declaration,
                           const struct layout *layout)
{
	struct halves halves = halves_of(declaration, &printer->arena);

	put_line(printer, halves.opening, NULL);
	put_body(printer, layout);
	put_totals(printer, layout);
	put_line(printer, halves.closing, NULL);
}

static void put_typedef(struct printer *printer, const struct layout *layout)
{
	struct arena *arena = &printer->arena;
	const char *code = arena_concat(arena, "typedef ", layout->declaration);
	const char *bare = c_type_declaration(c_type_defined(layout->type), "", arena);
	const char *comment = streq(bare, layout->c_type) || layout->body ? "" : bare;

	if (layout->body && strstr(code, UNTAGGED_BODY)) {
		put_definition(printer, code, layout);
		return;
	}
	if (layout->has_size && !layout->body)
		comment = arena_concat(arena, comment, *comment ? ", " : "",
		                       "size: ", size_text(layout, arena));
	put_line(printer, arena_concat(arena, code, ";"), *comment ? comment : NULL);
	if (layout->body)
		put_definition(printer, bare, layout);
}

static void put_answer(struct printer *printer, const struct type_answer *answer)
{
	struct arena *arena = &printer->arena;

	if (answer->has_namesakes || is_module(answer->origin.image))
		put_line(printer, "", arena_concat(arena, "in ", c_type_origin(answer->origin)));
	if (answer->kind == ANSWER_TYPE)
		put_definition(printer, answer->layout.c_type, &answer->layout);
	else if (answer->kind == ANSWER_TYPEDEF)
		put_typedef(printer, &answer->layout);
	else if (answer->kind == ANSWER_MEMBER)
		put_member(printer, &answer->layout);
	else
		put_line(printer,
		         arena_concat(arena, answer->name, " = ",
		                      constant_text(&answer->constant, arena)),
		         answer->layout.c_type);
}

void format_types(struct buffer *out, const struct type_results *results)
{
	struct printer printer = { .out = out };
	bool follows_body = false;

	vec_for_each(result, &results->all) {
		vec_for_each(answer, &result->answers) {
			bool has_body = answer->layout.body && answer->kind != ANSWER_CONSTANT;

			buffer_append(out, "\n", out->size && (has_body || follows_body));
			put_answer(&printer, answer);
			arena_free(&printer.arena);
			follows_body = has_body;
		}
	}
}

void format_type_names(struct buffer *out, const struct type_results *results)
{
	AUTO_VEC string_vec names = { 0 };

	vec_for_each(result, &results->all)
		vec_for_each(name, &result->names)
			vec_push(&names, *name);
	sort_unique_strings(&names);
	vec_for_each(name, &names) {
		append_printable(out, *name);
		buffer_put_u8(out, '\n');
	}
}
