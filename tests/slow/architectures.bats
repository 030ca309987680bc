#!/usr/bin/env bats
# s390x, ppc64le and riscv64, against booted kernels and objdump.
load ../lib
load ../values

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "s390x: each kind of argument has the value that was passed" {
	shows_passed_values s390x 6.1 s390x -O2
	shows_passed_values s390x 6.1 s390x -O0
}

@test "ppc64le: each kind of argument has the value that was passed" {
	shows_passed_values ppc64le 6.12 powerpc64le -O2
	shows_passed_values ppc64le 6.12 powerpc64le -O0
}

@test "riscv64: each kind of argument has the value that was passed" {
	shows_passed_values riscv64 6.12 riscv64 -O2
	shows_passed_values riscv64 6.12 riscv64 -O0
}
