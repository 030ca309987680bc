#include "boot/flat_relocation.h"

#include <elf.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "boot/bytes.h"

enum {
	/* arm64's booting.rst: an Image starts text_offset past a 2 MiB boundary. */
	HEADER_TEXT_OFFSET = 8,
	IMAGE_ALIGNMENT = 2 << 20,
	SAMPLED_POINTERS = 8192,
	MIN_VOTES = 16,
};

/* The highest address at or below `address` at which the Image could start. */
static uint64_t start_below(struct bytes image, uint64_t address)
{
	return address - (address - le64_at(image, HEADER_TEXT_OFFSET)) % IMAGE_ALIGNMENT;
}

/*
 * Finds the next entry of .rela.dyn at or after `*offset`. Two kernel addresses around this type do
 * not occur by chance, so the table's bounds are not needed.
 */
static bool next_relocation(const struct flat_format *format, struct bytes image, uint64_t *offset,
                            Elf64_Rela *entry)
{
	uint32_t relative = arch_by_name(format->arch)->relative_relocation;

	for (uint64_t at = *offset; at + sizeof(*entry) <= image.size; at += 8) {
		if (le64_at(image, at + 8) != relative)
			continue;
		entry->r_offset = le64_at(image, at);
		entry->r_addend = (int64_t)le64_at(image, at + 16);
		if (address_in(format->link_range, entry->r_offset) &&
		    address_in(format->link_range, (uint64_t)entry->r_addend)) {
			*offset = at + sizeof(*entry);
			return true;
		}
	}
	return false;
}

/*
 * kallsyms_relative_base is the lowest symbol's address, which is in the Image's first pages. With
 * RELR its value is in place; with RELA it is the addend of the entry that patches it. 0 if
 * unknown.
 */
static uint64_t find_relative_base(const struct flat_format *format, struct bytes image,
                                   uint64_t position)
{
	Elf64_Rela entry;

	if (le64_at(image, position))
		return le64_at(image, position);
	for (uint64_t offset = 0; next_relocation(format, image, &offset, &entry);)
		if (entry.r_offset == start_below(image, (uint64_t)entry.r_addend) + position)
			return (uint64_t)entry.r_addend;
	return 0;
}

/* For some of the Image's pointers, each start at which it would point at a symbol. */
static void collect_votes(const struct flat_format *format, struct bytes image,
                          const kallsyms_entry_vec *symbols, u64_vec *votes)
{
	AUTO_VEC u64_vec pointers = { 0 };

	for (uint64_t offset = 0; offset < image.size; offset += 8)
		if (address_in(format->link_range, le64_at(image, offset)))
			vec_push(&pointers, le64_at(image, offset));
	/* Not a multiple of 2 or 3, so that it meets every field of a relocation. */
	size_t step = pointers.count / SAMPLED_POINTERS / 6 * 6 + 1;
	for (size_t i = 0; i < pointers.count; i += step) {
		uint64_t pointer = pointers.items[i];

		for (uint64_t offset = pointer - start_below(image, pointer); offset < image.size;
		     offset += IMAGE_ALIGNMENT) {
			size_t count = vec_upper_bound(symbols, address, offset);

			if (count && symbols->items[count - 1].address == offset)
				vec_push(votes, pointer - offset);
		}
	}
}

/*
 * A PC-relative kallsyms gives only offsets in the file. Many pointers point at symbols, and they
 * do so for only one start. 0 unless that one stands out.
 */
static uint64_t start_by_pointers(const struct flat_format *format, struct bytes image,
                                  const kallsyms_entry_vec *symbols)
{
	AUTO_VEC u64_vec votes = { 0 };
	size_t most = 0, second = 0;
	uint64_t start = 0;

	collect_votes(format, image, symbols, &votes);
	vec_sort(&votes, compare_u64);
	for (size_t first = 0, end = 0; first < votes.count; first = end) {
		while (end < votes.count && votes.items[end] == votes.items[first])
			end++;
		second = MAX(second, MIN(most, end - first));
		if (end - first > most) {
			most = end - first;
			start = votes.items[first];
		}
	}
	return most >= MIN_VOTES && most > 2 * second ? start : 0;
}

struct error *relocate_flat_image(const struct flat_format *format, uint8_t *memory, size_t size,
                                  struct kallsyms_table *table, uint64_t *start)
{
	struct bytes image = { memory, size };
	uint64_t base = table->is_pc_relative
	                        ? start_by_pointers(format, image, &table->entries)
	                        : find_relative_base(format, image, table->relative_base);
	Elf64_Rela entry;

	*start = start_below(image, base);
	if (!address_in(format->link_range, *start))
		return error_new("truncated or corrupt Image: its link address cannot be found");
	kallsyms_rebase(table, base);
	for (uint64_t offset = 0; next_relocation(format, image, &offset, &entry);) {
		if (!bytes_at(image, entry.r_offset - *start, 8).size)
			return error_new("truncated Image: a relocation lies past its end");
		put_fixed(memory + (entry.r_offset - *start), (uint64_t)entry.r_addend, 8, false);
	}
	return NULL;
}

/* handle_relocs in arch/s390/boot/startup.c */
struct error *apply_listed_relocations(const struct flat_header *header, uint8_t *memory,
                                       size_t size)
{
	const struct arch *arch = arch_by_name(header->format->arch);
	struct bytes image = { memory, size };
	struct bytes symbols = bytes_from(image, header->dynamic_symbols - header->start);
	struct reader in = reader_of(bytes_at(image, header->relocations.start - header->start,
	                                      header->relocations.end - header->relocations.start));

	if (header->relocations.end > header->start + size)
		return error_new("truncated image: its relocations lie past its end");
	in.big_endian = arch->big_endian;
	while (reader_left(&in)) {
		uint64_t offset = read_u64(&in) - header->start, info = read_u64(&in);
		uint64_t value = read_u64(&in);
		uint32_t type = ELF64_R_TYPE(info);

		if (arch_stores_address(arch, type))
			value += number_at(symbols,
			                   ELF64_R_SYM(info) * sizeof(Elf64_Sym) +
			                           offsetof(Elf64_Sym, st_value),
			                   8, arch->big_endian);
		else if (type != arch->relative_relocation)
			continue;
		if (!bytes_at(image, offset, 8).size)
			return error_new("corrupt image: a relocation lies outside it");
		put_fixed(memory + offset, value, 8, arch->big_endian);
	}
	return NULL;
}
