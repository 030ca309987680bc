/* Storing: failed and interrupted writes, a concurrent rm, and the forms that rows take. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/memory.h"
#include "cache_file.h"
#include "facts/body_pack.h"
#include "random.h"
#include "similar_builds.h"
#include "store/db.h"
#include "store/inventory.h"
#include "store/page_order.h"
#include "store/verify.h"

enum {
	DIED = 9
};

static struct arena arena;

static int empty_cache(void **state)
{
	(void)state;
	return truncate(path, 0);
}

static struct image_facts *kernel_facts(const char *build_id, uint32_t symbols)
{
	struct image_facts *facts = arena_new(&arena, struct image_facts);

	facts->identity = (struct identity){ .build_id = build_id,
		                             .arch = "x86_64",
		                             .release = build_id,
		                             .name = "vmlinux",
		                             .ranks[PART_SYMBOLS] = 1 };
	for (uint32_t i = 0; i < symbols; i++)
		vec_push_in(&arena, &facts->symbols,
		            { .name = arena_printf(&arena, "symbol_%08u", i),
		              .place = place_in(1, i) });
	return facts;
}

static struct error *store(struct cache *cache, const struct image_facts *facts)
{
	return cache_store(cache, &(struct addition){ .path = "/vmlinux", .facts = facts }, 1);
}

static struct error *remove_all(struct cache *cache)
{
	CLEANUP(inventory_free) struct inventory inventory = { 0 };

	TRY(inventory_take(&inventory, cache, true));
	vec_for_each(item, &inventory.items)
		item->chosen = true;
	inventory_remove_chosen(&inventory);
	return inventory_finish(&inventory);
}

static size_t sound_kernels(void)
{
	CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_READ);
	struct verification result = { 0 };

	cache_verify(cache, &result);
	if (result.problems.count)
		fail_msg("%s", result.problems.items[0]);
	arena_free(&result.arena);
	return result.kernels;
}

static struct {
	int writes_left;
	bool dies;
} disk;

static ssize_t faulty_write(int file, const void *data, size_t size, off_t offset)
{
	if (disk.writes_left-- > 0)
		return pwrite(file, data, size, offset);
	if (disk.dies)
		_exit(DIED);
	errno = ENOSPC;
	return -1;
}

static struct error *add_job(struct cache *cache)
{
	return store(cache, kernel_facts("bb", 500));
}

static _Noreturn void run_on_faulty_disk(struct error *(*job)(struct cache *))
{
	sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
	struct cache *cache;

	vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)faulty_write);
	vfs->xSetSystemCall(vfs, "pwrite", (sqlite3_syscall_ptr)faulty_write);

	struct error *error = cache_open(path, CACHE_WRITE, &cache);
	if (!error)
		error = job(cache);
	if (error && (error->kind != ERROR_CACHE || !strstr(error->message, strerror(ENOSPC))))
		abort();
	_exit(error != NULL);
}

/* Allows one more write each time until the job succeeds; until then, nothing may change. */
static void break_every_write(struct error *(*job)(struct cache *), size_t before, size_t after)
{
	for (int allowed = 0;; allowed++) {
		int status;
		pid_t child = fork();

		disk.writes_left = allowed;
		if (child == 0)
			run_on_faulty_disk(job);
		assert_int_equal(waitpid(child, &status, 0), child);
		assert_true(WIFEXITED(status));
		assert_int_equal(sound_kernels(), WEXITSTATUS(status) ? before : after);
		if (WEXITSTATUS(status) == 0) {
			assert_true(allowed > 0);
			return;
		}
	}
}

static const char *shared_contents;

static struct error *add_deltas(struct cache *cache)
{
	return store(cache, kernel_holding(&arena, "dd", edited(&arena, shared_contents)));
}

static struct error *remove_bases(struct cache *cache)
{
	CLEANUP(inventory_free) struct inventory inventory = { 0 };

	TRY(inventory_take(&inventory, cache, true));
	inventory.items.items[0].chosen = true;
	inventory_remove_chosen(&inventory);
	return inventory_finish(&inventory);
}

