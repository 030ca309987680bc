/* The back end of `where`: symbolizes addresses, kprobe definitions and kernel logs. */
#pragma once

#include "lookup/kernel_log.h"
#include "query/locate.h"
#include "query/symbolize.h"

/*
 * As symbol_refs_in_line, but a line may also be a kprobe definition, which refers to its place.
 * Only a malformed definition is an error.
 */
MUST_CHECK struct error *where_read_line(struct log_state *log, const char *line, bool is_indented,
                                         struct arena *arena, symbol_ref_vec *refs);

/* One reference, symbolized. Start with { 0 }; it can be reused for the next reference. */
struct symbolized {
	const struct symbol_ref *ref;
	struct site site;
	struct symbol_offset
		shown;        /* as %pS prints it: a return address is not moved to its call */
	uint32_t probe_shift; /* how far the kernel moves a probe here, past an endbr64 */
	frame_vec stack;
	frame_vec entered; /* for definitions only: see entered_functions */
};

/* `at` is from locate_symbol_ref. A definition is symbolized where the kernel puts its probe. */
void symbolize_ref(struct symbolized *result, const struct symbol_ref *ref, struct image_place at);
void symbolized_free(struct symbolized *result);
