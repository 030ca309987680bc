/* Finds the notes and the BTF of a kernel that has no section headers. */
#include <elf.h>

#include "boot/kernel.h"

enum {
	NOTE_DESCSZ = 4,
	NOTE_TYPE = 8,
	NOTE_HEADER_SIZE = 16, /* with the name "GNU" */
	MAX_BUILD_ID_SIZE = 64,
	NOTES_OF_ELF_WITHIN = 4096,
	MAX_BUILD_ID_NOTES = 1024,

	/* struct btf_header */
	BTF_MAGIC = 0xeb9f,
	BTF_HDR_LEN = 4,
	BTF_TYPE_OFF = 8,
	BTF_TYPE_LEN = 12,
	BTF_STR_OFF = 16,
	BTF_STR_LEN = 20,
	BTF_HEADER_SIZE = 24,
};

/* Moves `*offset` to the next occurrence at or after it. */
static bool find_next(struct bytes bytes, uint64_t *offset, const void *pattern, size_t size)
{
	struct bytes rest = bytes_from(bytes, *offset);
	const uint8_t *found = rest.size ? memmem(rest.data, rest.size, pattern, size) : NULL;

	if (found)
		*offset = (uint64_t)(found - bytes.data);
	return found;
}

/* The vDSOs have build-ids too, but each follows an ELF header. Empty unless one is left. */
static struct bytes search_for_build_id(struct bytes rodata, bool big_endian)
{
	uint8_t type_and_name[] = { 0, 0, 0, 0, 'G', 'N', 'U', 0 };
	struct bytes found = { 0 };
	unsigned seen = 0;

	put_fixed(type_and_name, NT_GNU_BUILD_ID, 4, big_endian);
	for (uint64_t at = NOTE_TYPE; find_next(rodata, &at, type_and_name, sizeof(type_and_name));
	     at++) {
		uint64_t note = at - NOTE_TYPE, before = MIN(note, NOTES_OF_ELF_WITHIN);
		uint64_t size = number_at(rodata, note + NOTE_DESCSZ, 4, big_endian);

		if (++seen > MAX_BUILD_ID_NOTES)
			return (struct bytes){ 0 };
		if (number_at(rodata, note, 4, big_endian) != sizeof(ELF_NOTE_GNU) ||
		    size > MAX_BUILD_ID_SIZE ||
		    memmem(rodata.data + note - before, before, ELFMAG, SELFMAG))
			continue;
		if (found.size)
			return (struct bytes){ 0 };
		found = bytes_at(rodata, note, NOTE_HEADER_SIZE + size);
	}
	return found;
}

/* Preloaded BPF programs bring BTF of their own, which is far smaller. */
static struct bytes search_for_btf(struct bytes rodata, bool big_endian)
{
	static const char kernel_type[] = "\0task_struct";
	uint8_t magic[] = { 0, 0, 1, 0 }; /* with the version and the flags */
	struct bytes largest = { 0 };

	put_fixed(magic, BTF_MAGIC, 2, big_endian);
	for (uint64_t at = 0; find_next(rodata, &at, magic, sizeof(magic)); at++) {
		struct bytes header = bytes_from(rodata, at);
		uint64_t strings = number_at(header, BTF_STR_OFF, 4, big_endian);
		struct bytes btf = bytes_at(header, 0,
		                            BTF_HEADER_SIZE + strings +
		                                    number_at(header, BTF_STR_LEN, 4, big_endian));

		if (number_at(header, BTF_HDR_LEN, 4, big_endian) == BTF_HEADER_SIZE &&
		    number_at(header, BTF_TYPE_OFF, 4, big_endian) == 0 &&
		    number_at(header, BTF_TYPE_LEN, 4, big_endian) == strings &&
		    btf.size > largest.size)
			largest = btf;
	}
	if (!find_next(largest, &(uint64_t){ 0 }, kernel_type, sizeof(kernel_type)))
		return (struct bytes){ 0 };
	return largest;
}

struct bytes find_notes(const struct boot_kernel *kernel)
{
	struct bytes notes =
		memory_in(kernel, range_between(kernel, "__start_notes", "__stop_notes"));

	return notes.size ? notes
	                  : search_for_build_id(memory_in(kernel, kernel->read_only),
	                                        kernel->arch->big_endian);
}

struct bytes find_btf(const struct boot_kernel *kernel)
{
	struct bytes btf = memory_in(kernel, range_between(kernel, "__start_BTF", "__stop_BTF"));

	return btf.size ? btf
	                : search_for_btf(memory_in(kernel, kernel->read_only),
	                                 kernel->arch->big_endian);
}
