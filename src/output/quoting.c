#include "output/quoting.h"

void append_ascii(struct buffer *out, const char *string)
{
	for (const uint8_t *next = (const uint8_t *)string; *next; next++) {
		if (*next >= ' ' && *next <= '~')
			buffer_put_u8(out, *next);
		else
			buffer_printf(out, "\\x%02x", *next);
	}
}