static int64_t count_deltas(void)
{
	CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_READ);

	return db_integer(cache, "SELECT count(*) FROM chunk WHERE base1");
}

static void break_every_write_of_deltas(void)
{
	struct cache *cache = open_cache(CACHE_WRITE);

	shared_contents = random_contents(&arena, 20000);
	assert_ok(store(cache, kernel_holding(&arena, "cc", shared_contents)));
	cache_close(cache);
	break_every_write(add_deltas, 1, 2);
	assert_true(count_deltas() > 0);
	break_every_write(remove_bases, 2, 1);
	assert_int_equal(count_deltas(), 0);
}

static void a_full_disk_at_any_write_loses_nothing(void **state)
{
	(void)state;
	disk.dies = false;
	break_every_write(add_job, 0, 1);
	break_every_write(remove_all, 1, 0);
	break_every_write_of_deltas();
}

static void death_at_any_write_loses_nothing(void **state)
{
	(void)state;
	disk.dies = true;
	break_every_write(add_job, 0, 1);
	break_every_write(remove_all, 1, 0);
	break_every_write_of_deltas();
}

static void half_an_image_is_not_stored_after_a_concurrent_rm(void **state)
{
	CLEANUP(cache_close_p) struct cache *adder = open_cache(CACHE_WRITE);
	CLEANUP(cache_close_p) struct cache *remover = open_cache(CACHE_WRITE);
	struct image_facts *rest = kernel_facts("aa", 0);
	struct addition addition = { .path = "/debug", .facts = rest, .completes = true };
	uint8_t ranks[PART_COUNT];

	(void)state;
	assert_ok(store(adder, kernel_facts("aa", 1)));
	assert_ok(cache_ranks(adder, "aa", ranks));
	assert_int_equal(ranks[PART_SYMBOLS], 1);
	rest->identity.ranks[PART_SYMBOLS] = 0;
	rest->identity.ranks[PART_DWARF] = 1;
	assert_ok(remove_all(remover));
	assert_ok(cache_store(adder, &addition, 1));
	assert_int_equal(addition.outcome, ADDITION_VANISHED);
	assert_int_equal(sound_kernels(), 0);
}

static void types_are_stored_again_after_a_concurrent_rm(void **state)
{
	CLEANUP(cache_close_p) struct cache *adder = open_cache(CACHE_WRITE);
	CLEANUP(cache_close_p) struct cache *remover = open_cache(CACHE_WRITE);
	struct image_facts *facts = kernel_facts("aa", 1);

	(void)state;
	facts->identity.ranks[PART_DWARF] = 1;
	vec_push_in(&arena, &facts->types, { .id = 42 });
	assert_ok(store(adder, facts));
	assert_ok(remove_all(remover));
	assert_int_equal(db_integer(remover, "SELECT count(*) FROM type"), 0);
	assert_ok(store(adder, facts));
	assert_int_equal(db_integer(remover, "SELECT id FROM type"), 42);
}

static void a_part_is_replaced_only_by_a_better_one(void **state)
{
	CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_WRITE);
	struct image_facts *better = kernel_facts("aa", 2);

	(void)state;
	better->identity.ranks[PART_SYMBOLS] = 2;
	assert_ok(store(cache, kernel_facts("aa", 5)));
	assert_ok(store(cache, better));
	assert_ok(store(cache, kernel_facts("aa", 7)));
	assert_int_equal(db_integer(cache, "SELECT count(*) FROM symbol"), 2);
	assert_int_equal(sound_kernels(), 1);
}

static int64_t random_distance(void)
{
	static const int64_t distances[] = { 0, 0, 0, -1, 7, 10, 100, -4096, 1LL << 32 };

	return distances[random_below(ARRAY_SIZE(distances))];
}

