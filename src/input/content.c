#include "input/content.h"

#include <string.h>

#include "base/decoder.h"
#include "boot/container.h"

#define MAGIC(content, offset, string)                      \
	{                                                   \
		content, offset, string, sizeof(string) - 1 \
	}

static const struct {
	enum content content;
	size_t offset;
	const char *string;
	size_t size;
} magics[] = {
	MAGIC(CONTENT_ELF, 0, "\177ELF"),
	MAGIC(CONTENT_DATABASE, 0, "SQLite format 3"),

	MAGIC(CONTENT_ARCHIVE, 0, "!<arch>\ndebian-binary"),
	MAGIC(CONTENT_ARCHIVE, 0, "07070"), /* cpio */
	MAGIC(CONTENT_ARCHIVE, 257, "ustar"),

	MAGIC(CONTENT_WRAPPED, 0, "\xed\xab\xee\xdb"), /* RPM */
	MAGIC(CONTENT_WRAPPED, 4, "1AY&SY"),           /* bzip2 */
	MAGIC(CONTENT_WRAPPED, 0, "\x04\x22\x4d\x18"), /* LZ4 */
	MAGIC(CONTENT_WRAPPED, 0, "\x02\x21\x4c\x18"), /* LZ4, as the kernel's build writes it */
	MAGIC(CONTENT_WRAPPED, 0, "\x5d\0\0"),         /* LZMA */
};

enum content content_of(struct bytes start)
{
	if (codec_of(start) != CODEC_NONE)
		return CONTENT_COMPRESSED;
	for (size_t i = 0; i < ARRAY_SIZE(magics); i++)
		if (start.size >= magics[i].offset + magics[i].size &&
		    memcmp(start.data + magics[i].offset, magics[i].string, magics[i].size) == 0)
			return magics[i].content;
	return boot_format_of(start) ? CONTENT_BOOT_IMAGE : CONTENT_OTHER;
}
