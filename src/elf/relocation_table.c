/* Reads the entries of SHT_RELA and SHT_REL sections. */
#include "elf/internal.h"

static size_t entry_size(const struct elf_image *elf, const struct file_section *table)
{
	return (size_t)elf->word_size * (table->header.sh_type == SHT_RELA ? 3 : 2);
}

uint64_t relocation_count(const struct elf_image *elf, const struct file_section *table)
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

struct error *read_relocations(const struct elf_image *elf, const struct file_section *table,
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

static struct error *list_entries(struct elf_image *elf, const struct file_section *table,
                                  relocation_vec *relocations)
{
	uint64_t count = relocation_count(elf, table);
	Elf64_Rela entries[RELOCATION_BATCH];

	vec_reserve_in(&elf->arena, relocations, count);
	for (uint64_t i = 0; i < count; i++) {
		if (i % RELOCATION_BATCH == 0)
			TRY(read_relocations(elf, table, i, MIN(count - i, RELOCATION_BATCH),
			                     entries));

		const Elf64_Rela *entry = &entries[i % RELOCATION_BATCH];
		if (ELF64_R_SYM(entry->r_info) >= elf->table.count || entry->r_offset > UINT32_MAX)
			return error_new("section %s: corrupt relocation", table->name);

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
