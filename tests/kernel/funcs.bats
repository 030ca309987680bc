#!/usr/bin/env bats
# `funcs` and `probe` agree on every name of Debian's kernels and their modules.
load ../lib
load ../funcs

setup() { cd "$BATS_TEST_TMPDIR" || return; }

agrees_on() {
	use_kernel "$@"
	assert_funcs_agrees_with_probe
	(($(wc -l <listed) > 20000 && $(wc -l <refused) > 5000))
	grep -qx vfs_read listed
	grep -qx sys_openat listed
	grep -qx start_kernel refused
}

@test "6.12 amd64: a listed name gives a line, and a refused one none" {
	agrees_on 6.12 cloud-amd64
	# Its strong definition is blacklisted. The weak one is not, but never runs.
	grep -qx arch_cpu_idle refused
}

@test "6.1 amd64: a listed name gives a line, and a refused one none" { agrees_on 6.1 cloud-amd64; }
@test "6.12 arm64: a listed name gives a line, and a refused one none" { agrees_on 6.12 cloud-arm64; }
@test "6.1 arm64: a listed name gives a line, and a refused one none" { agrees_on 6.1 cloud-arm64; }
