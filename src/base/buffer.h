/* Bytes or text being written, on the heap. { 0 } is empty. reader.h reads them back. */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "base/macros.h"

struct buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t more);
void buffer_free(struct buffer *buffer);

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* As printf's %d, for loops where printf is too slow. */
void buffer_put_decimal(struct buffer *buffer, int64_t value);
/* The contents as a C string, still owned by the buffer. */
char *buffer_string(struct buffer *buffer);

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){ buffer->data, buffer->size };
}

/* Makes room for `more` bytes, and gives their address; the caller adds to `size`. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (unlikely(!buffer->data || more > buffer->capacity - buffer->size))
		buffer_grow(buffer, more);
	return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	if (size)
		memcpy(buffer_reserve(buffer, size), data, size);
	buffer->size += size;
}

/* Without its NUL. */
static inline void buffer_append_string(struct buffer *buffer, const char *string)
{
	buffer_append(buffer, string, strlen(string));
}

static inline void buffer_put_u8(struct buffer *buffer, uint8_t value)
{
	*buffer_reserve(buffer, 1) = value;
	buffer->size++;
}

/* Writes the low `size` bytes of a value, as read_fixed reads them. */
static inline void put_fixed(uint8_t *out, uint64_t value, size_t size, bool big_endian)
{
	if (likely(big_endian == HOST_IS_BIG_ENDIAN && size == 4))
		memcpy(out, &(uint32_t){ (uint32_t)value }, 4);
	else if (likely(big_endian == HOST_IS_BIG_ENDIAN && size == 8))
		memcpy(out, &value, 8);
	else
		for (size_t i = 0; i < size; i++)
			out[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

/* Little-endian. This and put_varint write into reserved space, and return the end. */
static inline uint8_t *put_u64(uint8_t *out, uint64_t value)
{
	if (HOST_IS_BIG_ENDIAN)
		value = __builtin_bswap64(value);
	return (uint8_t *)memcpy(out, &value, sizeof(value)) + sizeof(value);
}

static inline void buffer_put_u64(struct buffer *buffer, uint64_t value)
{
	put_u64(buffer_reserve(buffer, sizeof(value)), value);
	buffer->size += sizeof(value);
}

enum {
	LONGEST_VARINT = 10
};

/* Unsigned LEB128. */
static inline uint8_t *put_varint(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out++ = (uint8_t)value;
	return out;
}

static inline void buffer_put_varint(struct buffer *buffer, uint64_t value)
{
	uint8_t *end = put_varint(buffer_reserve(buffer, LONGEST_VARINT), value);

	buffer->size = (size_t)(end - buffer->data);
}

/* A varint with the sign in its lowest bit. */
static inline void buffer_put_zigzag(struct buffer *buffer, int64_t value)
{
	buffer_put_varint(buffer, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

/* With its NUL. */
static inline void buffer_put_string(struct buffer *buffer, const char *string)
{
	buffer_append(buffer, string, strlen(string) + 1);
}
