/* ELF symbols that are defined in an allocated section. */
#pragma once

#include "facts/place.h"

/* Both stored. */
enum symbol_type {
	SYMBOL_UNTYPED = 0,
	SYMBOL_FUNCTION = 1,
	SYMBOL_OBJECT = 2
};
enum symbol_binding {
	BINDING_LOCAL = 0,
	BINDING_GLOBAL = 1,
	BINDING_WEAK = 2
};

struct symbol {
	const char *name;
	place_t place;
	uint32_t size; /* st_size, which can be 0 */
	enum symbol_type type : 8;
	enum symbol_binding binding : 8;
	/*
	 * The running kernel has this name in kallsyms. For a module there are two exceptions: its
	 * init symbols are there only while it loads, and its data only with CONFIG_KALLSYMS_ALL.
	 */
	bool in_kallsyms;
};
typedef VEC(struct symbol) symbol_vec;

/* Symbols at one place, in kallsyms' order. The kernel prints the first that is in kallsyms. */
struct symbol_group {
	const struct symbol *symbols;
	size_t count; /* 0: there is none */
	place_t end;  /* the next group's place, or the section's end */
};

/* The largest st_size in a group. */
static inline uint32_t group_size(struct symbol_group group)
{
	uint32_t size = 0;

	for (size_t i = 0; i < group.count; i++)
		size = MAX(size, group.symbols[i].size);
	return size;
}
