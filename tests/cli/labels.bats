#!/usr/bin/env bats
# FUNC:* and FUNC:LABEL, and when such a spec means a module instead.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	echo 'int serve(int n) { return n + 1; }' >server.c
	fixture_kernel gcc --release 6.12.0 sites/labels.c
	fixture_kernel clang --release 6.13.0 --cc clang sites/labels.c
	fixture_module server.ko --name server --release 6.13.0 server.c
	dbgidx add gcc clang server.ko
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

places() { dbgidx probe "$@" | cut -d ' ' -f 2- | LC_ALL=C sort; }

@test "FUNC:* gives each line that 'lines' shows, as FUNC:LINE would" {
	for kernel in 6.12 6.13; do
		mapfile -t specs < <(dbgidx lines -k $kernel unwinds | awk 'NR > 1 { print "unwinds:" $1 }')
		((${#specs[@]} > 8))
		assert_equal "$(dbgidx probe -k $kernel 'unwinds:*' | LC_ALL=C sort)" \
			"$(dbgidx probe -k $kernel "${specs[@]}" | sed 's/unwinds /unwinds_L0 /' | LC_ALL=C sort)"
	done
	assert_contains "$(dbgidx probe -k 6.12 'e=unwinds:*')" 'p:probe/e_L2 '
}

@test "a label has the sites of its statement, and gdb's address is among them" {
	for kernel in gcc:6.12 clang:6.13; do
		assert_equal "$(places -k "${kernel#*:}" 'unwinds:undo_first error')" \
			"$(places -k "${kernel#*:}" 'unwinds:14 error')"
		offset=$(gdb -batch -ex 'info line unwinds:undo_first' "${kernel%:*}" |
			grep -oP '<\Kunwinds\+\d+' | head -n 1)
		run -0 dbgidx probe -k "${kernel#*:}" --strict unwinds:undo_first
		assert_line "p:probe/unwinds_undo_first $offset"
	done
}

@test "a label of an inlined function has a site in each copy" {
	assert_equal "$(places -k 6.12 retries:again | wc -l)" 2
	assert_equal "$(places -k 6.12 retries:again)" "$(places -k 6.12 retries:3)"
}

@test "a missing label is an error that lists the function's own" {
	run -1 --separate-stderr dbgidx probe -k 6.12 unwinds:again
	assert_stderr "unwinds has no label 'again'"
	assert_stderr 'it has out, undo_first'
}

@test "WORD:* is a module if a chosen kernel has one of that name, or if the spec has a ?" {
	assert_contains "$(dbgidx probe -k 6.12 'server:*')" server_L0
	assert_equal "$(dbgidx probe -k 6.13 'server:*' | grep -c 'server:serve+0')" 1
	run -1 --separate-stderr dbgidx probe -k 6.12 -k 6.13 --format matrix 'server:*'
	assert_stderr "no module 'server'"
	run -0 --separate-stderr dbgidx probe -k 6.12 '?server:*'
	assert_output ''
	run -1 --separate-stderr dbgidx probe -k 6.12 'neither:*'
	assert_stderr "no module 'neither'"
}

@test "MOD:FUNC:* and FUNC@SRC:* always mean the function" {
	assert_contains "$(dbgidx probe -k 6.13 'vmlinux:server:*')" server_L0
	assert_contains "$(dbgidx probe -k 6.13 '?server@labels.c:*')" server_L0
	assert_contains "$(dbgidx probe -k 6.13 '?vmlinux:unwinds:out')" unwinds_out
}

@test "vars and diff take these specs too" {
	assert_contains "$(dbgidx vars -k 6.12 unwinds:undo_first)" error
	run -0 dbgidx diff 6.12 6.12 unwinds:out 'unwinds:*' retries%call
}
