#include "plan/spec.h"

#include <ctype.h>
#include <errno.h>

#include "base/str.h"
#include "kernel/fetch.h"
#include "kernel/tokens.h"
#include "plan/event_name.h"
#include "query/source_path.h"

#define SYNTAX "=@+:;%|# \t"
/* A backslash before any other character stays, for the glob matcher. */
#define ESCAPABLE SYNTAX "."
#define BLANKS " \t\r\n\v\f"

/* The first of `stops` that no backslash escapes and no Rust path holds, or the end of the text. */
static const char *find_unescaped(const char *text, const char *stops)
{
	for (;;) {
		const char *stop = text + strcspn(text, stops);
		const char *escape = memchr(text, '\\', (size_t)(stop - text));

		if (escape)
			text = escape + 1 + (escape[1] != '\0');
		else if (starts_with(stop, RUST_PATH_SEPARATOR))
			text = stop + strlen(RUST_PATH_SEPARATOR);
		else
			return stop;
	}
}

static char *unescape(const char *start, const char *end, struct arena *arena)
{
	char *copy = arena_strndup(arena, start, (size_t)(end - start));
	char *out = copy;

	for (const char *in = start; in < end; in++) {
		if (*in == '\\' && in + 1 < end) {
			if (!strchr(ESCAPABLE, in[1]))
				*out++ = '\\';
			in++;
		}
		*out++ = *in;
	}
	*out = '\0';
	return copy;
}

void append_spec_name(struct buffer *out, const char *name)
{
	for (;;) {
		size_t plain = strcspn(name, SYNTAX "*?[");

		buffer_append(out, name, plain);
		if (!name[plain])
			return;
		name += plain;
		if (starts_with(name, RUST_PATH_SEPARATOR)) {
			buffer_append_string(out, RUST_PATH_SEPARATOR);
			name += strlen(RUST_PATH_SEPARATOR);
		} else {
			buffer_printf(out, "\\%c", *name++);
		}
	}
}

static struct error *parse_event(const char **cursor, struct arena *arena, struct spec *spec)
{
	const char *end = find_unescaped(*cursor, ";=@+%");

	if (*end != '=')
		return NULL;

	const char *colon = find_unescaped(*cursor, ":=");
	if (colon < end) {
		spec->group = unescape(*cursor, colon, arena);
		TRY(check_group_name(spec->group));
		*cursor = colon + 1;
	}
	spec->event = unescape(*cursor, end, arena);
	*cursor = end + 1;
	return check_event_name(spec->event);
}

static bool is_line_number(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits && strchr(":;@+%", text[digits]);
}

static struct error *parse_module(const char **cursor, struct arena *arena, struct spec *spec)
{
	const char *end = find_unescaped(*cursor, ":;@+%");

	if (*end != ':' || is_line_number(end + 1))
		return NULL;

	const char *name = unescape(*cursor, end, arena);
	const char *next = find_unescaped(end + 1, "./:;@+%");
	if (!end[1] || (isdigit((unsigned char)end[1]) && *next != '.' && *next != '/') ||
	    end[1] == '-')
		return error_new("a line number or a function must follow '%s:'", name);
	if (!*name)
		return error_new("there is nothing before ':'");
	if (strchr(name, '|'))
		return error_new("a module goes before all the alternatives: MOD:A|B");
	if (strpbrk(name, "./"))
		return error_hint(
			error_new("'%s' is not the name of a module", name),
			"write FUNC@FILE for a source file, and -m PATH for a module's file");
	spec->module = name;
	*cursor = end + 1;
	return NULL;
}

static struct error *parse_number(const char *start, const char *end, int base, const char *what,
                                  uint32_t *number)
{
	char *stop;

	errno = 0;
	unsigned long long value = strtoull(start, &stop, base);
	if (!isdigit((unsigned char)*start) || stop != end)
		return error_new("'%.*s' is not %s", (int)(end - start), start, what);
	if (errno || value > INT32_MAX)
		return error_new("%.*s is too large for %s", (int)(end - start), start, what);
	*number = (uint32_t)value;
	return NULL;
}

static struct error *set_point(struct spec *spec, enum spec_point point)
{
	/* FUNC+0%return names the entry twice. */
	bool is_entry = spec->point == POINT_OFFSET && spec->number == 0 && point == POINT_RETURN;

	if (spec->point != POINT_ENTRY && !is_entry)
		return error_new(
			"only one of :LINE, +OFFSET, %%return, ;PATTERN and the like can be given");
	spec->point = point;
	return NULL;
}

