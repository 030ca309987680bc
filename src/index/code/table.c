#include "index/code/table.h"

struct error *table_find(const struct code_map *map, struct table_name name,
                         struct kernel_table *table)
{
	place_t start = code_linker_symbol(map, name.start);
	place_t end = code_linker_symbol(map, name.end);
	struct section_data section;

	*table = (struct kernel_table){ .map = map };
	if (!start || end < start || place_section(start) != place_section(end))
		return elf_read_section(map->elf, name.section, NULL, &table->data);

	TRY(elf_read_allocated(map->elf, place_section(start), &section));
	if (end > start && place_offset(end) <= section.bytes.size)
		table->data = (struct section_data){
			.bytes = { section.bytes.data + place_offset(start), end - start },
			.address = section.address + place_offset(start),
		};
	return NULL;
}

uint64_t table_number(const struct kernel_table *table, size_t entry, size_t offset, size_t size)
{
	struct reader in = reader_of(table->data.bytes);

	in.big_endian = elf_arch(table->map->elf)->big_endian;
	read_bytes(&in, entry * table->layout.entry_size + offset);
	return read_fixed(&in, size);
}

place_t table_pointer(const struct kernel_table *table, size_t entry, unsigned pointer)
{
	size_t size = table->layout.is_absolute ? 8 : 4;
	uint64_t address = table_number(table, entry, pointer * size, size);

	if (!table->layout.is_absolute)
		address = table->data.address + entry * table->layout.entry_size + pointer * size +
		          (uint64_t)(int64_t)(int32_t)address;
	return elf_place(table->map->elf, address);
}

bool table_try_layout(struct kernel_table *table, struct table_layout layout)
{
	struct kernel_table trial = { table->map, table->data, layout, 0, 0 };

	if (table->count && table->hits == table->count)
		return false;
	/* The last entry may lack its padding. */
	trial.count = (table->data.bytes.size + layout.entry_size / 4U) / layout.entry_size;
	for (size_t i = 0; i < trial.count; i++)
		trial.hits += code_flags_at(table->map, table_pointer(&trial, i, 0)) != NULL;
	if (!trial.hits || (table->count && trial.hits * table->count <= table->hits * trial.count))
		return false;
	*table = trial;
	return true;
}
