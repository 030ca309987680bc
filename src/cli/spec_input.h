/* Specs from the command line and from files, for the commands that take them. */
#pragma once

#include "cli/selection.h"
#include "plan/spec.h"

struct spec_origin {
	const char *file; /* NULL: the command line */
	size_t line;
};

/* { 0 } is empty. All of it is in `arena`. */
struct spec_input {
	struct arena arena;
	spec_vec specs; /* includes those that do not parse */
	VEC(struct spec_origin) origins;
	enum exit_status status; /* the worst that was reported */
};

/* Both report any error, and continue. */
void add_spec_operand(struct spec_input *input, const char *text);
void add_spec_file(struct spec_input *input, const char *path);

/* Appends what a message about a spec starts with: "SPEC", or "FILE:LINE: SPEC". */
void append_spec_label(struct buffer *out, const struct spec_input *input, size_t index);

/* Adds the MOD: of each spec. That of an optional one must not rule a kernel out. */
void select_by_specs(struct selection *selection, const struct spec_input *input);
void spec_input_free(struct spec_input *input);
