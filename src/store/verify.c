/* Each step is a transaction of its own, so that writers get their turn. */
#include "store/verify.h"

#include "base/str.h"
#include "facts/body_pack.h"
#include "store/columns.h"
#include "store/load.h"
#include "store/module_index.h"
#include "store/schema.h"
#include "store/type_walk.h"

static void take_problem(struct verification *result, struct error *error)
{
	if (error)
		vec_push_in(&result->arena, &result->problems,
		            arena_strdup(&result->arena, error->message));
	error_free(error);
}

static void check_pages(struct cache *cache, struct verification *result)
{
	cache_begin_read(cache);

	sqlite3_stmt *rows = db_query(cache, "PRAGMA main.integrity_check(10)");
	while (db_step(cache, rows)) {
		const char *text = column_text(rows, 0);
		const char *after_heading = strchr(text, '\n');
		if (after_heading)
			text = after_heading + 1;
		if (!streq(text, "ok"))
			vec_push_in(&result->arena, &result->problems,
			            arena_printf(&result->arena, "%s: the cache is corrupt: %.*s",
			                         cache->path, (int)strcspn(text, "\n"), text));
	}
	take_problem(result, cache_end(cache));
}

/* Other objects are the user's business: dbgidx runs neither views nor triggers. */
static void check_schema(struct cache *cache, struct verification *result)
{
	CLEANUP(cache_close_p) struct cache *model = db_open_blank();

	cache_begin_read(cache);
	db_script(model, schema_tables(cache->version));

	sqlite3_stmt *rows = db_query(
		model,
		"SELECT type, name, sql FROM sqlite_master WHERE type != 'view' AND sql > ''");
	while (db_step(model, rows))
		if (!db_integer(cache, "SELECT 1 FROM sqlite_master WHERE sql = ?",
		                sql_text(column_text(rows, 2))))
			cache_corrupt(cache, "%s %s is missing or changed", column_text(rows, 0),
			              column_text(rows, 1));
	take_problem(result, cache_error(model));
	take_problem(result, cache_end(cache));
}

#define REFERS_TO_NO_IMAGE(table, image) \
	table, "SELECT 1 FROM " table " WHERE " image " NOT IN (SELECT id FROM image)"

static void check_references(struct cache *cache, struct verification *result)
{
	static const struct {
		int since_version;
		const char *table;
		const char *sql;
	} checks[] = {
		{ 1, REFERS_TO_NO_IMAGE("path", "image") },
		{ 1, REFERS_TO_NO_IMAGE("binding", "module") },
		{ 1, REFERS_TO_NO_IMAGE("binding", "kernel") },
		{ 1, REFERS_TO_NO_IMAGE("section", "image") },
		{ 1, REFERS_TO_NO_IMAGE("symbol", "image") },
		{ 1, REFERS_TO_NO_IMAGE("function", "image") },
		{ 1, REFERS_TO_NO_IMAGE("file", "image") },
		{ 1, REFERS_TO_NO_IMAGE("body", "id >> 32") },
		{ 1, REFERS_TO_NO_IMAGE("chunk", "image") },
		{ 2, REFERS_TO_NO_IMAGE("part", "image") },
		{ 1, "image",
		  "SELECT 1 FROM image i WHERE NOT EXISTS (SELECT 1 FROM release WHERE "
		  "id = release_id AND (id = 0 OR release = i.release AND arch = i.arch))" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		cache_begin_read(cache);
		if (cache->version >= checks[i].since_version &&
		    db_first_integer(cache, db_bind(cache, checks[i].sql, NULL)))
			cache_corrupt(cache, "a row of table %s refers to nothing",
			              checks[i].table);
		take_problem(result, cache_end(cache));
	}
}

/* Of a kind that only a later dbgidx knows, the checksums are all that can be checked. */
static bool is_valid_chunk(struct cache *cache, const struct chunk *chunk)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct bytes plain;

	return chunk_decompress(&cache->compressor, &arena, chunk, &plain) &&
	       (!chunk_kind_is_known(chunk->kind) ||
	        chunk_unpack(chunk->kind, chunk->key, plain, &arena));
}

static bool is_valid_body(const struct image_facts *facts, uint32_t id)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct body *body = body_unpack(id, &facts->bodies.items[id], &arena);

	if (!body)
		return false;
	vec_for_each(instance, &body->instances)
		if (instance->call_file != NO_FILE && instance->call_file >= facts->files.count)
			return false;
	return true;
}

/* What is wrong with an image, its types aside; or NULL. */
static const char *find_corruption(const struct cached_image *image,
                                   const struct image_facts *facts)
{
	const char *part = corrupt_part(image, facts);

	if (part)
		return part;
	vec_for_each(chunk, &facts->chunks)
		if (!is_valid_chunk(image->cache, chunk))
			return "a packed chunk";
	for (uint32_t id = 0; id < facts->bodies.count; id++)
		if (!is_valid_body(facts, id))
			return "a function body";
	return NULL;
}

static void check_batch(struct cache *cache, cached_image_vec planned, struct verification *result)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(type_walk_free) struct type_walk walk = { .cache = cache };
	cached_image_vec batch = { 0 };

	cache_begin_read(cache);
	vec_for_each(image, &planned) {
		struct cached_image *now =
			cached_image_by_build_id(cache, &arena, (*image)->identity.build_id);
		if (now)
			vec_push_in(&arena, &batch, now);
	}

	const struct image_facts *facts = load_facts(batch, &arena);
	for (size_t i = 0; i < batch.count && !cache->error; i++) {
		const struct identity *identity = &facts[i].identity;
		const char *corruption = find_corruption(batch.items[i], &facts[i]);
		if (corruption)
			cached_image_corrupt(batch.items[i], corruption);
		vec_for_each(chunk, &facts[i].chunks)
			type_walk_chunk(&walk, chunk);
		take_problem(result, cache_error(cache));
		result->kernels += identity->kind == IMAGE_KERNEL;
		result->modules += identity->kind == IMAGE_MODULE;
	}
	module_index_check(cache, batch);
	take_problem(result, cache_end(cache));
}

void cache_verify(struct cache *cache, struct verification *result)
{
	check_schema(cache, result);
	if (!result->problems.count)
		check_pages(cache, result);
	if (result->problems.count)
		return;
	check_references(cache, result);
	cache_begin_read(cache);

	cached_image_vec images = cached_images(cache, &result->arena);
	take_problem(result, cache_end(cache));
	for (size_t done = 0; done < images.count;) {
		cached_image_vec batch = { images.items + done, images.count - done, 0 };
		batch.count = batch_length(batch);
		check_batch(cache, batch, result);
		done += batch.count;
	}
}
