#include "values/argument_spec.h"

#include <inttypes.h>

#include "base/str.h"
#include "kernel/fetch.h"

enum {
	MAX_ARGUMENT_SPEC = 1024,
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

	size_t length = kind == STEP_VARIABLE && starts_with(parser->next, RESULT_NAME)
	                        ? strlen(RESULT_NAME)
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

/* Decimal digits; a value above `most`, or none, gives false. */
static bool accept_number(struct parser *parser, unsigned most, unsigned *number)
{
	if (!is_digit(*parser->next))
		return false;
	for (*number = 0; is_digit(*parser->next) && *number <= most; parser->next++)
		*number = *number * 10 + (unsigned)(*parser->next - '0');
	return *number <= most;
}

static bool accept_size(struct parser *parser, unsigned *bits)
{
	return accept_number(parser, 64, bits) &&
	       (*bits == 8 || *bits == 16 || *bits == 32 || *bits == 64);
}

static bool accept_type(struct parser *parser, struct cast *cast)
{
	static const struct cast named[] = {
		{ CAST_STRING, "string", 0, 0 },  { CAST_STRING, "ustring", 0, 0 },
		{ CAST_CHAR, "char", 8, 0 },      { CAST_ADDRESS, "symbol", 0, 0 },
		{ CAST_ADDRESS, "symstr", 0, 0 }, { CAST_ADDRESS, "%pd", 0, 0 },
		{ CAST_ADDRESS, "%pD", 0, 0 },
	};
	unsigned width, offset;

	for (size_t i = 0; i < ARRAY_SIZE(named); i++) {
		if (accept(parser, named[i].text)) {
			*cast = named[i];
			return true;
		}
	}
	if (accept(parser, "b")) {
		cast->kind = CAST_BITFIELD;
		return accept_number(parser, 64, &width) && accept(parser, "@") &&
		       accept_number(parser, 64, &offset) && accept(parser, "/") &&
		       accept_size(parser, &cast->bits) && width && width + offset <= cast->bits;
	}
	cast->kind = CAST_NUMBER;
	return (accept(parser, "u") || accept(parser, "s") || accept(parser, "x")) &&
	       (!is_digit(*parser->next) || accept_size(parser, &cast->bits));
}

static struct error *parse_cast(const char *text, struct arena *arena, struct cast *cast)
{
	struct parser parser = { .next = text };

	if (!accept_type(&parser, cast) || (*parser.next && *parser.next != '['))
		return error_hint(
			error_new("unknown type '%s'", text),
			"the types are u, s, x, u8 to x64, string, ustring, symbol, symstr, "
			"char, %%pd, %%pD, bWIDTH@OFFSET/SIZE and TYPE[N]");
	cast->text = arena_strndup(arena, text, (size_t)(parser.next - text));
	if (accept(&parser, "[") && (!accept_number(&parser, MAX_ARRAY_LENGTH, &cast->count) ||
	                             !cast->count || !streq(parser.next, "]")))
		return error_new("an array type is TYPE[N], with N from 1 to %d", MAX_ARRAY_LENGTH);
	return NULL;
}

static struct error *parse_name(struct parser *parser, struct argument_spec *spec)
{
	size_t length = strcspn(parser->next, "=\"");

	if (parser->next[length] != '=')
		return NULL;
	spec->name = arena_strndup(parser->arena, parser->next, length);
	parser->next += length + 1;
	if (!length || identifier_length(spec->name) != length)
		return error_new("the field name '%s' is not a C identifier", spec->name);
	if (length > MAX_FIELD_NAME)
		return error_new("the field name is longer than %d characters", MAX_FIELD_NAME);
	if (is_reserved_field(spec->name))
		return error_new("the kernel keeps the field name '%s' for itself", spec->name);
	return NULL;
}

/* Cuts a final "@user" off. Standing alone it is the symbol `user`. */
static bool cut_user(char *text)
{
	if (!ends_with(text, "@user") || streq(text, "@user"))
		return false;
	text[strlen(text) - strlen("@user")] = '\0';
	return true;
}

static enum argument_kind kind_of(const char *expression)
{
	if (streq(expression, "$params"))
		return ARGUMENT_PARAMS;
	if (streq(expression, "$vars"))
		return ARGUMENT_VARS;
	if (*expression && strchr("%@$+-\\", *expression) && !starts_with(expression, RESULT_NAME))
		return ARGUMENT_RAW;
	return ARGUMENT_PATH;
}

/* The kernel judges the rest, once it is known which kernel. */
static struct error *check_raw(const struct argument_spec *spec)
{
	if (spec->is_user)
		return error_new("@user goes with a variable; in raw syntax, write +u0(...)");
	for (const char *c = spec->text; *c; c++)
		if (*c <= ' ' || *c > '~' || *c == '#')
			return error_new("kprobe_events cannot take the character 0x%02x",
			                 *c & 0xff);
	return NULL;
}

static struct error *check_expansion(const struct argument_spec *spec)
{
	if (spec->name)
		return error_new("several variables cannot share one name");
	if (spec->cast.kind != CAST_NONE && (spec->cast.kind != CAST_NUMBER || spec->cast.count))
		return error_new("several variables can only be cast to a number");
	return NULL;
}

static struct error *parse_argument(struct parser *parser, struct argument_spec *spec)
{
	TRY(parse_name(parser, spec));

	char *expression = arena_strdup(parser->arena, parser->next);
	char *type = strchr(expression, ':');
	if (type)
		*type++ = '\0';
	spec->is_user = cut_user(expression) || (type && cut_user(type));
	spec->kind = kind_of(expression);
	if (spec->kind == ARGUMENT_RAW) {
		spec->raw_fetch = expression;
		spec->raw_type = type;
		return check_raw(spec);
	}
	if (type)
		TRY(parse_cast(type, parser->arena, &spec->cast));
	if (spec->kind != ARGUMENT_PATH)
		return check_expansion(spec);

	parser->next = expression;
	TRY(parse_path(parser, STEP_VARIABLE, &spec->paths));
	return *parser->next ? expected(parser, "'->', '.', '[', '|' or ':'") : NULL;
}

struct error *argument_parse(const char *text, struct arena *arena,
                             const struct argument_spec **argument)
{
	if (strlen(text) > MAX_ARGUMENT_SPEC)
		return error_new("an argument is longer than %d characters", MAX_ARGUMENT_SPEC);

	struct argument_spec *spec = arena_new(arena, struct argument_spec);
	struct parser parser = { .next = text, .arena = arena };

	spec->text = arena_strdup(arena, text);
	*argument = spec;
	return error_wrap(parse_argument(&parser, spec), "argument '%s'", text);
}

const char *path_text(const step_vec *path, size_t count, struct arena *arena)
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
