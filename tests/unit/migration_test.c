/* Caches of other versions: migrating format 1 on a failing disk, and facts of a later dbgidx. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "cache_file.h"
#include "facts/feature_flags.h"
#include "facts/table_pack.h"
#include "store/inventory.h"
#include "store/module_index.h"
#include "store/schema.h"
#include "store/transfer.h"
#include "store/verify.h"
#include "target/snapshot.h"

EMBED(format1_sample, "testdata/cache/format-1.sql");

enum {
	DIED = 9,
	LATER_PART = 40,
	LATER_PLAIN_KIND = CHUNK_KIND(200, PART_CODE, 0),
	LATER_TYPED_KIND = CHUNK_KIND(201, LATER_PART, CHUNK_LISTS_TYPES),
	LATER_INDEXED_KIND = CHUNK_KIND(202, LATER_PART, CHUNK_IS_INDEXED),
	LATER_KEY = 77,
};

static struct arena arena;

static void assert_sound(struct cache *cache, size_t kernels, size_t modules)
{
	struct verification result = { 0 };

	cache_verify(cache, &result);
	if (result.problems.count)
		fail_msg("%s", result.problems.items[0]);
	assert_int_equal(result.kernels, kernels);
	assert_int_equal(result.modules, modules);
	arena_free(&result.arena);
}

static int load_format_1(void **state)
{
	sqlite3 *db;

	(void)state;
	assert_int_equal(truncate(path, 0), 0);
	assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
	assert_int_equal(sqlite3_exec(db, format1_sample, NULL, NULL, NULL), SQLITE_OK);
	return sqlite3_close(db);
}

static struct {
	int calls_left;
	bool dies;
} disk;

/* From the chosen call on, every one fails. */
static bool disk_fails(void)
{
	if (disk.calls_left-- > 0)
		return false;
	if (disk.dies)
		_exit(DIED);
	errno = EIO;
	return true;
}

static ssize_t faulty_read(int file, void *data, size_t size, off_t offset)
{
	return disk_fails() ? -1 : pread(file, data, size, offset);
}

static ssize_t faulty_write(int file, const void *data, size_t size, off_t offset)
{
	return disk_fails() ? -1 : pwrite(file, data, size, offset);
}

static int faulty_truncate(int file, off_t size)
{
	return disk_fails() ? -1 : ftruncate(file, size);
}

static int faulty_unlink(const char *name)
{
	return disk_fails() ? -1 : unlink(name);
}

static _Noreturn void migrate_on_faulty_disk(void)
{
	sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
	struct cache *cache;

	vfs->xSetSystemCall(vfs, "pread", (sqlite3_syscall_ptr)faulty_read);
	vfs->xSetSystemCall(vfs, "pread64", (sqlite3_syscall_ptr)faulty_read);
	vfs->xSetSystemCall(vfs, "pwrite", (sqlite3_syscall_ptr)faulty_write);
	vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)faulty_write);
	vfs->xSetSystemCall(vfs, "ftruncate", (sqlite3_syscall_ptr)faulty_truncate);
	vfs->xSetSystemCall(vfs, "unlink", (sqlite3_syscall_ptr)faulty_unlink);

	struct error *error = cache_open(path, CACHE_WRITE, &cache);
	if (error && error->kind != ERROR_CACHE)
		abort();
	_exit(error != NULL);
}

/* Allows one more call each time, until the migration succeeds. */
static void break_every_call(void)
{
	for (int allowed = 0;; allowed++) {
		int status;
		pid_t child = fork();

		disk.calls_left = allowed;
		if (child == 0)
			migrate_on_faulty_disk();
		assert_int_equal(waitpid(child, &status, 0), child);
		assert_true(WIFEXITED(status));

		CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_READ);
		assert_sound(cache, 1, 1);
		if (WEXITSTATUS(status) == 0 || cache->version != FORMAT_1) {
			assert_int_equal(cache->version, FORMAT_VERSION);
			assert_true(allowed > 50);
			return;
		}
	}
}

static void an_error_at_any_call_leaves_one_format_whole(void **state)
{
	(void)state;
	disk.dies = false;
	break_every_call();
}

static void death_at_any_call_leaves_one_format_whole(void **state)
{
	(void)state;
	disk.dies = true;
	break_every_call();
}

static void a_reader_follows_a_migration_by_another_process(void **state)
{
	CLEANUP(cache_close_p) struct cache *reader = open_cache(CACHE_READ);

	(void)state;
	assert_sound(reader, 1, 1);
	assert_int_equal(reader->version, FORMAT_1);
	cache_close(open_cache(CACHE_WRITE));
	assert_sound(reader, 1, 1);
	assert_int_equal(reader->version, FORMAT_VERSION);
}

