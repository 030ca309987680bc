/* Checks decoded symbols against the kernel's own bytes, since wrong ones are worse than none. */
#include "base/banner.h"
#include "boot/kernel.h"

enum {
	SAMPLED_SYMBOLS = 2048,
	SAMPLED_BYTES = 512, /* of each */
	MIN_CALLS = 16,
	INIT_ALIGNMENT = 4096,
};

static struct error *mismatch(const char *how)
{
	return error_new("its kallsyms does not fit the image: %s", how);
}

/* A symbol's start, or its local entry. */
static bool is_function_entry(const struct boot_kernel *kernel, uint64_t address)
{
	const struct code_rules *rules = kernel->arch->code;
	size_t count = vec_upper_bound(&kernel->symbols, address, address);
	uint64_t start = count ? kernel->symbols.items[count - 1].address : 0;

	return count && (address == start ||
	                 (rules->local_entry_offset &&
	                  address == start + rules->local_entry_offset(memory_at(kernel, start))));
}

/* This finds addresses that are wrong. A few calls go to labels that kallsyms omits. */
static bool calls_reach_symbols(const struct boot_kernel *kernel)
{
	const kallsyms_entry_vec *symbols = &kernel->symbols;
	size_t first = vec_upper_bound(symbols, address, kernel->text.start);
	size_t end = vec_upper_bound(symbols, address, kernel->text.end);
	/* An even step could meet only the __pfx_ symbols, which alternate with functions. */
	size_t step = (end - first) / SAMPLED_SYMBOLS | 1;
	size_t calls = 0, hits = 0;

	for (size_t i = first; i + 1 < end; i += step) {
		uint64_t address = symbols->items[i].address;
		uint64_t limit = MIN(symbols->items[i + 1].address, address + SAMPLED_BYTES);

		for (uint64_t previous = address; address < limit;) {
			struct instruction instruction = instruction_at(kernel, address);

			if (!instruction.length)
				break;
			if (kernel->arch->code->decode_pair)
				kernel->arch->code->decode_pair(
					bytes_at(memory_at(kernel, previous), 0,
				                 address + instruction.length - previous),
					&instruction);
			if (instruction.classes & CLASS_CALL &&
			    instruction.classes & CLASS_DIRECT) {
				calls++;
				hits += is_function_entry(
					kernel,
					address + (uint64_t)(int64_t)instruction.displacement);
			}
			previous = address;
			address += instruction.length;
		}
	}
	return calls >= MIN_CALLS && hits >= calls - calls / 20;
}

struct error *verify_symbols(struct boot_kernel *kernel)
{
	const kallsyms_entry_vec *symbols = &kernel->symbols;
	uint64_t banner = address_of_symbol(kernel, "linux_banner");

	for (size_t i = 1; i < symbols->count; i++)
		if (symbols->items[i].address < symbols->items[i - 1].address)
			return mismatch("its addresses are out of order");
	kernel->text = range_between(kernel, "_stext", "_etext");
	kernel->init_text = range_between(kernel, "_sinittext", "_einittext");
	kernel->read_only = (struct address_range){ kernel->text.end, kernel->init_text.start };
	/* These two find names that are paired with the wrong addresses. */
	if (!kernel->text.start || kernel->text.start >= kernel->text.end ||
	    kernel->text.end > kernel->init_text.start ||
	    kernel->init_text.start > kernel->init_text.end ||
	    kernel->init_text.start % INIT_ALIGNMENT ||
	    !memory_at(kernel, kernel->text.start).size ||
	    !memory_at(kernel, kernel->init_text.end - 1).size)
		return mismatch("the bounds of its text are wrong");
	if (banner && (!memory_at(kernel, banner).size ||
	               !banner_at(kernel->arena, memory_at(kernel, banner))))
		return mismatch("linux_banner is not the banner");
	return calls_reach_symbols(kernel) ? NULL : mismatch("calls do not go to its symbols");
}
