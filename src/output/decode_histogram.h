/* A histogram of one field, with its keys shown as that field's values are. */
#pragma once

#include "output/decode_value.h"
#include "tracefs/histogram.h"

/* A table for a terminal, or one line of JSON. `is_log2` is for durations in nanoseconds. */
void append_histogram(struct buffer *out, const char *event, const struct field_display *field,
                      bool is_log2, const struct histogram *histogram, bool json);
