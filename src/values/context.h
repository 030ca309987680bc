/* What is known of the place where one probe fires: its function, frame and variables. */
#pragma once

#include "query/probe_kind.h"
#include "query/variables.h"
#include "values/operand.h"

struct probe_context {
	const struct arch *arch;
	const struct site *site;
	place_t place; /* where the probe fires: not the site's place if it was moved */
	enum probe_kind kind;
	struct arena *arena;

	struct location_view position; /* of the site, at which locations are looked up */
	/* Nothing of the out-of-line body has run yet, but for padding such as __fentry__. */
	bool is_body_entry;
	place_t body_entry;
	place_t padding_end;
	/* At a call, `site` and `place` are the callee's, whose stack is this much deeper. */
	unsigned unpushed_bytes;
	uint32_t unit;                /* or NO_UNIT */
	const struct scope *function; /* the site's outermost scope; NULL without debug info */
	visible_variable_vec locals;
};

struct probe_context probe_context_at(const struct site *site, place_t place, enum probe_kind kind,
                                      struct arena *arena);

bool built_by_clang(const struct probe_context *context);
/* rustc uses LLVM, so built_by_clang is true of its units too. */
bool built_by_rustc(const struct probe_context *context);
/*
 * Whether a location names a register that holds the variable, or its address, in only a part of
 * its range. gcc never tracks the address of a struct that is passed or returned by reference.
 */
bool is_untracked(const struct probe_context *context, struct c_type type,
                  const struct location *location);
/* Whether the body's stack frame is still being set up where the probe fires. */
bool is_in_prologue(const struct probe_context *context);
/* Whether the body has not made its frame yet, or has given it up again. */
bool has_no_frame(const struct probe_context *context);
/* Whether the stack pointer is not where the prologue left it, as when arguments are pushed. */
bool is_stack_displaced(const struct probe_context *context);
