/*
 * Finds, among many byte strings, those that have most in common with another. It compares anchors:
 * short substrings that are sampled by their content, so that an insertion does not move the rest.
 */
#pragma once

#include "base/map.h"
#include "base/reader.h"

/* { 0 } is empty. */
struct similarity_index {
	struct map owners; /* of each anchor */
	uint32_t count;
};

/* The strings are numbered from 0 as they are added. Their bytes are not kept. */
void similarity_add(struct similarity_index *index, struct bytes string);
/*
 * Fills `numbers` with up to `limit` strings, the most similar first, and gives their count. Each
 * has a fair share of what `string` has in common with any.
 */
size_t find_similar(const struct similarity_index *index, struct bytes string, uint32_t *numbers,
                    size_t limit);
void similarity_free(struct similarity_index *index);
