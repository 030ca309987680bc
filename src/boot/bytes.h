/* Fields at any offset of untrusted bytes. One that lies outside reads as 0. */
#pragma once

#include "base/reader.h"

/* Empty if the offset is past the end. */
static inline struct bytes bytes_from(struct bytes bytes, uint64_t offset)
{
	if (offset >= bytes.size)
		return (struct bytes){ 0 };
	return (struct bytes){ bytes.data + offset, bytes.size - offset };
}

/* Empty unless all of them are there. */
static inline struct bytes bytes_at(struct bytes bytes, uint64_t offset, uint64_t size)
{
	struct bytes rest = bytes_from(bytes, offset);

	return size <= rest.size ? (struct bytes){ rest.data, size } : (struct bytes){ 0 };
}

static inline uint64_t number_at(struct bytes bytes, uint64_t offset, size_t size, bool big_endian)
{
	struct reader in = reader_of(bytes_from(bytes, offset));

	in.big_endian = big_endian;
	return read_fixed(&in, size);
}

static inline uint64_t le16_at(struct bytes bytes, uint64_t offset)
{
	return number_at(bytes, offset, 2, false);
}

static inline uint64_t le32_at(struct bytes bytes, uint64_t offset)
{
	return number_at(bytes, offset, 4, false);
}

static inline uint64_t le64_at(struct bytes bytes, uint64_t offset)
{
	return number_at(bytes, offset, 8, false);
}

/* A signed 32-bit field, extended so that it can be added to an address. */
static inline uint64_t offset32_at(struct bytes bytes, uint64_t offset, bool big_endian)
{
	return (uint64_t)(int64_t)(int32_t)number_at(bytes, offset, 4, big_endian);
}

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & -alignment;
}