static void the_migration_indexes_the_tags_of_modules(void **state)
{
	CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_WRITE);
	AUTO_VEC u32_vec modules = { 0 };

	(void)state;
	modules_defining(cache, 1, hash_string("request"), &modules);
	assert_int_equal(modules.count, 0);
	modules_defining(cache, 1, hash_string("device"), &modules);
	assert_int_equal(modules.count, 1);
	assert_int_equal(modules.items[0], 2);
}

static struct type_record pack_type(struct type type)
{
	CLEANUP(buffer_free) struct buffer packed = { 0 };

	type_pack(&type, &packed);
	return (struct type_record){ type_identify(&type, buffer_bytes(&packed)),
		                     { arena_copy(&arena, packed.data, packed.size),
		                       packed.size } };
}

/* A module as a later dbgidx might index it: a new part, and a new kind in an old part. */
static struct image_facts *later_module(unsigned number)
{
	struct image_facts *facts = arena_new(&arena, struct image_facts);
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = &arena };
	AUTO_VEC chunk_vec chunks = { 0 };
	struct type_record integer = pack_type((struct type){ TYPE_INTEGER, .name = "later" });
	struct type_record pointer =
		pack_type((struct type){ TYPE_POINTER, .name = "", .target = integer.id });

	facts->identity = (struct identity){
		.build_id = arena_printf(&arena, "%08x", number),
		.kind = IMAGE_MODULE,
		.arch = "x86_64",
		.release = "6.12.0",
		.name = arena_printf(&arena, "later%u", number),
		.ranks = { [PART_SYMBOLS] = 10, [PART_CODE] = 10, [LATER_PART] = 10 },
		.versions = { [PART_SYMBOLS] = 1, [PART_CODE] = 9, [LATER_PART] = 1 },
	};
	vec_push_in(&arena, &facts->types, integer);
	vec_push_in(&arena, &facts->types, pointer);
	buffer_append_string(&writer.streams[0], "anything");
	vec_push(&chunks, chunk_writer_finish(&writer, 1, (unsigned)LATER_PLAIN_KIND, 0));
	buffer_put_u64(&writer.streams[0], pointer.id);
	buffer_append_string(&writer.streams[1], "anything");
	vec_push(&chunks, chunk_writer_finish(&writer, 2, (unsigned)LATER_TYPED_KIND, 0));
	table_pack(&(table){ &(struct table_row){ .key = LATER_KEY }, 1, 0 },
	           (unsigned)LATER_INDEXED_KIND, &writer, &chunks);
	vec_for_each(chunk, &chunks)
		vec_push_in(&arena, &facts->chunks, *chunk);
	return facts;
}

static void store(struct cache *cache, const struct image_facts *facts)
{
	assert_ok(cache_store(cache, &(struct addition){ .path = "/file", .facts = facts }, 1));
}

static void remove_images(struct cache *cache, bool later_ones)
{
	CLEANUP(inventory_free) struct inventory inventory = { 0 };

	assert_ok(inventory_take(&inventory, cache, true));
	vec_for_each(item, &inventory.items)
		item->chosen = (item->image->identity.ranks[LATER_PART] != 0) == later_ones;
	inventory_remove_chosen(&inventory);
	assert_ok(inventory_finish(&inventory));
}

static void unknown_parts_and_kinds_are_verified_merged_and_removed(void **state)
{
	CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_WRITE);
	CLEANUP(cache_close_p) struct cache *copy = NULL;

	(void)state;
	store(cache, later_module(1));
	assert_sound(cache, 1, 2);
	assert_ok(cache_open(NULL, CACHE_MEMORY, &copy));
	assert_ok(cache_merge(copy, path, &(struct transfer_counts){ 0 }));
	remove_images(copy, false);
	assert_sound(copy, 0, 1);
	assert_int_equal(db_integer(copy, "SELECT count(*) FROM part"), 3);
	assert_int_equal(db_integer(copy, "SELECT version FROM part WHERE part = 2"), 9);
	assert_int_equal(db_integer(copy, "SELECT count(*) FROM blob"), 3);
	assert_int_equal(db_integer(copy, "SELECT count(*) FROM type"), 2);
	assert_int_equal(db_integer(copy, "SELECT key FROM module_index"), LATER_KEY);

	remove_images(copy, true);
	assert_int_equal(db_integer(copy,
	                            "SELECT count(*) FROM (SELECT 1 FROM part UNION ALL "
	                            "SELECT 1 FROM blob UNION ALL SELECT 1 FROM type UNION ALL "
	                            "SELECT 1 FROM module_index)"),
	                 0);
	assert_ok(cache_error(copy));
}

