#include "store/columns.h"
#include "target/debug.h"
#include "target/target_state.h"

void image_corrupt(struct image *image, const char *what)
{
	db_corrupt(image_cache(image), "%s of %s %s", what, image->identity.name,
	           image->identity.build_id);
}

static uint32_t image_id(const struct image *image)
{
	return image->state->entry->id;
}

/* The chunk that `key` leads to, and its key as `first`. */
static struct chunk_span load_chunk(struct arena *arena, struct image *image, enum chunk_kind kind,
                                    uint64_t key)
{
	struct cache *cache = image_cache(image);
	struct chunk_span span = { 0 };
	struct bytes plain;
	sqlite3_stmt *row = db_query(cache,
	                             "SELECT key, packed FROM chunk WHERE image = ? AND kind = ? "
	                             "AND key <= ? ORDER BY key DESC",
	                             sql_int(image_id(image)), sql_int(kind),
	                             sql_int(MIN(key, (uint64_t)INT64_MAX)));

	if (!db_step(cache, row))
		return span;
	span.first = MIN(column_u64(row, 0), key);
	if (decompress_bytes(&cache->compressor, arena, column_bytes(row, 1), &plain))
		span.unpacked = chunk_unpack(kind, span.first, plain, arena);
	sqlite3_reset(row);
	if (!span.unpacked)
		image_corrupt(image, "a packed chunk");
	return span;
}

void *image_chunk_in(struct arena *arena, struct image *image, enum chunk_kind kind, uint64_t key)
{
	return load_chunk(arena, image, kind, key).unpacked;
}

/* The last key that leads to the same chunk as `key` does. */
static uint64_t span_end(struct image *image, enum chunk_kind kind, uint64_t key)
{
	uint64_t next = (uint64_t)db_integer(
		image_cache(image),
		"SELECT key FROM chunk WHERE image = ? AND kind = ? AND key > ? ORDER BY key",
		sql_int(image_id(image)), sql_int(kind), sql_int(MIN(key, (uint64_t)INT64_MAX)));

	return next > key ? next - 1 : UINT64_MAX;
}

static struct chunk_span find_span(struct image *image, enum chunk_kind kind, uint64_t key)
{
	struct arena *arena = target_arena(image->target);
	struct chunk_spans *spans = image->state->chunks[kind];
	size_t after = vec_upper_bound(&spans->sorted, first, key);

	if (after && key <= spans->sorted.items[after - 1].last)
		return spans->sorted.items[after - 1];

	struct chunk_span span = load_chunk(arena, image, kind, key);
	span.last = span_end(image, kind, key);
	vec_reserve_in(arena, &spans->sorted, 1);
	memmove(spans->sorted.items + after + 1, spans->sorted.items + after,
	        (spans->sorted.count++ - after) * sizeof(span));
	spans->sorted.items[after] = span;
	return span;
}

void *image_chunk(struct image *image, enum chunk_kind kind, uint64_t key)
{
	struct chunk_spans **spans = &image->state->chunks[kind];

	if (unlikely(!*spans))
		*spans = arena_new(target_arena(image->target), struct chunk_spans);
	else if (likely((*spans)->recent.first <= key && key <= (*spans)->recent.last))
		return (*spans)->recent.unpacked;
	(*spans)->recent = find_span(image, kind, key);
	return (*spans)->recent.unpacked;
}

u64_vec image_chunk_keys(struct image *image, enum chunk_kind kind)
{
	struct cache *cache = image_cache(image);
	u64_vec keys = { 0 };
	sqlite3_stmt *rows =
		db_query(cache, "SELECT key FROM chunk WHERE image = ? AND kind = ? ORDER BY key",
	                 sql_int(image_id(image)), sql_int(kind));

	while (db_step(cache, rows))
		vec_push_in(target_arena(image->target), &keys, column_u64(rows, 0));
	return keys;
}

bool image_body_row(struct image *image, uint32_t id, struct body_row *row)
{
	struct cache *cache = image_cache(image);
	sqlite3_stmt *found =
		db_query(cache, "SELECT unit, entry, instances FROM body WHERE id = ?",
	                 sql_int(body_key(image_id(image), id)));

	if (!db_step(cache, found)) {
		image_corrupt(image, "a function body");
		return false;
	}
	*row = read_body(found);
	return true;
}

struct bytes image_type_record(struct image *image, type_id id)
{
	struct cache *cache = image_cache(image);
	sqlite3_stmt *row = db_query(cache, "SELECT packed FROM type WHERE id = ?", sql_int(id));

	if (db_step(cache, row))
		return column_bytes_copy(target_arena(image->target), row, 0);
	image_corrupt(image, "a type");
	return (struct bytes){ 0 };
}

static bool has_definition(struct cache *cache, type_id tag)
{
	const type_id content_mask = ((type_id)1 << TAG_PREFIX_SHIFT) - 1;
	sqlite3_stmt *rows = db_query(cache, "SELECT packed FROM type WHERE id BETWEEN ? AND ?",
	                              sql_int(tag & ~content_mask), sql_int(tag | content_mask));
	bool found = false;

	while (db_step(cache, rows))
		found |= type_record_is_definition(
			(struct type_record){ .packed = column_bytes(rows, 0) });
	return found;
}

image_vec target_modules_defining(struct target *target, type_id tag)
{
	const struct snapshot *snapshot = target->snapshot;

	if (has_definition(snapshot->cache, tag) ||
	    (snapshot->scratch && has_definition(snapshot->scratch, tag)))
		return target_modules(target);
	return (image_vec){ 0 };
}
