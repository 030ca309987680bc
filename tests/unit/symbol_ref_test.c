/* How places are read from operands and from logs. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/str.h"
#include "lookup/kernel_log.h"
#include "random.h"

static struct arena arena;

/* "MOD:SYM+OFF/SIZE", then "<" for a return address and "?" for an unreliable one. */
static void describe(struct buffer *out, const struct symbol_ref *ref)
{
	buffer_printf(out, "%s%s:%s+%" PRIx64 "/%" PRIx64 "%s%s", out->size ? " " : "",
	              ref->module ?: "", ref->symbol ?: "", ref->offset, ref->size,
	              ref->is_return_address ? "<" : "", ref->is_unreliable ? "?" : "");
}

static void assert_log(const char *text, const char *expected)
{
	CLEANUP(buffer_free) struct buffer out = { 0 };
	struct log_state log = { 0 };
	symbol_ref_vec refs = { 0 };

	for (char *rest = arena_strdup(&arena, text); rest;) {
		const char *line = strsep(&rest, "\n");

		symbol_refs_in_line(&log, line + strspn(line, " "), *line == ' ', &arena, &refs);
	}
	vec_for_each(ref, &refs)
		describe(&out, ref);
	assert_string_equal(buffer_string(&out), expected);
}

static void reads_operands(void **state)
{
	(void)state;
	assert_log("vfs_read", ":vfs_read+0/0");
	assert_log("vfs_read+16", ":vfs_read+10/0");
	assert_log("dm-mod:dev_create.cold+0x10", "dm-mod:dev_create.cold+10/0");
	assert_log("foo+0x1a/0x90 [ext4]", "ext4:foo+1a/90");
	assert_log("0010:foo+0x1a/0x90", ":foo+1a/90");
	assert_log("9p:foo+1", "9p:foo+1/0");
	assert_log("0xffffffff81000000\nffffffff81000010",
	           ":+ffffffff81000000/0 :+ffffffff81000010/0");
	assert_log("face", ":face+0/0");
}

static void refuses_malformed_operands(void **state)
{
	static const char *const texts[] = { "",
		                             "foo+",
		                             "foo+0x",
		                             "foo+1/",
		                             "+4",
		                             "foo-4",
		                             "a:b:c",
		                             "foo+1 [",
		                             "12xy",
		                             "0x10000000000000000",
		                             "foo+18446744073709551616" };
	struct symbol_ref ref;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_false(symbol_ref_parse(texts[i], &arena, &ref));
}

static void reads_an_x86_report(void **state)
{
	(void)state;
	assert_log("[ 1.5] WARNING: CPU: 0 PID: 1 at fs/a.c:3 top+0x1a/0x90 [m]\n"
	           "[ 1.5] RIP: 0010:top+0x1a/0x90 [m]\n"
	           "[ 1.5] RSP: 0018:ffffc90000013e00 EFLAGS: 00010246\n"
	           "[ 1.5] Call Trace:\n"
	           "[ 1.5]  <TASK>\n"
	           "[ 1.5]  ? stale+0x5/0x10\n"
	           "[ 1.5]  caller+0x90/0x90 [m 0123456789abcdef0123456789abcdef01234567]\n"
	           "[ 1.5] RIP: 0033:0x7f0000001000",
	           "m:top+1a/90 m:top+1a/90 :stale+5/10<? m:caller+90/90<");
}

static void reads_an_arm64_report(void **state)
{
	(void)state;
	assert_log("pc : top+0x1c/0x40\nlr : caller+0x20/0x80\nCall trace:\n"
	           " top+0x1c/0x40\n caller+0x20/0x80\n top+0x1c/0x40\n saved+0x8/0x10 (P)",
	           ":top+1c/40 :caller+20/80< :top+1c/40 :caller+20/80< :top+1c/40< :saved+8/10");
}

static void reads_a_trace(void **state)
{
	(void)state;
	assert_log(
		"cat-9 [000] ..... 1.0: e: (vfs_read+0x31/0x350) count=4\n"
		"cat-9 [000] ..... 1.0: e: (open+0x4/0x50 [m])\n"
		"cat-9 [000] ..... 1.0: r: (ksys_read+0x6d/0xf0 <- vfs_read) ret=0\n"
		" => ksys_read+0x6d/0xf0",
		":vfs_read+31/350 m:open+4/50 :ksys_read+6d/f0< :vfs_read+0/0 :ksys_read+6d/f0<");
}

static void takes_only_an_indented_line_for_a_frame(void **state)
{
	(void)state;
	assert_log("foo+0x5/0x10\n foo+0x5/0x10\n foo+0x5", ":foo+5/10 :foo+5/10< :foo+5/0");
}

static void remembers_the_release(void **state)
{
	struct log_state log = { 0 };
	symbol_ref_vec none = { 0 };

	(void)state;
	symbol_refs_in_line(
		&log, "CPU: 0 PID: 1 Comm: sh Tainted: G   W  6.1.0-9-amd64 #1 Debian 6.1.27-1",
		false, &arena, &none);
	assert_string_equal(log.release, "6.1.0-9-amd64");
}

static const char *random_name(void)
{
	static const char letters[] = "ghijkxyz_abcdef0123.";
	char *name = arena_alloc(&arena, 32, 1);

	for (int i = 0, length = 1 + (int)random_below(30); i < length; i++)
		name[i] = letters[random_below(i ? 20 : 9)];
	return name;
}

/* Whatever the kernel's %pS prints is read back, behind any prefix that a log puts before it. */
static void reads_back_what_the_kernel_prints(void **state)
{
	static const char *const prefixes[] = { " ",
		                                "[   12.5]  ",
		                                "[<0>] ",
		                                "<4>[ 1.0][ T12]  ",
		                                "Jan  1 00:00:00 host kernel:  ",
		                                "[<ffffffff81000000>] ",
		                                " => " };

	(void)state;
	for (int round = 0; round < 5000; round++) {
		const char *symbol = random_name();
		const char *module = random_below(2) ? random_name() : "";
		unsigned size = 1 + random_below(RAND_MAX), offset = 1 + random_below(size);

		assert_log(arena_printf(&arena, "%s%s+%#x/%#x%s%s%s",
		                        prefixes[random_below(ARRAY_SIZE(prefixes))], symbol,
		                        offset, size, *module ? " [" : "", module,
		                        *module ? "]" : ""),
		           arena_printf(&arena, "%s:%s+%x/%x<", module, symbol, offset, size));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_operands),
		cmocka_unit_test(refuses_malformed_operands),
		cmocka_unit_test(reads_an_x86_report),
		cmocka_unit_test(reads_an_arm64_report),
		cmocka_unit_test(reads_a_trace),
		cmocka_unit_test(takes_only_an_indented_line_for_a_frame),
		cmocka_unit_test(remembers_the_release),
		cmocka_unit_test(reads_back_what_the_kernel_prints),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(&arena);
	return failures;
}
