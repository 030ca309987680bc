#include "boot/container.h"

#include "base/banner.h"
#include "base/decoder.h"
#include "boot/s390_image.h"

enum {
	/* Documentation/arch/x86/boot.rst */
	X86_SETUP_SECTS = 0x1f1,
	X86_SETUP = 0x200,
	X86_VERSION = 0x206,
	X86_KERNEL_VERSION = 0x20e,
	X86_PAYLOAD_OFFSET = 0x248,
	X86_PAYLOAD_LENGTH = 0x24c,
	X86_VERSION_WITH_PAYLOAD = 0x208,
	X86_DEFAULT_SETUP_SECTS = 4,
	SECTOR_SIZE = 512,

	/* drivers/firmware/efi/libstub/zboot-header.S */
	ZBOOT_PAYLOAD_OFFSET = 8,
	ZBOOT_PAYLOAD_SIZE = 12,

	S390_KERNEL_VERSION = 0x10428, /* in struct parmarea */

	PE_HEADER_POINTER = 0x3c,
	PE_SECTION_COUNT = 6,
	PE_OPTIONAL_HEADER_SIZE = 20,
	PE_HEADER_SIZE = 24,
	PE_SECTION_SIZE = 40,
	PE_VIRTUAL_SIZE = 8,
	PE_RAW_SIZE = 16,
	PE_RAW_OFFSET = 20,
};

#define HAS_MAGIC(bytes, offset, magic)                  \
	((bytes).size >= (offset) + sizeof(magic) - 1 && \
	 memcmp((bytes).data + (offset), magic, sizeof(magic) - 1) == 0)

/* The header of a PE file's nth section; empty if there is none. */
static struct bytes pe_section(struct bytes image, size_t index)
{
	struct bytes pe = bytes_from(image, le32_at(image, PE_HEADER_POINTER));

	if (!HAS_MAGIC(image, 0, "MZ") || !HAS_MAGIC(pe, 0, "PE\0\0") ||
	    index >= le16_at(pe, PE_SECTION_COUNT))
		return (struct bytes){ 0 };
	return bytes_at(
		pe, PE_HEADER_SIZE + le16_at(pe, PE_OPTIONAL_HEADER_SIZE) + index * PE_SECTION_SIZE,
		PE_SECTION_SIZE);
}

static struct bytes linux_section(struct bytes image)
{
	struct bytes section;

	for (size_t i = 0; (section = pe_section(image, i)).size; i++)
		if (HAS_MAGIC(section, 0, ".linux\0"))
			break;
	return section;
}

uint64_t pe_file_size(struct bytes image)
{
	struct bytes section;
	uint64_t end = 0;

	for (size_t i = 0; (section = pe_section(image, i)).size; i++)
		end = MAX(end, le32_at(section, PE_RAW_OFFSET) + le32_at(section, PE_RAW_SIZE));
	return end;
}

enum boot_format boot_format_of(struct bytes start)
{
	if (linux_section(start).size)
		return BOOT_UKI;
	if (HAS_MAGIC(start, 0, "MZ\0\0zimg"))
		return BOOT_ZBOOT;
	if (HAS_MAGIC(start, 0x202, "HdrS"))
		return BOOT_BZIMAGE;
	if (HAS_MAGIC(start, 0x38, "ARM\x64"))
		return BOOT_ARM64_IMAGE;
	if (HAS_MAGIC(start, 0x38, "RSC\x05"))
		return BOOT_RISCV_IMAGE;
	/* The PSW and the first channel command of arch/s390/boot/head.S, which load the rest. */
	if (HAS_MAGIC(start, 0, "\0\x08\0\0\x80") &&
	    HAS_MAGIC(start, 8, "\x02\0\0\x18\x60\0\0\x50"))
		return BOOT_S390_IMAGE;
	return HAS_MAGIC(start, 0x24, "\x18\x28\x6f\x01") ? BOOT_ARM_ZIMAGE : BOOT_NONE;
}

