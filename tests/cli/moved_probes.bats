#!/usr/bin/env bats
# Moving a refused probe to an instruction that runs exactly when its own does.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	for arch in x86_64 arm64; do
		fixture_kernel $arch --arch $arch refusals/moves.c
		fixture_module $arch.ko --name moves --arch $arch refusals/moves.c
	done
}

# sites FILE FUNCTION: a row for each copy, with its refusal or its move.
sites() {
	local option=-k
	[[ $1 != *.ko ]] || option=-m
	dbgidx probe --json "$option" "$BATS_FILE_TMPDIR/$1" "$2" 2>/dev/null |
		jq -r '.kernels[0].probes[0].sites[] |
			"\(.symbol) \(.refused // "from \(.moved_from) to \(.offset)")"' | LC_ALL=C sort
}

# jump_label_sites INSTRUCTION_SIZE
jump_label_sites() {
	cat <<-END
		after_a_branch jump-label
		after_a_call jump-label
		after_a_replaced_branch jump-label
		after_plain_work from $1 to 0
		at_a_loop_head jump-label
		entered_by_a_fixup jump-label
		entered_by_a_label jump-label
		entered_by_cold_code jump-label
		in_a_switch jump-label
	END
}

@test "a probe leaves a jump label only if no branch comes in or goes out on the way" {
	assert_equal "$(sites x86_64 site)" "$(jump_label_sites 2)"
	assert_equal "$(sites arm64 site)" "$(jump_label_sites 4)"
}

@test "the same holds in a module, whose branches are relocations" {
	assert_equal "$(sites x86_64.ko site)" "$(jump_label_sites 2)"
	assert_equal "$(sites arm64.ko site)" "$(jump_label_sites 4)"
}

@test "a probe on a static call moves to the instruction after it" {
	assert_equal "$(sites x86_64 other_site)" "holds_the_other_site from 0 to 5"
}

@test "a probe in an atomic sequence moves back to the load" {
	assert_equal "$(sites arm64 other_site)" "holds_the_other_site from 8 to 0"
}
