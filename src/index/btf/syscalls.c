/*
 * The structs are found by their shape, since kallsyms has no __syscall_meta__* symbols without
 * CONFIG_KALLSYMS_ALL: a pointer to "sys_NAME", a number that is -1 until boot, a count, and
 * pointers to that many types and names.
 */
#include "index/btf/syscalls.h"

#include "base/str.h"

enum {
	MAX_STRING = 256,
	MAX_SYSCALLS = 4096,
	NUMBER_SIZE = 4,
	COUNT_MASK = 0x7f,
};

struct scanner {
	struct elf_image *elf;
	const struct arch *arch;
	struct error *error;
};

/* From an address to the end of its section; empty if the image has no bytes there. */
static struct reader reader_at(struct scanner *scanner, uint64_t address)
{
	place_t place = elf_place(scanner->elf, address);
	struct section_data data = { 0 };

	if (place != NOWHERE && !scanner->error &&
	    elf_has_bytes(scanner->elf, place_section(place)))
		scanner->error = elf_read_allocated(scanner->elf, place_section(place), &data);

	struct reader in = reader_of(data.bytes);
	in.big_endian = scanner->arch->big_endian;
	read_bytes(&in, place_offset(place));
	return in;
}

/* Reads a pointer, and gives the string that it points at; NULL if there is none. */
static const char *read_pointed_string(struct scanner *scanner, struct reader *pointers)
{
	struct reader in = reader_at(scanner, read_fixed(pointers, scanner->arch->pointer_size));
	size_t most = MIN(reader_left(&in), MAX_STRING);
	size_t length = strnlen((const char *)in.next, most);

	return length && length < most ? (const char *)in.next : NULL;
}

/* nb_args was an int, and has become the low bits of that int's first byte. */
static size_t read_argument_count(struct reader *in)
{
	struct bytes word = read_bytes(in, NUMBER_SIZE);

	if (!word.size)
		return 0;
	if (!in->big_endian)
		return word.data[0] & COUNT_MASK;
	return word.data[0] ? word.data[0] >> 1 : word.data[NUMBER_SIZE - 1];
}

static bool read_metadata(struct scanner *scanner, struct reader in, struct syscall_metadata *call)
{
	const char *name = read_pointed_string(scanner, &in);

	if (!name || !starts_with(name, "sys_"))
		return false;
	call->name = name + strlen("sys_");
	read_bytes(&in, NUMBER_SIZE);
	call->count = read_argument_count(&in);

	uint64_t types_address = read_fixed(&in, scanner->arch->pointer_size);
	uint64_t names_address = read_fixed(&in, scanner->arch->pointer_size);
	if (in.failed || call->count > MAX_SYSCALL_PARAMETERS)
		return false;
	if (!call->count)
		return !types_address && !names_address;

	struct reader types = reader_at(scanner, types_address);
	struct reader names = reader_at(scanner, names_address);
	for (size_t i = 0; i < call->count; i++) {
		call->types[i] = read_pointed_string(scanner, &types);
		call->names[i] = read_pointed_string(scanner, &names);
		if (!call->types[i] || !call->names[i])
			return false;
	}
	return true;
}

static void scan_section(struct scanner *scanner, uint64_t address, syscall_metadata_vec *found)
{
	size_t word = scanner->arch->pointer_size;
	struct reader in = reader_at(scanner, address);

	read_bytes(&in, -address % word);
	for (; reader_left(&in) >= word + NUMBER_SIZE && found->count < MAX_SYSCALLS;
	     in.next += word) {
		struct syscall_metadata call = { 0 };

		if (memcmp(in.next + word, "\xff\xff\xff\xff", NUMBER_SIZE) == 0 &&
		    read_metadata(scanner, in, &call))
			vec_push(found, call);
	}
}

struct error *find_syscall_metadata(struct elf_image *elf, syscall_metadata_vec *found)
{
	struct scanner scanner = { .elf = elf, .arch = elf_arch(elf) };

	/* Linux 7.3 marks x86's .data as code. */
	vec_for_each(section, elf_sections(elf))
		if ((section->is_writable || !section->is_code) && section->size)
			scan_section(&scanner, section->address, found);
	return scanner.error;
}
