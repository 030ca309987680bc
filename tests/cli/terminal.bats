#!/usr/bin/env bats
# What `lines` and `list` show on a terminal, and not in a pipe.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local folder=a_folder_with_a_long_name/and_another_one_within_it/and_a_third
	fixture_kernel $folder/vmlinux --release 6.12.122+deb12-cloud-amd64 sites/labels.c
	fixture_module $folder/long.ko --release 6.12.122+deb12-cloud-amd64 sites/calls_module.c \
		--name a_module_whose_name_is_as_long_as_the_kernel_allows_one
	dbgidx add $folder
}

on_terminal() {
	python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$DBGIDX" "$@" </dev/null | tr -d '\r'
}

@test "lines shows a function's numbers in the file too, before what a pipe gets" {
	local first
	first=$(grep -n '^int unwinds' "$TESTDATA/sites/labels.c" | cut -d : -f 1)
	assert_equal "$(on_terminal lines unwinds | awk 'NR > 1 { print $1 - $2 }' | uniq)" "$first"
	assert_equal "$(on_terminal lines -s "$TESTDATA" unwinds | tail -n +2 | cut -c 7-)" \
		"$(dbgidx lines -s "$TESTDATA" unwinds | tail -n +2)"
	assert_equal "$(on_terminal lines labels.c)" "$(dbgidx lines labels.c)"
}

@test "list fits 100 columns, and its build-ids select" {
	run -0 on_terminal list -k 6.12
	assert_equal "${#lines[@]}" 3
	assert_equal "${lines[0]}" '6.12.122+deb12-cloud-amd64 x86_64'
	(($(wc -L <<<"$output") <= 100))
	assert_matches "${lines[1]}" '^  vmlinux +([0-9a-f]{12})  symbols,dwarf'
	dbgidx sym -k "${BASH_REMATCH[1]}" unwinds
	assert_matches "$(on_terminal list)" $'  [.]{3}[a-z_/]+/vmlinux\n  and 1 module$'
	assert_equal "$(dbgidx list | awk -F '\t' '{ print NF }')" $'7\n7'
}
