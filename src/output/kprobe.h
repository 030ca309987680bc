/* The default format: lines for kprobe_events. */
#pragma once

#include "base/buffer.h"
#include "plan/plan.h"

void format_kprobe(struct buffer *out, const struct plan *plan);
