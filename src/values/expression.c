#include "values/expression.h"

#include <inttypes.h>

#include "base/str.h"

enum {
	MAX_GROUP_DEPTH = 8
};

struct parser {
	const char *next;
	struct arena *arena;
	unsigned depth;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static size_t identifier_length(const char *text)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

	return is_digit(*text) ? 0 : strspn(text, letters);
}

static bool accept(struct parser *parser, const char *token)
{
	if (!starts_with(parser->next, token))
		return false;
	parser->next += strlen(token);
	return true;
}

static struct error *expected(const struct parser *parser, const char *what)
{
	return *parser->next ? error_new("expected %s at '%s'", what, parser->next)
	                     : error_new("expected %s at the end", what);
}

static path_vec single_step(struct arena *arena, struct step step)
{
	step_vec path = { 0 };
	path_vec paths = { 0 };

	vec_push_in(arena, &path, step);
	vec_push_in(arena, &paths, path);
	return paths;
}

static struct error *too_many_paths(void)
{
	return error_new("more than %d combinations of alternatives", MAX_PATHS);
}

/* Continues each of `paths` with each of `tails`. */
static struct error *extend(struct arena *arena, path_vec *paths, const path_vec *tails)
{
	path_vec longer = { 0 };

	if (paths->count * tails->count > MAX_PATHS)
		return too_many_paths();
	vec_for_each(head, paths) {
		vec_for_each(tail, tails) {
			step_vec path = { 0 };

			if (head->count + tail->count > MAX_PATH_STEPS)
				return error_new("more than %d members", MAX_PATH_STEPS);
			vec_for_each(step, head)
				vec_push_in(arena, &path, *step);
			vec_for_each(step, tail)
				vec_push_in(arena, &path, *step);
			vec_push_in(arena, &longer, path);
		}
	}
	*paths = longer;
	return NULL;
}

static struct error *parse_path(struct parser *parser, enum step_kind first, path_vec *paths);

static struct error *parse_alternative(struct parser *parser, enum step_kind kind, path_vec *paths)
{
	if (accept(parser, "(")) {
		if (++parser->depth > MAX_GROUP_DEPTH)
			return error_new("more than %d nested parentheses", MAX_GROUP_DEPTH);
		TRY(parse_path(parser, kind, paths));
		parser->depth--;
		return accept(parser, ")") ? NULL : expected(parser, "')'");
	}

	size_t length = kind == STEP_VARIABLE && starts_with(parser->next, RETVAL_NAME)
	                        ? strlen(RETVAL_NAME)
	                        : identifier_length(parser->next);
	if (!length)
		return expected(parser, kind == STEP_VARIABLE ? "a variable" : "a member");

	const char *name = arena_strndup(parser->arena, parser->next, length);
	*paths = single_step(parser->arena, (struct step){ .kind = kind, .name = name });
	parser->next += length;
	return NULL;
}

static struct error *parse_choice(struct parser *parser, enum step_kind kind, path_vec *paths)
{
	*paths = (path_vec){ 0 };
	do {
		path_vec more = { 0 };

		TRY(parse_alternative(parser, kind, &more));
		if (paths->count + more.count > MAX_PATHS)
			return too_many_paths();
		vec_for_each(path, &more)
			vec_push_in(parser->arena, paths, *path);
	} while (accept(parser, "|"));
	return NULL;
}

static struct error *parse_index(struct parser *parser, path_vec *paths)
{
	char *end;

	if (!is_digit(parser->next[*parser->next == '-']))
		return expected(parser, "a number");

	long long index = strtoll(parser->next, &end, 0);
	if (index < INT32_MIN || index > INT32_MAX)
		return error_new("the index is too large");
	parser->next = end;
	*paths = single_step(parser->arena, (struct step){ .kind = STEP_INDEX, .index = index });
	return accept(parser, "]") ? NULL : expected(parser, "']'");
}

static struct error *parse_path(struct parser *parser, enum step_kind first, path_vec *paths)
{
	TRY(parse_choice(parser, first, paths));
	for (;;) {
		path_vec tails = { 0 };

		if (accept(parser, "->"))
			TRY(parse_choice(parser, STEP_ARROW, &tails));
		else if (accept(parser, "."))
			TRY(parse_choice(parser, STEP_DOT, &tails));
		else if (accept(parser, "["))
			TRY(parse_index(parser, &tails));
		else
			return NULL;
		TRY(extend(parser->arena, paths, &tails));
	}
}

