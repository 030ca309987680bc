/*
 * FUNC%path: probes on a function's entry, its blocks and its return, which a decoder folds into
 * one line a call. Each records the register that its frame address counts from, and that address
 * tells one call from another.
 */
#pragma once

#include "plan/arguments.h"
#include "plan/path_graph.h"

#define FRAME_FIELD "__frame"

enum path_role {
	PATH_ENTRY,
	PATH_BLOCK,
	PATH_RETURN
};

/* What one site is to its path. FRAME_FIELD is its first argument. */
struct path_point {
	enum path_role role;
	const struct path_graph *graph;
	uint32_t block; /* an index; FUNCTION_RETURN for a return */
	/* The frame address, less the field. If it is not known, the field is the stack pointer. */
	bool has_frame;
	int32_t frame_offset;
};

/* Fills planned->sites, with arguments and filters, from the entries of out-of-line bodies. */
MUST_CHECK struct error *plan_paths(const struct plan *plan, const site_vec *entries,
                                    struct planned_spec *planned, struct argument_pool *pool);

/* The last words of a site's event. */
const char *path_event_suffix(const struct path_point *point);
/* Whether an argument of a return is the plain result. */
bool is_path_result(const struct argument *argument);
