/* The operand of `lines`. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/str.h"
#include "lookup/line_range.h"
#include "random.h"

static struct arena arena;

/* `expected` is "MOD|FUNC|SRC|FIRST|LAST", or the error. */
static void assert_range(const char *text, const char *expected)
{
	struct line_range range;
	CLEANUP(error_free_p) struct error *error = line_range_parse(text, &arena, &range);

	assert_string_equal(error ? error->message
	                          : arena_printf(&arena, "%s|%s|%s|%u|%d", range.module ?: "",
	                                         range.function ?: "", range.file ?: "",
	                                         range.first, (int)range.last),
	                    expected);
}

static void tells_functions_files_and_modules_apart(void **state)
{
	(void)state;
	assert_range("vfs_read", "|vfs_read||0|-1");
	assert_range("vfs_read:3", "|vfs_read||3|-1");
	assert_range("foo.isra.0:3-9", "|foo.isra.0||3|9");
	assert_range("foo.localalias:3", "|foo.localalias||3|-1");
	assert_range("foo.isra.*", "|foo.isra.*||0|-1");
	assert_range("lib.rs", "||lib.rs|0|-1");
	assert_range("table.c_shipped:3", "||table.c_shipped|3|-1");
	assert_range("show@fs/a.c:3+2", "|show|fs/a.c|3|4");
	assert_range("inode.c:10-20", "||inode.c|10|20");
	assert_range("dm-mod:dev_create", "dm-mod|dev_create||0|-1");
	assert_range("dm_mod:dm.c:7", "dm_mod||dm.c|7|-1");
	assert_range("odd\\:name\\@.c:1", "||odd:name@.c|1|-1");
}

static void says_what_is_wrong(void **state)
{
	(void)state;
	assert_range("", "no function or file is named");
	assert_range("foo@", "one source file must follow '@'");
	assert_range("foo:", "a line number must follow ':'");
	assert_range("a.c:x", "a line number must follow ':'");
	assert_range("foo:4294967296", "a line number must follow ':'");
	assert_range("foo:1-2-3", "a range must be LINE, LINE-LAST or LINE+COUNT");
	assert_range("foo:9-3", "the range ends before it starts");
	assert_range("foo:9+0", "the range ends before it starts");
}

static void count_and_last_line_agree(void **state)
{
	(void)state;
	for (int round = 0; round < 5000; round++) {
		unsigned first = random_below(RAND_MAX) >> (1 + random_below(30));
		unsigned count = 1 + (random_below(RAND_MAX) >> (1 + random_below(30)));
		const char *module = random_below(2) ? "mod" : "";
		const char *head =
			arena_printf(&arena, "%s%sf@a.c:%u", module, *module ? ":" : "", first);
		const char *expected =
			arena_printf(&arena, "%s|f|a.c|%u|%u", module, first, first + count - 1);

		assert_range(arena_printf(&arena, "%s+%u", head, count), expected);
		assert_range(arena_printf(&arena, "%s-%u", head, first + count - 1), expected);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tells_functions_files_and_modules_apart),
		cmocka_unit_test(says_what_is_wrong),
		cmocka_unit_test(count_and_last_line_agree),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(&arena);
	return failures;
}