struct error *paths_parse(const char *text, struct arena *arena, path_vec *paths)
{
	struct parser parser = { .next = text, .arena = arena };

	TRY(parse_path(&parser, STEP_VARIABLE, paths));
	return *parser.next ? expected(&parser, "'->', '.', '[', '|' or ':'") : NULL;
}

/* Decimal digits; a value above `most`, or none, gives false. */
static bool accept_number(struct parser *parser, unsigned most, unsigned *number)
{
	if (!is_digit(*parser->next))
		return false;
	for (*number = 0; is_digit(*parser->next) && *number <= most; parser->next++)
		*number = *number * 10 + (unsigned)(*parser->next - '0');
	return *number <= most;
}

static bool accept_size(struct parser *parser, struct cast *cast)
{
	unsigned bits;

	if (!accept_number(parser, 64, &bits) || !is_integer_width(bits))
		return false;
	cast->size = (uint8_t)(bits / 8);
	return true;
}

/* After the b of bWIDTH@OFFSET/SIZE. */
static bool accept_bitfield(struct parser *parser, struct cast *cast)
{
	unsigned width, offset;

	if (!accept_number(parser, 64, &width) || !accept(parser, "@") ||
	    !accept_number(parser, 64, &offset) || !accept(parser, "/") ||
	    !accept_size(parser, cast))
		return false;
	cast->format = READ_UNSIGNED;
	cast->bit_size = (uint8_t)width;
	cast->bit_offset = (uint8_t)offset;
	return width && width + offset <= cast->size * 8U;
}

static bool accept_type(struct parser *parser, struct cast *cast)
{
	/* The longer of two names that start alike comes first. */
	static const struct cast types[] = {
		{ .text = "string", .format = READ_STRING },
		{ .text = "ustring", .format = READ_USTRING },
		{ .text = "char", .format = READ_CHAR, .size = 1 },
		{ .text = "symbol", .format = READ_SYMBOL },
		{ .text = "symstr", .format = READ_SYMSTR },
		{ .text = "%pd", .format = READ_DENTRY },
		{ .text = "%pD", .format = READ_FILE },
		{ .text = "u", .format = READ_UNSIGNED },
		{ .text = "s", .format = READ_SIGNED },
		{ .text = "x", .format = READ_HEX },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!accept(parser, types[i].text))
			continue;
		*cast = types[i];
		return !cast_is_number(*cast) || !is_digit(*parser->next) ||
		       accept_size(parser, cast);
	}
	return accept(parser, "b") && accept_bitfield(parser, cast);
}

struct error *cast_parse(const char *text, struct arena *arena, struct cast *cast)
{
	struct parser parser = { .next = text };

	if (!accept_type(&parser, cast) || (*parser.next && *parser.next != '['))
		return error_hint(
			error_new("unknown type '%s'", text),
			"the types are u, s, x, u8 to x64, string, ustring, symbol, symstr, "
			"char, %%pd, %%pD, bWIDTH@OFFSET/SIZE and TYPE[N]");
	cast->text = arena_strndup(arena, text, (size_t)(parser.next - text));
	if (accept(&parser, "[") && (!accept_number(&parser, MAX_CAST_ELEMENTS, &cast->count) ||
	                             !cast->count || !streq(parser.next, "]")))
		return error_new("an array type is TYPE[N], with N from 1 to %d",
		                 MAX_CAST_ELEMENTS);
	return NULL;
}

const char *path_string(const step_vec *path, size_t count, struct arena *arena)
{
	static const char *const operators[] = {
		[STEP_VARIABLE] = "", [STEP_ARROW] = "->", [STEP_DOT] = "."
	};
	const char *text = "";

	for (const struct step *step = path->items; step < path->items + count; step++)
		text = step->kind == STEP_INDEX
		               ? arena_printf(arena, "%s[%" PRId64 "]", text, step->index)
		               : arena_printf(arena, "%s%s%s", text, operators[step->kind],
		                              step->name);
	return text;
}
