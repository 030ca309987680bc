#include "boot/kernel.h"

#include "base/str.h"

struct bytes memory_at(const struct boot_kernel *kernel, uint64_t address)
{
	vec_for_each(section, &kernel->memory)
		if (address - section->address < section->bytes.size)
			return bytes_from(section->bytes, address - section->address);
	return (struct bytes){ 0 };
}

struct bytes memory_in(const struct boot_kernel *kernel, struct address_range range)
{
	return bytes_at(memory_at(kernel, range.start), 0, range.end - range.start);
}

uint64_t number_in_memory(const struct boot_kernel *kernel, uint64_t address, size_t size)
{
	return number_at(memory_at(kernel, address), 0, size, kernel->arch->big_endian);
}

uint64_t relative_pointer_at(const struct boot_kernel *kernel, uint64_t address)
{
	return address + offset32_at(memory_at(kernel, address), 0, kernel->arch->big_endian);
}

struct instruction instruction_at(const struct boot_kernel *kernel, uint64_t address)
{
	const struct code_rules *rules = kernel->arch->code;
	struct bytes code = memory_at(kernel, address);

	if (code.size < rules->unit || address & (rules->unit - 1U))
		return (struct instruction){ 0 };
	return rules->decode(code.data, code.size);
}

uint64_t address_of_symbol(const struct boot_kernel *kernel, const char *name)
{
	uint64_t local = 0;

	vec_for_each(bound, &kernel->bounds)
		if (streq(bound->name, name))
			return bound->address;
	vec_for_each(symbol, &kernel->symbols) {
		if (symbol->name[0] != name[0] || symbol->name[1] != name[1] ||
		    !streq(symbol->name, name))
			continue;
		if (symbol->type < 'a')
			return symbol->address;
		local = symbol->address;
	}
	return local;
}

struct address_range range_between(const struct boot_kernel *kernel, const char *start,
                                   const char *end)
{
	return (struct address_range){ address_of_symbol(kernel, start),
		                       address_of_symbol(kernel, end) };
}

bool is_symbol_address(const struct boot_kernel *kernel, uint64_t address)
{
	size_t count = vec_upper_bound(&kernel->symbols, address, address);

	return count && kernel->symbols.items[count - 1].address == address;
}
