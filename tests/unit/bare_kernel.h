/* A 6.12 kernel with no symbols, in memory, for tests of syntax alone. */
#pragma once

#include "kernel/features.h"
#include "target/snapshot.h"

/* It lives until the program ends. */
static struct kernel *bare_kernel(void)
{
	static struct cache *cache;
	static struct snapshot *snapshot;
	static struct kernel *kernel;
	struct image_facts facts = {
		.identity = { .build_id = "0123456789abcdef",
		              .arch = "x86_64",
		              .release = "6.12.0",
		              .name = "vmlinux",
		              .ranks = { [PART_SYMBOLS] = 1 } },
	};
	struct addition addition = { .path = "/vmlinux", .facts = &facts };
	target_vec targets = { 0 };

	if (kernel)
		return kernel;
	if (cache_open(NULL, CACHE_MEMORY, &cache) || cache_store(cache, &addition, 1))
		abort();
	snapshot = snapshot_open(cache, NULL);
	if (snapshot_select(snapshot, &(struct request){ 0 }, &targets))
		abort();
	kernel = kernel_of(targets.items[0]);
	return kernel;
}
