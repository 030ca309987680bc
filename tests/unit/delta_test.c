/* Chunks as deltas: what any order of add, rm and copy must keep true, and corrupt references. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/similarity.h"
#include "base/str.h"
#include "similar_builds.h"
#include "store/chunks.h"
#include "store/db.h"
#include "store/inventory.h"
#include "store/transfer.h"
#include "store/verify.h"

enum {
	CONTENTS_SIZE = 40000
};

static struct arena arena;

static void assert_ok(struct error *error)
{
	if (error)
		fail_msg("%s", error->message);
}

static struct cache *new_cache(void)
{
	struct cache *cache;

	assert_ok(cache_open(NULL, CACHE_MEMORY, &cache));
	return cache;
}

static void add_build(struct cache *cache, const char *build_id, const char *contents)
{
	struct addition addition = { .facts = kernel_holding(&arena, build_id, contents) };

	assert_ok(cache_store(cache, &addition, 1));
}

static void remove_build(struct cache *cache, const char *build_id)
{
	CLEANUP(inventory_free) struct inventory inventory = { 0 };

	assert_ok(inventory_take(&inventory, cache, true));
	vec_for_each(item, &inventory.items)
		item->chosen = streq(item->image->identity.build_id, build_id);
	inventory_remove_chosen(&inventory);
	assert_ok(inventory_finish(&inventory));
}

/* NULL if a chunk is corrupt. */
static const char *contents_of(struct cache *cache, const char *build_id)
{
	CLEANUP(buffer_free) struct buffer all = { 0 };
	CLEANUP(arena_free) struct arena scratch = { 0 };
	chunk_vec chunks = load_chunks(cached_image_by_build_id(cache, &scratch, build_id), 0,
	                               MAX_CHUNK_KIND, &scratch);

	vec_for_each(chunk, &chunks) {
		struct bytes plain;

		if (!chunk_decompress(&cache->compressor, &scratch, chunk, &plain))
			return NULL;
		buffer_append(&all, plain.data, plain.size);
	}
	return arena_strdup(&arena, buffer_string(&all));
}

static bool is_sound(struct cache *cache)
{
	struct verification result = { 0 };

	cache_verify(cache, &result);
	arena_free(&result.arena);
	return !result.problems.count;
}

static int64_t blob_bytes(struct cache *cache)
{
	return db_integer(cache, "SELECT sum(length(packed)) FROM blob");
}

static struct bytes bytes_of(const char *text)
{
	return (struct bytes){ (const uint8_t *)text, strlen(text) };
}

static void the_strings_that_share_most_are_found_in_order(void **state)
{
	CLEANUP(similarity_free) struct similarity_index index = { 0 };
	const char *common = random_contents(&arena, 8000), *own[20];
	uint32_t found[3];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(own); i++) {
		own[i] = random_contents(&arena, 8000);
		similarity_add(&index, bytes_of(arena_printf(&arena, "%s%s", own[i], common)));
	}

	const char *mix =
		arena_printf(&arena, "%.3000s%s%s%.100s", own[4], common, own[11], own[2]);
	assert_int_equal(find_similar(&index, bytes_of(mix), found, 3), 2);
	assert_int_equal(found[0], 11);
	assert_int_equal(found[1], 4);
	assert_int_equal(find_similar(&index, bytes_of(common), found, 3), 0);
	assert_int_equal(find_similar(&index, bytes_of("short"), found, 3), 0);
}

static void chunks_that_start_elsewhere_take_two_bases(void **state)
{
	CLEANUP(cache_close_p) struct cache *cache = new_cache();
	const char *contents = random_contents(&arena, CONTENTS_SIZE);

	(void)state;
	add_build(cache, "aa", contents);

	int64_t first = blob_bytes(cache);
	add_build(cache, "bb", edited(&arena, contents + 2000));
	assert_true(db_integer(cache, "SELECT count(*) FROM chunk WHERE base2") > 5);
	assert_true(blob_bytes(cache) - first < first / 8);
}

static void unrelated_chunks_stay_whole(void **state)
{
	CLEANUP(cache_close_p) struct cache *cache = new_cache();

	(void)state;
	add_build(cache, "aa", random_contents(&arena, 3000));
	add_build(cache, "bb", random_contents(&arena, 3000));
	assert_int_equal(db_integer(cache, "SELECT count(*) FROM chunk WHERE base1"), 0);
}