static struct error *take_payload(struct bytes image, const char *format, uint64_t offset,
                                  uint64_t size, struct boot_payload *payload)
{
	*payload = (struct boot_payload){ .bytes = bytes_at(image, offset, size) };
	if (size <= sizeof(uint32_t))
		return error_new("corrupt %s: its header names no kernel", format);
	if (!payload->bytes.size)
		return error_new("truncated %s: its kernel lies past its end", format);
	return NULL;
}

/* size_append in scripts/Makefile.lib. Only in gzip is the size a part of the stream. */
static void split_off_size(struct boot_payload *payload)
{
	size_t stream_size = payload->bytes.size - sizeof(uint32_t);

	payload->plain_size = (uint32_t)le32_at(payload->bytes, stream_size);
	if (codec_of(payload->bytes) != CODEC_GZIP)
		payload->bytes.size = stream_size;
}

static struct error *bzimage_payload(struct bytes image, struct boot_payload *payload)
{
	uint64_t sectors = 1 + (image.data[X86_SETUP_SECTS] ?: X86_DEFAULT_SETUP_SECTS);

	if (le16_at(image, X86_VERSION) < X86_VERSION_WITH_PAYLOAD)
		return error_new(
			"a bzImage of a boot protocol before 2.08, which is not supported");
	TRY(take_payload(image, "bzImage",
	                 sectors * SECTOR_SIZE + le32_at(image, X86_PAYLOAD_OFFSET),
	                 le32_at(image, X86_PAYLOAD_LENGTH), payload));
	split_off_size(payload);
	return NULL;
}

static struct error *s390_payload(struct bytes image, stream_test *is_stream,
                                  struct boot_payload *payload)
{
	struct s390_kernel kernel;

	TRY(find_s390_kernel(image, is_stream, &kernel));
	*payload = (struct boot_payload){ .bytes = kernel.bytes, .flat = kernel.header };
	if (kernel.is_compressed)
		split_off_size(payload);
	else
		payload->plain_size = (uint32_t)kernel.bytes.size;
	return NULL;
}

struct error *boot_payload(struct bytes image, stream_test *is_stream, struct boot_payload *payload)
{
	struct bytes section = linux_section(image);

	switch (boot_format_of(image)) {
	case BOOT_BZIMAGE:
		return bzimage_payload(image, payload);
	case BOOT_ZBOOT:
		return take_payload(image, "EFI zboot image", le32_at(image, ZBOOT_PAYLOAD_OFFSET),
		                    le32_at(image, ZBOOT_PAYLOAD_SIZE), payload);
	case BOOT_UKI:
		/* The raw size includes padding, and the virtual size may include the bss. */
		return take_payload(
			image, "UKI", le32_at(section, PE_RAW_OFFSET),
			MIN(le32_at(section, PE_RAW_SIZE), le32_at(section, PE_VIRTUAL_SIZE)),
			payload);
	case BOOT_S390_IMAGE:
		return s390_payload(image, is_stream, payload);
	default:
		return error_new("a boot image of an architecture other than x86-64, arm64, s390x, "
		                 "ppc64le and riscv64, which is not supported");
	}
}

/* Where the header's "RELEASE (builder) #1 ..." is; 0 if it has none. */
static uint64_t version_offset(struct bytes image)
{
	uint64_t x86_offset = le16_at(image, X86_KERNEL_VERSION);

	switch (boot_format_of(image)) {
	case BOOT_BZIMAGE:
		return x86_offset ? X86_SETUP + x86_offset : 0;
	case BOOT_S390_IMAGE:
		return number_at(image, S390_KERNEL_VERSION, 8, true);
	default:
		return 0;
	}
}

const char *header_release(struct arena *arena, struct bytes image)
{
	uint64_t offset = version_offset(image);
	struct reader in = reader_of(bytes_from(image, offset));
	const char *version = read_string(&in);

	if (!offset || *version < '0' || *version > '9')
		return NULL;
	return arena_strndup(arena, version, MIN(strcspn(version, " "), BANNER_LIMIT));
}
