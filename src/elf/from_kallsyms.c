/* Makes symbols of a kernel's kallsyms, which has names and addresses but no sizes or sections. */
#include "base/memory.h"
#include "base/str.h"
#include "elf/internal.h"

static bool is_text_bound(const char *name)
{
	static const char *const names[] = { "_text", "_stext", "_etext", "_sinittext",
		                             "_einittext" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (streq(name, names[i]))
			return true;
	return ends_with(name, "text_start") || ends_with(name, "text_begin") ||
	       ends_with(name, "text_end");
}

static bool names_an_end(const char *name)
{
	return starts_with(name, "__stop_") || starts_with(name, "__end_") ||
	       ends_with(name, "_end") || streq(name, "_etext") || streq(name, "_einittext");
}

static bool names_a_start(const char *name)
{
	return starts_with(name, "__start_") || ends_with(name, "_start") ||
	       ends_with(name, "_begin");
}

/* A function such as __start_tty is named like a bound, but no other symbol has its address. */
static bool is_bound(kallsyms_entry_vec entries, const struct kallsyms_entry *entry, bool in_code)
{
	if (!entry->type)
		return true;
	if (entry->name[0] != '_' || starts_with(entry->name, "__pfx_") ||
	    (in_code && entry->type >= 'a'))
		return false;

	bool is_shared = (entry > entries.items && entry[-1].address == entry->address) ||
	                 (entry < vec_last(&entries) && entry[1].address == entry->address);
	return is_text_bound(entry->name) ||
	       ((is_shared || !in_code) &&
	        (names_a_start(entry->name) || names_an_end(entry->name)));
}

/* As in symbol_place, an address between two sections belongs to the first. */
static place_t place_of(const struct section_span *span, uint64_t address)
{
	return address - span->address <= UINT32_MAX ? place_in_span(span, address) : NOWHERE;
}

static struct symbol symbol_of(const struct elf_image *elf, kallsyms_entry_vec entries,
                               const struct kallsyms_entry *entry)
{
	size_t below = vec_upper_bound(&elf->spans, address, entry->address);
	struct symbol symbol = { .name = entry->name, .in_kallsyms = entry->type };

	if (!below)
		return symbol;

	const struct section_span *span = &elf->spans.items[below - 1];
	const struct section *section = section_of(&elf->sections, span->start);
	/* The letter does not tell: in 7.x, x86's .data is executable, and so marked as text. */
	bool in_code = section->is_code && !section->is_writable;

	if (is_bound(entries, entry, in_code)) {
		/* A table that ends its section must have both of its bounds in it. */
		if (below > 1 && names_an_end(entry->name) &&
		    span[-1].address + span[-1].size == entry->address)
			span--;
	} else if (entry->name[0] != '.') {
		symbol.type = in_code ? SYMBOL_FUNCTION : SYMBOL_OBJECT;
	}
	/* The padding before a function is the one symbol whose size is certain. */
	if (starts_with(entry->name, "__pfx_") && entry < vec_last(&entries) &&
	    streq(entry[1].name, entry->name + strlen("__pfx_")))
		symbol.size = (uint32_t)(entry[1].address - entry->address);
	symbol.place = place_of(span, entry->address);
	if (entry->type == 'W' || entry->type == 'V')
		symbol.binding = BINDING_WEAK;
	else if (entry->type < 'a')
		symbol.binding = BINDING_GLOBAL;
	return symbol;
}

static int compare_places(const void *a, const void *b)
{
	const struct symbol *x = *(const struct symbol *const *)a;
	const struct symbol *y = *(const struct symbol *const *)b;

	return COMPARE(x->place, y->place) ?: COMPARE(x, y);
}

void elf_use_kallsyms(struct elf_image *elf, kallsyms_entry_vec entries, string_vec notes,
                      struct arena *arena)
{
	AUTO_FREE struct symbol *symbols = xcalloc(entries.count, sizeof(*symbols));
	AUTO_VEC VEC(const struct symbol *) sorted = { 0 };

	for (size_t i = 0; i < entries.count; i++) {
		symbols[i] = symbol_of(elf, entries, &entries.items[i]);
		if (symbols[i].place)
			vec_push(&sorted, &symbols[i]);
	}
	vec_sort(&sorted, compare_places);
	elf->symbols = (symbol_vec){ 0 };
	vec_reserve_in(&elf->arena, &elf->symbols, sorted.count);
	vec_for_each(symbol, &sorted)
		vec_push_in(&elf->arena, &elf->symbols, **symbol);
	elf->has_read_symbols = true;
	elf->has_only_kallsyms = true;
	elf->notes = notes;
	arena_adopt(&elf->arena, arena);
}

bool elf_has_only_kallsyms(const struct elf_image *elf)
{
	return elf->has_only_kallsyms;
}

const string_vec *elf_notes(const struct elf_image *elf)
{
	return &elf->notes;
}
