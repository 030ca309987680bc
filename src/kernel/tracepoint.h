/* The events that a kernel has before any probe is added. */
#pragma once

#include "kernel/features.h"

/* find_trace_event_call: whether GROUP/EVENT is taken, in the kernel or in one of its modules. */
bool kernel_has_static_event(struct kernel *kernel, const char *group, const char *event);
