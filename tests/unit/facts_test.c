/* What is derived from a release, from a symbol's name, and from an address. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/banner.h"
#include "facts/clone_suffix.h"
#include "facts/place.h"

static void a_release_that_cannot_be_parsed_is_the_newest(void **state)
{
	static const char *const unknown[] = { NULL, "", "custom", "6", "6.", "6.x", "-6.1" };

	(void)state;
	assert_int_equal(release_version("6.12.9+deb12-cloud-amd64"), RELEASE(6, 12));
	assert_int_equal(release_version("4.9"), RELEASE(4, 9));
	assert_true(RELEASE(4, 9) < RELEASE(4, 20) && RELEASE(4, 20) < RELEASE(5, 0));
	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++)
		assert_true(release_version(unknown[i]) > RELEASE(99, 0));
}

static void suffixes_tell_what_the_compiler_may_have_changed(void **state)
{
	static const struct {
		const char *name;
		enum symbol_role role;
		bool changes_parameters, drops_result;
	} symbols[] = {
		{ "foo", ROLE_PLAIN, false, false },
		{ "__pfx_foo", ROLE_PADDING, false, false },
		{ "foo.llvm.123", ROLE_CLONE, false, false },
		{ "foo.lto_priv.0", ROLE_CLONE, false, false },
		{ "foo.localalias", ROLE_CLONE, false, false },
		{ "foo.constprop.0", ROLE_CLONE, true, false },
		{ "foo.partial", ROLE_CLONE, true, false },
		{ "foo.lto_priv.0.isra.1", ROLE_CLONE, true, true },
		{ "foo.part.0", ROLE_SPLIT, true, true },
		{ "foo.part.0.cold", ROLE_COLD, true, true },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		const char *name = symbols[i].name;

		assert_int_equal(symbol_role(name), symbols[i].role);
		assert_int_equal(clone_may_change_parameters(name), symbols[i].changes_parameters);
		assert_int_equal(clone_may_drop_result(name), symbols[i].drops_result);
	}
}

static place_t search(const section_vec *sections, enum section_filter filter, uint64_t address)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	section_span_vec spans = sections_by_address(sections, filter, &arena);

	return place_in_span(span_at_address(&spans, address), address);
}

static void only_the_sorted_search_counts_the_end_of_a_section(void **state)
{
	struct section items[] = {
		{ .name = ".data", .address = 0x110, .size = 0x10 },
		{ .name = ".text", .address = 0x100, .size = 0x10, .is_code = true },
		{ .name = ".empty", .address = 0x200 },
	};
	const section_vec sections = { .items = items, .count = ARRAY_SIZE(items) };

	(void)state;
	for (uint64_t address = 0xf0; address < 0x210; address++)
		if (address != 0x120)
			assert_int_equal(search(&sections, NONEMPTY_SECTIONS, address),
			                 place_at_address(&sections, address));
	assert_int_equal(place_at_address(&sections, 0x10f), place_in(2, 0xf));
	assert_int_equal(place_at_address(&sections, 0x110), place_in(1, 0));
	assert_int_equal(place_at_address(&sections, 0x120), NOWHERE);
	assert_int_equal(search(&sections, NONEMPTY_SECTIONS, 0x120), place_in(1, 0x10));
	assert_int_equal(search(&sections, CODE_SECTIONS, 0x110), place_in(2, 0x10));
	assert_int_equal(search(&sections, ALL_SECTIONS, 0x200), place_in(3, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_release_that_cannot_be_parsed_is_the_newest),
		cmocka_unit_test(suffixes_tell_what_the_compiler_may_have_changed),
		cmocka_unit_test(only_the_sorted_search_counts_the_end_of_a_section),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
