#!/usr/bin/env bats
# Whatever `probe` prints, `check` accepts, and `read` says the same as `fetch`.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel new values/{shapes,syscalls,caller}.c sites/{copies,split}.c
	fixture_module driver.ko --name driver sites/driver.c
	fixture_kernel old --release 4.4.0 --readme old -DOLD_STYLE values/{shapes,syscalls}.c
	fixture_kernel arm --release 6.6.0 --arch arm64 -fpatchable-function-entry=2 \
		values/{shapes,syscalls}.c
	dbgidx add new driver.ko old arm
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "the lines of random specs pass check" {
	for release in 6.12 6.6 4.4; do
		"$ROOT/tests/random_specs.py" 3000 1 -k $release >specs
		dbgidx probe -k $release -f specs >lines 2>notes || (($? == 1))
		assert_lines_pass_check lines -k $release
		(($(wc -l <lines) > 300))
		grep -q 'no room' notes
	done
}

@test "each read spells its fetch and its type" {
	{ "$ROOT/tests/random_specs.py" 2000 2 -k 6.12 && echo "* \$vars"; } >./specs
	"$ROOT/tests/oracle/expected_values.py" specs "$TESTDATA/values/shapes.expected" >>./specs
	dbgidx probe -k 6.12 --json -f specs >plan.json 2>/dev/null || (($? == 1))
	assert_equal "$(jq -c -f "$ROOT/tests/oracle/fetch_of_read.jq" plan.json)" ''
	assert_equal "$(jq -r '[.. | .base? // empty] | unique | join(" ")' plan.json)" \
		'constant entry_register raw register retval symbol'
}
