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

/*
 * "MOD:SYM+OFF/SIZE", then its kind: "<" a return address, "^" a first frame, "~" _RET_IP_ or
 * _THIS_IP_, "*" unknown, "#" crash's; nothing for an instruction. "?" is an unreliable one.
 */
static void describe(struct buffer *out, const struct log_ref *item)
{
	static const char *const marks[] = {
		[ADDRESS_RETURN] = "<",         [ADDRESS_FIRST_FRAME] = "^",
		[ADDRESS_RET_OR_THIS_IP] = "~", [ADDRESS_UNKNOWN] = "*",
		[ADDRESS_CRASH_FRAME] = "#",
	};
	const struct symbol_ref *ref = &item->ref;

	buffer_printf(out, "%s%s:%s+%" PRIx64 "/%" PRIx64 "%s%s", out->size ? " " : "",
	              ref->module ?: "", ref->symbol ?: "", ref->offset, ref->size,
	              marks[item->kind] ?: "", ref->is_unreliable ? "?" : "");
}

static struct kernel_log read_text(const char *text)
{
	return read_kernel_log((struct bytes){ (const uint8_t *)text, strlen(text) }, &arena);
}

static const char *describe_log(struct kernel_log log)
{
	CLEANUP(buffer_free) struct buffer out = { 0 };

	vec_for_each(ref, &log.refs)
		describe(&out, ref);
	return arena_strdup(&arena, buffer_string(&out));
}

#define assert_log(text, expected) assert_string_equal(describe_log(read_text(text)), expected)

/* For each report: "REFERENCES,RELEASE,KERNEL-OFFSET". */
static const char *describe_reports(const char *text)
{
	struct kernel_log log = read_text(text);
	const char *all = "";

	vec_for_each(report, &log.reports)
		all = arena_printf(&arena, "%s%s%zu,%s,%s", all, *all ? " " : "",
		                   report->end - report->first, report->release ?: "",
		                   report->has_kernel_offset
		                           ? arena_printf(&arena, "%" PRIx64, report->kernel_offset)
		                           : "");
	return all;
}

#define assert_reports(text, expected) assert_string_equal(describe_reports(text), expected)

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

static void reads_the_function_tracer(void **state)
{
	(void)state;
	assert_int_equal(read_text("=> g (ffffffffb2249def)").refs.items[0].address,
	                 0xffffffffb2249def);
	assert_log("sh-9 [000] ...1. 6.1: f <-g\n"
	           "sh-9 [000] ...1. 6.1: f+0x4/0x30 <-g+0x6f/0xf0\n"
	           "sh-9 [000] ...1. 6.1: f+0x4/0x30 <ffffffffb2249054> <-g+0x6f/0xf0 "
	           "<ffffffffb2249def>\n"
	           "sh-9 [000] ...1. 6.1: r: (g+0x6f/0xf0 <ffffffffb2249def> <- f "
	           "<ffffffffb2249054>)\n"
	           "sh-9 [000] ...1. 6.1: p: (f+0x4/0x30 <ffffffffb2249054>)\n"
	           " => f\n => g <ffffffffb2249def>\n => <00007f0000001000>",
	           ":f+0/0 :g+0/0< :f+4/30 :g+6f/f0< :f+4/30 :g+6f/f0< :g+6f/f0< :f+0/0 :f+4/30 "
	           ":f+0/0< :g+0/0<");
}

static void takes_only_an_indented_line_for_a_frame(void **state)
{
	(void)state;
	assert_log("foo+0x5/0x10\n foo+0x5/0x10\n\n foo+0x5\n foo+5\n# foo+0x5/0x10",
	           ":foo+5/10 :foo+5/10< :foo+5/0^ :foo+5/0*");
}

