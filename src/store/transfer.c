/*
 * Images are read back into facts and stored as `add` stores them, a batch at a time. Only one of
 * the two caches is locked at any moment, so merges in opposite directions cannot deadlock.
 */
#include "store/transfer.h"

#include "store/builds.h"
#include "store/deltas.h"
#include "store/load.h"
#include "store/parts.h"
#include "store/store.h"
#include "store/type_walk.h"

struct path_row {
	const char *build_id;
	const char *path;
	uint64_t generation;
};

/* One batch, between the two caches. */
struct transfer_batch {
	struct arena arena;
	VEC(struct addition) additions;
	type_record_vec types;
	VEC(struct path_row) paths;
	VEC(struct module_binding) bindings;
	build_vec source_builds; /* of a cache that is merged; none for a copy */
};

static void batch_free(struct transfer_batch *batch)
{
	arena_free(&batch->arena);
}

/* A module's release was enough to find its kernel there, but the receiver may have several. */
static string_vec kernels_of(struct transfer_batch *batch, const struct cached_image *image)
{
	struct arena *arena = &batch->arena;
	string_vec kernels = module_bindings(image, arena);

	if (kernels.count || image->identity.kind != IMAGE_MODULE)
		return kernels;
	vec_for_each(build, &batch->source_builds)
		if (build->kernel && module_membership(build, image, arena) == MEMBERSHIP_CERTAIN)
			vec_push_in(arena, &kernels, build->kernel->identity.build_id);
	return kernels;
}

static void read_links(struct transfer_batch *batch, const struct cached_image *image)
{
	struct arena *arena = &batch->arena;
	const char *build_id = image->identity.build_id;
	string_vec kernels = kernels_of(batch, image);
	sqlite3_stmt *rows =
		db_query(image->cache, "SELECT path, generation FROM path WHERE image = ?",
	                 sql_int(image->id));

	while (db_step(image->cache, rows))
		vec_push_in(arena, &batch->paths,
		            { build_id, arena_strdup(arena, column_text(rows, 0)),
		              column_u32(rows, 1) });
	vec_for_each(kernel, &kernels)
		vec_push_in(arena, &batch->bindings, { *kernel, build_id });
}

static void read_identity(struct transfer_batch *batch, const struct cached_image *image)
{
	struct image_facts *facts = arena_new(&batch->arena, struct image_facts);

	facts->identity = image->identity;
	memset(facts->identity.ranks, 0, sizeof(facts->identity.ranks));
	vec_push_in(&batch->arena, &batch->additions, { .facts = facts, .completes = true });
}

static void read_facts(struct transfer_batch *batch, struct cache *from, cached_image_vec images)
{
	struct image_facts *facts = load_facts(images, &batch->arena);
	CLEANUP(type_walk_free) struct type_walk walk = { .cache = from, .arena = &batch->arena };
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = &batch->arena };

	for (size_t i = 0; i < images.count; i++) {
		const char *part = corrupt_part(images.items[i], &facts[i]);
		if (part)
			cached_image_corrupt(images.items[i], part);
		vec_for_each(chunk, &facts[i].chunks) {
			/* The receiver may lack the bases, or have better ones. */
			if (chunk->base_count && !expand_delta(&writer, chunk))
				cached_image_corrupt(images.items[i], "a packed chunk");
			type_walk_chunk(&walk, chunk);
		}
		vec_push_in(&batch->arena, &batch->additions, { .facts = &facts[i] });
	}
	batch->types = walk.records;
}

/* `stored` has the receiver's image, or NULL, for each of `images`. */
static struct error *read_batch(struct transfer_batch *batch, struct cache *from,
                                cached_image_vec images, struct cached_image *const *stored)
{
	cached_image_vec needed = { 0 };

	cache_begin_read(from);
	for (size_t i = 0; i < images.count; i++) {
		/* It may have changed or gone since the batches were planned. */
		struct cached_image *image = cached_image_by_build_id(
			from, &batch->arena, images.items[i]->identity.build_id);
		if (!image)
			continue;
		read_links(batch, image);
		if (!stored[i] || has_any_better_part(&image->identity, &stored[i]->identity))
			vec_push_in(&batch->arena, &needed, image);
		else
			read_identity(batch, image);
	}
	read_facts(batch, from, needed);
	return cache_end(from);
}

