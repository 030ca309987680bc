#!/usr/bin/env bats
# Whatever `probe` prints for a real kernel, `check` accepts. tests/slow/ has the other kernels.
# shellcheck disable=SC2016 # $vars and $retval are for dbgidx.
load ../lib

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "the lines of every function with \$vars and with \$retval pass check" {
	use_kernel 6.12
	for spec in '* $vars' '*%return $retval'; do
		dbgidx probe "$spec" >lines 2>/dev/null
		assert_lines_pass_check lines
	done
}

@test "the lines of random specs pass check, and a guest takes them" {
	for series in 6.1 6.12; do
		use_kernel $series
		"$ROOT/tests/random_specs.py" 4000 1 -m vmlinux >specs
		dbgidx probe -m vmlinux -f specs >lines 2>/dev/null || (($? == 1))
		assert_lines_pass_check lines
		awk '!seen[$1]++' lines | shuf -n 300 --random-source=specs >sample
		"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" sample >booted || fail "$(grep -v ^ok booted)"
	done
}

@test "an event with a tracepoint's name is an error, as in the guest" {
	use_kernel 6.12
	run --separate-stderr dbgidx probe sched:sched_switch=vfs_read
	assert_status 1
	assert_output ''
	assert_stderr 'a tracepoint has this name'
	dbgidx probe --force sched:sched_switch=vfs_read >lines
	run "$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" lines
	assert_matches "$output" ^refused
}

@test "\$retval of a function that returns nothing is an error, as in the guest" {
	use_kernel 6.12
	run --separate-stderr dbgidx probe 'fput%return r=+0($retval)'
	assert_status 1
	assert_output ''
	assert_stderr 'the function returns nothing'
	echo 'r:probe/fput fput r=+0($retval)' >lines
	run "$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" lines
	assert_matches "$output" ^refused
}
