#!/usr/bin/env bats
# Verdicts on the oldest and the newest kernel and on the clang kernel, compared with the booted one.
load ../lib
load ../refusals

setup() { cd "$BATS_TEST_TMPDIR" || return; }

use_clang_kernel() {
	KERNEL=$("$ROOT/scripts/build-clang-kernel")
	DBGIDX_CACHE=$BATS_FILE_TMPDIR/clang.db
	dbgidx add "$KERNEL/root"
}

# check_agrees FILE [BOOT_OPTION...]: check gives each line the guest's verdict and place.
check_agrees() {
	local outcomes='{ print $1, $2, $1 == "ok" ? $3 : "" }'
	[[ -s $1 ]] || fail "$1 has no definitions"
	assert_equal "$(dbgidx check "$1" | awk -F '\t' "$outcomes")" \
		"$(boot "$@" | awk -F '\t' "$outcomes")"
}

# functions_in FILE: a row for each, so a name may repeat.
functions_in() { nm "$1" | awk '$2 ~ /^[tT]$/ && $3 ~ /^[a-z][a-z0-9_]*$/ { print $3 }' | sort; }

as_definitions() { awk '{ print "p:e" NR, $0 }'; }

@test "7.3 arm64 accepts what follows an ldar" {
	use_kernel 7.3 cloud-arm64
	aarch64-linux-gnu-objdump --disassemble=ext4_read_bh_nowait "$KERNEL/vmlinux" >code
	grep -qw ldar code
	seq -f 'ext4_read_bh_nowait+%g' 0 4 $((4 * $(grep -c $':\t' code) - 4)) | as_definitions >lines
	check_agrees lines
	after_ldar=$(grep $':\t' code | awk '$3 == "ldar" { print NR + 1; exit }')
	assert_contains "$(sed -n "${after_ldar}p" lines | dbgidx check -)" $'ok\t'
}

@test "5.10 takes the first of several namesakes" {
	use_kernel 5.10 cloud-amd64
	functions_in "$KERNEL/vmlinux" | uniq -d | as_definitions >lines
	check_agrees lines
	refute_contains "$(dbgidx check lines)" ambiguous-symbol
}

@test "7.3 takes a function of vmlinux over a module's namesake" {
	use_kernel 7.3 cloud-amd64
	comm -12 <(functions_in "$KERNEL/vmlinux" | uniq -u) \
		<(functions_in "$(real_module 7.3 cloud-amd64 nbd.ko)") | as_definitions >lines
	check_agrees lines --module nbd
	assert_contains "$(dbgidx check lines)" $'ok\t'
}

@test "clang: the kernel refuses a nop of 15 bytes, and a probe there moves" {
	use_clang_kernel
	dbgidx probe -m vmlinux --json '*' 2>/dev/null |
		jq -r '.kernels[0].probes[].sites[] | select(.moved_from and .offset) |
			"\(.symbol)+\(.moved_from) \(.symbol)+\(.offset)"' | sort -u >moves
	cut -d ' ' -f 1 moves | as_definitions >origins
	{ dbgidx check origins || true; } | paste - moves | awk -F '\t' '$3 ~ /^unsteppable/ { print $4 }' >from_nops
	cut -d ' ' -f 1 from_nops | as_definitions >lines
	run boot lines
	assert_contains "$output" "No space left on device"
	refute_contains "$output" $'ok\t'
	cut -d ' ' -f 2 from_nops | as_definitions >lines
	boot lines
}

@test "clang: no inlined entry is on the padding after a jump, where it would never fire" {
	use_clang_kernel
	dbgidx probe pcpu_balance_populated >lines
	boot lines
	objdump -d --prefix-addresses "$KERNEL/vmlinux" |
		awk 'jumped && /> (data16 |cs )*(nop|xchg +%ax,%ax)/ { padding[$2] }
			$3 ~ /^j/ { target[$NF] }
			{ jumped = $3 == "jmp" }
			END { for (place in padding) if (!(place in target)) print place }' |
		tr -d '<>' | sort -u >padding
	dbgidx probe -m vmlinux --json '*' 2>/dev/null |
		jq -r '.kernels[0].probes[].sites[] | select(.inlined and .refused == null) |
			.symbol, .offset' |
		xargs -d '\n' -n 1000 printf '%s+0x%x\n' | sort -u >entries
	(($(wc -l <padding) > 1000 && $(wc -l <entries) > 10000))
	assert_equal "$(comm -12 padding entries)" ""
}

@test "clang: the kCFI checks of a module that Kbuild linked are refused" {
	use_clang_kernel
	module=$KERNEL/root/lib/modules/loop.ko
	objdump -d --prefix-addresses "$module" |
		sed -n 's/^.* <\(.*\)> add *-0xf(%r11),%r10d$/loop:\1/p' | as_definitions >lines
	check_agrees lines --module loop
	assert_equal "$(dbgidx check lines | cut -f 3 | cut -d : -f 1 | uniq)" cfi
}

# whole_vmlinux TRIPLE COUNT
whole_vmlinux() {
	moves_cross_no_branch "$1-linux-gnu-objdump"
	patched_at_most_one_in "$2"
}

@test "amd64: no move crosses a branch, and at most 0.1% of sites is patched at boot" {
	for series in 5.10 7.3; do
		use_kernel $series cloud-amd64
		whole_vmlinux x86_64 1000
	done
}

@test "arm64: no move crosses a branch, and at most 1% of sites is patched at boot" {
	for series in 5.10 7.3; do
		use_kernel $series cloud-arm64
		whole_vmlinux aarch64 100
	done
}

full_trial() {
	"$ROOT/bench/measure-refusals" --modules 20 --names 4000 --sites 2000 --offsets 2000 \
		--perf 10 "$1"
}

@test "a fresh sample of 5.10 amd64 gets the kernel's verdicts" { full_trial '5.10 cloud-amd64'; }
@test "a fresh sample of 7.3 amd64 gets the kernel's verdicts" { full_trial '7.3 cloud-amd64'; }
@test "a fresh sample of 5.10 arm64 gets the kernel's verdicts" { full_trial '5.10 cloud-arm64'; }
@test "a fresh sample of 7.3 arm64 gets the kernel's verdicts" { full_trial '7.3 cloud-arm64'; }
@test "a fresh sample of the clang kernel gets its verdicts" { full_trial clang; }
