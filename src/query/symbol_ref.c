#include "query/symbol_ref.h"

#include <ctype.h>

#include "base/str.h"
#include "facts/function.h"

bool is_symbol_char(char c)
{
	return is_identifier_char(c) || c == '.' || c == '$';
}

static size_t name_length(const char *text, bool with_dashes)
{
	size_t length = 0;

	for (;;) {
		if (is_symbol_char(text[length]) || (with_dashes && text[length] == '-'))
			length++;
		else if (length && starts_with(text + length, RUST_PATH_SEPARATOR))
			length += strlen(RUST_PATH_SEPARATOR);
		else
			return length;
	}
}

bool scan_number(const char **text, unsigned base, uint64_t *value)
{
	if (skip_text(text, "0x") || skip_text(text, "0X"))
		base = 16;

	const char *end = *text + strspn(*text, base == 16 ? HEX_DIGITS : "0123456789");
	if (end == *text)
		return false;
	for (*value = 0; *text < end; ++*text) {
		int c = tolower((unsigned char)**text);

		if (__builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, isdigit(c) ? c - '0' : c - 'a' + 10, value))
			return false;
	}
	return true;
}

void scan_module_suffix(const char **text, struct arena *arena, struct symbol_ref *ref)
{
	const char *name = *text + strspn(*text, " ");

	if (!skip_text(&name, "["))
		return;

	size_t length = name_length(name, true);
	const char *id = name + length + (name[length] == ' ');
	size_t digits = strspn(id, HEX_DIGITS);
	if (!length || id[digits] != ']')
		return;
	ref->module = arena_strndup(arena, name, length);
	ref->build_id = digits ? arena_strndup(arena, id, digits) : NULL;
	*text = id + digits + 1;
}

/* A word of 8 or 16 hex digits is taken for an address, as is any that starts with a digit. */
static bool is_address(const char *text)
{
	size_t digits = strspn(text, HEX_DIGITS);

	return isdigit((uint8_t)*text) || (!text[digits] && (digits == 8 || digits == 16));
}

bool symbol_ref_scan(const char **text, struct arena *arena, struct symbol_ref *ref)
{
	size_t length = name_length(*text, false);

	if (!length)
		return false;
	ref->symbol = arena_strndup(arena, *text, length);
	*text += length;
	if (skip_text(text, "+") && (!scan_number(text, 10, &ref->offset) ||
	                             (skip_text(text, "/") && !scan_number(text, 10, &ref->size))))
		return false;
	scan_module_suffix(text, arena, ref);
	return true;
}

bool symbol_ref_parse(const char *text, struct arena *arena, struct symbol_ref *ref)
{
	size_t length = name_length(text, true);

	*ref = (struct symbol_ref){ .text = text };
	if (length && text[length] == ':') {
		/* Digits alone are the code segment that x86 puts before RIP. */
		if (strspn(text, "0123456789") != length)
			ref->module = arena_strndup(arena, text, length);
		text += length + 1;
	}
	if (is_address(text))
		return scan_number(&text, 16, &ref->offset) && !*text;
	return symbol_ref_scan(&text, arena, ref) && !*text;
}