static void knows_what_the_kernel_passes_to_its_messages(void **state)
{
	static const struct {
		const char *before, *after, *mark;
	} messages[] = {
		{ "NMI backtrace for cpu 1 skipped: idling at ", "", "" },
		{ "WARNING: fs/a.c:3 at ", ", CPU#0: sh/1", "" },
		{ "unchecked MSR access error: RDMSR from 0x1 at rIP: 0xffffffff81000005 (", ")",
		  "" },
		{ "mce: [Hardware Error]: RIP !INEXACT! 10:<ffffffff81000005> {", "}", "" },
		{ "CFI failure at ", " (no target information)", "" },
		{ "BUG: KFENCE: use-after-free read in ", "", "" },
		{ "BUG: KFENCE: invalid free in ", "", "<" },
		{ "BUG: KASAN: slab-out-of-bounds in ", "", "<" },
		{ "BUG: KMSAN: uninit-value in ", "", "<" },
		{ "caller is ", "", "<" },
		{ "sh-1 [000] 1.0: kfree: call_site=", " ptr=0", "<" },
		{ "    [<00000000a1b2c3d4>] ", "", "<" },
		{ " #0: ffff888003a1b0c8 (&p->lock){+.+.}-{3:3}, at: ", "", "~" },
		{ "softirqs last  enabled at (12): [<ffffffff81000005>] ", "", "~" },
		{ "my_driver: reset by ", " failed", "*" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(messages); i++)
		assert_log(arena_concat(&arena, "[ 1.5] ", messages[i].before, "f+0x5/0x10",
		                        messages[i].after),
		           arena_concat(&arena, ":f+5/10", messages[i].mark));
}

static void finds_the_interrupted_instruction(void **state)
{
	(void)state;
	assert_log(" => asm_sysvec_call_function+0x1/0x2\n => f+0x5/0x10\n => g+0x5/0x10",
	           ":asm_sysvec_call_function+1/2< :f+5/10 :g+5/10<");
	assert_log("Call trace:\n el1h_64_irq_handler+0x1/0x2\n el1h_64_irq+0x1/0x2\n f+0x4/0x10",
	           ":el1h_64_irq_handler+1/2< :el1h_64_irq+1/2< :f+4/10");
	/* x86 prints it as RIP, and not again. */
	assert_log(" asm_exc_page_fault+0x1/0x2\nRIP: 0010:f+0x5/0x10\n g+0x5/0x10",
	           ":asm_exc_page_fault+1/2< :f+5/10 :g+5/10<");
	assert_log(" ? asm_exc_page_fault+0x1/0x2\n g+0x5/0x10",
	           ":asm_exc_page_fault+1/2<? :g+5/10<");
	assert_log("[ 1.0][ C0]  el1_irq+0x1/0x2\n[ 1.0][ T7]  g+0x4/0x10\n[ 1.0][ C0]  f+0x4/0x10",
	           ":el1_irq+1/2< :g+4/10< :f+4/10");
	assert_log("BUG: KFENCE: invalid read in f+0x5/0x10\n\nInvalid read at 0x1:\n"
	           " f+0x5/0x10\n g+0x5/0x10",
	           ":f+5/10 :f+5/10 :g+5/10<");
}

static void reads_bpftrace_and_bcc(void **state)
{
	(void)state;
	assert_log(
		"@[\n    f+5\n    entry_SYSCALL_64+349\n,\n    memcpy+3\n]: 3\n@a[sh, \ng+1\n]: 1",
		":f+5/0^ :entry_SYSCALL_64+15d/0< :g+1/0^");
	assert_log("@[\n\tffffffff81000005 f+5\n\tffffffff81000105 g+16\n]: 3", ":f+5/0^ :g+10/0<");
	assert_log("@[\nffffffff81000005\nffffffff81000105\n7f0000001000\n]: 3",
	           ":+ffffffff81000005/0^ :+ffffffff81000105/0<");
	assert_log("  b'f+0x5'\n  b'g+0x6 [kernel]'\n  h+0x7 [kernel]\n  b'i'",
	           ":f+5/0^ :g+6/0< :h+7/0* :i+0/0<");
	assert_log("  #0  0xffffffc01018b7e8 f+0x4\n  #1  0xffffffc01009a93c g+0x34\n"
	           "  #2  0x0000007fa0bffd14 read+0x94 (/usr/lib/libc.so+0x9ed14)",
	           ":f+4/0^ :g+34/0<");
}

static void reads_perf(void **state)
{
	(void)state;
	assert_log("\tffffffff81000005 f+0x5\n  a.c:3\n\tffffffff81000105 g+0x5\n  a.c:9",
	           ":f+5/0^ :g+5/0<");
	assert_log("cat 9 [000] 1.0: 25 cycles:\n\tffffffff81000005 in+0x1 (inlined)\n"
	           "\tffffffff81000005 f+0x5 ([kernel.kallsyms])\n"
	           "\tffffffffc0000105 g+0x6 ([ext4])\n"
	           "\tffffffffc0000205 h+0x7 (/lib/modules/6.1/dm-mod.ko.xz)\n"
	           "\tffffffff81000305 [unknown] ([kernel.kallsyms])\n"
	           "\t           f7b21 read+0x11 (/usr/lib/libc.so.6)\n"
	           "\t    7f00000f7b21 read+0x11 (/usr/lib/libc.so.6)\n\n"
	           "cat 9 [000] 1.0: 25 cycles:  ffffffff81000005 f+0x5 ([kernel.kallsyms])",
	           ":f+5/0^ ext4:g+6/0< dm-mod:h+7/0< :+ffffffff81000305/0< :f+5/0");
	assert_log("  9.50%  cat  [kernel.kallsyms]  [k] f\n  |\n  ---f +5\n   |--2.50%--g +349\n"
	           "  1.00%  cat  libc.so.6  [.] read",
	           ":f+0/0 :f+5/0~ :g+15d/0~");
}

static void reads_drgn_and_crash(void **state)
{
	(void)state;
	assert_log("#2 at 0xffffffff81000005 (f+0x5/0x10) in f at a.c:3:2", ":f+5/10<");
	assert_log("#0  f+0x5/0x10\n#1  inlined (fs/a.c:3:2)\n#2  g+0x6/0x10\n#3  0x7f0000001000",
	           ":f+5/10^ :g+6/10<");
	assert_log(" #0 [ffffb0a0c0003d48] f at ffffffff81000005\n"
	           "    [exception RIP: g+349]\n"
	           "    RIP: ffffffff8100025d  RSP: ffffb0a0c0003e00  RFLAGS: 00010246\n"
	           " #1 [ffffb0a0c0003e48] h at ffffffffc0000005 [m]\n"
	           "#10 [ffffb0a0c0003f48] i+0x15 at ffffffff81000315\n"
	           "    RIP: 00007f0000001000  RSP: 00007ffc00000000  RFLAGS: 00000246",
	           ":f+0/0# :g+15d/0 m:h+0/0# :i+15/0#");
	assert_log("  PC: ffff800080000104  [f+4]\n  LR: ffff800080000208  [g+8]",
	           ":f+4/0 :g+8/0<");
}

static void reads_raw_addresses(void **state)
{
	(void)state;
	assert_log("RIP: 0010:0xffffffff9a000001\nRAX: ffffffff9a000009\nCall Trace:\n"
	           " [<ffffffff9a000002>]\n ? 0xffffffff9a000003\n 0xffffffff9a000004\n"
	           "pc : ffffa00000000004\nlr : 0xffffa00000000008\npc : 0000ffff80001000",
	           ":+ffffffff9a000001/0 :+ffffffff9a000002/0< :+ffffffff9a000003/0<? "
	           ":+ffffffff9a000004/0< :+ffffa00000000004/0 :+ffffa00000000008/0<");
}

#define FRAME " f+0x5/0x10\n"
#define OOPS(release)                                                                             \
	"WARNING: CPU: 0 PID: 1 at a.c:3 f+0x1/0x10\nCPU: 0 PID: 1 Comm: sh Not tainted " release \
	" #1\nCall Trace:\n" FRAME

static void finds_the_release(void **state)
{
	(void)state;
	assert_reports("CPU: 0 PID: 1 Comm: sh Tainted: G   W  6.1.0-9 #1 Debian 6.1.27-1\n" FRAME,
	               "1,6.1.0-9,");
	assert_reports("INFO: task a:1 blocked\n      Not tainted 6.1.0 #1\n" FRAME, "1,6.1.0,");
	assert_reports("WARNING: possible recursive locking\n6.1.0 #1 Not tainted\n" FRAME,
	               "1,6.1.0,");
	assert_reports("BUG: KCSAN: data-race in f / g\n" FRAME
	               "CPU: 0 Comm: a Not tainted 6.1.0 #1",
	               "1,6.1.0,");
	assert_reports("Linux version 6.1.0 (a@b) #1\n" FRAME "unreferenced object 0x1\n" FRAME,
	               "1,6.1.0, 1,6.1.0,");
	assert_reports("# os release : 6.1.0\n\tffffffff81000005 f+0x5 ([kernel.kallsyms])",
	               "1,6.1.0,");
	assert_string_equal(read_text("CPU: 0 Comm: a Not tainted 6.1.0 #1 "
	                              "0123456789abcdef0123456789abcdef01234567\n" FRAME)
	                            .reports.items[0]
	                            .build_id,
	                    "0123456789abcdef0123456789abcdef01234567");
}

static void divides_a_log_into_reports(void **state)
{
	(void)state;
	assert_reports(OOPS("6.1.0") OOPS("6.12.0") OOPS("6.12.0"), "2,6.1.0, 2,6.12.0, 2,6.12.0,");
	assert_reports(OOPS("6.1.0") "---[ end trace 0 ]---\nRIP: 0010:f+0x1/0x10\n" FRAME,
	               "3,6.1.0, 1,,");
	assert_reports(OOPS("6.1.0") "@[\n f+5\n]: 1", "2,6.1.0, 1,,");
	/* Timestamps tie reports to one boot, until they start again. */
	assert_reports("[ 50.0] CPU: 0 Comm: a Not tainted 6.1.0 #1\n[ 50.0] " FRAME
	               "[ 60.0] BUG: a\n[ 60.0] " FRAME "[ 5.0] BUG: b\n[ 5.0] " FRAME,
	               "1,6.1.0, 1,6.1.0, 1,,");
}

static void gives_a_kernel_offset_to_its_own_boot(void **state)
{
	(void)state;
	assert_reports(OOPS("6.1.0") OOPS(
			       "6.1.0") "Kernel Offset: 0x200000 from 0xffffffff81000000 "
	                                "(relocation range: 0x1-0x2)\n" OOPS(
						"6.1.0") "Kernel Offset: disabled\n" OOPS("6.1.0"),
	               "2,6.1.0,200000 2,6.1.0,200000 2,6.1.0,0 2,6.1.0,");
	assert_reports(OOPS("6.1.0")
	                       OOPS("6.12.0") "Kernel Offset: 0x10000 from 0xffff800080000000",
	               "2,6.1.0, 2,6.12.0,10000");
	assert_reports("Kernel Offset: 0x200000 from 0x1\n" OOPS("6.1.0"), "2,6.1.0,200000");
}

/* A report gives the same references, whatever carried it and whatever noise is between lines. */
static void reads_a_report_through_any_transport(void **state)
{
	static const char *const lines[] = {
		"RIP: 0010:top+0x1a/0x90 [m]",
		"Call Trace:",
		" ? stale+0x5/0x10",
		" el1_irq+0x8/0x10",
		" interrupted+0x8/0x10",
		" caller+0x90/0x90",
		" 0xffffffff9a000004",
		" #0: ffff888003a1b0c8 (lock){+.+.}-{3:3}, at: locker+0x1/0x2",
	};
	static const char *const transports[][2] = {
		{ "", "\n" },
		{ "", "\r\r\n" },
		{ "[   12.5][ T12] ", "\r\n" },
		{ "<4>[   12.5] ", "\r" },
		{ "[Fri Dec 25 17:00:00 2026] ", "\n" },
		{ "[  +0.000012] ", "\n" },
		{ "2026-12-25T17:00:00,123456+00:00 ", "\n" },
		{ "kern  :warn  : [   12.5] ", "\n" },
		{ "\033[32m[   12.5] \033[0m\033[33m", "\033[0m\n" },
		{ "Dec 25 17:00:00 host kernel: [   12.5] ", "\n" },
		{ "2026-12-25T17:00:00+0000 host kernel: ", "#012" },
		{ "4,1234,12500000,-,caller=T12;", "\n" },
		{ "> > [\u00a0\u00a012.5]\u00a0", " \n" },
		{ "{\"PRIORITY\":\"4\",\"MESSAGE\":\"", "\",\"_PID\":\"1\"}\n" },
		{ "__CURSOR=s=1\nPRIORITY=4\nMESSAGE=", "\n_TRANSPORT=kernel\n\n" },
		{ "\xff\x01[   12.5] ", "\x07\n" },
	};

	(void)state;
	for (int round = 0; round < 500; round++) {
		const char *const *transport = transports[round % ARRAY_SIZE(transports)];
		CLEANUP(buffer_free) struct buffer text = { 0 };

		for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
			for (const char *c = arena_concat(&arena, transport[0], lines[i]);; c++) {
				if (!random_below(20))
					buffer_put_u8(&text, 0);
				if (!*c) {
					buffer_append_string(&text, transport[1]);
					break;
				}
				buffer_put_u8(&text, (uint8_t)*c);
			}
		assert_string_equal(describe_log(read_kernel_log(buffer_bytes(&text), &arena)),
		                    "m:top+1a/90 :stale+5/10<? :el1_irq+8/10< :interrupted+8/10 "
		                    ":caller+90/90< :+ffffffff9a000004/0< :locker+1/2~");
	}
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
		cmocka_unit_test(reads_the_function_tracer),
		cmocka_unit_test(knows_what_the_kernel_passes_to_its_messages),
		cmocka_unit_test(finds_the_interrupted_instruction),
		cmocka_unit_test(reads_bpftrace_and_bcc),
		cmocka_unit_test(reads_perf),
		cmocka_unit_test(reads_drgn_and_crash),
		cmocka_unit_test(reads_raw_addresses),
		cmocka_unit_test(finds_the_release),
		cmocka_unit_test(divides_a_log_into_reports),
		cmocka_unit_test(gives_a_kernel_offset_to_its_own_boot),
		cmocka_unit_test(reads_a_report_through_any_transport),
		cmocka_unit_test(reads_back_what_the_kernel_prints),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(&arena);
	return failures;
}
