#!/usr/bin/env bats
# The probe command: events, spec files, options and exit status.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux sites/copies.c sites/twin.c sites/names.c
	fixture_kernel vmlinux-old --release 4.7.0+ --readme old sites/copies.c sites/twin.c sites/names.c
	dbgidx add vmlinux vmlinux-old
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

probe() { dbgidx probe -k 6.12 "$@"; }
events() { cut -d' ' -f1 | cut -d/ -f2 | xargs; }

@test "sites share an event, but not with --split or on an old kernel" {
	assert_equal "$(probe type_show | events)" 'type_show type_show'
	assert_equal "$(probe --split type_show | events)" 'type_show type_show_1'
	assert_equal "$(dbgidx probe -k 4.7.0 type_show | events)" 'type_show type_show_1'
}

@test "sites with other fields get another event" {
	run probe 'type_show x'
	assert_matches "$output" 'type_show [^ ]* x=%di:s32.p:probe/type_show_1 [^ ]* x=%di:s64$'
}

@test "a number never takes another spec's name, in either order" {
	assert_equal "$(probe --split type_show type_show_1 | events)" 'type_show type_show_2 type_show_1'
	assert_equal "$(probe --split type_show_1 type_show | events)" 'type_show_1 type_show type_show_2'
}

@test "specs that would share a name get a hash, whatever their order" {
	run probe seldom 'seldom x'
	assert_matches "$(events <<<"$output")" '^seldom_[0-9a-f]{6} seldom_[0-9a-f]{6}$'
	assert_equal "$(cut -d' ' -f1 <<<"$output" | sort -u | wc -l)" 2
	assert_equal "$(probe 'seldom  x' seldom | tac)" "$output"
}

@test "a spec's name does not depend on what a glob finds" {
	assert_matches "$(probe 'seld*' 'seldom x' | events)" '^seldom_[0-9a-f]{6} seldom$'
}

@test "the same spec twice prints once, and has two entries in JSON" {
	assert_equal "$(probe seldom '? seldom')" 'p:probe/seldom seldom+0'
	assert_equal "$(probe --json seldom seldom | jq -r '.kernels[0].probes[].status' | xargs)" 'ok ok'
}

@test "long names become distinct events of at most 63 characters" {
	names=$(probe 'a_name_*' 'a_name_*%return' | events | tr ' ' '\n')
	assert_equal "$(sort -u <<<"$names" | grep -cE '^[a-z0-9_]{1,63}$')" 6
	assert_contains "$names" a_name_of_sixty_three_characters_that_just_fits_into_an_event_x
	assert_equal "$(grep -c '__return$' <<<"$names")" 3
}

@test "the group comes from the spec, else from --group" {
	run probe --group my-io seldom other:first=first_caller
	assert_output $'p:my-io/seldom seldom+0\np:other/first first_caller+0'
	run probe --group 'a b' seldom
	assert_status 2
}

@test "one event has one line for an address, though two functions start there" {
	run --separate-stderr probe 'all=*'
	assert_equal "$(sort <<<"$output" | uniq -d)" ''
	((${#lines[@]} > 10))
}

@test "a spec file's mistakes are named by line, and the rest is done" {
	printf '%s\r\n' '# reads' 'seldom  # rare' '' 'seldom%retrun' selfdom first_caller >specs
	run --separate-stderr probe -f specs
	assert_status 1
	assert_output $'p:probe/seldom seldom+0\np:probe/first_caller first_caller+0'
	assert_stderr "specs:4: seldom%retrun: only 'return', 'call', 'latency' or 'path' can follow"
	assert_stderr "specs:5: selfdom: no function 'selfdom'"
	assert_stderr 'did you mean seldom'
	assert_equal "$(probe --json -f specs | jq -r '.kernels[0].probes[].status' | xargs)" \
		'ok missing missing ok'
}

@test "an empty spec file is pointed out" {
	assert_equal "$(probe -f - 2>&1 <<<'# nothing')" 'dbgidx: standard input has no spec'
}

@test "specs keep the order of the command line" {
	assert_equal "$(probe second_caller -f - seldom <<<first_caller | events)" \
		'second_caller first_caller seldom'
}

@test "an optional spec may find nothing" {
	run --separate-stderr probe --strict '?absent' '?no_module:f' seldom
	assert_status 0
	assert_output 'p:probe/seldom seldom+0'
}

@test "refused sites are counted; --strict fails on them, and --force prints them" {
	run --separate-stderr probe partly_inlined
	assert_status 0
	assert_equal "${#lines[@]}" 3
	assert_stderr '1 of 4 sites left out'
	assert_stderr .init.text
	run probe --strict partly_inlined
	assert_status 1
	run --separate-stderr probe --force partly_inlined
	assert_equal "${#lines[@]}" 4
	run --separate-stderr probe early_setup
	assert_status 1
	assert_output ''
}

@test "--max-sites refuses one spec, and the rest is done" {
	run --separate-stderr probe --max-sites 2 partly_inlined type_show
	assert_status 1
	assert_equal "$(events <<<"$output")" 'type_show type_show'
	assert_stderr '3 sites are more than --max-sites 2'
}

@test "several kernels need a format that tells them apart, and FILE:LINE gets a warning" {
	run dbgidx probe --all-kernels seldom
	assert_status 2
	line=$(grep -n 'work(x) + 12' "$TESTDATA/sites/copies.c" | cut -d: -f1)
	run --separate-stderr dbgidx probe --all-kernels --json "copies.c:$line"
	assert_status 0
	assert_equal "$(jq -r '.kernels[].probes[].sites[].event' <<<"$output" | xargs)" \
		"probe/copies_L$line probe/copies_L$line"
	assert_stderr 'another statement on each kernel'
}

@test "perf's spellings work" {
	assert_equal "$(probe -D seldom -a first_caller --add=second_caller | events)" \
		'seldom first_caller second_caller'
	assert_equal "$(dbgidx probe --vmlinux "$BATS_FILE_TMPDIR/vmlinux" -D seldom | events)" seldom
	assert_contains "$(probe -F 'seld*')" seldom
	assert_equal "$(probe -L seldom)" "$(dbgidx lines -k 6.12 seldom)"
	assert_equal "$(probe -V seldom --range)" "$(dbgidx vars -k 6.12 seldom --range)"
}

@test "wrong usage is status 2" {
	for words in '' '--format yaml f' '--json --format script f' '--within a --no-inlines f' \
		'--max-sites 0 f' '--range f'; do
		# shellcheck disable=SC2086 # The words are to be split.
		run probe $words
		assert_status 2
	done
}
