/* Relocations. They are half of a module's debug file, so they are streamed, never kept. */
#include <inttypes.h>

#include "base/map.h"
#include "base/str.h"
#include "elf/internal.h"

enum {
	BATCH = 2048,              /* entries read at once: they stay in the processor's cache */
	TASK_ENTRIES = 64 * BATCH, /* entries that one core takes at a time */
	TYPE_LIMIT = 512,          /* data relocations have small numbers on every architecture */
};

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static size_t entry_size(const struct elf_image *elf, const struct file_section *table)
{
	return (size_t)elf->word_size * (table->header.sh_type == SHT_RELA ? 3 : 2);
}

static uint64_t entry_count(const struct elf_image *elf, const struct file_section *table)
{
	return table->header.sh_size / entry_size(elf, table);
}

static Elf64_Rela convert_entry(const struct elf_image *elf, struct bytes entry)
{
	struct reader in = elf_reader(elf, entry);
	uint64_t offset = read_fixed(&in, elf->word_size), info = read_fixed(&in, elf->word_size);
	uint64_t addend = read_fixed(&in, elf->word_size); /* 0 if the entry has none */

	if (elf->word_size == 8)
		return (Elf64_Rela){ offset, info, (int64_t)addend };
	return (Elf64_Rela){ offset, ELF64_R_INFO(ELF32_R_SYM(info), ELF32_R_TYPE(info)),
		             (int32_t)addend };
}

/* Reads up to BATCH entries of any class and byte order. */
static struct error *read_batch(const struct elf_image *elf, const struct file_section *table,
                                uint64_t first, size_t count, Elf64_Rela *entries)
{
	size_t size = entry_size(elf, table);

	TRY(read_at(elf, table->header.sh_offset + first * size, count * size, entries));
	if (size == sizeof(*entries) && elf->big_endian == HOST_IS_BIG_ENDIAN)
		return NULL;
	/* Entries only grow, so going backwards converts them in place. */
	for (size_t i = count; i-- > 0;)
		entries[i] =
			convert_entry(elf, (struct bytes){ (uint8_t *)entries + i * size, size });
	return NULL;
}

