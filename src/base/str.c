#include "base/str.h"

#include <fnmatch.h>

bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);
	size_t suffix_length = strlen(suffix);

	return length >= suffix_length && streq(text + length - suffix_length, suffix);
}

bool is_glob(const char *text)
{
	return strpbrk(text, "*?[") != NULL;
}

bool glob_matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, 0) == 0;
}

/* The length of the C0, DEL or (in UTF-8) C1 control character at `text`, or 0. */
static size_t control_length(const uint8_t *text, uint8_t previous)
{
	if (text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0)
		return 2;
	bool bare_c1 = text[0] >= 0x80 && text[0] < 0xa0 && previous < 0x80;
	return text[0] < 0x20 || text[0] == 0x7f || bare_c1;
}

void append_printable(struct buffer *out, const char *text)
{
	uint8_t previous = 0;

	for (const uint8_t *next = (const uint8_t *)text; *next;) {
		size_t control = control_length(next, previous);
		previous = control ? 0 : *next;
		if (!control)
			buffer_put_u8(out, *next++);
		for (; control; control--)
			buffer_printf(out, "\\x%02x", *next++);
	}
}
