#!/usr/bin/env bats
# `type` against pahole, on a real kernel. tests/slow/type.bats has the DWARF of a whole one.
load ../lib

setup() { use_kernel 6.12 cloud-amd64; }

@test "every struct in vmlinux's BTF has the same layout in the cache of its DWARF" {
	"$ROOT/tests/oracle/compare_pahole.py" "$DBGIDX" "$KERNEL/vmlinux" btf
}

@test "every struct in the DWARF of two modules is as pahole has it" {
	local module
	for module in dm-mod fat; do
		"$ROOT/tests/oracle/compare_pahole.py" "$DBGIDX" \
			"$(real_module 6.12 cloud-amd64 $module.ko)" dwarf -m $module
	done
}

@test "every enum constant in vmlinux's BTF has its value" {
	# This pahole prints a negative constant as an unsigned int.
	constants() {
		sed -nE 's/^\s+(\w+)\s+= (-?[0-9]+),$/\1 \2/p' |
			awk '$2 < 0 { $2 = sprintf("%.0f", $2 + 2 ^ 32) } 1' | sort -u
	}
	cd "$BATS_TEST_TMPDIR"
	dbgidx type 'enum *' | constants >named
	pahole -F btf -C "$(dbgidx type --names 'enum *' | paste -s -d ,)" "$KERNEL/vmlinux" 2>/dev/null |
		constants >expected
	(($(wc -l <expected) > 10000))
	assert_equal "$(comm -13 named expected | head)" ''
}
