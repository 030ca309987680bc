#!/usr/bin/env bats
# s390x, ppc64le and riscv64, against booted kernels and objdump.
load ../lib
load ../values

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# Every struct is returned in memory, and the first member of one in a register is its high half.
@test "s390x: each kind of argument has the value that was passed" {
	ADAPT='/^returns_pair%/s/ \(first\|second\)=/ ?\1=/g
		s/ low=/ ?low=/; s/0x4fffffffd/0xfffffffd00000004/'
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

# known_values ARCH SERIES FLAVOUR SED_SCRIPT: the script adapts what is expected to that kernel.
known_values() {
	sed "$4" "$EXPECTED" >expected
	EXPECTED=expected shows_known_values "$(triple_of "$1")-gcc" "$2" "$3"
}

# Kernel addresses are low, mmap takes a struct, and this kernel lacks CONFIG_KALLSYMS_ALL.
@test "s390x: a workload's known values show" {
	known_values s390x 6.1 s390x 's/=0xffff\*/=0x?????*/g
		/^sys_mmap /s/.*/sys_mmap arg->len arg->fd arg->offset => len=20480 fd=77 offset=8192/
		/^dm_mod:dm_create /s/ \([a-z_]\+=\)/ ?\1/g'
}

@test "ppc64le: a workload's known values show" {
	known_values ppc64le 6.12 powerpc64le 's/=0xffff\*/=0xc00*/g; s/\boff\b/offset/g'
}

@test "riscv64: a workload's known values show" {
	known_values riscv64 6.12 riscv64 's/=0xffff\*/=0xff*/g; s/\boff\b/offset/g; /%return/d'
}
