/*
 * Without CONFIG_KALLSYMS_ALL, kallsyms lacks the bounds of the tables that the verdicts need. Each
 * is a long run of entries that point at instructions of one kind, which nothing else resembles. A
 * table is taken only if exactly one such run exists.
 */
#include <elf.h>

#include "boot/kernel.h"

enum {
	MIN_ENTRIES = 16,
	ARM64_BUG = 0xd4210000, /* brk #BUG_BRK_IMM */
	ARM64_EX_TYPE_LIMIT = 32,
};

/* A possible entry. */
struct entry {
	const struct boot_kernel *kernel;
	uint64_t address;
	struct bytes bytes;
};

static uint64_t relative_field(struct entry entry, size_t offset)
{
	return entry.address + offset + offset32_at(entry.bytes, offset);
}

static bool is_text(const struct boot_kernel *kernel, uint64_t address)
{
	return address_in(kernel->text, address) || address_in(kernel->init_text, address);
}

/* Exit text follows the init text, and kallsyms does not say where it ends. */
static bool may_be_text(const struct boot_kernel *kernel, uint64_t address)
{
	struct address_range init = kernel->init_text;

	init.end += init.end - init.start;
	return address_in(kernel->text, address) || address_in(init, address);
}

static unsigned classes_at(const struct boot_kernel *kernel, uint64_t address)
{
	return may_be_text(kernel, address) ? (unsigned)instruction_at(kernel, address).classes : 0;
}

/* struct jump_entry */
static bool is_jump_entry(struct entry entry)
{
	uint64_t code = relative_field(entry, 0), target = relative_field(entry, 4);
	uint64_t key = entry.address + 8 + le64_at(entry.bytes, 8);

	if (!may_be_text(entry.kernel, code) || !may_be_text(entry.kernel, target) ||
	    !address_in(entry.kernel->extent, key))
		return false;

	struct instruction site = instruction_at(entry.kernel, code);
	return site.classes & CLASS_NOP || (site.classes & CLASS_DIRECT &&
	                                    code + (uint64_t)(int64_t)site.displacement == target);
}

/* struct static_call_site */
static bool is_static_call_site(struct entry entry)
{
	uint64_t key = relative_field(entry, 4);

	return classes_at(entry.kernel, relative_field(entry, 0)) & CLASS_DIRECT &&
	       address_in(entry.kernel->extent, key);
}

static bool is_ftrace_site(struct entry entry)
{
	return classes_at(entry.kernel, le64_at(entry.bytes, 0)) & (CLASS_NOP | CLASS_CALL);
}

/* arm64 keeps some functions among its read-only data, where kallsyms may not list them. */
static bool is_function_pointer(struct entry entry)
{
	uint64_t address = le64_at(entry.bytes, 0);

	if (entry.kernel->arch->machine != EM_RISCV && address_in(entry.kernel->read_only, address))
		return true;
	return is_text(entry.kernel, address) && is_symbol_address(entry.kernel, address);
}

/* struct bug_entry */
static bool is_arm64_bug(struct entry entry)
{
	uint64_t site = relative_field(entry, 0);

	return site < entry.address && le32_at(memory_at(entry.kernel, site), 0) == ARM64_BUG;
}

/* struct exception_table_entry, which has had a type since 5.16. */
static bool is_arm64_fixup(struct entry entry)
{
	uint64_t site = relative_field(entry, 0), fixup = relative_field(entry, 4);

	return is_text(entry.kernel, site) && is_text(entry.kernel, fixup) &&
	       (site | fixup) % 4 == 0 && le16_at(entry.bytes, 8) < ARM64_EX_TYPE_LIMIT;
}

/* struct alt_instr. A callback has no replacement length. */
static bool is_arm64_alternative(struct entry entry)
{
	uint64_t site = relative_field(entry, 0), replacement = relative_field(entry, 4);
	struct address_range before = { entry.kernel->extent.start, entry.address };
	uint8_t length = entry.bytes.data[10], replacement_length = entry.bytes.data[11];

	return address_in(before, site) && address_in(entry.kernel->extent, replacement) &&
	       (site | replacement | length) % 4 == 0 && length &&
	       (replacement_length == length || !replacement_length);
}

static bool lists_function(const struct boot_kernel *kernel, struct address_range run,
                           const char *name)
{
	uint64_t function = address_of_symbol(kernel, name);

	for (uint64_t address = run.start; function && address < run.end; address += 8)
		if (le64_at(memory_at(kernel, address), 0) == function)
			return true;
	return false;
}

