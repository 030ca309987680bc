#include "values/cast.h"

#include "values/scanner.h"

/* Decimal digits; a value above `most`, or none, gives false. */
static bool accept_number(struct scanner *in, unsigned most, unsigned *number)
{
	if (!is_digit(*in->next))
		return false;
	for (*number = 0; is_digit(*in->next) && *number <= most; in->next++)
		*number = *number * 10 + (unsigned)(*in->next - '0');
	return *number <= most;
}

static bool accept_size(struct scanner *in, struct cast *cast)
{
	unsigned bits;

	if (!accept_number(in, 64, &bits) || !is_integer_width(bits))
		return false;
	cast->size = (uint8_t)(bits / 8);
	return true;
}

/* After the b of bWIDTH@OFFSET/SIZE. */
static bool accept_bitfield(struct scanner *in, struct cast *cast)
{
	unsigned width, offset;

	if (!accept_number(in, 64, &width) || !accept(in, "@") || !accept_number(in, 64, &offset) ||
	    !accept(in, "/") || !accept_size(in, cast))
		return false;
	cast->format = READ_UNSIGNED;
	cast->bit_size = (uint8_t)width;
	cast->bit_offset = (uint8_t)offset;
	return width && width + offset <= cast->size * 8U;
}

static bool accept_type(struct scanner *in, struct cast *cast)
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
		if (!accept(in, types[i].text))
			continue;
		*cast = types[i];
		return !cast_is_number(*cast) || !is_digit(*in->next) || accept_size(in, cast);
	}
	return accept(in, "b") && accept_bitfield(in, cast);
}

struct error *cast_parse(const char *text, struct arena *arena, struct cast *cast)
{
	struct scanner in = { .next = text };

	if (!accept_type(&in, cast) || (*in.next && *in.next != '['))
		return error_hint(
			error_new("unknown type '%s'", text),
			"the types are u, s, x, u8 to x64, string, ustring, symbol, symstr, "
			"char, %%pd, %%pD, bWIDTH@OFFSET/SIZE and TYPE[N]");
	cast->text = arena_strndup(arena, text, (size_t)(in.next - text));
	if (accept(&in, "[") && (!accept_number(&in, MAX_CAST_ELEMENTS, &cast->count) ||
	                         !cast->count || !streq(in.next, "]")))
		return error_new("an array type is TYPE[N], with N from 1 to %d",
		                 MAX_CAST_ELEMENTS);
	return NULL;
}
