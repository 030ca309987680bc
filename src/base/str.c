#include "base/str.h"

#include <fnmatch.h>

bool ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string);
	size_t suffix_length = strlen(suffix);

	return length >= suffix_length && streq(string + length - suffix_length, suffix);
}

char *dashes_to_underscores(char *name)
{
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

bool is_glob(const char *string)
{
	return strpbrk(string, "*?[") != NULL;
}

bool glob_matches(const char *pattern, const char *string)
{
	return fnmatch(pattern, string, 0) == 0;
}

/* The length of the C0, DEL or (in UTF-8) C1 control character at `string`, or 0. */
static size_t control_length(const uint8_t *string, uint8_t previous)
{
	if (string[0] == 0xc2 && string[1] >= 0x80 && string[1] < 0xa0)
		return 2;
	bool bare_c1 = string[0] >= 0x80 && string[0] < 0xa0 && previous < 0x80;
	return string[0] < 0x20 || string[0] == 0x7f || bare_c1;
}

void append_printable(struct buffer *out, const char *string)
{
	const uint8_t *next = (const uint8_t *)string;
	uint8_t previous = 0;

	/* Nearly all text is printable ASCII, which is copied at once. */
	while (*next >= ' ' && *next <= '~')
		next++;
	buffer_append(out, string, (size_t)(next - (const uint8_t *)string));
	while (*next) {
		size_t control = control_length(next, previous);
		previous = control ? 0 : *next;
		if (!control)
			buffer_put_u8(out, *next++);
		for (; control; control--)
			buffer_printf(out, "\\x%02x", *next++);
	}
}

/* Two question marks could start a trigraph. */
void append_c_string(struct buffer *out, const char *string)
{
	buffer_put_u8(out, '"');
	for (const uint8_t *next = (const uint8_t *)string; *next; next++) {
		if (*next == '"' || *next == '\\')
			buffer_printf(out, "\\%c", *next);
		else if (*next == '\t')
			buffer_append_string(out, "\\t");
		else if (*next < ' ' || *next > '~' || (*next == '?' && next[1] == '?'))
			buffer_printf(out, "\\%03o", *next);
		else
			buffer_put_u8(out, *next);
	}
	buffer_put_u8(out, '"');
}
