/* Kernels with no symbols, in memory, for tests of syntax alone. */
#pragma once

#include "kernel/features.h"
#include "target/snapshot.h"

enum bare_release {
	BARE_5_10,
	BARE_6_12,
	BARE_7_3,
	BARE_RELEASE_COUNT
};

/* It lives until the program ends. */
static inline struct kernel *bare_kernel_of(enum bare_release release)
{
	static const char *const releases[BARE_RELEASE_COUNT] = { "5.10.0", "6.12.0", "7.3.0" };
	static struct bare {
		struct cache *cache;
		struct snapshot *snapshot;
		struct kernel *kernel;
	} made[BARE_RELEASE_COUNT];
	struct bare *bare = &made[release];
	struct image_facts facts = {
		.identity = { .build_id = "0123456789abcdef",
		              .arch = "x86_64",
		              .release = releases[release],
		              .name = "vmlinux",
		              .ranks = { [PART_SYMBOLS] = 1 } },
	};
	struct addition addition = { .path = "/vmlinux", .facts = &facts };
	target_vec targets = { 0 };

	if (bare->kernel)
		return bare->kernel;
	if (cache_open(NULL, CACHE_MEMORY, &bare->cache) || cache_store(bare->cache, &addition, 1))
		abort();
	bare->snapshot = snapshot_open(bare->cache, NULL, (string_vec){ 0 });
	if (snapshot_select(bare->snapshot, &(struct request){ 0 }, &targets))
		abort();
	bare->kernel = kernel_of(targets.items[0]);
	return bare->kernel;
}

static inline struct kernel *bare_kernel(void)
{
	return bare_kernel_of(BARE_6_12);
}
