#include "values/read.h"

struct pointer_chain chain_of_arithmetic(enum operator_kind op, struct read left, struct read right,
                                         struct arena *arena)
{
	struct arithmetic arithmetic = { op, left, right };

	return (struct pointer_chain){ .base = CHAIN_COMPUTED,
		                       .arithmetic =
		                               arena_copy(arena, &arithmetic, sizeof(arithmetic)) };
}

struct read read_of_constant(uint64_t value)
{
	return (struct read){ .chain.last.offset = (int64_t)value,
		              .format = READ_UNSIGNED,
		              .size = sizeof(value) };
}

void read_keep(struct read *read, struct arena *arena)
{
	struct pointer_chain *chain = &read->chain;

	chain->loads = chain->load_count ? arena_copy(arena, chain->loads,
	                                              chain->load_count * sizeof(*chain->loads))
	                                 : NULL;
	if (chain->base != CHAIN_COMPUTED)
		return;

	struct arithmetic *copy = arena_copy(arena, chain->arithmetic, sizeof(*copy));
	read_keep(&copy->left, arena);
	read_keep(&copy->right, arena);
	chain->arithmetic = copy;
}

const char *read_type_name(enum read_format format, unsigned size)
{
	static const char *const numbers[][9] = {
		[READ_UNSIGNED] = { [1] = "u8", [2] = "u16", [4] = "u32", [8] = "u64" },
		[READ_SIGNED] = { [1] = "s8", [2] = "s16", [4] = "s32", [8] = "s64" },
		[READ_HEX] = { [1] = "x8", [2] = "x16", [4] = "x32", [8] = "x64" },
	};
	static const char *const others[] = {
		[READ_CHAR] = "char",       [READ_SYMBOL] = "symbol", [READ_SYMSTR] = "symstr",
		[READ_DENTRY] = "%pd",      [READ_FILE] = "%pD",      [READ_STRING] = "string",
		[READ_USTRING] = "ustring",
	};

	return format < ARRAY_SIZE(numbers) ? numbers[format][size] : others[format];
}
