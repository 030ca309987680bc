/* A dbgidx of two versions hence opens today's cache. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "store/schema.h"
#include "store/verify.h"

/* The linker takes these in place of store/versions.c. */
const char *const migrations[] = {
	NULL,
	"UPDATE path SET path = path || '.2'",
	"UPDATE path SET path = path || '.3'; CREATE TABLE scratch (x); DROP TABLE scratch",
};
const int format_version = ARRAY_SIZE(migrations);

static char path[] = "/tmp/dbgidx-migration-test-XXXXXX";

static void assert_ok(struct error *error)
{
	if (error)
		fail_msg("%s", error->message);
}

/* Runs SQL on the file itself, and gives the first column of the first row. */
static int in_file(const char *sql)
{
	sqlite3_stmt *statement;
	sqlite3 *db;

	assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
	assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
	int value = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
	assert_int_equal(sqlite3_finalize(statement), SQLITE_OK);
	sqlite3_close(db);
	return value;
}

static int make_first_version(void **state)
{
	const struct image_facts facts = { .identity = { .build_id = "aa",
		                                         .arch = "x86_64",
		                                         .release = "6.12.0",
		                                         .name = "vmlinux",
		                                         .ranks[PART_SYMBOLS] = 1 } };
	struct cache *cache;

	(void)state;
	assert_int_equal(truncate(path, 0), 0);
	assert_ok(cache_open(path, CACHE_WRITE, &cache));
	assert_ok(cache_store(cache, &(struct addition){ .path = "/vmlinux", .facts = &facts }, 1));
	cache_close(cache);
	return in_file("PRAGMA user_version = 1");
}

static void assert_opens_migrated(enum cache_mode mode)
{
	struct verification result = { 0 };
	struct cache *cache;

	assert_ok(cache_open(path, mode, &cache));
	assert_int_equal(db_integer(cache, "SELECT path = '/vmlinux.2.3' FROM path"), 1);
	assert_ok(db_error(cache));
	cache_verify(cache, &result);
	if (result.problems.count)
		fail_msg("%s", result.problems.items[0]);
	assert_int_equal(result.kernels, 1);
	arena_free(&result.arena);
	cache_close(cache);
}

static void assert_file_is_first_version(void)
{
	assert_int_equal(in_file("PRAGMA user_version"), 1);
	assert_int_equal(in_file("SELECT path = '/vmlinux' FROM path"), 1);
}

static void a_writer_takes_each_step_once(void **state)
{
	(void)state;
	assert_opens_migrated(CACHE_WRITE);
	assert_opens_migrated(CACHE_WRITE);
	assert_int_equal(in_file("PRAGMA user_version"), 3);
	assert_int_equal(in_file("SELECT path = '/vmlinux.2.3' FROM path"), 1);
}

static void steps_start_at_the_files_version(void **state)
{
	(void)state;
	in_file("UPDATE path SET path = '/vmlinux.2'");
	in_file("PRAGMA user_version = 2");
	assert_opens_migrated(CACHE_WRITE);
}

static void a_reader_migrates_a_copy(void **state)
{
	(void)state;
	assert_opens_migrated(CACHE_READ);
	assert_file_is_first_version();
}

static void a_step_that_fails_undoes_those_before_it(void **state)
{
	struct cache *cache;

	(void)state;
	in_file("CREATE TABLE scratch (x)");

	struct error *error = cache_open(path, CACHE_WRITE, &cache);
	assert_non_null(error);
	error_free(error);
	assert_file_is_first_version();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_writer_takes_each_step_once, make_first_version),
		cmocka_unit_test_setup(steps_start_at_the_files_version, make_first_version),
		cmocka_unit_test_setup(a_reader_migrates_a_copy, make_first_version),
		cmocka_unit_test_setup(a_step_that_fails_undoes_those_before_it,
		                       make_first_version),
	};

	close(mkstemp(path));
	int failed = cmocka_run_group_tests(tests, NULL, NULL);
	unlink(path);
	return failed;
}
