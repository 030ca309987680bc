#!/usr/bin/env bats
# Arguments from the BTF of a real vmlinuz and a shipped module. tests/slow/btf.bats has all kernels.
load ../lib
load ../btf

setup_file() {
	KERNEL=$(real_kernel 6.12 cloud-amd64)
	export KERNEL
	dbgidx add "$KERNEL/vmlinuz" "$(find "$KERNEL/root/lib/modules" -name 'dm-mod.ko*')"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "a script from the shipped files alone records the known values, in a module too" {
	shipped_script_records_values "$KERNEL" x86_64
}

@test "a sample of functions and structs is read as by DWARF" {
	compare_with_dwarf "$(real_cache 6.12 cloud-amd64)" --functions '[bi][ns]*' \
		--members "$KERNEL/vmlinux" --every 40 --least 90 --vmlinux-share-only
}

@test "check judges the kernel's named arguments as the guest does" {
	named_arguments_as_in_guest "$KERNEL" 40
}

@test "the prototype of another file's inlined function is not taken" {
	run --separate-stderr dbgidx probe 'may_create dir' 'bsg_timeout bd' 'hash major'
	refute_contains "$output" =
	assert_stderr "BTF may describe another file's function of this name"
}