static struct error *parse_percent(const char *word, struct spec *spec)
{
	static const struct {
		const char *word;
		enum spec_point point;
	} points[] = { { "return", POINT_RETURN },
		       { "call", POINT_CALL },
		       { "latency", POINT_LATENCY },
		       { "path", POINT_PATH } };

	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		if (streq(word, points[i].word))
			return set_point(spec, points[i].point);
	return error_new("only 'return', 'call', 'latency' or 'path' can follow '%%'");
}

static struct error *parse_colon(const char *start, const char *end, struct arena *arena,
                                 struct spec *spec)
{
	const char *word = arena_strndup(arena, start, (size_t)(end - start));

	if (streq(word, "*"))
		return set_point(spec, POINT_EVERY_LINE);
	if (kernel_is_name(word)) {
		spec->label = word;
		return set_point(spec, POINT_LABEL);
	}
	TRY(set_point(spec, POINT_LINE));
	return parse_number(start, end, 10, "a line number", &spec->number);
}

/* @SRC or a point, which perf takes in any order. */
static struct error *parse_suffix(char mark, const char *start, const char *end,
                                  struct arena *arena, struct spec *spec)
{
	if (start == end)
		return error_new("nothing follows '%c'", mark);
	switch (mark) {
	case '@':
		if (spec->file)
			return error_new("@SRC is given twice");
		spec->file = unescape(start, end, arena);
		return NULL;
	case ':':
		return parse_colon(start, end, arena, spec);
	case '+':
		TRY(set_point(spec, POINT_OFFSET));
		return parse_number(start, end, 0, "an offset", &spec->number);
	case '%':
		return parse_percent(unescape(start, end, arena), spec);
	default:
		spec->pattern = unescape(start, end, arena);
		return set_point(spec, POINT_PATTERN);
	}
}

/* `name` is still escaped: an escaped dot belongs to a symbol. */
static bool names_file(const char *name, const struct spec *spec)
{
	return (strchr(name, '/') || *find_unescaped(name, ".")) &&
	       names_source_file(name, spec->point == POINT_LINE || spec->point == POINT_PATTERN);
}

static struct error *parse_functions(const char *names, struct arena *arena, struct spec *spec)
{
	for (const char *end;; names = end + 1) {
		end = find_unescaped(names, "|");
		if (end == names)
			return error_new("a function's name is missing");
		vec_push_in(arena, &spec->functions, unescape(names, end, arena));
		if (!*end)
			break;
	}
	/* Line 0 of a function is its entry. */
	if (spec->point == POINT_LINE && spec->number == 0)
		spec->point = POINT_ENTRY;
	return NULL;
}

static struct error *check_file_point(const struct spec *spec)
{
	if (spec->point != POINT_LINE && spec->point != POINT_PATTERN)
		return error_new("a file needs :LINE or ;PATTERN");
	if (spec->point == POINT_LINE && spec->number == 0)
		return error_new("a file's lines count from 1");
	return NULL;
}

/*
 * SYM+OFF/SIZE [MOD], as in a stack trace. Moves `*end` past it if `text` starts with one; the
 * module makes that a second word.
 */
static struct error *parse_pasted(const char *text, const char **end, struct arena *arena,
                                  struct spec *spec)
{
	const char *rest = text;
	struct symbol_ref ref = { 0 };

	/* FUNC+OFF alone is an ordinary spec, and vfs_[rw] is a glob. */
	if (!strpbrk(text, "/[") || !symbol_ref_scan(&rest, arena, &ref) ||
	    (!ref.size && !ref.module) || !strchr("+ ", text[strlen(ref.symbol)]) ||
	    !strchr(BLANKS, *rest))
		return NULL;
	if (ref.module && spec->module)
		return error_new("the module is given twice");
	if (ref.offset > INT32_MAX)
		return error_new("the offset is too large");
	spec->module = ref.module = ref.module ?: spec->module;
	vec_push_in(arena, &spec->functions, ref.symbol);
	spec->point = POINT_OFFSET;
	spec->number = (uint32_t)ref.offset;
	spec->pasted = arena_copy(arena, &ref, sizeof(ref));
	*end = rest;
	return NULL;
}

static struct error *parse_place(const char *cursor, struct arena *arena, struct spec *spec)
{
	const char *end = find_unescaped(cursor, ":;@+%");
	const char *name = arena_strndup(arena, cursor, (size_t)(end - cursor));
	while (*end) {
		const char *mark = end;
		end = find_unescaped(mark + 1, *mark == ';' ? "" : ":;@+%");
		TRY(parse_suffix(*mark, mark + 1, end, arena, spec));
	}
	if (names_file(name, spec)) {
		if (spec->file)
			return error_new("'%s' is a file, so @SRC cannot follow it", name);
		spec->file = unescape(name, name + strlen(name), arena);
		return check_file_point(spec);
	}
	return !*name && spec->file ? check_file_point(spec) : parse_functions(name, arena, spec);
}

