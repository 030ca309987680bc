#include "store/padding.h"

#include "base/memory.h"
#include "base/str.h"
#include "store/columns.h"
#include "store/digest.h"

#define PREFIX_LENGTH (sizeof(PADDING_PREFIX) - 1)

static bool could_be_padding(const struct symbol *symbol)
{
	return starts_with(symbol->name, PADDING_PREFIX) &&
	       !starts_with(symbol->name + PREFIX_LENGTH, PADDING_PREFIX) &&
	       symbol->name[PREFIX_LENGTH] && symbol->size && symbol->size < PADDING_FOLDED;
}

/* The paddings come in the order of their functions, so one pass pairs them. */
uint16_t *fold_padding(const symbol_vec *symbols)
{
	uint16_t *sizes = xcalloc(symbols->count + 1, sizeof(*sizes));
	size_t next = 0;

	for (size_t i = 0; i < symbols->count; i++) {
		const struct symbol *padding = &symbols->items[i];
		if (!could_be_padding(padding) || repeats_previous_symbol(symbols, i))
			continue;

		struct symbol wanted = { .name = padding->name + PREFIX_LENGTH,
			                 .place = padding->place + padding->size };
		int order = -1;
		while (next < symbols->count &&
		       (order = compare_symbols_by_name(&symbols->items[next], &wanted)) < 0)
			next++;
		if (order == 0 && !sizes[next] &&
		    symbol_flags(&symbols->items[next], 0) == symbol_flags(padding, 0)) {
			sizes[next] = (uint16_t)padding->size;
			sizes[i] = PADDING_FOLDED;
		}
	}
	return sizes;
}

struct symbol padding_symbol(const struct symbol *function, uint32_t size, struct arena *arena)
{
	struct symbol padding = *function;
	size_t length = strlen(function->name);
	char *name = arena_alloc(arena, PREFIX_LENGTH + length + 1, 1);

	memcpy(mempcpy(name, PADDING_PREFIX, PREFIX_LENGTH), function->name, length + 1);
	padding.name = name;
	padding.place -= size;
	padding.size = size;
	return padding;
}

const char *padded_name_start(const char *start)
{
	size_t common = strnlen(start, PREFIX_LENGTH);

	return strncmp(start, PADDING_PREFIX, common) == 0 ? start + common : NULL;
}
