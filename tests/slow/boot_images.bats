#!/usr/bin/env bats
# Each shipped kernel, against its debug package and against a guest's /proc/kallsyms.
load ../lib
load ../boot

agrees() {
	cd "$BATS_TEST_TMPDIR" || return
	shipped_kernel_agrees "$1" "$2" 100000
	agrees_with_guest shipped.db
	completes_in_either_order
}

@test "5.10 amd64: the shipped packages give the same symbols and verdicts" { agrees 5.10 cloud-amd64; }
@test "5.10 arm64: the shipped packages give the same symbols and verdicts" { agrees 5.10 cloud-arm64; }
@test "6.1 amd64: the shipped packages give the same symbols and verdicts" { agrees 6.1 cloud-amd64; }
@test "6.1 arm64: the shipped packages give the same symbols and verdicts" { agrees 6.1 cloud-arm64; }
@test "6.12 amd64: the shipped packages give the same symbols and verdicts" { agrees 6.12 cloud-amd64; }
@test "6.12 arm64: the shipped packages give the same symbols and verdicts" { agrees 6.12 cloud-arm64; }
@test "7.3 amd64: the shipped packages give the same symbols and verdicts" { agrees 7.3 cloud-amd64; }
@test "7.3 arm64: the shipped packages give the same symbols and verdicts" { agrees 7.3 cloud-arm64; }
