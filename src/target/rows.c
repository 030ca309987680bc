#include <string.h>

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

/* Whether target_forget_code drops a kind. Nothing that is kept may point into one of these. */
static bool is_about_code(enum chunk_kind kind)
{
	return kind == CHUNK_LINES || kind == CHUNK_SCOPES || kind == CHUNK_FRAMES ||
	       kind == CHUNK_CODE || kind == CHUNK_JUMPS || kind == CHUNK_GLOBALS ||
	       kind == CHUNK_DUPLICATED_ENTRIES || kind == CHUNK_TAGS;
}

static struct arena *arena_for(struct target *target, enum chunk_kind kind)
{
	return is_about_code(kind) ? &target->code_arena : target_arena(target);
}

void target_forget_code(struct target *target)
{
	if (target->code_arena.size < KEPT_BYTES)
		return;
	vec_for_each(spans, &target->code_spans)
		**spans = NULL;
	target->code_spans.count = 0;
	arena_free(&target->code_arena);
}

static struct chunk_span find_span(struct image *image, enum chunk_kind kind, uint64_t key)
{
	struct arena *arena = arena_for(image->target, kind);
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

	if (unlikely(!*spans)) {
		*spans = arena_new(arena_for(image->target, kind), struct chunk_spans);
		if (is_about_code(kind))
			vec_push(&image->target->code_spans, spans);
	} else if (likely((*spans)->recent.first <= key && key <= (*spans)->recent.last)) {
		return (*spans)->recent.unpacked;
	}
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

/* A vector of any row that begins with its place. */
typedef VEC(uint8_t) row_vec;

static place_t row_place(const row_vec *rows, size_t row_size, size_t index)
{
	return *(const place_t *)(rows->items + index * row_size);
}

static size_t count_rows_before(const row_vec *rows, size_t row_size, place_t place)
{
	size_t low = 0, high = rows->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (row_place(rows, row_size, middle) < place)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void *image_rows_in(struct image *image, enum chunk_kind kind, size_t row_size, struct range range,
                    struct arena *arena, size_t *count)
{
	AUTO_VEC VEC(struct bytes) pieces = { 0 };

	*count = 0;
	/* From the end, as a chunk leads to the one before it but not to the one after. */
	while (range.start < range.end) {
		const void *chunk = image_chunk(image, kind, range.end - 1);
		row_vec rows;

		if (!chunk)
			break;
		/* Copied, because each vector is a type of its own. */
		memcpy(&rows, chunk, sizeof(rows));

		size_t first = count_rows_before(&rows, row_size, range.start);
		size_t end = count_rows_before(&rows, row_size, range.end);
		if (!end)
			break;
		*count += end - first;
		range.end = row_place(&rows, row_size, 0);
		if (!pieces.count && range.end <= range.start)
			return rows.items + first * row_size;
		vec_push(&pieces, { rows.items + first * row_size, (end - first) * row_size });
	}

	uint8_t *joined = arena_alloc(arena, *count, row_size), *next = joined;
	for (size_t i = pieces.count; i--;)
		next = mempcpy(next, pieces.items[i].data, pieces.items[i].size);
	return joined;
}
