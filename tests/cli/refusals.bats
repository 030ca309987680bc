#!/usr/bin/env bats
# Each rule for a place, on the assembly in testdata/refusals/, whose comments give the offsets.
load ../lib
load ../verdicts

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel x86 refusals/x86_64.S
	fixture_kernel x86-old --release 5.15.0 -DOLD_TABLES refusals/x86_64.S
	fixture_kernel arm --release 6.12.1 --arch arm64 -DCALL_OPS refusals/arm64.S
	fixture_kernel arm-old --release 6.1.1 --arch arm64 refusals/arm64.S
	fixture_module x86.ko --name rules --release 6.9.0 -g0 refusals/x86_64.S
	fixture_module arm.ko --name rules --release 6.9.1 --arch arm64 -g0 -DCALL_OPS refusals/arm64.S
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

@test "whole functions are refused for their section, the blacklist or ftrace" {
	for file in x86 x86-old x86.ko; do
		verdicts $file <<-END
			plain ok
			starting init-code
			leaving exit-code
			listed blacklisted
			uninstrumented blacklisted
			untraceable untraceable
		END
	done
}

@test "x86 blacklists interrupt entry text since 5.1" {
	cat >irq.S <<-END
		#include "refusals/macros.h"
		function handler, .irqentry.text
			ret
	END
	fixture_kernel irq-5.4 --release 5.4.0 irq.S
	fixture_kernel irq-4.19 --release 4.19.0 irq.S
	reasons irq-5.4 <<<"handler blacklisted"
	reasons irq-4.19 <<<"handler ok"
}

@test "a dotted symbol is judged with the function that it came from" {
	reasons x86 <<-END
		plain.cold ok
		untraceable.cold untraceable
		listed.isra.0 blacklisted
	END
}

@test "a kernel without the check accepts untraceable functions" {
	fixture_kernel lenient -DALLOW_NOTRACE refusals/x86_64.S
	verdicts lenient <<<"untraceable ok"
}

@test "init code counts for a module before it loads, but not for the kernel" {
	verdicts x86.ko --before-load <<<"starting ok"
	verdicts x86 --before-load <<<"starting init-code"
}

@test "a kernel without kprobe events says so" {
	fixture_kernel none --readme none refusals/x86_64.S
	verdicts none <<<"plain no-kprobe-events"
}

@test "a module's kCFI checks are found in __kcfi_traps, as its linker script names the table" {
	verdicts x86.ko <<-END
		checked_call+5 cfi
		checked_call+11 cfi
		checked_call+19 ok
	END
}

@test "the je of a kCFI check survives FineIBT until 6.17" {
	fixture_kernel before --release 6.17.0 -DTRACING_CODE refusals/x86_64.S
	fixture_kernel since --release 6.18.0 -DTRACING_CODE refusals/x86_64.S
	reasons before <<<"checked_call+15 ok"
	reasons since <<<"checked_call+15 patched-at-boot"
}

@test "x86 instructions are refused for the tables that list them, in old and new layouts" {
	for kernel in x86 x86-old; do
		reasons $kernel <<-END
			label+7 jump-label
			static_call+7 static-call
			bug+7 bug-site
			bug+9 bug-site
			checked_call+5 cfi
			checked_call+11 cfi
			checked_call+19 ok
			user_access+5 ok
		END
	done
}

@test "x86 instructions are refused for what they are" {
	reasons x86 <<-END
		variable not-text
		__pfx_padded+1 cfi
		plain+5 ok
		plain+6 mid-instruction
		unsteppable+5 unsteppable
		unsteppable+7 unsteppable
		unsteppable+8 unsteppable
		unsteppable+10 unsteppable
		unsteppable+12 unsteppable
		unsteppable+15 ok
	END
}

@test "x86 has no room for an int3 after an instruction of 15 bytes" {
	reasons x86 <<-END
		long_nops+7 unsteppable
		long_nops+22 ok
	END
	verdicts x86.ko <<<"long_nops+7 unsteppable"
}

@test "a kernel that steps with the trap flag accepts what others cannot emulate" {
	fixture_kernel trap-flag --release 5.10.0 -DTRACING_CODE -DTRAP_FLAG refusals/x86_64.S
	fixture_kernel backport --release 5.10.0 -DTRACING_CODE refusals/x86_64.S
	reasons trap-flag <<-END
		unsteppable+5 ok
		unsteppable+7 unsteppable
		unsteppable+8 ok
		unsteppable+10 unsteppable
		unsteppable+12 ok
		long_nops+7 ok
	END
	reasons backport <<<"unsteppable+5 unsteppable"
}

@test "only newer kernels refuse a ud2 that is not a BUG" {
	reasons x86 <<<"bug+11 unsteppable"
	reasons x86-old <<<"bug+11 ok"
}

@test "a place must be good however the kernel patches it" {
	for kernel in x86 x86-old; do
		reasons $kernel <<-END
			patched+5 ok
			patched+7 patched-at-boot
			patched+9 ok
			patched+15 patched-at-boot
		END
	done
}

@test "a probe moves past endbr64 where the kernel would move it" {
	verdicts x86 <<<"padded +4"
	verdicts x86-old <<<"padded ok"
}

@test "a return probe needs an entry" {
	reasons x86 <<-END
		padded%return ok
		padded+4%return ok
		plain+5%return return-not-entry
		__switch_to ok
		__switch_to%return return-blacklisted
	END
}

