/* Flags the instructions that the kernel's tables list: ftrace, jump labels, bugs and the like. */
#include "base/banner.h"
#include "index/code/table.h"

typedef void site_marker(struct code_map *map, const struct kernel_table *table, size_t entry);

/* jump_label_text_reserved */
static void mark_jump_label(struct code_map *map, const struct kernel_table *table, size_t entry)
{
	code_set_flags(map, table_pointer(table, entry, 0), INSN_JUMP_LABEL | INSN_LEAVES);
	code_set_flags(map, table_pointer(table, entry, 1), INSN_ENTERED);
	record_table_jump(map, table_pointer(table, entry, 0), table_pointer(table, entry, 1));
}

/* static_call_text_reserved. A static call always returns, whatever its target. */
static void mark_static_call(struct code_map *map, const struct kernel_table *table, size_t entry)
{
	place_t site = table_pointer(table, entry, 0);
	uint32_t *flags = code_flags_at(map, site);

	if (!flags)
		return;
	*flags |= INSN_STATIC_CALL;

	struct instruction call = code_decode(map, site);
	if (call.classes & CLASS_CALL)
		*flags &= ~(unsigned)INSN_LEAVES;
}

/* find_bug */
static void mark_bug(struct code_map *map, const struct kernel_table *table, size_t entry)
{
	code_set_flags(map, table_pointer(table, entry, 0), INSN_BUG | INSN_LEAVES);
}

/* search_exception_tables */
static void mark_fixup(struct code_map *map, const struct kernel_table *table, size_t entry)
{
	code_set_flags(map, table_pointer(table, entry, 0), INSN_FIXUP | INSN_LEAVES);
	code_set_flags(map, table_pointer(table, entry, 1), INSN_ENTERED);
	record_table_jump(map, table_pointer(table, entry, 0), table_pointer(table, entry, 1));
}

/* is_cfi_trap. FineIBT writes other instructions over the whole check. */
static void mark_cfi_check(struct code_map *map, const struct kernel_table *table, size_t entry)
{
	const uint8_t *offsets = map->rules->cfi_check_offsets;
	place_t trap = table_pointer(table, entry, 0);

	if (!offsets)
		return;
	for (place_t place = trap - offsets[0]; place <= trap; place++)
		code_set_flags(map, place, INSN_PATCHED);
	for (; *offsets; offsets++)
		code_set_flags(map, trap - *offsets, INSN_CFI);
}

static const struct site_table {
	struct table_name name;
	struct table_layout layouts[6]; /* up to the first that is zero */
	site_marker *mark;
} site_tables[] = {
	{ { "__start___jump_table", "__stop___jump_table", "__jump_table" },
	  { { 16, false }, { 24, true } },
	  mark_jump_label },
	{ { "__start_static_call_sites", "__stop_static_call_sites", ".static_call_sites" },
	  { { 8, false } },
	  mark_static_call },
	{ { "__start___bug_table", "__stop___bug_table", "__bug_table" },
	  { { 8, false }, { 12, false }, { 16, false }, { 16, true }, { 24, true } },
	  mark_bug },
	{ { "__start___ex_table", "__stop___ex_table", "__ex_table" },
	  { { 8, false }, { 12, false }, { 16, true }, { 16, false } },
	  mark_fixup },
	{ { "__start___kcfi_traps", "__stop___kcfi_traps", "__kcfi_traps" },
	  { { 4, false } },
	  mark_cfi_check },
};

/* Whether most of the table's entries point at padding before a function. */
static bool precedes_entries(const struct code_map *map, const struct kernel_table *table)
{
	enum {
		PADDING = 8 /* for the pointer of call ops */
	};
	size_t before = 0;

	for (size_t i = 0; i < table->count; i++) {
		place_t site = table_pointer(table, i, 0);
		struct range symbol = code_symbol_extent(map, site);
		struct instruction next = code_decode(map, symbol.end);

		before +=
			symbol.end - site == PADDING && next.classes & (CLASS_NOP | CLASS_PREAMBLE);
	}
	return before > table->count / 2;
}

/* The call preserves all registers, so it counts as padding. */
static void mark_ftrace_site(struct code_map *map, place_t listed, struct ftrace_site site)
{
	for (unsigned offset = 0; offset < 4U * site.words; offset += map->rules->unit) {
		uint32_t *flags = code_flags_at(map, listed + site.start + offset);

		if (flags)
			*flags = offset % 4
			                 ? 0
			                 : *flags | INSN_START | INSN_PADDING | INSN_BESIDE_FTRACE;
	}

	uint32_t *flags = code_flags_at(map, listed + site.call);
	if (flags)
		*flags = (*flags & ~(unsigned)(INSN_LEAVES | INSN_BESIDE_FTRACE)) | INSN_START |
		         INSN_FTRACE | INSN_PADDING;
}

/* ftrace_process_locs */
static struct error *mark_ftrace_sites(struct code_map *map)
{
	struct table_name name = { "__start_mcount_loc", "__stop_mcount_loc", "__mcount_loc" };
	struct kernel_table table;

	if (elf_has_section(map->elf, map->rules->ftrace_section))
		name.section = map->rules->ftrace_section;
	TRY(table_find(map, name, &table));
	map->ranges.has_ftrace_sites = table_try_layout(&table, (struct table_layout){ 8, true });

	const struct code_rules *rules = map->rules;
	struct ftrace_entry entry = {
		.precedes_function = rules->locate_ftrace_site && precedes_entries(map, &table),
		.release = release_version(elf_release(map->elf)),
	};
	for (size_t i = 0; i < table.count; i++) {
		place_t listed = table_pointer(&table, i, 0);

		entry.code = code_bytes(map, listed);
		if (entry.code.size)
			mark_ftrace_site(map, listed,
			                 rules->locate_ftrace_site
			                         ? rules->locate_ftrace_site(entry)
			                         : (struct ftrace_site){ 0 });
	}
	return NULL;
}

struct error *mark_table_sites(struct code_map *map, string_vec *notes, struct arena *arena)
{
	for (size_t i = 0; i < ARRAY_SIZE(site_tables); i++) {
		const struct site_table *kind = &site_tables[i];
		struct kernel_table table;

		TRY(table_find(map, kind->name, &table));
		for (const struct table_layout *layout = kind->layouts; layout->entry_size;
		     layout++)
			table_try_layout(&table, *layout);
		if (table.data.bytes.size && table.hits <= table.count / 2)
			vec_push_in(arena, notes,
			            arena_printf(arena,
			                         "%s has an unknown layout, so probes on its sites "
			                         "may be refused",
			                         kind->name.section));
		for (size_t entry = 0; entry < table.count; entry++)
			kind->mark(map, &table, entry);
	}
	return mark_ftrace_sites(map);
}
