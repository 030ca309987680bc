/*
 * Two builds of a kernel or module have few equal chunks, but many that differ in a few bytes. Such
 * a chunk is stored as a delta against blobs of the build that was cached first: its bases.
 *
 * A base is never a delta, so a read takes at most 1 + MAX_BASES blobs however many builds there
 * are. A base can outlive its own image: see orphans.h.
 */
#pragma once

#include "facts/streams.h"
#include "store/chunks.h"

/*
 * Turns those of an image's whole chunks into deltas for which that pays. They are sorted by kind,
 * and not inserted yet. The new bytes are the arena's.
 */
void make_deltas(const struct cached_image *image, new_chunk_vec chunks, struct arena *arena);

/* Makes a loaded delta whole, in the writer's arena. False if it is corrupt. */
MUST_CHECK bool expand_delta(struct chunk_writer *writer, struct chunk *chunk);
