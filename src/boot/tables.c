/*
 * Without CONFIG_KALLSYMS_ALL, kallsyms lacks the bounds of the tables that the verdicts need. Each
 * is a long run of entries that point at instructions of one kind, which nothing else resembles. A
 * table is taken only if exactly one such run exists.
 */
#include "boot/table_shapes.h"

enum {
	MIN_ENTRIES = 16
};

struct search {
	const struct boot_kernel *kernel;
	const struct table_shape *shape;
	struct address_range found;
	unsigned count;
};

/* The end of the entries that start at `offset`. */
static uint64_t end_of_run(const struct search *search, struct section_data area, uint64_t offset,
                           size_t size)
{
	while (offset + size <= area.bytes.size &&
	       search->shape->is_entry((struct entry){
		       search->kernel, area.address + offset, { area.bytes.data + offset, size } }))
		offset += size;
	return offset;
}

/* If one odd entry ended the run, more follow it, and the run is only a part of the table. */
static bool is_fragment(const struct search *search, struct section_data area, uint64_t start,
                        uint64_t end, size_t size)
{
	return end_of_run(search, area, end + size, size) >= end + 3 * size ||
	       (start >= 3 * size &&
	        end_of_run(search, area, start - 3 * size, size) == start - size);
}

static void search_area(struct search *search, struct section_data area, size_t size)
{
	const struct table_shape *shape = search->shape;

	for (uint64_t offset = -area.address % shape->alignment;
	     offset < area.bytes.size && search->count < 2;) {
		uint64_t end = end_of_run(search, area, offset, size);
		struct address_range run = { area.address + offset, area.address + end };

		if (end - offset < MIN_ENTRIES * size) {
			offset += shape->alignment;
			continue;
		}
		if (!shape->is_table || shape->is_table(search->kernel, run)) {
			search->found = run;
			search->count += is_fragment(search, area, offset, end, size) ? 2 : 1;
		}
		offset = end;
	}
}

static bool find_table(struct boot_kernel *kernel, const struct table_shape *shape)
{
	struct search search = { .kernel = kernel, .shape = shape };
	struct address_range within = kernel->read_only;

	if (shape->follows_init_text)
		within = (struct address_range){ kernel->init_text.end, UINT64_MAX };
	vec_for_each(section, &kernel->memory) {
		uint64_t start = MAX(section->address, within.start);
		uint64_t end = MIN(section->address + section->bytes.size, within.end);
		struct section_data area = {
			bytes_at(section->bytes, start - section->address, end - start), start
		};

		for (const uint8_t *size = shape->sizes; start < end && *size; size++)
			search_area(&search, area, *size);
	}
	if (search.count != 1)
		return false;
	vec_push_in(kernel->arena, &kernel->bounds, { shape->name.start, search.found.start, 0 });
	vec_push_in(kernel->arena, &kernel->bounds, { shape->name.end, search.found.end, 0 });
	return true;
}

void find_tables(struct boot_kernel *kernel, const struct elf_image *elf)
{
	const char *missing = NULL;

	for (const struct table_shape *shape = table_shapes; shape->check; shape++) {
		if ((shape->machine && shape->machine != kernel->arch->machine) ||
		    (elf && shape->name.section && elf_has_section(elf, shape->name.section)) ||
		    address_of_symbol(kernel, shape->name.start) ||
		    (shape->user && !address_of_symbol(kernel, shape->user)) ||
		    find_table(kernel, shape))
			continue;
		missing = missing ? arena_concat(kernel->arena, missing, ", ", shape->check)
		                  : shape->check;
	}
	if (missing)
		vec_push_in(
			kernel->arena, &kernel->notes,
			arena_concat(kernel->arena,
		                     "some of its tables were not found, so the kernel may refuse "
		                     "a probe; not checked: ",
		                     missing));
}
