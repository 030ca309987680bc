#include "store/deltas.h"

#include "base/similarity.h"
#include "store/db.h"

enum {
	DELTA_LEVEL = 3, /* zstd's; level 5 takes twice as long to save 5% */
	/* A chunk that has drifted further stays whole, and so becomes a base for later builds. */
	MAX_DELTA_PERCENT = 75,
};

struct base {
	uint64_t blob;
	struct bytes plain;
};

/* The blobs that can be bases for one kind of chunk. */
struct candidates {
	struct arena arena;
	VEC(struct base) bases;
	struct similarity_index index;
};

static void candidates_free(struct candidates *candidates)
{
	similarity_free(&candidates->index);
	arena_free(&candidates->arena);
}

/*
 * The cached build of the same name that is nearest in size, or 0. Sizes tell series and flavours
 * apart whatever the releases are called, and a debug file has no release.
 */
static uint32_t nearest_build(const struct cached_image *image)
{
	return (uint32_t)db_integer(
		image->cache,
		"SELECT id FROM image WHERE name = ? AND arch = ? AND id != ? "
		"AND EXISTS (SELECT 1 FROM chunk WHERE chunk.image = id) "
		"ORDER BY abs(symbol_count - ?) + abs(inline_count - ?), id DESC LIMIT 1",
		sql_text(image->identity.name), sql_text(image->identity.arch), sql_int(image->id),
		sql_int(image->symbol_count), sql_int(image->inline_count));
}

/*
 * A delta cannot be a base, so its own bases are taken instead. A corrupt blob is skipped, and left
 * for `verify` to report.
 */
static void load_candidates(struct cache *cache, uint32_t build, enum chunk_kind kind,
                            struct candidates *candidates)
{
	CLEANUP(map_free) struct map seen = { 0 };
	struct arena *arena = &candidates->arena;
	size_t total = 0;
	sqlite3_stmt *rows =
		db_query(cache, "SELECT " CHUNK_COLUMNS " FROM chunk WHERE image = ? AND kind = ?",
	                 sql_int(build), sql_int(kind));

	while (total < COMPRESS_LIMIT && db_step(cache, rows)) {
		struct chunk_blobs blobs = read_chunk_row(rows).blobs;

		blobs.bases[0] = blobs.bases[0] ?: blobs.own;
		for (size_t i = 0; i < MAX_BASES; i++) {
			struct base base = { .blob = blobs.bases[i] };

			if (!base.blob || !map_add(&seen, base.blob))
				continue;
			if (decompress_bytes(&cache->compressor, arena,
			                     load_blob(cache, base.blob, arena), &base.plain))
				vec_push_in(arena, &candidates->bases, base);
			total += base.plain.size;
		}
	}
	sqlite3_reset(rows);
	if (candidates->bases.count > 1)
		vec_for_each(base, &candidates->bases)
			similarity_add(&candidates->index, base->plain);
}

static void try_delta(struct compressor *compressor, const struct candidates *candidates,
                      struct new_chunk *new, struct arena *arena)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	CLEANUP(buffer_free) struct buffer joined = { 0 };
	struct chunk_blobs blobs = { 0 };
	uint32_t chosen[MAX_BASES] = { 0 };
	size_t count = candidates->bases.count;
	struct bytes plain;

	if (!count || !decompress_bytes(compressor, &scratch, new->chunk.packed, &plain))
		return;
	if (count > 1)
		count = find_similar(&candidates->index, plain, chosen, MAX_BASES);
	if (!count)
		return;
	/* The best goes last, where zstd's offsets to it are shortest. */
	for (size_t i = 0; i < count; i++) {
		const struct base *base = &candidates->bases.items[chosen[count - 1 - i]];

		blobs.bases[i] = base->blob;
		buffer_append(&joined, base->plain.data, base->plain.size);
	}
	compressor->level = DELTA_LEVEL;

	struct bytes delta = compress_delta(compressor, &scratch, plain, buffer_bytes(&joined));
	if (delta.size * 100 > new->chunk.packed.size * MAX_DELTA_PERCENT)
		return;
	new->chunk.packed = arena_copy_bytes(arena, delta);
	new->chunk.base_count = count;
	new->blobs = blobs;
}

static void make_deltas_of_kind(struct cache *cache, uint32_t build, new_chunk_vec chunks,
                                struct arena *arena)
{
	CLEANUP(candidates_free) struct candidates candidates = { 0 };
	bool are_all_stored = true;

	vec_for_each(new, &chunks) {
		new->blobs.own = find_blob(cache, new->chunk.packed);
		are_all_stored &= new->blobs.own != 0;
	}
	if (are_all_stored)
		return;
	load_candidates(cache, build, chunks.items[0].chunk.kind, &candidates);
	vec_for_each(new, &chunks)
		if (!new->blobs.own)
			try_delta(&cache->compressor, &candidates, new, arena);
}

void make_deltas(const struct cached_image *image, new_chunk_vec chunks, struct arena *arena)
{
	uint32_t build = nearest_build(image);

	for (size_t first = 0, end = 0; build && first < chunks.count; first = end) {
		while (end < chunks.count &&
		       chunks.items[end].chunk.kind == chunks.items[first].chunk.kind)
			end++;
		make_deltas_of_kind(image->cache, build,
		                    (new_chunk_vec){ chunks.items + first, end - first, 0 }, arena);
	}
}

bool expand_delta(struct chunk_writer *writer, struct chunk *chunk)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct bytes plain;

	if (!chunk_decompress(&writer->compressor, &scratch, chunk, &plain))
		return false;
	*chunk = chunk_writer_repack(writer, plain, chunk->kind, chunk->key);
	return true;
}
