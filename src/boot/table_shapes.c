#include "boot/table_shapes.h"

#include <elf.h>

#define ARM64_BUG 0xd4210000U /* brk #BUG_BRK_IMM */
#define S390_BUG 0xaf000000U  /* mc 0,0 */

enum {
	EX_TYPE_LIMIT = 32
};

static uint64_t field(struct entry entry, size_t offset, size_t size)
{
	return number_at(entry.bytes, offset, size, entry.kernel->arch->big_endian);
}

static uint64_t relative_field(struct entry entry, size_t offset)
{
	return entry.address + offset +
	       offset32_at(entry.bytes, offset, entry.kernel->arch->big_endian);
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
	uint64_t key = entry.address + 8 + field(entry, 8, 8);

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
	return classes_at(entry.kernel, field(entry, 0, 8)) & (CLASS_NOP | CLASS_CALL);
}

/* arm64 keeps some functions among its read-only data, where kallsyms may not list them. */
static bool is_function_pointer(struct entry entry)
{
	uint64_t address = field(entry, 0, 8);

	if (entry.kernel->arch->machine == EM_AARCH64 &&
	    address_in(entry.kernel->read_only, address))
		return true;
	return is_text(entry.kernel, address) && is_symbol_address(entry.kernel, address);
}

/* struct bug_entry */
static bool is_arm64_bug(struct entry entry)
{
	uint64_t site = relative_field(entry, 0);

	return site < entry.address && number_in_memory(entry.kernel, site, 4) == ARM64_BUG;
}

/* struct exception_table_entry, which has had a type since 5.16. */
static bool is_arm64_fixup(struct entry entry)
{
	uint64_t site = relative_field(entry, 0), fixup = relative_field(entry, 4);

	return is_text(entry.kernel, site) && is_text(entry.kernel, fixup) &&
	       (site | fixup) % 4 == 0 && field(entry, 8, 2) < EX_TYPE_LIMIT;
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

/* struct bug_entry */
static bool is_s390_bug(struct entry entry)
{
	uint64_t site = relative_field(entry, 0);

	return may_be_text(entry.kernel, site) &&
	       number_in_memory(entry.kernel, site, 4) == S390_BUG;
}

/*
 * struct exception_table_entry. Before it had a type, it had the offset of a handler, which tells
 * it from a jump entry.
 */
static bool is_s390_fixup(struct entry entry)
{
	uint64_t site = relative_field(entry, 0), fixup = relative_field(entry, 4);
	uint64_t handler = field(entry, 8, 8);

	if (!is_text(entry.kernel, site) || !is_text(entry.kernel, fixup) || (site | fixup) % 2)
		return false;
	if (entry.bytes.size == 12)
		return field(entry, 8, 2) < EX_TYPE_LIMIT;
	return !handler || is_text(entry.kernel, entry.address + 8 + handler);
}

/* struct alt_instr. Each layout ends with a length, and the replacements follow the table. */
static bool is_s390_alternative(struct entry entry)
{
	uint64_t site = relative_field(entry, 0), length = field(entry, entry.bytes.size - 1, 1);
	struct address_range after = { entry.address, entry.kernel->extent.end };

	return may_be_text(entry.kernel, site) && site < entry.address &&
	       address_in(after, relative_field(entry, 4)) && (site | length) % 2 == 0 && length;
}

static bool lists_function(const struct boot_kernel *kernel, struct address_range run,
                           const char *name)
{
	uint64_t function = address_of_symbol(kernel, name);

	for (uint64_t address = run.start; function && address < run.end; address += 8)
		if (number_in_memory(kernel, address, 8) == function)
			return true;
	return false;
}

/* Other arrays of functions exist, but generic code puts both of these on the blacklist. */
static bool is_blacklist(const struct boot_kernel *kernel, struct address_range run)
{
	struct address_range ftrace_sites =
		range_between(kernel, "__start_mcount_loc", "__stop_mcount_loc");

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
	return address_in(kernel->text, relative_pointer_at(kernel, run.start));
}

#define BUG_TABLE                                                               \
	.name = { "__start___bug_table", "__stop___bug_table", "__bug_table" }, \
	.user = "report_bug", .check = "BUG and WARN sites"
#define EXCEPTION_TABLE                                                      \
	.name = { "__start___ex_table", "__stop___ex_table", "__ex_table" }, \
	.user = "search_exception_tables", .check = "exception fixups"
#define ALTERNATIVES                                                                    \
	.name = { "__alt_instructions", "__alt_instructions_end", ".altinstructions" }, \
	.check = "alternatives"

const struct table_shape table_shapes[] = {
	{
		.name = { "__start___jump_table", "__stop___jump_table", "__jump_table" },
		.user = "jump_label_init",
		.check = "jump labels",
		.alignment = 8,
		.sizes = { 16 },
		.is_entry = is_jump_entry,
	},
	{
		.name = { "__start_static_call_sites", "__stop_static_call_sites", NULL },
		.user = "static_call_init",
		.check = "static calls",
		.machine = EM_X86_64,
		.alignment = 4,
		.sizes = { 8 },
		.is_entry = is_static_call_site,
	},
	{
		.name = { "__start_mcount_loc", "__stop_mcount_loc", NULL },
		.user = "ftrace_init",
		.check = "ftrace sites",
		.follows_init_text = true,
		.alignment = 8,
		.sizes = { 8 },
		.is_entry = is_ftrace_site,
		.is_table = is_ftrace_table,
	},
	{
		.name = { "__start_kprobe_blacklist", "__stop_kprobe_blacklist", NULL },
		.user = "init_kprobes",
		.check = "the kprobe blacklist",
		.follows_init_text = true,
		.alignment = 8,
		.sizes = { 8 },
		.is_entry = is_function_pointer,
		.is_table = is_blacklist,
	},
	{
		BUG_TABLE,
		.machine = EM_AARCH64,
		.follows_init_text = true,
		.alignment = 4,
		.sizes = { 8, 12 },
		.is_entry = is_arm64_bug,
	},
	{
		EXCEPTION_TABLE,
		.machine = EM_AARCH64,
		.alignment = 4,
		.sizes = { 8, 12 },
		.is_entry = is_arm64_fixup,
		.is_table = starts_in_text,
	},
	{
		ALTERNATIVES,
		.user = "apply_alternatives_all",
		.machine = EM_AARCH64,
		.follows_init_text = true,
		.alignment = 4,
		.sizes = { 12 },
		.is_entry = is_arm64_alternative,
	},
	{
		BUG_TABLE,
		.machine = EM_S390,
		.alignment = 4,
		.sizes = { 8, 12 },
		.is_entry = is_s390_bug,
	},
	{
		EXCEPTION_TABLE,
		.machine = EM_S390,
		.alignment = 4,
		.sizes = { 12, 16 },
		.is_entry = is_s390_fixup,
		.is_table = starts_in_text,
	},
	{
		ALTERNATIVES,
		.machine = EM_S390,
		.follows_init_text = true,
		.alignment = 8,
		.sizes = { 11, 12, 13 },
		.is_entry = is_s390_alternative,
	},
	{ BUG_TABLE, .machine = EM_RISCV },
	{ EXCEPTION_TABLE, .machine = EM_RISCV },
	{
		.name = { "__alt_start", "__alt_end", ".alternative" },
		.user = "apply_boot_alternatives",
		.check = "alternatives",
		.machine = EM_RISCV,
	},
	{ .check = NULL },
};
