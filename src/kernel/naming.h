/* Converts between places and the names that the kernel resolves: [MOD:]SYM+OFF and @SYM+OFF. */
#pragma once

#include "kernel/verdict.h"

/* A place as an offset from a symbol whose name is unique. It need not be inside that symbol. */
struct anchor {
	const char *module; /* NULL: no prefix */
	const char *symbol;
	int64_t offset;
};

/* [MOD:]SYM, which the kernel keeps as one word. It may be in `arena`. */
static inline const char *anchor_symbol(struct anchor anchor, struct arena *arena)
{
	return anchor.module ? arena_concat(arena, anchor.module, ":", anchor.symbol)
	                     : anchor.symbol;
}

/* Names code so that it resolves there whichever modules are loaded. False if nothing can. */
bool kernel_name_code(struct kernel *kernel, struct image *image, place_t place,
                      struct anchor *anchor);
/*
 * The same place as `anchor`, which kernel_name_code gave, by a name that needs no MOD: prefix.
 * If the module has none that will do, that is `anchor`.
 */
struct anchor kernel_drop_module_prefix(struct kernel *kernel, struct image *image,
                                        struct anchor anchor);
/* The name to give the kprobe PMU of perf_event_open: see kernel_pmu_may_refuse_prefix. */
struct anchor kernel_name_for_pmu(struct kernel *kernel, struct image *image, struct anchor anchor);
/* A place in vmlinux as an offset from the start of its text. False if that has no name. */
bool kernel_name_from_text(struct kernel *kernel, struct image *image, place_t place,
                           struct anchor *anchor);
#define NO_NAME_FOR_DATA                                                                           \
	"no symbol in its section has a name that is known to be unique among the kernel and its " \
	"modules"

/* Names data for @SYM, which takes no module prefix and whose offset may be negative. */
bool kernel_name_data(struct kernel *kernel, struct image *image, place_t place,
                      struct anchor *anchor);

/*
 * Resolves a probe's [MOD:]SYM+OFF as the kernel does, with all of its modules loaded or loading.
 */
enum refusal kernel_resolve(struct kernel *kernel, struct anchor anchor, enum probe_time time,
                            struct image_place *at);
