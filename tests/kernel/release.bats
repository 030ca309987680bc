#!/usr/bin/env bats
# What was released keeps working. `make test-slow` runs the same comparison on whole kernels.
load ../lib

compare() {
	"$ROOT/scripts/compare-release" --quick --work "$BATS_FILE_TMPDIR/work" \
		--cache "$DBGIDX_CACHE" "$@"
}

# compare_edited CASES SED_SCRIPT [OPTION...]: compares a dbgidx whose standard output is edited.
compare_edited() {
	local edited=$BATS_TEST_TMPDIR/dbgidx
	printf '#!/bin/bash\nset -o pipefail\n%q "$@" | sed -E %q\n' "$DBGIDX" "$2" >"$edited"
	chmod +x "$edited"
	compare --dbgidx "$edited" --only "^($1) on 6.12.*amd64" "${@:3}"
}

@test "the working tree gives the release's answers, from its own cache and from the release's" {
	run compare --dbgidx "$DBGIDX"
	assert_status 0
	assert_line "changed result: 0"
	assert_matches "$output" '[0-9]{3} cases and [0-9]{5,} lines'
}

@test "a changed type, a lost line and a renamed JSON key each fail the comparison" {
	run -1 compare_edited 'probe .params' 's/:u32/:s32/'
	assert_matches "$output" $'- p:[^\n]*:u32[^\n]*\n *\\+ p:[^\n]*:s32'
	run -1 compare_edited funcs 1d
	assert_contains "$output" "1 in funcs, line"
	run -1 compare_edited 'sym json' 's/"binding"/"bind"/'
	assert_contains "$output" "in sym json, kernels.symbols.binding"
}

@test "an added JSON key and a reworded message are counted, and pass" {
	run -0 compare_edited 'vars|vars json' 's/optimized out/gone/; s/"kind"/"extra": 1, &/'
	assert_contains "$output" "in kernels.specs.sites.variables.extra"
	assert_contains "$output" "in kernels.specs.sites.variables.unavailable"
	assert_contains "$output" "unavailable: gone"
}

@test "a correction covers the change that it describes, and no other" {
	local rules=$BATS_TEST_TMPDIR/rules.toml
	cat "$ROOT/scripts/comparing/corrections.toml" - >"$rules" <<-'END'
		[[correction]]
		reason = "The sign was wrong."
		case = '^probe'
		same_without = ':[us]32'
	END
	run -0 compare_edited 'probe .retval' 's/:u32/:s32/' --corrections "$rules"
	assert_contains "$output" "in rule: The sign was wrong."
	run -1 compare_edited 'probe .retval' 's/:u32/:s16/' --corrections "$rules"
}

@test "a tree without the released commit gets a clear error" {
	cp -r "$ROOT/scripts" "$BATS_TEST_TMPDIR"
	run -2 "$BATS_TEST_TMPDIR/scripts/compare-release" --quick
	assert_contains "$output" "does not have the released commit"
}
