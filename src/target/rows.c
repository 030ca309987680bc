#include "store/chunks.h"
#include "target/target_state.h"

void image_corrupt(struct image *image, const char *what)
{
	cached_image_corrupt(image->state->cached, what);
}

void *image_chunk_in(struct arena *arena, struct image *image, enum chunk_kind kind, uint64_t key)
{
	return read_chunk(image->state->cached, kind, key, arena).unpacked;
}

static struct chunk_span find_span(struct image *image, enum chunk_kind kind, uint64_t key)
{
	struct arena *arena = target_arena(image->target);
	struct chunk_spans *spans = image->state->chunks[chunk_number(kind)];
	size_t after = vec_upper_bound(&spans->sorted, first, key);

	if (after && key <= spans->sorted.items[after - 1].last)
		return spans->sorted.items[after - 1];

	struct found_chunk found = read_chunk(image->state->cached, kind, key, arena);
	uint64_t next = next_chunk_key(image->state->cached, kind, key);
	struct chunk_span span = { found.key, next > key ? next - 1 : UINT64_MAX, found.unpacked };
	vec_reserve_in(arena, &spans->sorted, 1);
	memmove(spans->sorted.items + after + 1, spans->sorted.items + after,
	        (spans->sorted.count++ - after) * sizeof(span));
	spans->sorted.items[after] = span;
	return span;
}

void *image_chunk(struct image *image, enum chunk_kind kind, uint64_t key)
{
	struct chunk_spans **spans = &image->state->chunks[chunk_number(kind)];

	if (unlikely(!*spans))
		*spans = arena_new(target_arena(image->target), struct chunk_spans);
	else if (likely((*spans)->recent.first <= key && key <= (*spans)->recent.last))
		return (*spans)->recent.unpacked;
	(*spans)->recent = find_span(image, kind, key);
	return (*spans)->recent.unpacked;
}

u64_vec image_chunk_keys(struct image *image, enum chunk_kind kind)
{
	return chunk_keys(image->state->cached, kind, target_arena(image->target));
}

table image_rows_with_key(struct image *image, enum chunk_kind kind, uint64_t key)
{
	const table *rows = image_chunk(image, kind, key);

	if (!rows)
		return (table){ 0 };

	size_t end = vec_upper_bound(rows, key, key);
	size_t first = end;
	while (first && rows->items[first - 1].key == key)
		first--;
	return (table){ .items = rows->items + first, .count = end - first };
}