static void the_index_finds_modules_in_every_bit_of_several_blocks(void **state)
{
	enum {
		COUNT = 130
	};
	CLEANUP(cache_close_p) struct cache *cache = NULL;
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = &arena };

	(void)state;
	assert_ok(cache_open(NULL, CACHE_MEMORY, &cache));
	for (uint64_t id = 1; id <= COUNT; id++) {
		struct image_facts *facts = later_module((unsigned)id);
		AUTO_VEC chunk_vec tags = { 0 };

		table_pack(&(table){ (struct table_row[]){ { .key = 0 }, { .key = id } }, 2, 0 },
		           CHUNK_TAGS, &writer, &tags);
		facts->identity.ranks[PART_TYPES] = 10;
		facts->chunks.items[0] = tags.items[0];
		store(cache, facts);
	}
	for (uint64_t key = 0; key <= COUNT; key++) {
		AUTO_VEC u32_vec modules = { 0 };

		modules_defining(cache, 1, key << TAG_PREFIX_SHIFT, &modules);
		assert_int_equal(modules.count, key ? 1 : COUNT);
		assert_int_equal(*vec_last(&modules), key ?: COUNT);
	}
}

static void a_fact_that_an_older_indexer_lacked_is_unknown(void **state)
{
	CLEANUP(cache_close_p) struct cache *cache = open_cache(CACHE_WRITE);
	struct image_facts *facts = later_module(1);
	struct image *image;
	target_vec targets = { 0 };

	(void)state;
	facts->identity.ranks[PART_TYPES] = 10;
	facts->identity.versions[PART_TYPES] = fact_source(FACT_TYPES)->version - 1;
	store(cache, facts);

	struct snapshot *snapshot = snapshot_open(cache, NULL, (string_vec){ 0 });
	assert_ok(snapshot_select(snapshot, &(struct request){ 0 }, &targets));
	assert_ok(image_require(target_kernel(targets.items[0]), FACT_TYPES));
	assert_ok(target_find_image(targets.items[0], "later1", &image));

	CLEANUP(error_free_p) struct error *outdated = image_require(image, FACT_TYPES);
	assert_string_equal(outdated->hint, "add it again: the file with build-id 00000001");
	CLEANUP(error_free_p) struct error *missing = image_require(image, FACT_LINES);
	assert_string_equal(missing->message, "later1 has no debug info, so its lines are unknown");
	assert_ok(snapshot_finish(snapshot));
	snapshot_close(snapshot);
}

static struct feature_flags unpack_flags(const uint64_t *words, size_t count)
{
	CLEANUP(buffer_free) struct buffer plain = { 0 };

	for (size_t i = 0; i < count; i++)
		buffer_put_varint(&plain, words[i]);

	const struct feature_flags *flags =
		chunk_unpack(CHUNK_FEATURES, 0, buffer_bytes(&plain), &arena);
	assert_non_null(flags);
	return *flags;
}

static void feature_flags_that_were_not_looked_for_are_unknown(void **state)
{
	const uint64_t readme = 1 << FEATURE_README | 1 << FEATURE_KPROBE_EVENTS;
	struct feature_flags old = unpack_flags(&readme, 1);
	struct feature_flags later =
		unpack_flags((uint64_t[]){ readme, 1 << FEATURE_COMM, 1, 1 }, 4);

	(void)state;
	assert_true(feature_flag_is_known(old, FEATURE_ARRAYS));
	assert_false(has_feature_flag(old, FEATURE_ARRAYS));
	assert_false(feature_flag_is_known(old, FEATURE_KASLR));
	assert_int_equal(old.known >> (FEATURE_KASLR + 1), 0);
	assert_true(feature_flag_is_known(later, FEATURE_COMM));
	assert_false(feature_flag_is_known(later, FEATURE_ARRAYS));
}

int main(void)
{
#define ON_FORMAT_1(test) cmocka_unit_test_setup(test, load_format_1)
	const struct CMUnitTest tests[] = {
		ON_FORMAT_1(an_error_at_any_call_leaves_one_format_whole),
		ON_FORMAT_1(death_at_any_call_leaves_one_format_whole),
		ON_FORMAT_1(a_reader_follows_a_migration_by_another_process),
		ON_FORMAT_1(the_migration_indexes_the_tags_of_modules),
		ON_FORMAT_1(unknown_parts_and_kinds_are_verified_merged_and_removed),
		ON_FORMAT_1(a_fact_that_an_older_indexer_lacked_is_unknown),
		cmocka_unit_test(the_index_finds_modules_in_every_bit_of_several_blocks),
		cmocka_unit_test(feature_flags_that_were_not_looked_for_are_unknown),
	};

	close(mkstemp(path));
	int failed = cmocka_run_group_tests(tests, NULL, NULL);
	unlink(path);
	arena_free(&arena);
	return failed;
}
