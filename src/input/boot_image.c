#include "input/boot_image.h"

#include "base/banner.h"
#include "base/bulk.h"
#include "base/memory.h"
#include "base/reader.h"
#include "input/layers.h"

enum {
	/* Documentation/arch/x86/boot.rst */
	X86_SETUP = 0x200,
	X86_MAGIC = 0x202,
	X86_VERSION_POINTER = 0x20e,

	PAYLOAD_WITHIN = 256 << 10, /* after the code that unpacks it */
	BANNER_WITHIN = 64 << 20,
	MAX_ATTEMPTS = 8
};

static const char *release_in_x86_header(struct arena *arena, struct bytes image)
{
	struct reader header = reader_of(image), strings = reader_of(image);

	read_bytes(&header, X86_VERSION_POINTER);
	read_bytes(&strings, X86_SETUP + read_fixed(&header, 2));

	const char *version = read_string(&strings);
	if (header.failed || memcmp(image.data + X86_MAGIC, "HdrS", 4) != 0 || !*version)
		return NULL;
	return arena_strndup(arena, version, MIN(strcspn(version, " "), BANNER_LIMIT));
}

/* Other data follows the payload, so a decoding error at its end is expected and ignored. */
static const char *banner_in_payload(struct arena *arena, struct bytes payload)
{
	CLEANUP(stream_close) struct stream *top = stream_of_bytes(payload);
	AUTO_FREE uint8_t *plain = NULL;
	enum content content;
	size_t size = 0;
	struct error *error = unwrap(&top, 1, &content) ?: bulk_alloc(BANNER_WITHIN, &plain);

	error_free(error ?: stream_read(top, plain, BANNER_WITHIN, &size));
	return find_banner(arena, (struct bytes){ plain, size });
}

const char *boot_image_release(struct arena *arena, struct bytes image)
{
	const char *release = release_in_x86_header(arena, image);

	if (release)
		return release;

	const char *banner = find_banner(arena, image);
	unsigned attempts = 0;
	for (size_t i = 0;
	     !banner && i < MIN(image.size, PAYLOAD_WITHIN) && attempts < MAX_ATTEMPTS; i++) {
		struct bytes rest = { image.data + i, image.size - i };

		if (codec_of(rest) != CODEC_NONE) {
			banner = banner_in_payload(arena, rest);
			attempts++;
		}
	}
	return banner ? banner_release(arena, banner) : NULL;
}

struct error *boot_image_error(const char *release)
{
	const char *name = release ?: "RELEASE";

	return error_hint(
		error_new("a stripped boot image%s%s, without symbols or debug info",
	                  release ? " of " : "", release ?: ""),
		"add its debug package: linux-image-%s-dbg (Debian), "
		"linux-image-unsigned-%s-dbgsym (Ubuntu) or kernel-debuginfo-%s (Fedora, RHEL)",
		name, name, name);
}
