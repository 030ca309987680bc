/* Strings from ELF files and specs, made safe for the formats that a host interprets. */
#pragma once

#include "base/buffer.h"

/* Appends a string with \xNN for every byte that is not printable ASCII. */
void append_ascii(struct buffer *out, const char *string);
