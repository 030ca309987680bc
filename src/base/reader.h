/*
 * A cursor over untrusted bytes. Reading past the end gives zeros and sets `failed`, so a parser
 * reads a whole record and checks once.
 */
#pragma once

#include <string.h>

#include "base/macros.h"

struct reader {
	const uint8_t *next;
	const uint8_t *end;
	bool failed;
	bool big_endian;
};

static inline struct reader reader_of(struct bytes bytes)
{
	const uint8_t *start = bytes.data ? bytes.data : (const uint8_t *)"";

	return (struct reader){ .next = start, .end = start + bytes.size };
}

static inline size_t reader_left(const struct reader *reader)
{
	return (size_t)(reader->end - reader->next);
}

static inline void reader_fail(struct reader *reader)
{
	reader->next = reader->end;
	reader->failed = true;
}

/* The next `size` bytes; none if there are fewer. */
static inline struct bytes read_bytes(struct reader *reader, uint64_t size)
{
	struct bytes bytes = { reader->next, 0 };

	if (unlikely(size > reader_left(reader))) {
		reader_fail(reader);
		return bytes;
	}
	reader->next += size;
	bytes.size = size;
	return bytes;
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t read_fixed(struct reader *reader, size_t size)
{
	uint64_t value = 0;

	if (unlikely(size > reader_left(reader) || size - 1 >= sizeof(value))) {
		reader_fail(reader);
		return 0;
	}
	memcpy(&value, reader->next, size);
	reader->next += size;
	if (unlikely(reader->big_endian != HOST_IS_BIG_ENDIAN))
		value = __builtin_bswap64(value);
	return reader->big_endian ? value >> (64 - 8 * size) : value;
}

static inline uint8_t read_u8(struct reader *reader)
{
	if (likely(reader->next < reader->end))
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): if NULL, so is the end */
		return *reader->next++;
	reader->failed = true;
	return 0;
}

static inline uint64_t read_u64(struct reader *reader)
{
	return read_fixed(reader, 8);
}

/* Unsigned LEB128. */
static inline uint64_t read_varint(struct reader *reader)
{
	uint8_t byte = read_u8(reader);
	uint64_t value = byte & 0x7f;

	for (unsigned shift = 7; byte & 0x80; shift += 7) {
		byte = read_u8(reader);
		if (shift < 64)
			value |= (uint64_t)(byte & 0x7f) << shift;
	}
	return value;
}

/* Signed LEB128. */
static inline int64_t read_sleb(struct reader *reader)
{
	const uint8_t *start = reader->next;
	uint64_t value = read_varint(reader);
	size_t bits = 7 * (size_t)(reader->next - start);

	if (bits && bits < 64 && value >> (bits - 1))
		value |= UINT64_MAX << bits;
	return (int64_t)value;
}

static inline int64_t read_zigzag(struct reader *reader)
{
	uint64_t value = read_varint(reader);

	return (int64_t)(value >> 1 ^ -(value & 1));
}

/* Reads a count of items that each take at least one byte. It cannot exceed the input's size. */
static inline size_t read_count(struct reader *reader)
{
	uint64_t count = read_varint(reader);

	if (likely(count <= reader_left(reader)))
		return count;
	reader_fail(reader);
	return 0;
}

/* A NUL-terminated string inside the input; "" on failure. */
static inline const char *read_string(struct reader *reader)
{
	const uint8_t *start = reader->next;
	const uint8_t *nul = memchr(start, 0, reader_left(reader));

	if (unlikely(!nul)) {
		reader_fail(reader);
		return "";
	}
	reader->next = nul + 1;
	return (const char *)start;
}