@test "the last function of a module is left alone if its text ends on an odd address" {
	cat >last.S <<-END
		#include "refusals/macros.h"
		function last
		0:	.byte 0x0f, 0x1f, 0x44, 0, 0
			.fill FILLER, 1, 0x90
			ret
			entry __mcount_loc, .quad 0b
			entry .orc_unwind, .long 0
	END
	fixture_module odd.ko -DFILLER=1 last.S
	fixture_module even.ko -DFILLER=2 last.S
	fixture_module odd-old.ko --release 6.1.0 -DFILLER=1 last.S
	verdicts odd.ko <<-END
		last ok
		last+5 crashes-kernel
	END
	verdicts even.ko <<<"last+5 ok"
	verdicts odd-old.ko <<<"last+5 ok"
}

@test "arm64 has refusals of its own, with call ops or without" {
	for kernel in arm arm-old; do
		reasons $kernel <<-END
			plain ok
			plain+2 mid-instruction
			plain+4 ftrace-site
			plain+8 ok
			untraceable untraceable
			user_access+8 exception-table
			unsteppable+8 unsteppable
			unsteppable+12 unsteppable
			unsteppable+16 unsteppable
			unsteppable+20 ok
			atomic+8 ok
			atomic+12 atomic-sequence
			atomic+16 atomic-sequence
			atomic+20 ok
			atomic+148 atomic-sequence
			atomic+152 ok
			exclusive+12 atomic-sequence
			exclusive+16 ok
			patched_exclusive+12 patched-at-boot
			patched+8 patched-at-boot
			device_load+8 ok
			device_load+12 patched-at-boot
			after_device_load ok
			exchange+16 patched-at-boot
			exchange+24 patched-at-boot
			exchange+32 ok
		END
	done
}

@test "newer arm64 kernels do not take ldar and stlr for exclusives, whatever their release" {
	local -a options=(--arch arm64 -DTRACING_CODE refusals/arm64.S)
	fixture_kernel exact --release 6.12.2 -DEXACT_EXCLUSIVES "${options[@]}"
	fixture_kernel inexact --release 7.3.0 "${options[@]}"
	reasons exact <<-END
		atomic+12 ok
		device_load+12 ok
		exchange+16 ok
		exclusive+8 unsteppable
		exclusive+12 atomic-sequence
		exclusive+16 atomic-sequence
		exclusive+24 ok
		patched_exclusive+12 patched-at-boot
	END
	reasons inexact <<<"atomic+12 atomic-sequence"
}

@test "an arm64 module without its kernel gets the atomic sequences of its release" {
	fixture_module new.ko --name rules --release 7.3.1 --arch arm64 -g0 refusals/arm64.S
	verdicts new.ko <<<"atomic+12 ok"
	verdicts arm.ko <<<"atomic+12 atomic-sequence"
}

@test "an entry that lacks the newer atomic sequences keeps the older ones, and says so" {
	fresh_cache
	fixture_kernel stale --release 7.3.0 --arch arm64 refusals/arm64.S
	dbgidx add stale
	sqlite3 "$DBGIDX_CACHE" 'UPDATE part SET version = 1 WHERE part = 2'
	run --separate-stderr dbgidx check - <<<"p:a atomic+12"
	assert_contains "$output" atomic-sequence
	assert_stderr "add it again"
	dbgidx add stale
	dbgidx check - <<<"p:a atomic+12"
}

@test "of namesakes, 5.10 takes the first, 6.12 none, and 7.3 vmlinux's over a module's" {
	fresh_cache
	printf '.type %s, %%function\n%s: ret\n' twice{,} >local.S
	printf '.type %s, %%function\n%s: ret\n' shared{,} >shared.S
	for release in 5.10.0 6.12.0 7.3.0; do
		fixture_kernel "names-$release" --release $release local.S local.S shared.S
		fixture_module "names-$release.ko" --name names --release $release shared.S
		dbgidx add "names-$release.ko" "names-$release"
	done
	reasons names-5.10.0 <<<$'twice ok\nshared ok'
	reasons names-6.12.0 <<<$'twice ambiguous-symbol\nshared ambiguous-symbol'
	reasons names-7.3.0 <<<$'twice ambiguous-symbol\nshared ok'
	for release in 5.10.0 7.3.0; do
		assert_equal "$(dbgidx check -k $release - <<<'p:a shared' | cut -f 3)" "shared+0x0"
	done
	assert_equal "$(dbgidx probe -k 7.3.0 vmlinux:shared)" "p:probe/shared shared+0"
}

@test "an arm64 module has them too" {
	verdicts arm.ko <<-END
		plain ok
		plain+4 ftrace-site
		untraceable untraceable
		user_access+8 exception-table
		patched+8 patched-at-boot
	END
}

@test "a debug file without code says what is unchecked, until the shipped file is added" {
	fresh_cache
	fixture_module whole.ko --name rules refusals/x86_64.S
	objcopy --only-keep-debug whole.ko rules.ko.debug
	dbgidx add rules.ko.debug
	run --separate-stderr dbgidx probe -m rules untraceable uninstrumented
	assert_output "p:probe/untraceable rules:untraceable+0"
	assert_stderr "untraceable functions and blacklisted symbols are not checked"

	dbgidx add whole.ko
	run --separate-stderr dbgidx probe -m rules untraceable
	assert_output ""
	refute_contains "$stderr" "without code"
}

@test "the manual explains every reason code" {
	mapfile -t codes < <(sed -n 's/.*\[REFUSED_.*{ "\([a-z-]*\)".*/\1/p' "$ROOT/src/kernel/refusal.c")
	((${#codes[@]} > 30))
	for code in "${codes[@]}"; do
		grep -q "^| \`$code\` |" "$ROOT/docs/refusals.md" || fail "no row for $code"
	done
}
