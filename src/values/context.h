/* Where one probe stands when it reads its arguments. */
#pragma once

#include "kernel/features.h"
#include "query/variables.h"
#include "values/operand.h"

struct probe_context {
	struct kernel *kernel;
	const struct site *site;
	place_t place; /* where the probe fires */
	bool is_return;
	struct arena *arena;

	struct location_view position; /* of the site, at which locations are looked up */
	/* Nothing of the out-of-line body has run yet, but for padding such as __fentry__. */
	bool is_body_entry;
	place_t body_entry;
	place_t padding_end;
	uint32_t unit;                /* or NO_UNIT */
	const struct scope *function; /* the site's outermost scope; NULL without debug info */
	visible_variable_vec locals;
};

struct probe_context probe_context_at(struct kernel *kernel, const struct site *site, place_t place,
                                      bool is_return, struct arena *arena);

bool built_by_clang(const struct probe_context *context);
/* Whether the body's stack frame is still being set up where the probe fires. */
bool is_in_prologue(const struct probe_context *context);
/* Whether the body has not made its frame yet, or has given it up again. */
bool has_no_frame(const struct probe_context *context);
/* Whether the stack pointer is away from the bottom of the whole frame, as for a call's arguments.
 */
bool is_stack_displaced(const struct probe_context *context);

struct operand register_operand(const struct probe_context *context, unsigned dwarf_number);
/* A location's pieces, as this probe can read them. `image` is the one that has the location. */
operand_vec location_operands(const struct probe_context *context, struct image *image,
                              const struct location *location);
