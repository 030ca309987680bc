/* What `where` says about its answers: each note once for a kernel, however often it applies. */
#pragma once

#include "cli/lookup.h"

/* How often something happened, and to which reference first. */
struct occurrences {
	size_t count;
	const char *first;
};

/* Start with { 0 }. */
struct where_notes {
	size_t moved_probes;
	struct occurrences guessed_instructions, guessed_returns, mismatches;
	struct occurrences without_offset, without_kaslr;
	struct occurrences skipped_symbols, skipped_addresses;
	struct map without_lines; /* images */
};

void note_located(struct where_notes *notes, struct lookup *lookup, const struct located *located);
void note_symbolized(struct where_notes *notes, struct lookup *lookup,
                     const struct symbolized *result);
/* An optional reference that was not found. */
void note_skipped(struct where_notes *notes, const struct log_ref *ref);
/* Gives the notes that count occurrences, and frees the rest. */
void finish_notes(struct where_notes *notes, struct lookup *lookup);
