/*
 * No header points to the kernel: only the decompressor's code knows where it is. So it is found by
 * the order of arch/s390/boot/vmlinux.lds.S:
 *
 *   the decompressor, struct vmlinux_info, [its symbols], [relocations], the kernel, zeros,
 *   [a trailer that ends a page], [a signature]
 */
#include "boot/s390_image.h"

enum {
	PAGE = 4096,
	SEGMENT = 1 << 20,
	DECOMPRESSOR_START = 0x10000,
	ADDRESS_LIMIT = 1 << 30,
};

/* The words of struct vmlinux_info, from the first that every release has. */
enum {
	INFO_ENTRY, /* startup_continue, which is the kernel's first byte */
	INFO_IMAGE_SIZE,
	INFO_BSS_SIZE,
	INFO_BOOT_DATA, /* an address and a size */
	INFO_PRESERVED_DATA = INFO_BOOT_DATA + 2,
	INFO_COMMON_WORDS = INFO_PRESERVED_DATA + 2,
	/* Only in a kernel linked with -pie. Others have the GOT's bounds and a size here. */
	INFO_DYNSYM = INFO_COMMON_WORDS,
	INFO_RELA_START,
	INFO_RELA_END,
};

static uint64_t word_of(struct bytes info, size_t index)
{
	return number_at(info, 8 * index, 8, true);
}

/* Up to its bss. */
static struct address_range range_of_kernel(struct bytes info)
{
	uint64_t start = word_of(info, INFO_ENTRY);

	return (struct address_range){ start, start + word_of(info, INFO_IMAGE_SIZE) };
}

static bool is_whole_pages(uint64_t value)
{
	return value && value % PAGE == 0 && value < ADDRESS_LIMIT;
}

static bool names_part_of_kernel(struct bytes info, size_t index)
{
	struct address_range kernel = range_of_kernel(info);
	uint64_t start = word_of(info, index), size = word_of(info, index + 1);

	return address_in(kernel, start) && size && size <= kernel.end - start;
}

/* From struct vmlinux_info to the image's end; empty if there is none. */
static struct bytes find_info(struct bytes image)
{
	struct bytes info = bytes_from(image, DECOMPRESSOR_START);

	for (; info.size; info = bytes_from(info, 8))
		if (is_whole_pages(word_of(info, INFO_ENTRY)) &&
		    word_of(info, INFO_ENTRY) % SEGMENT == 0 &&
		    is_whole_pages(word_of(info, INFO_IMAGE_SIZE)) &&
		    word_of(info, INFO_BSS_SIZE) < ADDRESS_LIMIT &&
		    names_part_of_kernel(info, INFO_BOOT_DATA) &&
		    names_part_of_kernel(info, INFO_PRESERVED_DATA) &&
		    word_of(info, INFO_PRESERVED_DATA) < word_of(info, INFO_BOOT_DATA))
			break;
	return info;
}

/* Where the trailer for Secure Boot starts, or else the image's end. */
static uint64_t find_trailer(struct bytes image)
{
	static const uint8_t trailer[32] = { [27] = ' ', 'z', 'I', 'P', 'L' };

	for (uint64_t end = image.size / PAGE * PAGE; end; end -= PAGE)
		if (memcmp(image.data + end - sizeof(trailer), trailer, sizeof(trailer)) == 0)
			return end - sizeof(trailer);
	return image.size;
}

/* The file ends with the last section that has bytes, and the bss starts on the next page. */
static bool is_size_of_kernel(struct bytes info, uint64_t size)
{
	return align_up(size, PAGE) == word_of(info, INFO_IMAGE_SIZE);
}

/* CONFIG_KERNEL_UNCOMPRESSED puts it on a segment boundary. Empty if there is no room for that. */
static struct bytes find_plain_kernel(struct bytes image, struct bytes info)
{
	uint64_t size = word_of(info, INFO_IMAGE_SIZE);

	if (image.size + PAGE < SEGMENT + size)
		return (struct bytes){ 0 };

	struct bytes rest = bytes_from(image, (image.size + PAGE - size) / SEGMENT * SEGMENT);
	return bytes_at(rest, 0, MIN(rest.size, size));
}

/* The relocations are sorted 32-bit addresses, and one in a large kernel may equal LZ4's magic. */
static bool are_relocations(struct bytes bytes, struct address_range kernel)
{
	for (size_t i = 0; i < 3; i++) {
		uint64_t address = number_at(bytes, 4 * i, 4, true);

		if (!address_in(kernel, address))
			return false;
		kernel.start = address + 1;
	}
	return true;
}

/* Empty if none starts in the bytes, which are aligned to 8. */
static struct bytes find_stream(struct bytes bytes, stream_test *is_stream,
                                struct address_range kernel)
{
	while (bytes.size && (!is_stream(bytes) || are_relocations(bytes, kernel)))
		bytes = bytes_from(bytes, 8);
	return bytes;
}

/* A stream ends with a little-endian size, whose last bytes may be zeros as the padding's are. */
static bool remove_padding(struct bytes *stream, struct bytes info)
{
	size_t end = stream->size;

	while (end && !stream->data[end - 1])
		end--;
	for (size_t limit = MIN(end + 3, stream->size); end <= limit; end++)
		if (end > 4 && is_size_of_kernel(info, le32_at(*stream, end - 4))) {
			stream->size = end;
			return true;
		}
	return false;
}

static struct flat_header header_of(struct bytes info)
{
	struct address_range kernel = range_of_kernel(info);
	struct address_range relocations = { word_of(info, INFO_RELA_START),
		                             word_of(info, INFO_RELA_END) };
	struct flat_header header = {
		.format = &s390_flat_format,
		.memory_size = word_of(info, INFO_IMAGE_SIZE) + word_of(info, INFO_BSS_SIZE),
		.start = kernel.start,
	};

	if (address_in(kernel, relocations.start) && relocations.start < relocations.end &&
	    relocations.end <= kernel.end) {
		header.relocations = relocations;
		header.dynamic_symbols = word_of(info, INFO_DYNSYM);
	}
	return header;
}

struct error *find_s390_kernel(struct bytes image, stream_test *is_stream,
                               struct s390_kernel *kernel)
{
	image.size = find_trailer(image);

	struct bytes info = find_info(image);
	if (!info.size)
		return error_new("an s390 image that is truncated, or of an unknown layout: "
		                 "nothing in it describes a kernel");
	*kernel = (struct s390_kernel){ .bytes = find_plain_kernel(image, info),
		                        .header = header_of(info) };
	if (kernel->bytes.size)
		return NULL;
	kernel->is_compressed = true;
	kernel->bytes = find_stream(info, is_stream, range_of_kernel(info));
	if (!remove_padding(&kernel->bytes, info))
		return error_new("the kernel in this s390 image is truncated, or compressed in an "
		                 "unknown way");
	return NULL;
}
