#include "base/blanks.h"

#include "base/str.h"

/* Unicode's White_Space property, beyond ASCII. */
static const char *const spaces[] = {
	"\xc2\x85", "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003",
	"\u2004",   "\u2005", "\u2006", "\u2007", "\u2008", "\u2009", "\u200a",
	"\u2028",   "\u2029", "\u202f", "\u205f", "\u3000", NULL,
};

/* The soft hyphen, the zero-width spaces and joiners, and the marks of direction. */
static const char *const invisibles[] = {
	"\u00ad", "\u180e", "\u200b", "\u200c", "\u200d",
	"\u200e", "\u200f", "\u2060", "\ufeff", NULL,
};

static size_t length_of_match(const char *text, const char *const *characters)
{
	for (; *characters; characters++)
		if (starts_with(text, *characters))
			return strlen(*characters);
	return 0;
}

void normalize_blanks(char *text)
{
	bool is_quoted = false;
	char *out = text;

	while (*text) {
		bool may_be_blank = (uint8_t)*text >= 0xc2 && !is_quoted;
		size_t length = may_be_blank ? length_of_match(text, spaces) : 0;

		if (length)
			*out++ = ' ';
		else if (may_be_blank)
			length = length_of_match(text, invisibles);
		text += length;
		if (!length) {
			is_quoted ^= *text == '"';
			*out++ = *text++;
		}
	}
	*out = '\0';
}
