#!/usr/bin/env bats
# Real kernels with their whole source trees.
load ../lib

source_of() { "$ROOT/scripts/get-source" "$1"; }

@test "a kernel accepts every file of its own tree, with no warning" {
	local series
	local -a files
	for series in 5.10 6.1 6.12 7.3; do
		use_kernel "$series"
		mapfile -t files < <(cd "$(source_of "$series")" &&
			find kernel mm fs/*.c net/ipv4 include/net include/trace arch/x86/entry -name '*.[chS]')
		run --separate-stderr dbgidx lines -m vmlinux -s "$(source_of "$series")" "${files[@]}"
		(($(grep -c '^<' <<<"$output") > 400))
		refute_contains "$stderr" "give -s"
		refute_contains "$stderr" warning
	done
}

@test "a kernel refuses another's tree, and takes its own from several" {
	use_kernel 7.3
	local pattern='vfs_read;*rw_verify_area*' line
	run -1 dbgidx probe -s "$(source_of 6.12)" "$pattern"
	assert_contains "$output" "is the source of Linux 6.12"
	line=$(dbgidx probe --json -s "$(source_of 6.12)" -s "$(source_of 7.3)" "$pattern" |
		jq '.kernels[0].probes[0].sites[0].line')
	assert_contains "$(sed -n "${line}p" "$(source_of 7.3)/fs/read_write.c")" "rw_verify_area(READ"
}

@test "a pattern counts the gotos that have no code" {
	use_kernel 6.12
	local gotos
	gotos=$(sed -n '/^int __inet_bind(/,/^}/p' "$(source_of 6.12)/net/ipv4/af_inet.c" | grep -c goto)
	run -1 dbgidx probe --strict -s "$(source_of 6.12)" '__inet_bind;*goto*'
	assert_contains "$output" " of $gotos matching lines have no code"
}
