/* The syntax of kprobe_events. tests/kernel/check.bats holds it to booted kernels. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "bare_kernel.h"
#include "kernel/definition.h"
#include "kernel/fetch.h"
#include "kernel/tokens.h"
#include "random.h"

enum {
	ROUNDS = 5000
};

static void a_printed_definition_parses_back(__attribute__((unused)) void **state)
{
	for (unsigned round = 0; round < ROUNDS; round++) {
		CLEANUP(arena_free) struct arena arena = { 0 };
		const char *group = random_text(&arena, "ab_-", 1, MAX_EVENT_NAME);
		const char *event = random_text(&arena, "aB_", 1, MAX_EVENT_NAME);
		const char *module = random_text(&arena, "mn_", 1, 20);
		const char *symbol = random_text(&arena, "fg_.1", 1, 100);
		const char *blank = random_text(&arena, " \t", 1, 3);
		unsigned offset = random_below(100000);
		bool is_return = random_below(2);
		const char *line = arena_printf(&arena,
		                                random_below(2) ? "%c:%s/%s%s%s:%s+%u%sx=%%di #y"
		                                                : "%c:%s/%s%s%s:%s+%#x%sx=%%di",
		                                is_return ? 'r' : 'p', group, event, blank, module,
		                                symbol, offset, blank);
		struct definition parsed;
		const char *why;

		assert_int_equal(definition_parse(line, &arena, &parsed, &why), ACCEPTED);
		assert_int_equal(parsed.probe_kind == PROBE_KRETPROBE, is_return);
		assert_string_equal(parsed.group, group);
		assert_string_equal(parsed.event, event);
		assert_string_equal(parsed.anchor.module, module);
		assert_string_equal(parsed.anchor.symbol, symbol);
		assert_int_equal(parsed.anchor.offset, offset);
		assert_int_equal(parsed.arguments.count, 1);
		assert_string_equal(parsed.arguments.items[0], "x=%di");
	}
}

static void numbers_are_read_as_strtoll_reads_them(__attribute__((unused)) void **state)
{
	for (unsigned round = 0; round < 10 * ROUNDS; round++) {
		CLEANUP(arena_free) struct arena arena = { 0 };
		const char *text = arena_printf(
			&arena, "%s%s", random_text(&arena, "+-00x", 0, 3),
			random_text(&arena, random_below(2) ? "0123456789" : "0178af", 0, 21));
		int64_t value = 0;
		char *end;

		errno = 0;
		long long expected = strtoll(text, &end, 0);
		bool is_number = !errno && end != text && !*end;
		assert_int_equal(kernel_parse_signed(text, &value), is_number);
		if (is_number)
			assert_int_equal(value, expected);
	}
}

static enum refusal check_on(enum bare_release release, const char *text)
{
	const char *why;

	return kernel_parse_fetch(&(struct fetch_context){ .kernel = bare_kernel_of(release),
	                                                   .is_entry = true,
	                                                   .symbol = "f" },
	                          text, &(struct parsed_fetch){ 0 }, &why);
}

static enum refusal check(const char *text)
{
	return check_on(BARE_6_12, text);
}

static void arguments_get_their_reasons(__attribute__((unused)) void **state)
{
	assert_int_equal(check("+8(+0(%di)):b3@5/8"), ACCEPTED);
	assert_int_equal(check("+8(%di):b4@5/8"), REFUSED_BAD_TYPE);
	assert_int_equal(check("%di:string"), REFUSED_BAD_TYPE);
	assert_int_equal(check("+u0(%di):u8[2]"), REFUSED_BAD_TYPE);
	assert_int_equal(check("%rdi"), REFUSED_BAD_REGISTER);
	assert_int_equal(check("$retval"), REFUSED_BAD_ARGUMENT);
	assert_int_equal(check("+0($comm)"), REFUSED_BAD_ARGUMENT);
	assert_int_equal(check("@missing"), REFUSED_UNKNOWN_SYMBOL);
}

/* Each load takes 4 characters, so 15 still fit the text: the steps are what runs out. */
static void an_argument_has_14_loads_at_most(__attribute__((unused)) void **state)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const char *text = "%di";

	for (unsigned loads = 1; loads <= 15; loads++) {
		text = arena_printf(&arena, "+0(%s)", text);
		assert_int_equal(check(text), loads <= 14 ? ACCEPTED : REFUSED_TOO_LONG);
	}
}

static void any_mix_of_loads_and_casts_nests_8_deep(__attribute__((unused)) void **state)
{
	static const char *const around[][2] = { { "+8(", ")" },
		                                 { "-u8(", ")" },
		                                 { "this_cpu_ptr(", ")" },
		                                 { "(a)(", ")->b" },
		                                 { "(a,b.c)(", ")->d.e" } };
	static const struct {
		const char *text;
		unsigned loads;
	} types[] = { { "", 0 }, { ":u8", 0 }, { ":%pd", 2 }, { ":%pD", 3 } };

	for (unsigned round = 0; round < ROUNDS; round++) {
		CLEANUP(arena_free) struct arena arena = { 0 };
		unsigned depth = random_below(11), type = random_below(ARRAY_SIZE(types));
		const char *text = "$current";

		for (unsigned i = 0; i < depth; i++) {
			const char *const *pair = around[random_below(ARRAY_SIZE(around))];
			text = arena_concat(&arena, pair[0], text, pair[1]);
		}
		assert_int_equal(check_on(BARE_7_3, arena_concat(&arena, text, types[type].text)),
		                 depth + types[type].loads <= 8 ? ACCEPTED : REFUSED_TOO_LONG);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_printed_definition_parses_back),
		cmocka_unit_test(numbers_are_read_as_strtoll_reads_them),
		cmocka_unit_test(arguments_get_their_reasons),
		cmocka_unit_test(an_argument_has_14_loads_at_most),
		cmocka_unit_test(any_mix_of_loads_and_casts_nests_8_deep),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
