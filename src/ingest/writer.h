/*
 * The only code that stores facts. They are queued, and the worker that fills a batch stores it
 * while the others go on indexing.
 */
#pragma once

#include "ingest/state.h"

struct submission {
	struct origin origin;
	struct build_state *build;
	struct image_facts *facts; /* on the heap; the writer frees it */
	struct identity offered;   /* all that the file holds; its strings belong to `facts` */
	uint64_t weight;           /* the bytes that were indexed */
};

struct writer *writer_new(struct ingest_state *state);
void writer_free(struct writer *writer);

void writer_submit(struct writer *writer, struct submission submission);
/* Stores what is queued. No worker may be running. */
void writer_flush(struct writer *writer);

void facts_free(struct image_facts *facts);
DEFINE_CLEANUP(struct image_facts *, facts_free)