/* Appends the JSON that schema/tables.sql describes for it. */
static void add_random_instance(struct body *body, struct buffer *json)
{
	int index = (int)body->instances.count;
	int64_t entry = index ? random_distance() : 0;
	struct range *ranges = arena_array(&arena, struct range, 2);
	struct instance instance = { .function = random_below(200),
		                     .parent = (uint32_t)(index - 1),
		                     .entry = place_in(1, 8192) + (uint64_t)entry,
		                     .ranges = ranges,
		                     .range_count = random_below(3),
		                     .call_file = random_below(3) - 1,
		                     .call_line = random_below(20) };

	buffer_printf(json, "%s[%u,%d,%lld,%d,%u,0,[", index ? "," : "[", instance.function,
	              index - 1, (long long)entry, (int)instance.call_file, instance.call_line);
	for (uint32_t i = 0; i < instance.range_count; i++) {
		int64_t start = random_distance();
		uint32_t size = random_below(12);
		ranges[i].start = instance.entry + (uint64_t)start;
		ranges[i].end = ranges[i].start + size;
		buffer_printf(json, "%s%lld,%u", i ? "," : "", (long long)start, size);
	}
	buffer_append_string(json, "]]");
	vec_push_in(&arena, &body->instances, instance);
}

static void sql_spells_out_any_packed_body(void **state)
{
	CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_MEMORY);

	(void)state;
	sqlite3_db_config(cache->db, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
	for (int i = 0; i < 2000; i++) {
		CLEANUP(buffer_free) struct buffer json = { 0 };
		CLEANUP(buffer_free) struct buffer packed = { 0 };
		struct body body = { 0 };

		for (int count = 1 + i % 4; count; count--)
			add_random_instance(&body, &json);
		buffer_put_u8(&json, ']');
		body_pack(&body, &packed);
		db_run(cache, "REPLACE INTO body VALUES (1, 0, 0, ?)",
		       sql_blob(buffer_bytes(&packed)));

		sqlite3_stmt *row = db_query(cache, "SELECT instances FROM internal_bodies");
		assert_true(db_step(cache, row));
		assert_string_equal(column_text(row, 0), buffer_string(&json));
	}
}

static void ordered_rows_fill_their_pages(void **state)
{
	CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_MEMORY);
	AUTO_VEC u32_vec sizes = { 0 };
	int64_t page_size = db_integer(cache, "PRAGMA page_size"), total = 0;
	int64_t empty = db_integer(cache, "PRAGMA page_count");

	(void)state;
	for (int i = 0; i < 2000; i++)
		total += *vec_push(&sizes, 100 + random_below(i % 4 ? 2000 : 10000));

	AUTO_VEC u32_vec order = page_filling_order(sizes, (uint32_t)page_size);
	vec_for_each(index, &order)
		db_run(cache, "INSERT INTO type (packed) VALUES (zeroblob(?))",
		       sql_int(sizes.items[*index] - 4));
	assert_true((db_integer(cache, "PRAGMA page_count") - empty) * page_size <
	            total * 105 / 100);
	vec_sort(&order, compare_u32);
	for (size_t i = 0; i < sizes.count; i++)
		assert_int_equal(order.items[i], i);
}

static void filling_gaps_takes_each_row_once(void **state)
{
	(void)state;
	for (size_t count = 0; count < 64; count++) {
		uint64_t seen = 0;

		for (size_t position = 0; position < count; position++)
			seen |= UINT64_C(1) << gap_filling_index(position, count);
		assert_int_equal(seen, (UINT64_C(1) << count) - 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(filling_gaps_takes_each_row_once),
		cmocka_unit_test_setup(a_full_disk_at_any_write_loses_nothing, empty_cache),
		cmocka_unit_test_setup(death_at_any_write_loses_nothing, empty_cache),
		cmocka_unit_test_setup(half_an_image_is_not_stored_after_a_concurrent_rm,
		                       empty_cache),
		cmocka_unit_test_setup(types_are_stored_again_after_a_concurrent_rm, empty_cache),
		cmocka_unit_test_setup(a_part_is_replaced_only_by_a_better_one, empty_cache),
		cmocka_unit_test(sql_spells_out_any_packed_body),
		cmocka_unit_test(ordered_rows_fill_their_pages),
	};

	close(mkstemp(path));
	int failed = cmocka_run_group_tests(tests, NULL, NULL);
	unlink(path);
	arena_free(&arena);
	return failed;
}
