/* The reverse of a probe: from definitions, addresses and logs back to the source. */
#pragma once

#include "query/locate.h"
#include "query/symbolize.h"

/*
 * As symbol_refs_in_line, but a line may also be a kprobe definition, whose place it mentions. Only
 * a malformed definition is an error.
 */
MUST_CHECK struct error *where_read_line(struct log_state *log, const char *line, bool is_indented,
                                         struct arena *arena, symbol_ref_vec *mentions);

/* What a mention means. { 0 } is ready, and one can be set again and again. */
struct answer {
	const struct symbol_ref *mention;
	struct site site;
	struct symbol_offset shown; /* as the kernel prints it: a return address stays one */
	uint32_t probe_shift;       /* how far the kernel moves a probe here, past an endbr64 */
	frame_vec stack;
	frame_vec entered; /* for definitions only: see entered_functions */
};

/* A definition's site is where the kernel puts the probe; any other is the place itself. */
void answer_set(struct answer *answer, const struct symbol_ref *mention, struct located located);
void answer_free(struct answer *answer);
