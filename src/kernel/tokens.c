#include "kernel/tokens.h"

#include <ctype.h>
#include <string.h>

#include "base/str.h"

static unsigned digit_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return (unsigned)(digit - '0');
	return isxdigit((unsigned char)digit) ? (unsigned)(tolower(digit) - 'a' + 10) : 16;
}

/* _parse_integer_fixup_radix */
static unsigned take_base(const char **text, unsigned base)
{
	const char *start = *text;

	if (base)
		return base;
	if (start[0] != '0')
		return 10;
	if (tolower((unsigned char)start[1]) != 'x' || digit_value(start[2]) >= 16)
		return 8;
	*text += 2;
	return 16;
}

/* _parse_integer. False on overflow. */
static bool scan_digits(const char **text, unsigned base, uint64_t *value)
{
	bool overflows = false;

	base = take_base(text, base);
	for (*value = 0; digit_value(**text) < base; ++*text) {
		overflows |= __builtin_mul_overflow(*value, base, value);
		overflows |= __builtin_add_overflow(*value, digit_value(**text), value);
	}
	return !overflows;
}

static bool parse_digits(const char *text, unsigned base, uint64_t *value)
{
	const char *end = text;

	return scan_digits(&end, base, value) && end != text && !*end;
}

bool kernel_parse_unsigned(const char *text, unsigned base, uint64_t *value)
{
	return parse_digits(text + (*text == '+'), base, value);
}

bool kernel_parse_signed(const char *text, int64_t *value)
{
	bool is_negative = *text == '-';
	uint64_t size;

	if (!parse_digits(text + (is_negative || *text == '+'), 0, &size) ||
	    size > (uint64_t)INT64_MAX + is_negative)
		return false;
	*value = (int64_t)(is_negative ? -size : size);
	return true;
}

uint64_t kernel_scan_unsigned(const char **text, unsigned base)
{
	uint64_t value;

	scan_digits(text, base, &value);
	return value;
}

bool kernel_split_offset(char *text, int64_t *offset)
{
	char *sign = strpbrk(text, "+-");

	*offset = 0;
	if (!sign)
		return true;
	if (!kernel_parse_signed(sign, offset))
		return false;
	*sign = '\0';
	return true;
}

static bool is_identifier(const char *text, bool with_hyphens)
{
	if (!*text || isdigit((unsigned char)*text))
		return false;
	for (; *text; text++)
		if (!is_identifier_char(*text) && !(with_hyphens && *text == '-'))
			return false;
	return true;
}

bool kernel_is_name(const char *text)
{
	return is_identifier(text, false);
}

bool kernel_is_group_name(const char *text)
{
	return is_identifier(text, true);
}
