#include "values/cast.h"

#include "values/scanner.h"

/* The longer of two names that start alike comes first. */
static const struct cast types[] = {
	{ .text = "string", .format = READ_STRING },
	{ .text = "ustring", .format = READ_USTRING },
	{ .text = "char", .format = READ_CHAR, .size = 1 },
	{ .text = "symbol", .format = READ_SYMBOL },
	{ .text = "symstr", .format = READ_SYMSTR },
	{ .text = "%pd", .format = READ_DENTRY },
	{ .text = "%pD", .format = READ_FILE },
	{ .text = "ipv4", .format = READ_UNSIGNED, .size = 4, .display = DISPLAY_IPV4 },
	{ .text = "ipv6", .format = READ_HEX, .size = 8, .count = 2, .display = DISPLAY_IPV6 },
	{ .text = "be16", .format = READ_UNSIGNED, .size = 2, .display = DISPLAY_BIG_ENDIAN },
	{ .text = "be32", .format = READ_UNSIGNED, .size = 4, .display = DISPLAY_BIG_ENDIAN },
	{ .text = "be64", .format = READ_UNSIGNED, .size = 8, .display = DISPLAY_BIG_ENDIAN },
	{ .text = "errno", .format = READ_SIGNED, .display = DISPLAY_ERRNO },
	{ .text = "u", .format = READ_UNSIGNED },
	{ .text = "s", .format = READ_SIGNED },
	{ .text = "x", .format = READ_HEX },
};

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
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!accept(in, types[i].text))
			continue;
		*cast = types[i];
		return !cast_is_number(*cast) || cast->display || !is_digit(*in->next) ||
		       accept_size(in, cast);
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
			"char, %%pd, %%pD, bWIDTH@OFFSET/SIZE, ipv4, ipv6, be16, be32, be64, errno "
			"and TYPE[N]");
	if (cast->count && *in.next)
		return error_new("there are no arrays of ipv6: name an element");
	cast->text = arena_strndup(arena, text, (size_t)(in.next - text));
	if (accept(&in, "[") && (!accept_number(&in, MAX_CAST_ELEMENTS, &cast->count) ||
	                         !cast->count || !streq(in.next, "]")))
		return error_new("an array type is TYPE[N], with N from 1 to %d",
		                 MAX_CAST_ELEMENTS);
	return NULL;
}

const char *cast_recorded_type(struct cast cast, struct arena *arena)
{
	int letter = cast.format == READ_SIGNED ? 's' : cast.format == READ_HEX ? 'x' : 'u';
	const char *type =
		arena_printf(arena, "%c%d", letter, 8 * (cast.size ?: UNTYPED_ERRNO_SIZE));

	return cast.count ? arena_printf(arena, "%s[%u]", type, cast.count) : type;
}

string_vec cast_names(struct arena *arena)
{
	string_vec names = { 0 };

	for (const struct cast *type = types; type < types + ARRAY_SIZE(types); type++) {
		vec_push_in(arena, &names, type->text);
		for (unsigned bits = 8; bits <= 64 && cast_is_number(*type) && !type->display;
		     bits *= 2)
			vec_push_in(arena, &names, arena_printf(arena, "%s%u", type->text, bits));
	}
	return names;
}
