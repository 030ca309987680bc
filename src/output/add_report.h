/* What `dbgidx add` prints when it has finished. */
#pragma once

#include "base/buffer.h"
#include "facts/add_result.h"

/* A line for each kernel, then the counts. The caller prints notes and failures to stderr. */
void format_add_text(const struct add_result *result, struct buffer *out);
void format_add_json(const struct add_result *result, struct buffer *out);
