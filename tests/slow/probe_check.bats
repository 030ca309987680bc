#!/usr/bin/env bats
# shellcheck disable=SC2016 # $vars and $retval are for dbgidx.
load ../lib

@test "on every kernel, the lines of every function with \$vars and with \$retval pass check" {
	cd "$BATS_TEST_TMPDIR" || return
	for kernel in {6.1,6.12}/cloud-{amd64,arm64}; do
		use_kernel "${kernel%/*}" "${kernel#*/}"
		for spec in '* $vars' '*%return $retval'; do
			dbgidx probe "$spec" >lines 2>/dev/null
			assert_lines_pass_check lines
		done
	done
}
