#!/usr/bin/env bats
load ../lib

@test "the working tree gives the release's answers for every function of four kernels" {
	run "$ROOT/scripts/compare-release" --dbgidx "$DBGIDX"
	assert_status 0
	assert_line "changed result: 0"
}
