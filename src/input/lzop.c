#include "input/lzop.h"

#include <lzo/lzo1x.h>

#include "base/bulk.h"
#include "base/reader.h"

static const uint8_t magic[] = { 0x89, 'L', 'Z', 'O', 0, '\r', '\n', 0x1a, '\n' };

enum {
	VERSION_WITH_LEVEL = 0x0940,
	F_ADLER32_D = 0x1,
	F_ADLER32_C = 0x2,
	F_CRC32_D = 0x100,
	F_CRC32_C = 0x200,
	F_H_FILTER = 0x800,
};

struct block {
	uint64_t plain_size; /* 0 after the last */
	struct bytes stored;
	uint64_t adler32, crc32;
};

bool is_lzop(struct bytes start)
{
	return start.size >= sizeof(magic) && memcmp(start.data, magic, sizeof(magic)) == 0;
}

/* Returns the flags. */
static uint64_t read_header(struct reader *in)
{
	read_bytes(in, sizeof(magic));

	bool is_recent = read_fixed(in, 2) >= VERSION_WITH_LEVEL;
	read_bytes(in, is_recent ? 6 : 3); /* more versions, the method and the level */

	uint64_t flags = read_fixed(in, 4);
	read_bytes(in, (flags & F_H_FILTER ? 4 : 0) + (is_recent ? 12 : 8)); /* mode and mtime */
	read_bytes(in, read_u8(in) + 4U); /* the name, and the header's checksum */
	return flags;
}

static struct block read_block(struct reader *in, uint64_t flags)
{
	struct block block = { .plain_size = read_fixed(in, 4) };

	if (!block.plain_size)
		return block;

	uint64_t size = read_fixed(in, 4);
	block.adler32 = flags & F_ADLER32_D ? read_fixed(in, 4) : 0;
	block.crc32 = flags & F_CRC32_D ? read_fixed(in, 4) : 0;
	if (size < block.plain_size)
		read_bytes(in, (flags & F_ADLER32_C ? 4 : 0) + (flags & F_CRC32_C ? 4 : 0));
	block.stored = read_bytes(in, size);
	return block;
}

static bool decode_block(struct block block, uint64_t flags, uint8_t *out)
{
	lzo_uint size = block.plain_size;

	if (block.stored.size == size)
		memcpy(out, block.stored.data, size);
	else if (lzo1x_decompress_safe(block.stored.data, block.stored.size, out, &size, NULL) !=
	         LZO_E_OK)
		return false;
	return size == block.plain_size &&
	       (!(flags & F_ADLER32_D) || lzo_adler32(1, out, size) == block.adler32) &&
	       (!(flags & F_CRC32_D) || lzo_crc32(0, out, size) == block.crc32);
}

struct error *lzop_decode(struct bytes file, size_t limit, uint8_t **plain, size_t *size)
{
	struct reader in = reader_of(file);
	uint64_t total = 0;

	in.big_endian = true;

	uint64_t flags = read_header(&in);
	struct reader blocks = in;
	for (struct block block; (block = read_block(&in, flags)).plain_size;)
		total += block.plain_size;
	if (in.failed)
		return error_new("lzo stream is truncated");
	if (total > limit)
		return error_new("it unpacks to more than the limit of %zu MiB", limit >> 20);
	TRY(bulk_alloc(total, plain));
	*size = 0;
	for (struct block block; (block = read_block(&blocks, flags)).plain_size;
	     *size += block.plain_size)
		if (!decode_block(block, flags, *plain + *size))
			return error_new("lzo stream is corrupt");
	return NULL;
}
