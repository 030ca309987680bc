#include "query/source_text.h"

#include <ctype.h>

#include "base/str.h"

/* The closing quote of a string or character constant; NULL for an apostrophe that has none. */
static char *closing_quote(char *opening)
{
	for (char *next = opening + 1; *next; next++) {
		if (*next == *opening)
			return next;
		next += *next == '\\' && next[1];
	}
	return NULL;
}

/* Returns whether the line ends inside a comment. */
static bool blank_comments(char *next, bool in_comment)
{
	while (*next) {
		char *end = next + 1;

		if (in_comment || starts_with(next, "/*")) {
			end = strstr(in_comment ? next : next + 2, "*/");
			in_comment = !end;
			end = end ? end + 2 : strchr(next, '\0');
			memset(next, ' ', (size_t)(end - next));
		} else if (starts_with(next, "//")) {
			*next = '\0';
			break;
		} else if ((*next == '"' || *next == '\'') && closing_quote(next)) {
			end = closing_quote(next) + 1;
			memset(next + 1, ' ', (size_t)(end - next) - 2);
		}
		next = end;
	}
	return in_comment;
}

string_vec without_comments(const string_vec *lines, struct arena *arena)
{
	string_vec code = { 0 };
	bool in_comment = false;

	vec_for_each(line, lines) {
		char *copy = arena_strdup(arena, *line);

		in_comment = blank_comments(copy, in_comment);
		vec_push_in(arena, &code, copy);
	}
	return code;
}

const char *without_blanks(const char *text, struct arena *arena)
{
	char *result = arena_alloc(arena, strlen(text) + 1, 1);

	for (char *end = result; *text; text++)
		if (!isspace((uint8_t)*text))
			*end++ = *text;
	return result;
}

bool may_hold_statement(const char *line)
{
	char first = line[strspn(line, " \t\f\v{}")];

	return first && first != '#';
}

uint32_t function_last_line(const string_vec *code, uint32_t first, uint32_t last_statement)
{
	long depth = 0;

	for (size_t line = MAX(first, 1); line <= code->count; line++) {
		const char *text = code->items[line - 1];

		for (const char *next = text; *next; next++)
			depth += (*next == '{') - (*next == '}');
		/* Each side of an #if may open a brace, so one in column 0 also ends it. */
		if (line >= last_statement && (depth <= 0 || *text == '}'))
			return (uint32_t)line;
	}
	return last_statement;
}

u32_vec source_matches(const string_vec *lines, const char *pattern, struct arena *arena)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	const char *glob = without_blanks(pattern, &scratch);
	u32_vec numbers = { 0 };

	for (size_t i = 0; i < lines->count; i++)
		if (glob_matches(glob, without_blanks(lines->items[i], &scratch)))
			vec_push_in(arena, &numbers, (uint32_t)i + 1);
	return numbers;
}