/* An argument ends at a blank outside double quotes and parentheses. NULL for an open quote. */
static const char *argument_end(const char *text)
{
	for (unsigned depth = 0; *text && (depth || !isspace((unsigned char)*text)); text++) {
		if (*text == '"' && !(text = strchr(text + 1, '"')))
			return NULL;
		depth += *text == '(';
		depth -= *text == ')' && depth;
	}
	return text;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

/* `if` and `do` are keywords only as whole words: if=%di is a field. */
static bool is_keyword(const char *text, const char *keyword)
{
	return starts_with(text, keyword) && strchr(BLANKS, text[strlen(keyword)]);
}

static bool is_end(const char *text)
{
	return !*text || *text == '#';
}

/* [if FILTER] [do ACTIONS], which are appended to `key` too. */
static struct error *parse_clauses(const char *text, struct buffer *key, struct arena *arena,
                                   struct spec *spec)
{
	const char *start = text;

	if (is_keyword(text, "if")) {
		text += strlen("if");
		TRY(filter_parse(&text, arena, &spec->filter));
	}
	if (is_keyword(text, "do")) {
		text += strlen("do");
		TRY(actions_parse(&text, arena, &spec->actions));
	}
	if (!is_end(text))
		return error_new("expected %s at '%s'",
		                 spec->actions.count ? "',' or the end" : "&&, || or 'do'", text);
	while (text > start && isspace((unsigned char)text[-1]))
		text--;
	if (text > start)
		buffer_printf(key, " %.*s", (int)(text - start), start);
	return NULL;
}

/* Appends each argument to `key` too, after one space. */
static struct error *parse_arguments(const char *text, struct buffer *key, struct arena *arena,
                                     struct spec *spec)
{
	for (text = skip_blanks(text); !is_end(text); text = skip_blanks(text)) {
		if (is_keyword(text, "if") || is_keyword(text, "do"))
			return parse_clauses(text, key, arena, spec);

		const struct argument_spec *argument;
		const char *end = argument_end(text);

		if (!end)
			return error_new("a quote is not closed");
		if (spec->arguments.count == MAX_ARGUMENTS)
			return error_new("a probe can have at most %d arguments", MAX_ARGUMENTS);

		const char *word = arena_strndup(arena, text, (size_t)(end - text));
		TRY(argument_parse(word, arena, &argument));
		vec_push_in(arena, &spec->arguments, argument);
		buffer_put_u8(key, ' ');
		buffer_append_string(key, word);
		text = end;
	}
	return NULL;
}

static struct error *parse_words(const char *text, struct arena *arena, struct spec *spec)
{
	CLEANUP(buffer_free) struct buffer key = { 0 };

	if (strlen(text) > MAX_SPEC_LENGTH)
		return error_new("a spec can have at most %d bytes", MAX_SPEC_LENGTH);
	spec->is_optional = *text == '?';
	if (spec->is_optional)
		text = skip_blanks(text + 1);

	const char *end = find_unescaped(text, BLANKS);
	spec->key =
		*end || spec->is_optional ? arena_strndup(arena, text, (size_t)(end - text)) : text;

	const char *cursor = spec->key;
	TRY(parse_event(&cursor, arena, spec));
	TRY(parse_module(&cursor, arena, spec));
	TRY(parse_pasted(text + (cursor - spec->key), &end, arena, spec));
	if (spec->pasted)
		spec->key = arena_strndup(arena, text, (size_t)(end - text));
	else
		TRY(parse_place(cursor, arena, spec));
	if (!*end)
		return NULL;
	buffer_append_string(&key, spec->key);
	TRY(parse_arguments(end, &key, arena, spec));
	spec->key = arena_strdup(arena, buffer_string(&key));
	return NULL;
}

struct error *spec_parse(const char *text, struct arena *arena, struct spec *spec)
{
	text = skip_blanks(text);
	size_t length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	text = arena_strndup(arena, text, length);

	*spec = (struct spec){ .text = text };
	struct error *error = parse_words(text, arena, spec);
	if (error)
		*spec = (struct spec){ .text = text,
			               .key = text,
			               .syntax_error = arena_strdup(arena, error->message) };
	return error;
}