static inline void store(uint8_t *out, uint64_t value, size_t size, bool big_endian)
{
	if (likely(big_endian == HOST_IS_BIG_ENDIAN && size == 4))
		memcpy(out, &(uint32_t){ (uint32_t)value }, 4);
	else if (likely(big_endian == HOST_IS_BIG_ENDIAN && size == 8))
		memcpy(out, &value, 8);
	else
		for (size_t i = 0; i < size; i++)
			out[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

/* Gives each debug section its offset among those of its name. */
static struct error *join_debug_sections(struct elf_image *elf)
{
	CLEANUP(string_map_free) struct string_map ends = { 0 };

	vec_for_each(section, &elf->all) {
		uint64_t size;

		if (section->number || !holds_bytes(section) ||
		    !starts_with(section->name, ".debug"))
			continue;
		TRY(error_wrap(plain_size(elf, section, &size), "section %s", section->name));
		if (!size)
			continue;
		union map_value *end = string_map_slot(&ends, section->name);
		section->address = end->number;
		end->number += size;
	}
	return NULL;
}

static struct error *compute_symbol_values(struct elf_image *elf)
{
	if (elf->symbol_values)
		return NULL;
	TRY(load_symbol_table(elf));
	TRY(join_debug_sections(elf));
	elf->symbol_values = arena_array(&elf->arena, uint64_t, elf->table.count);
	for (size_t i = 0; i < elf->table.count; i++) {
		struct table_symbol symbol = table_symbol(elf, i);

		if (symbol.section)
			elf->symbol_values[i] = symbol.section->address + symbol.value;
		else if (symbol.is_absolute)
			elf->symbol_values[i] = symbol.value;
	}
	return NULL;
}

struct patching {
	const struct elf_image *elf;
	const struct file_section *section;
	const struct file_section *table;
	uint8_t *data;
	size_t size;
	struct {
		bool is_known;
		bool is_pc_relative;
		uint8_t size;
	} types[TYPE_LIMIT];
};

static struct error *apply_batch(const struct patching *patching, const Elf64_Rela *entries,
                                 size_t count)
{
	/* In locals, as a store through `data` could otherwise change any of them. */
	const uint64_t *values = patching->elf->symbol_values, address = patching->section->address;
	const size_t symbol_count = patching->elf->table.count, size = patching->size;
	const bool big_endian = patching->elf->big_endian;
	const bool addend_in_place = patching->table->header.sh_type == SHT_REL;
	uint8_t *data = patching->data;

	for (const Elf64_Rela *entry = entries; entry < entries + count; entry++) {
		uint64_t offset = entry->r_offset, symbol = ELF64_R_SYM(entry->r_info);
		uint32_t type = ELF64_R_TYPE(entry->r_info);
		size_t width = type < TYPE_LIMIT ? patching->types[type].size : 0;

		if (unlikely(!width)) {
			if (patching->section->number || !type ||
			    (type < TYPE_LIMIT && patching->types[type].is_known))
				continue;
			return error_new("unknown relocation type %" PRIu32, type);
		}
		if (unlikely(symbol >= symbol_count || offset > size || width > size - offset))
			return error_new("damaged relocation");

		uint64_t value = values[symbol] + (uint64_t)entry->r_addend;
		if (unlikely(addend_in_place)) {
			struct reader in =
				elf_reader(patching->elf, (struct bytes){ data + offset, width });
			value += read_fixed(&in, width);
		}
		if (unlikely(patching->types[type].is_pc_relative))
			value -= address + offset;
		store(data + offset, value, width, big_endian);
	}
	return NULL;
}

static struct error *apply_entries(void *context, uint64_t first, size_t count)
{
	const struct patching *patching = context;
	Elf64_Rela entries[BATCH];

	for (size_t done = 0; done < count; done += BATCH) {
		size_t batch = MIN(count - done, BATCH);

		TRY(read_batch(patching->elf, patching->table, first + done, batch, entries));
		TRY(apply_batch(patching, entries, batch));
	}
	return NULL;
}

static struct error *relocate_module(struct elf_image *elf, struct patching *patching,
                                     struct runner *runner)
{
	TRY(compute_symbol_values(elf));
	for (size_t i = 0; elf->arch && i < elf->arch->relocation_count; i++) {
		const struct arch_relocation *known = &elf->arch->relocations[i];

		if (known->type >= TYPE_LIMIT)
			continue;
		patching->types[known->type].is_known = true;
		patching->types[known->type].is_pc_relative = known->is_pc_relative;
		patching->types[known->type].size = known->size;
	}
	for (uint32_t index = patching->section->relocations; index;
	     index = patching->table->next_relocations) {
		patching->table = &elf->all.items[index];
		TRY(for_each_piece(runner, entry_count(elf, patching->table), TASK_ENTRIES,
		                   apply_entries, patching));
	}
	return NULL;
}

/* What a position-independent kernel applies to itself as it boots; or NULL. */
static const struct file_section *boot_relocations(const struct elf_image *elf)
{
	if (!elf->arch || !elf->arch->relative_relocation)
		return NULL;
	vec_for_each(section, &elf->all)
		if (section->number && section->header.sh_type == SHT_RELA)
			return section;
	return NULL;
}

static struct error *relocate_kernel(const struct elf_image *elf, const struct patching *patching)
{
	const struct file_section *table = boot_relocations(elf);
	uint64_t count = entry_count(elf, table);
	Elf64_Rela entries[BATCH];

	for (uint64_t done = 0; done < count; done += BATCH) {
		size_t batch = MIN(count - done, BATCH);

		TRY(read_batch(elf, table, done, batch, entries));
		for (const Elf64_Rela *entry = entries; entry < entries + batch; entry++) {
			uint64_t offset = entry->r_offset - patching->section->address;

			if (offset < patching->size && elf->word_size <= patching->size - offset &&
			    ELF64_R_TYPE(entry->r_info) == elf->arch->relative_relocation)
				store(patching->data + offset, (uint64_t)entry->r_addend,
				      elf->word_size, elf->big_endian);
		}
	}
	return NULL;
}

bool needs_relocating(const struct elf_image *elf, const struct file_section *section)
{
	if (is_relocatable(elf))
		return section->relocations;
	return section->number && boot_relocations(elf);
}

struct error *relocate(struct elf_image *elf, const struct file_section *section,
                       struct runner *runner, uint8_t *data, size_t size)
{
	struct patching patching = { .elf = elf, .section = section, .size = size };

	patching.data = data;
	if (!needs_relocating(elf, section))
		return NULL;
	return is_relocatable(elf) ? relocate_module(elf, &patching, runner)
	                           : relocate_kernel(elf, &patching);
}

static struct error *list_entries(struct elf_image *elf, const struct file_section *table,
                                  relocation_vec *relocations)
{
	uint64_t count = entry_count(elf, table);
	Elf64_Rela entries[BATCH];

	vec_reserve_in(&elf->arena, relocations, count);
	for (uint64_t i = 0; i < count; i++) {
		if (i % BATCH == 0)
			TRY(read_batch(elf, table, i, MIN(count - i, BATCH), entries));

		const Elf64_Rela *entry = &entries[i % BATCH];
		if (ELF64_R_SYM(entry->r_info) >= elf->table.count || entry->r_offset > UINT32_MAX)
			return error_new("section %s: damaged relocation", table->name);

		struct table_symbol symbol = table_symbol(elf, ELF64_R_SYM(entry->r_info));
		vec_push_in(&elf->arena, relocations,
		            (struct relocation){
				    .offset = (uint32_t)entry->r_offset,
				    .type = ELF64_R_TYPE(entry->r_info),
				    .symbol = symbol.type == STT_SECTION ? "" : symbol.name,
				    .target = symbol_place(elf, &symbol),
				    .addend = entry->r_addend,
			    });
	}
	return NULL;
}

static int compare_relocations(const void *a, const void *b)
{
	const struct relocation *x = a, *y = b;

	return COMPARE(x->offset, y->offset) ?: COMPARE(x->type, y->type);
}

struct error *elf_relocations(struct elf_image *elf, uint32_t section, relocation_vec *relocations)
{
	*relocations = (relocation_vec){ 0 };
	if (!section || section > elf->index_of_number.count)
		return NULL;
	TRY(load_symbol_table(elf));
	for (uint32_t index = elf->all.items[elf->index_of_number.items[section - 1]].relocations;
	     index; index = elf->all.items[index].next_relocations)
		TRY(list_entries(elf, &elf->all.items[index], relocations));
	for (size_t i = 1; i < relocations->count; i++) {
		if (relocations->items[i - 1].offset > relocations->items[i].offset) {
			vec_sort(relocations, compare_relocations);
			break;
		}
	}
	return NULL;
}
