/* Applies relocations. They are half of a module's debug file, so they are streamed, not kept. */
#include <inttypes.h>

#include "base/map.h"
#include "base/str.h"
#include "elf/internal.h"

enum {
	TASK_ENTRIES = 64 * RELOCATION_BATCH, /* entries that one core takes at a time */
	TYPE_LIMIT = 512,  /* data relocations have small numbers on every architecture */
	MAX_PER_FIELD = 8, /* relocations of one field; no psABI composes more than three */
};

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

struct relocating {
	const struct elf_image *elf;
	const struct file_section *section;
	const struct file_section *table;
	uint8_t *data;
	size_t size;
	const struct arch_relocation *types[TYPE_LIMIT];
};

static struct error *apply_batch(const struct relocating *target, const Elf64_Rela *entries,
                                 size_t count)
{
	/* Copied to locals, because the compiler must assume that `data` aliases them. */
	const uint64_t *values = target->elf->symbol_values, address = target->section->address;
	const size_t symbol_count = target->elf->table.count, size = target->size;
	const bool big_endian = target->elf->big_endian;
	const bool addend_in_place = target->table->header.sh_type == SHT_REL;
	uint8_t *data = target->data;

	for (const Elf64_Rela *entry = entries; entry < entries + count; entry++) {
		uint64_t offset = entry->r_offset, symbol = ELF64_R_SYM(entry->r_info);
		uint32_t type = ELF64_R_TYPE(entry->r_info);
		const struct arch_relocation *rule = type < TYPE_LIMIT ? target->types[type] : NULL;
		size_t width = rule ? rule->size : 0;

		if (unlikely(!width)) {
			/* An allocated section also has the types that patch instructions. */
			if (rule || !type || target->section->number)
				continue;
			return error_new("unknown relocation type %" PRIu32, type);
		}
		if (unlikely(symbol >= symbol_count || offset > size || width > size - offset))
			return error_new("corrupt relocation");

		uint64_t value = values[symbol] + (uint64_t)entry->r_addend;
		if (unlikely(addend_in_place)) {
			struct reader in =
				elf_reader(target->elf, (struct bytes){ data + offset, width });
			value += read_fixed(&in, width);
		}
		if (likely(!rule->apply))
			put_fixed(data + offset, value, width, big_endian);
		else if (!rule->apply(&(struct relocation_site){ data + offset, width,
		                                                 size - offset, big_endian, value,
		                                                 address + offset }))
			return error_new("corrupt relocation");
	}
	return NULL;
}

/* Moves the boundary between two tasks forward, so that one field's relocations stay together. */
static struct error *align_boundary(const struct relocating *target, uint64_t *index)
{
	uint64_t total = relocation_count(target->elf, target->table);
	Elf64_Rela entries[MAX_PER_FIELD];

	if (*index == 0 || *index == total)
		return NULL;

	size_t count = MIN(total - (*index - 1), MAX_PER_FIELD);
	TRY(read_relocations(target->elf, target->table, *index - 1, count, entries));
	for (size_t i = 1; i < count && entries[i].r_offset == entries[0].r_offset; i++)
		++*index;
	return NULL;
}

static struct error *apply_entries(void *context, uint64_t first, size_t count)
{
	const struct relocating *target = context;
	Elf64_Rela entries[RELOCATION_BATCH];
	uint64_t end = first + count;

	TRY(align_boundary(target, &first));
	TRY(align_boundary(target, &end));
	for (; first < end; first += RELOCATION_BATCH) {
		size_t batch = MIN(end - first, RELOCATION_BATCH);

		TRY(read_relocations(target->elf, target->table, first, batch, entries));
		TRY(apply_batch(target, entries, batch));
	}
	return NULL;
}

static struct error *relocate_module(struct elf_image *elf, struct relocating *target,
                                     struct runner *runner)
{
	TRY(compute_symbol_values(elf));
	for (size_t i = 0; elf->arch && i < elf->arch->relocation_count; i++) {
		const struct arch_relocation *known = &elf->arch->relocations[i];

		if (known->type < TYPE_LIMIT)
			target->types[known->type] = known;
	}
	for (uint32_t index = target->section->relocations; index;
	     index = target->table->next_relocations) {
		target->table = &elf->all.items[index];
		TRY(for_each_block(runner, relocation_count(elf, target->table), TASK_ENTRIES,
		                   apply_entries, target));
	}
	return NULL;
}

/* The relocations that a position-independent kernel applies to itself at boot; or NULL. */
static const struct file_section *boot_relocations(const struct elf_image *elf)
{
	if (!elf->arch || !elf->arch->relative_relocation)
		return NULL;
	vec_for_each(section, &elf->all)
		if (section->number && section->header.sh_type == SHT_RELA)
			return section;
	return NULL;
}

/* Linked without -Bsymbolic, a kernel takes the addresses of its global symbols from .dynsym. */
static struct error *apply_boot_relocation(const struct relocating *target, const Elf64_Rela *entry)
{
	const struct elf_image *elf = target->elf;
	uint64_t offset = entry->r_offset - target->section->address;
	uint32_t type = ELF64_R_TYPE(entry->r_info), link = target->table->header.sh_link;
	uint8_t value[sizeof(uint64_t)] = { 0 };

	if (offset >= target->size || elf->word_size > target->size - offset)
		return NULL;
	if (type != elf->arch->relative_relocation) {
		const struct file_section *symbols =
			link < elf->all.count ? &elf->all.items[link] : NULL;
		uint64_t position = ELF64_R_SYM(entry->r_info) * sizeof(Elf64_Sym) +
		                    offsetof(Elf64_Sym, st_value);

		if (!symbols || symbols->header.sh_type != SHT_DYNSYM ||
		    position >= symbols->header.sh_size || !arch_stores_address(elf->arch, type))
			return NULL;
		TRY(read_at(elf, symbols->header.sh_offset + position, sizeof(value), value));
	}

	struct reader in = elf_reader(elf, (struct bytes){ value, sizeof(value) });
	put_fixed(target->data + offset, read_u64(&in) + (uint64_t)entry->r_addend, elf->word_size,
	          elf->big_endian);
	return NULL;
}

static struct error *relocate_kernel(const struct elf_image *elf, struct relocating *target)
{
	const struct file_section *table = target->table = boot_relocations(elf);
	uint64_t count = relocation_count(elf, table);
	Elf64_Rela entries[RELOCATION_BATCH];

	for (uint64_t done = 0; done < count; done += RELOCATION_BATCH) {
		size_t batch = MIN(count - done, RELOCATION_BATCH);

		TRY(read_relocations(elf, table, done, batch, entries));
		for (size_t i = 0; i < batch; i++)
			TRY(apply_boot_relocation(target, &entries[i]));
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
	struct relocating target = { .elf = elf, .section = section, .size = size };

	target.data = data;
	if (!needs_relocating(elf, section))
		return NULL;
	return is_relocatable(elf) ? relocate_module(elf, &target, runner)
	                           : relocate_kernel(elf, &target);
}
