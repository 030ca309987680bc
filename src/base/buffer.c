#include "base/buffer.h"

#include <stdio.h>

#include "base/memory.h"

void buffer_grow(struct buffer *buffer, size_t more)
{
	buffer->capacity = MAX(buffer->size + more, 2 * buffer->capacity + 64);
	buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	char *end = (char *)buffer_reserve(buffer, 64);
	size_t room = buffer->capacity - buffer->size;
	va_list again;

	va_copy(again, arguments);
	int printed = vsnprintf(end, room, format, arguments);
	size_t length = (size_t)MAX(printed, 0);
	if (length >= room)
		vsnprintf((char *)buffer_reserve(buffer, length + 1), length + 1, format, again);
	va_end(again);
	buffer->size += length;
}

void buffer_put_decimal(struct buffer *buffer, int64_t value)
{
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	uint8_t *out = buffer_reserve(buffer, 21);
	size_t length = 1 + (value < 0);

	for (uint64_t higher = rest; higher >= 10; higher /= 10)
		length++;
	buffer->size += length;
	*out = '-';
	do
		out[--length] = (uint8_t)('0' + rest % 10);
	while (rest /= 10);
}

char *buffer_string(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return (char *)buffer->data;
}
