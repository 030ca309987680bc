#include "values/display.h"

#include "base/str.h"
#include "target/debug.h"

const char *display_name(enum display display)
{
	static const char *const names[] = {
		[DISPLAY_BIG_ENDIAN] = "be", [DISPLAY_IPV4] = "ipv4",
		[DISPLAY_IPV6] = "ipv6",     [DISPLAY_ERRNO] = "errno",
		[DISPLAY_ENUM] = "enum",     [DISPLAY_FUNCTION] = "function",
	};

	return names[display];
}

/* Only the name of a typedef on the way to the integer tells its byte order. */
static bool is_big_endian(struct c_type type)
{
	const struct type *bare = c_type_bare(type), *step = image_type(type.image, type.id);

	for (unsigned depth = 0; step != bare && depth < MAX_TYPE_DEPTH; depth++) {
		if (streq(step->name, "__be16") || streq(step->name, "__be32") ||
		    streq(step->name, "__be64"))
			return true;
		step = image_type(type.image, step->target);
	}
	return false;
}

/* What IS_ERR and IS_ERR_VALUE take, and the int that most functions return. */
static bool can_hold_error(struct c_type type)
{
	const struct type *bare = c_type_bare(type);

	if (bare->kind != TYPE_INTEGER)
		return bare->kind == TYPE_POINTER;
	if (bare->flags & TYPE_IS_SIGNED)
		return bare->size >= sizeof(int32_t);
	/* A u64, a size_t or a pfn may well be all ones. */
	return image_type(type.image, type.id) == bare && strstr(bare->name, "long") &&
	       !strstr(bare->name, "long long");
}

enum display display_of_type(struct c_type type, const struct read *read, bool is_result,
                             struct c_type *enum_type)
{
	if (read_is_string(read))
		return DISPLAY_PLAIN;
	if (read->count)
		type = c_type_target(type);

	const struct type *bare = c_type_bare(type);
	if (type_is_enum(bare)) {
		*enum_type = type;
		return DISPLAY_ENUM;
	}
	if (read->bit_size && read->bit_size != 8 * bare->size)
		return DISPLAY_PLAIN;
	if (is_big_endian(type))
		return DISPLAY_BIG_ENDIAN;
	if (type_has_members(bare) && streq(bare->name, "in_addr"))
		return DISPLAY_IPV4;
	if (bare->kind == TYPE_POINTER && c_type_bare(c_type_target(type))->kind == TYPE_FUNCTION)
		return DISPLAY_FUNCTION;
	return is_result && can_hold_error(type) ? DISPLAY_ERRNO : DISPLAY_PLAIN;
}

uint64_t swap_network_order(const struct arch *arch, uint64_t number, unsigned size)
{
	return arch->big_endian || !size ? number : __builtin_bswap64(number) >> (64 - 8 * size);
}
