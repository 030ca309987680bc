#!/usr/bin/env bats
load ../lib
load ../calls

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "callers and callees agree with objdump on all of vmlinux and on 20 modules" {
	local flavour
	for flavour in cloud-amd64 cloud-arm64; do
		use_kernel 6.12 $flavour
		mapfile -t modules < <(find "$KERNEL/root/usr/lib/debug" -name '*.ko' -size +1M | sort |
			shuf -n 20 --random-source="$KERNEL/vmlinuz")
		"$ROOT/tests/oracle/compare_calls.py" "$DBGIDX" "$KERNEL/vmlinux" "${modules[@]}"
	done
}

@test "%call has the hits and the values of an entry probe on 6.1, 7.3 and arm64" {
	calls_match_entries 6.1 cloud-amd64
	calls_match_entries 7.3 cloud-amd64
	calls_match_entries 6.12 cloud-arm64
}

@test "%path shows which check made bind fail on 6.1, 7.3 and arm64" {
	paths_are_true 6.1 cloud-amd64
	paths_are_true 7.3 cloud-amd64
	paths_are_true 6.12 cloud-arm64
}

@test "no path of 30 busy functions has a gap, on both architectures" {
	local flavour
	for flavour in cloud-amd64 cloud-arm64; do
		use_kernel 6.12 $flavour
		"$ROOT/tests/oracle/path_gaps.py" "$DBGIDX" "$KERNEL"
	done
}
