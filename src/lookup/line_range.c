#include "lookup/line_range.h"

#include <ctype.h>
#include <string.h>

#include "base/str.h"
#include "facts/function.h"
#include "query/source_path.h"

/* Up to the next ':' or '@' that no backslash escapes. */
static const char *read_word(const char **text, struct arena *arena)
{
	char *word = arena_alloc(arena, strlen(*text) + 1, 1);

	for (char *end = word; **text && **text != '@'; ++*text) {
		if (starts_with(*text, RUST_PATH_SEPARATOR))
			*end++ = *(*text)++;
		else if (**text == ':')
			break;
		*text += **text == '\\' && (*text)[1];
		*end++ = **text;
	}
	return word;
}

static bool read_number(const char **text, uint32_t *value)
{
	const char *start = *text;

	for (*value = 0; isdigit((uint8_t)(**text)); ++*text)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, **text - '0', value))
			return false;
	return *text > start;
}

static struct error *read_lines(const char *text, struct line_range *range)
{
	if (!read_number(&text, &range->first))
		return error_new("a line number must follow ':'");
	if (!*text)
		return NULL;

	char sign = *text++;
	uint32_t number;
	if ((sign != '+' && sign != '-') || !read_number(&text, &number) || *text)
		return error_new("a range must be LINE, LINE-LAST or LINE+COUNT");
	if (sign == '+' ? !number : number < range->first)
		return error_new("the range ends before it starts");
	range->last = sign == '-' ? number
	                          : (uint32_t)MIN((uint64_t)range->first + number - 1, UINT32_MAX);
	return NULL;
}

static bool starts_name(const char *text)
{
	return *text == ':' && text[1] && !isdigit((uint8_t)text[1]);
}

struct error *line_range_parse(const char *text, struct arena *arena, struct line_range *range)
{
	const char *word = read_word(&text, arena);

	*range = (struct line_range){ .last = UINT32_MAX };
	if (*word && starts_name(text) && !names_source_file(word, true)) {
		range->module = word;
		text++;
		word = read_word(&text, arena);
	}
	if (!*word)
		return error_new("no function or file is named");
	if (*text == '@') {
		text++;
		range->function = word;
		range->file = read_word(&text, arena);
		if (!*range->file || *text == '@')
			return error_new("one source file must follow '@'");
	} else if (names_source_file(word, true)) {
		range->file = word;
	} else {
		range->function = word;
	}
	return *text ? read_lines(text + 1, range) : NULL;
}
