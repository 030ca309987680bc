#!/usr/bin/env bats
# Whatever `probe` prints for a real kernel, `check` accepts. tests/slow/ has the other kernels.
# shellcheck disable=SC2016 # $vars and $retval are for dbgidx.
load ../lib
load ../check

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "the lines of every function with \$vars and with \$retval pass check" {
	use_kernel 6.12
	for spec in '* $vars' '*%return $retval'; do
		dbgidx probe "$spec" >lines 2>/dev/null
		assert_lines_pass_check lines
	done
}

@test "the lines of random specs pass check, and a guest takes them" {
	takes_random_specs 6.1 cloud-amd64 4000 300
	takes_random_specs 6.12 cloud-amd64 4000 300
}

@test "7.3 reads a path of 8 loads, and one more is too deep for it, as in the guest" {
	SMALL_CACHES=1 use_kernel 7.3
	path='file->f_path.dentry->d_parent->d_parent->d_parent->d_parent->d_parent->d_parent'
	dbgidx probe --strict "vfs_read $path->d_flags" 'named=vfs_read +8(file)' >lines
	run -1 --separate-stderr dbgidx probe --strict --json "vfs_read $path->d_parent->d_flags"
	assert_contains "$(jq -r '.. | .unavailable? // empty' <<<"$output")" 'too deep for this kernel'
	{
		sed -n '1s/=\(.*\):/=+0(\1):/p' lines
		echo 'p:a vfs_read pid=$current->pid'
		echo 'p:b vfs_read c=this_cpu_read(@cpu_number):s32'
		echo "p:c vfs_read x=+$(printf %094d 0)(%di)"
	} >extra
	cat extra >>lines
	run -1 "$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" lines
	assert_equal "$(cut -f 1 <<<"$output" | xargs)" 'ok ok refused ok ok ok'
	assert_equal "$(dbgidx check lines | cut -f 1 | xargs)" 'ok ok refused ok ok ok'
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