/* Generations are copied as they are, so neither cache's build supersedes the other's by chance. */
static void store_path(struct cache *to, const struct path_row *row)
{
	db_run(to,
	       "INSERT INTO path SELECT id, ?, ? FROM image WHERE build_id = ? "
	       "ON CONFLICT (image, path) DO UPDATE SET generation = excluded.generation "
	       "WHERE generation < excluded.generation",
	       sql_text(row->path), sql_int(row->generation), sql_text(row->build_id));
}

static struct error *write_batch(struct transfer_batch *batch, struct cache *to)
{
	cache_begin_write(to);
	store_additions(to, batch->additions.items, batch->additions.count);
	insert_type_records(to, batch->types);
	vec_for_each(path, &batch->paths)
		store_path(to, path);
	vec_for_each(binding, &batch->bindings)
		store_binding(to, binding);
	return cache_end(to);
}

/* An image that `rm` took from the receiver meanwhile counts as known, as it was just before. */
static void count_outcomes(const struct transfer_batch *batch, struct transfer_counts *counts)
{
	vec_for_each(addition, &batch->additions) {
		if (addition->outcome == ADDITION_NEW)
			counts->added++;
		else if (addition->outcome == ADDITION_UPGRADED)
			counts->upgraded++;
		else
			counts->known++;
	}
}

static struct error *with_kind(struct error *error, enum error_kind kind)
{
	if (error)
		error->kind = kind;
	return error;
}

struct transfer {
	struct cache *to;
	struct cache *from;
	enum error_kind source_error_kind;
	struct transfer_counts *counts;
	build_vec source_builds;
};

static struct error *copy_batch(const struct transfer *transfer, cached_image_vec images)
{
	CLEANUP(batch_free)
	struct transfer_batch batch = { .source_builds = transfer->source_builds };
	struct cached_image **stored =
		arena_array(&batch.arena, struct cached_image *, images.count);

	cache_begin_read(transfer->to);
	for (size_t i = 0; i < images.count; i++)
		stored[i] = cached_image_by_build_id(transfer->to, &batch.arena,
		                                     images.items[i]->identity.build_id);
	TRY(cache_end(transfer->to));
	TRY(with_kind(read_batch(&batch, transfer->from, images, stored),
	              transfer->source_error_kind));
	TRY(write_batch(&batch, transfer->to));
	count_outcomes(&batch, transfer->counts);
	return NULL;
}

/*
 * Ends the transaction in which the images were read. Kernels go first, because a module can be
 * bound only to a kernel that is cached.
 */
static struct error *copy_images(const struct transfer *transfer, cached_image_vec images)
{
	AUTO_VEC cached_image_vec ordered = { 0 };

	TRY(with_kind(cache_end(transfer->from), transfer->source_error_kind));
	for (enum image_kind kind = IMAGE_KERNEL; kind <= IMAGE_MODULE; kind++)
		vec_for_each(image, &images)
			if ((*image)->identity.kind == kind)
				vec_push(&ordered, *image);
	for (size_t done = 0; done < ordered.count;) {
		cached_image_vec next = { ordered.items + done, ordered.count - done, 0 };
		next.count = batch_length(next);
		TRY(copy_batch(transfer, next));
		done += next.count;
	}
	return NULL;
}

struct error *cache_copy(struct cache *to, struct cache *from, string_vec build_ids,
                         struct transfer_counts *counts)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	cached_image_vec images = { 0 };

	cache_begin_read(from);
	vec_for_each(build_id, &build_ids) {
		struct cached_image *image = cached_image_by_build_id(from, &arena, *build_id);
		if (image)
			vec_push_in(&arena, &images, image);
	}
	return copy_images(&(struct transfer){ to, from, ERROR_CACHE, counts, { 0 } }, images);
}

struct error *cache_merge(struct cache *cache, const char *path, struct transfer_counts *counts)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(cache_close_p) struct cache *from = NULL;

	TRY(with_kind(cache_open(path, CACHE_READ, &from), ERROR_INPUT));
	cache_begin_read(from);

	build_vec builds = cached_builds(from, &arena);
	return copy_images(&(struct transfer){ cache, from, ERROR_INPUT, counts, builds },
	                   cached_images(from, &arena));
}
