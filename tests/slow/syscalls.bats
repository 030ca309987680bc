#!/usr/bin/env bats
load ../lib
load ../syscalls

@test "on every kernel, sys_NAME is what the system call table has under NAME" {
	cd "$BATS_TEST_TMPDIR" || return
	for kernel in {5.10,6.1,6.12,7.3}/cloud-{amd64,arm64}; do
		echo "$kernel"
		assert_syscalls_match_table "${kernel%/*}" "${kernel#*/}"
	done
}
