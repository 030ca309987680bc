#!/usr/bin/env bats
# callers, callees, FUNC%call and FUNC%path on real kernels.
load ../lib
load ../calls

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "callers and callees agree with objdump on a part of vmlinux and on modules" {
	local flavour
	for flavour in cloud-amd64 cloud-arm64; do
		use_kernel 6.12 $flavour
		"$ROOT/tests/oracle/compare_calls.py" "$DBGIDX" --bytes 100000 "$KERNEL/vmlinux" \
			"$(real_module 6.12 $flavour fat.ko)"
	done
}

@test "a boot image gives the callers that its vmlinux does" {
	use_kernel 6.12 cloud-amd64
	dbgidx callers -m vmlinux --no-inlines vfs_read _copy_from_iter | tr -s ' ' | cut -d ' ' -f 1-3 >expected
	(($(wc -l <expected) > 10))
	fresh_cache
	dbgidx add "$KERNEL/vmlinuz"
	dbgidx callers vfs_read _copy_from_iter | tr -s ' ' | diff expected -
}

@test "%call has the hits and the values of an entry probe on 6.12 amd64" {
	calls_match_entries 6.12 cloud-amd64
}

@test "%path shows which check made bind fail on 6.12 amd64" {
	paths_are_true 6.12 cloud-amd64
}
