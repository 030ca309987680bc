/* Whether a kernel accepts a probe at a place, on every host that it can boot on. */
#pragma once

#include "kernel/features.h"
#include "kernel/refusal.h"
#include "query/probe_kind.h"

enum probe_time {
	AT_RUN_TIME,  /* the kernel has booted and its modules are loaded */
	BEFORE_LOAD,  /* defined before insmod: a module's init code counts */
	AT_BOOT_TIME, /* bootconfig: all init code counts */
};

struct probe_point {
	struct image_place at;
	enum probe_kind kind;
	enum probe_time time;
};

struct verdict {
	enum refusal refusal;
	place_t place; /* where the kernel puts it: past an endbr64, or on a local entry */
};

struct verdict kernel_verdict(struct kernel *kernel, struct probe_point point);
/* The same for a definition that gives an address, or an offset other than 0. */
struct verdict kernel_verdict_by_offset(struct kernel *kernel, struct probe_point point);

/* Whether a probe on SYM+0 may land in the next function, because this one is so short. */
bool kernel_may_mistake_entry(struct image_place symbol);
/* kprobe_on_func_entry: whether a return probe and $argN are allowed there. */
bool kernel_takes_for_entry(struct kernel *kernel, struct image_place at);

/*
 * For a refused point: the nearest accepted instruction that runs exactly when it does, or
 * NOWHERE if there is none.
 */
place_t kernel_nearest_accepted(struct kernel *kernel, struct probe_point point);
/* The same among the instructions that follow it. */
place_t kernel_next_accepted(struct kernel *kernel, struct probe_point point);

/* Which checks cannot be made on this image, and why, as a note for the user; or NULL. */
const char *kernel_unchecked(struct kernel *kernel, struct image *image);
