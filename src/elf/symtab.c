/* Reads .symtab, and converts its entries to struct symbol. */
#include "base/str.h"
#include "elf/internal.h"

static size_t entry_size(const struct elf_image *elf)
{
	return elf->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

struct error *load_symbol_table(struct elf_image *elf)
{
	struct symbol_table *table = &elf->table;

	if (!elf->symtab || table->count)
		return NULL;

	const struct file_section *symtab = &elf->all.items[elf->symtab];
	if (symtab->header.sh_link < elf->all.count)
		TRY(read_stored(elf, &elf->all.items[symtab->header.sh_link], NULL, &table->names));
	if (!table->names.size || table->names.data[table->names.size - 1])
		return error_new("the symbol table's string table is corrupt");
	TRY(read_stored(elf, symtab, NULL, &table->entries));
	vec_for_each(section, &elf->all)
		if (section->header.sh_type == SHT_SYMTAB_SHNDX &&
		    section->header.sh_link == elf->symtab && !table->extended_indexes.size)
			TRY(read_stored(elf, section, NULL, &table->extended_indexes));
	table->count = table->entries.size / entry_size(elf);
	return NULL;
}

static Elf64_Sym read_entry(const struct elf_image *elf, size_t index)
{
	size_t size = entry_size(elf);
	struct reader in =
		elf_reader(elf, (struct bytes){ elf->table.entries.data + index * size, size });
	Elf64_Sym entry = { .st_name = (uint32_t)read_fixed(&in, 4) };

	if (elf->word_size == 4) {
		entry.st_value = read_fixed(&in, 4);
		entry.st_size = read_fixed(&in, 4);
	}
	entry.st_info = read_u8(&in);
	entry.st_other = read_u8(&in);
	entry.st_shndx = (uint16_t)read_fixed(&in, 2);
	if (elf->word_size == 8) {
		entry.st_value = read_u64(&in);
		entry.st_size = read_u64(&in);
	}
	return entry;
}

static const struct file_section *section_of_entry(const struct elf_image *elf, size_t index,
                                                   uint64_t section)
{
	if (section == SHN_XINDEX) {
		struct reader in = elf_reader(elf, elf->table.extended_indexes);

		read_bytes(&in, index * sizeof(Elf32_Word));
		section = read_fixed(&in, sizeof(Elf32_Word));
	} else if (section >= SHN_LORESERVE) {
		return NULL;
	}
	return section && section < elf->all.count ? &elf->all.items[section] : NULL;
}

struct table_symbol table_symbol(const struct elf_image *elf, size_t index)
{
	Elf64_Sym entry = read_entry(elf, index);
	struct bytes names = elf->table.names;

	return (struct table_symbol){
		.name = entry.st_name < names.size ? (const char *)names.data + entry.st_name : "",
		.value = entry.st_value,
		.size = entry.st_size,
		.section = section_of_entry(elf, index, entry.st_shndx),
		.is_absolute = entry.st_shndx == SHN_ABS,
		.type = ELF64_ST_TYPE(entry.st_info),
		.binding = ELF64_ST_BIND(entry.st_info),
	};
}

place_t symbol_place(const struct elf_image *elf, const struct table_symbol *symbol)
{
	const struct file_section *section = symbol->section;
	uint64_t value = symbol->value;

	if (!section || !section->number)
		return NOWHERE;
	if (elf->machine == EM_ARM && symbol->type == STT_FUNC)
		value &= ~1ULL; /* the bit that marks Thumb code */

	uint64_t offset = is_relocatable(elf) ? value : value - section->address;
	uint32_t number = section->number;

	/*
	 * The linker assigns a linker script's symbol to any nearby section, so go by its address.
	 * A symbol between two sections belongs to the first.
	 */
	if (offset > section->header.sh_size && !is_relocatable(elf)) {
		size_t below = vec_upper_bound(&elf->spans, address, value);

		if (!below)
			return NOWHERE;
		number = place_section(elf->spans.items[below - 1].start);
		offset = value - elf->spans.items[below - 1].address;
	}
	return offset <= UINT32_MAX ? place_in(number, (uint32_t)offset) : NOWHERE;
}

static enum symbol_type type_of(const struct table_symbol *symbol)
{
	if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
		return SYMBOL_FUNCTION;
	return symbol->type == STT_OBJECT ? SYMBOL_OBJECT : SYMBOL_UNTYPED;
}

static enum symbol_binding binding_of(const struct table_symbol *symbol)
{
	if (symbol->binding == STB_LOCAL)
		return BINDING_LOCAL;
	return symbol->binding == STB_WEAK ? BINDING_WEAK : BINDING_GLOBAL;
}

/* They outnumber the real symbols, and would cut each function into pieces. */
static bool is_relaxation_label(const struct elf_image *elf, const char *name)
{
	return elf->arch && elf->arch->keeps_local_labels &&
	       (starts_with(name, ".L") || starts_with(name, "L0\1"));
}

static void collect_symbols(struct elf_image *elf)
{
	vec_reserve_in(&elf->arena, &elf->symbols, elf->table.count);
	for (size_t i = 1; i < elf->table.count; i++) {
		struct table_symbol symbol = table_symbol(elf, i);
		place_t place = symbol_place(elf, &symbol);

		if (!place || !*symbol.name || symbol.type == STT_SECTION ||
		    symbol.type == STT_FILE || is_relaxation_label(elf, symbol.name))
			continue;
		vec_push_in(&elf->arena, &elf->symbols,
		            (struct symbol){ .name = symbol.name,
		                             .place = place,
		                             .size = (uint32_t)MIN(symbol.size, UINT32_MAX),
		                             .type = type_of(&symbol),
		                             .binding = binding_of(&symbol) });
	}
}

struct error *elf_symbols(struct elf_image *elf, const symbol_vec **symbols)
{
	*symbols = &elf->symbols;
	if (elf->has_read_symbols)
		return NULL;
	TRY(load_symbol_table(elf));
	collect_symbols(elf);
	arrange_as_kallsyms(elf, &elf->symbols);
	elf->has_read_symbols = true;
	return NULL;
}

bool elf_has_symbols(const struct elf_image *elf)
{
	return elf->symtab || elf->symbols.count;
}

struct error *elf_has_local_functions(struct elf_image *elf, bool *found)
{
	TRY(load_symbol_table(elf));
	*found = false;
	for (size_t i = 1; i < elf->table.count && !*found; i++)
		*found = read_entry(elf, i).st_info == ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
	return NULL;
}

struct error *elf_borrow_symbols(struct elf_image *elf, struct elf_image *debug)
{
	const symbol_vec *symbols;

	if (elf->sections.count != debug->sections.count)
		return error_new("its sections do not match those of its debug file");
	TRY(elf_symbols(debug, &symbols));
	elf->symbols = *symbols;
	elf->has_read_symbols = true;
	return NULL;
}
