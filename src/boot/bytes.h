/* Little-endian fields at any offset of untrusted bytes. One that lies outside reads as 0. */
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

static inline uint64_t le_at(struct bytes bytes, uint64_t offset, size_t size)
{
	struct reader in = reader_of(bytes_from(bytes, offset));

	return read_fixed(&in, size);
}

static inline uint64_t le16_at(struct bytes bytes, uint64_t offset)
{
	return le_at(bytes, offset, 2);
}

static inline uint64_t le32_at(struct bytes bytes, uint64_t offset)
{
	return le_at(bytes, offset, 4);
}

static inline uint64_t le64_at(struct bytes bytes, uint64_t offset)
{
	return le_at(bytes, offset, 8);
}

/* A signed 32-bit field, extended so that it can be added to an address. */
static inline uint64_t offset32_at(struct bytes bytes, uint64_t offset)
{
	return (uint64_t)(int64_t)(int32_t)le32_at(bytes, offset);
}

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & -alignment;
}