/* Other arrays of functions exist, but generic code puts both of these on the blacklist. */
static bool is_blacklist(const struct boot_kernel *kernel, struct address_range run)
{
	struct address_range ftrace_sites = { address_of_symbol(kernel, "__start_mcount_loc"),
		                              address_of_symbol(kernel, "__stop_mcount_loc") };

	return !address_in(ftrace_sites, run.start) && lists_function(kernel, run, "get_kprobe") &&
	       lists_function(kernel, run, "notify_die");
}

/* Any array of traceable functions looks alike, but ftrace has a good share of all there are. */
static bool is_ftrace_table(const struct boot_kernel *kernel, struct address_range run)
{
	size_t functions = vec_upper_bound(&kernel->symbols, address, kernel->text.end);

	return (run.end - run.start) / 8 >= functions / 8;
}

/* The table is sorted. A stretch of kallsyms_offsets may seem to point at the init text. */
static bool starts_in_text(const struct boot_kernel *kernel, struct address_range run)
{
	return address_in(kernel->text, run.start + offset32_at(memory_at(kernel, run.start), 0));
}

static const struct table_shape {
	const char *start, *end;
	const char *section; /* that an ELF file has for it; or NULL */
	const char *user;    /* a function that only a kernel with this table has */
	const char *check;   /* what the table lists, for the note */
	uint16_t machine;    /* 0: any */
	bool follows_init_text;
	uint8_t alignment;
	uint8_t sizes[4]; /* up to the first 0 */
	bool (*is_entry)(struct entry entry);
	bool (*is_table)(const struct boot_kernel *kernel, struct address_range run); /* or NULL */
} shapes[] = {
	{ "__start___jump_table",
	  "__stop___jump_table",
	  "__jump_table",
	  "jump_label_init",
	  "jump labels",
	  0,
	  false,
	  8,
	  { 16 },
	  is_jump_entry,
	  NULL },
	{ "__start_static_call_sites",
	  "__stop_static_call_sites",
	  NULL,
	  "static_call_init",
	  "static calls",
	  EM_X86_64,
	  false,
	  4,
	  { 8 },
	  is_static_call_site,
	  NULL },
	{ "__start_mcount_loc",
	  "__stop_mcount_loc",
	  NULL,
	  "ftrace_init",
	  "ftrace sites",
	  0,
	  true,
	  8,
	  { 8 },
	  is_ftrace_site,
	  is_ftrace_table },
	{ "__start_kprobe_blacklist",
	  "__stop_kprobe_blacklist",
	  NULL,
	  "init_kprobes",
	  "the kprobe blacklist",
	  0,
	  true,
	  8,
	  { 8 },
	  is_function_pointer,
	  is_blacklist },
	{ "__start___bug_table",
	  "__stop___bug_table",
	  "__bug_table",
	  "report_bug",
	  "BUG and WARN sites",
	  EM_AARCH64,
	  true,
	  4,
	  { 8, 12 },
	  is_arm64_bug,
	  NULL },
	{ "__start___ex_table",
	  "__stop___ex_table",
	  "__ex_table",
	  "search_exception_tables",
	  "exception fixups",
	  EM_AARCH64,
	  false,
	  4,
	  { 8, 12 },
	  is_arm64_fixup,
	  starts_in_text },
	{ "__alt_instructions",
	  "__alt_instructions_end",
	  ".altinstructions",
	  "apply_alternatives_all",
	  "alternatives",
	  EM_AARCH64,
	  true,
	  4,
	  { 12 },
	  is_arm64_alternative,
	  NULL },
	/* Rows without sizes are not searched for, and only give the note. */
	{ .start = "__start___bug_table",
	  .section = "__bug_table",
	  .user = "report_bug",
	  .check = "BUG and WARN sites",
	  .machine = EM_RISCV },
	{ .start = "__start___ex_table",
	  .section = "__ex_table",
	  .user = "search_exception_tables",
	  .check = "exception fixups",
	  .machine = EM_RISCV },
	{ .start = "__alt_start",
	  .section = ".alternative",
	  .user = "apply_boot_alternatives",
	  .check = "alternatives",
	  .machine = EM_RISCV },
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
	vec_push_in(kernel->arena, &kernel->bounds, { shape->start, search.found.start, 0 });
	vec_push_in(kernel->arena, &kernel->bounds, { shape->end, search.found.end, 0 });
	return true;
}

void find_tables(struct boot_kernel *kernel, const struct elf_image *elf)
{
	const char *missing = NULL;

	for (const struct table_shape *shape = shapes; shape < shapes + ARRAY_SIZE(shapes);
	     shape++) {
		if ((shape->machine && shape->machine != kernel->arch->machine) ||
		    (elf && shape->section && elf_has_section(elf, shape->section)) ||
		    address_of_symbol(kernel, shape->start) ||
		    !address_of_symbol(kernel, shape->user) || find_table(kernel, shape))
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
