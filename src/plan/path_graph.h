/* A function's blocks as %path sees them: which have a probe, and what lies between two that do. */
#pragma once

#include "kernel/verdict.h"
#include "query/basic_blocks.h"

enum block_probe {
	BLOCK_PROBED,
	BLOCK_SILENT,   /* it needs no probe, as it adds no line to any path */
	BLOCK_INFERRED, /* it is refused, but the blocks around it tell whether it ran */
	BLOCK_REFUSED,
};

struct path_graph {
	struct source_function function;
	basic_block_vec blocks;
	enum block_probe *probes; /* for each block */
	place_t *places;          /* for each, where its probe goes */
};

/* Lives as long as the target. `function` is as for function_blocks. */
const struct path_graph *path_graph_of(struct kernel *kernel, enum probe_time time,
                                       const struct source_function *function);

/* In place of a block's index. */
#define FUNCTION_RETURN UINT32_MAX

/* What ran between the probes of two blocks. */
struct route {
	bool exists;          /* if not, a hit was lost */
	block_line_vec lines; /* of the refused blocks on the way */
};

struct route find_route(const struct path_graph *graph, uint32_t from, uint32_t to,
                        struct arena *arena);