static void repacking_streams_gives_the_same_frame(void **state)
{
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = &arena };

	(void)state;
	for (size_t count = 1; count <= MAX_STREAMS; count++) {
		struct bytes plain;

		for (size_t i = 0; i < count; i++)
			buffer_append_string(&writer.streams[i],
			                     random_text(&arena, i % 2 ? "01" : "abcdef", 0, 2000));

		struct chunk chunk = chunk_writer_finish(&writer, count, CHUNK_LINES, 0);
		assert_true(chunk_decompress(&writer.compressor, &arena, &chunk, &plain));

		struct chunk again = chunk_writer_repack(&writer, plain, CHUNK_LINES, 0);
		assert_int_equal(again.packed.size, chunk.packed.size);
		assert_memory_equal(again.packed.data, chunk.packed.data, chunk.packed.size);
	}
}

static void assert_no_chains_or_leaks(struct cache *cache)
{
	assert_false(db_integer(cache, "SELECT 1 FROM chunk WHERE base1 AND blob IN "
	                               "(SELECT base1 FROM chunk UNION SELECT base2 FROM chunk)"));
	assert_false(db_integer(cache,
	                        "SELECT id FROM blob EXCEPT SELECT blob FROM chunk "
	                        "EXCEPT SELECT base1 FROM chunk EXCEPT SELECT base2 FROM chunk"));
}

static void any_history_keeps_every_build_whole(void **state)
{
	static const char *const ids[] = { "a0", "a1", "a2", "a3", "a4" };
	CLEANUP(cache_close_p) struct cache *cache = new_cache();
	const char *latest = random_contents(&arena, CONTENTS_SIZE);
	const char *cached[ARRAY_SIZE(ids)] = { 0 };
	int64_t deltas_seen = 0;

	(void)state;
	for (int step = 0; step < 120; step++) {
		size_t build = random_below(ARRAY_SIZE(ids));

		if (cached[build]) {
			remove_build(cache, ids[build]);
			cached[build] = NULL;
		} else {
			cached[build] = latest = edited(&arena, latest);
			add_build(cache, ids[build], latest);
		}
		if (step % 10 == 9) {
			CLEANUP(cache_close_p) struct cache *from = cache;
			string_vec all = { (const char **)ids, ARRAY_SIZE(ids), 0 };

			cache = new_cache();
			assert_ok(cache_copy(cache, from, all, &(struct transfer_counts){ 0 }));
		}
		for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
			if (cached[i])
				assert_string_equal(contents_of(cache, ids[i]), cached[i]);
		assert_true(is_sound(cache));
		assert_no_chains_or_leaks(cache);
		deltas_seen += db_integer(cache, "SELECT count(*) FROM chunk WHERE base1");
	}
	assert_true(deltas_seen > 500);
}

static void a_wrong_base_is_noticed_or_harmless(void **state)
{
	const char *first = random_contents(&arena, CONTENTS_SIZE), *second = edited(&arena, first);
	int noticed = 0;

	(void)state;
	for (int round = 0; round < 60; round++) {
		CLEANUP(cache_close_p) struct cache *cache = new_cache();

		add_build(cache, "aa", first);
		add_build(cache, "bb", second);
		/* The ids are of whole blobs, of deltas, and of nothing. */
		db_script(cache,
		          arena_printf(&arena,
		                       "UPDATE chunk SET base%u = %u WHERE image = 2 AND key = 0",
		                       1 + random_below(2), random_below(25)));

		const char *read = contents_of(cache, "bb");
		assert_true(read ? streq(read, second) : !is_sound(cache));
		noticed += !read;

		add_build(cache, "cc", second);
		remove_build(cache, "aa");
		read = contents_of(cache, "bb");
		assert_true(read ? streq(read, second) : !is_sound(cache));
		remove_build(cache, "bb");
		assert_string_equal(contents_of(cache, "cc"), second);
		assert_true(is_sound(cache));
		assert_no_chains_or_leaks(cache);
	}
	assert_true(noticed > 30);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_strings_that_share_most_are_found_in_order),
		cmocka_unit_test(chunks_that_start_elsewhere_take_two_bases),
		cmocka_unit_test(unrelated_chunks_stay_whole),
		cmocka_unit_test(repacking_streams_gives_the_same_frame),
		cmocka_unit_test(any_history_keeps_every_build_whole),
		cmocka_unit_test(a_wrong_base_is_noticed_or_harmless),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(&arena);
	return failed;
}
