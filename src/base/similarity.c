#include "base/similarity.h"

#include <endian.h>

#include "base/vec.h"

enum {
	SAMPLE_BITS = 6, /* one position in 64 is an anchor */
	FAIR_SHARE = 8,  /* an eighth of the votes of the most similar string */
};

#define SEVERAL_OWNERS UINT64_MAX

/* The caller frees them. */
static u64_vec anchors_of(struct bytes string)
{
	u64_vec anchors = { 0 };
	uint64_t window;

	for (size_t at = 0; at + sizeof(window) <= string.size; at++) {
		memcpy(&window, string.data + at, sizeof(window));
		/* Not 0, which would sample every byte of a run of zeros. */
		if (unlikely(le64toh(window) * 0x9e3779b97f4a7c15 >> (64 - SAMPLE_BITS) == 1))
			vec_push(&anchors, window);
	}
	return anchors;
}

void similarity_add(struct similarity_index *index, struct bytes string)
{
	AUTO_VEC u64_vec anchors = anchors_of(string);
	uint64_t owner = ++index->count;

	vec_for_each(anchor, &anchors)
		map_prefetch(&index->owners, *anchor);
	vec_for_each(anchor, &anchors) {
		union map_value *known = map_slot(&index->owners, *anchor);
		known->number = known->number && known->number != owner ? SEVERAL_OWNERS : owner;
	}
}

/* How many of the string's anchors each owner has. An anchor that several have tells nothing. */
static struct map count_votes(const struct similarity_index *index, struct bytes string)
{
	AUTO_VEC u64_vec anchors = anchors_of(string);
	struct map votes = { 0 };

	vec_for_each(anchor, &anchors)
		map_prefetch(&index->owners, *anchor);
	vec_for_each(anchor, &anchors) {
		uint64_t owner = map_get(&index->owners, *anchor).number;
		if (owner && owner != SEVERAL_OWNERS)
			map_slot(&votes, owner)->number++;
	}
	return votes;
}

static int compare_votes(const void *left, const void *right)
{
	const struct map_entry *a = left, *b = right;

	return COMPARE(b->value.number, a->value.number) ?: COMPARE(a->key, b->key);
}

size_t find_similar(const struct similarity_index *index, struct bytes string, uint32_t *numbers,
                    size_t limit)
{
	CLEANUP(map_free) struct map votes = count_votes(index, string);
	AUTO_VEC VEC(struct map_entry) ranked = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < votes.capacity; i++)
		if (votes.entries[i].value.number)
			vec_push(&ranked, votes.entries[i]);
	vec_sort(&ranked, compare_votes);
	vec_for_each(entry, &ranked)
		if (count < limit &&
		    entry->value.number * FAIR_SHARE >= ranked.items[0].value.number)
			numbers[count++] = (uint32_t)entry->key - 1;
	return count;
}

void similarity_free(struct similarity_index *index)
{
	map_free(&index->owners);
}
