#!/usr/bin/env bats
# A kernel with Rust units: they go by their paths, and leave C's names and types alone.
load ../lib

setup() { use_kernel 7.3 cloud-amd64; }

@test "a C name means the C function, though Rust functions have that last name" {
	run -0 --separate-stderr dbgidx probe --strict ktime_get
	assert_output 'p:probe/ktime_get ktime_get+0'
	assert_equal "$(dbgidx funcs --all 'kernel::*::ktime_get' | cut -f 1)" kernel::time::ktime_get
}

@test "sym, where, lines and probe take a Rust function's path" {
	local path=kernel::time::ktime_get symbols
	# The mangling scheme gives each segment of the path after its length.
	symbols=$(nm "$KERNEL/vmlinux" | grep -o ' _R.*6kernel4time.*9ktime_get$' | sort)
	assert_equal "$(dbgidx sym $path | sed -n 's/^_R/ &/p' | sort)" "$symbols"
	run -0 dbgidx where "vmlinux:$path+0"
	assert_equal "$(grep -c " = _R.*: $path at rust/kernel/time.rs" <<<"$output")" "$(wc -l <<<"$symbols")"
	assert_contains "$(dbgidx lines kernel::print::rust_fmt_argument)" @rust/kernel/print.rs
	run --separate-stderr dbgidx probe --json "group:event=vmlinux:$path%return"
	assert_equal "$(jq '[.. | .sites? // empty | .[]] | length' <<<"$output")" "$(wc -l <<<"$symbols")"
}

@test "a function that Rust exports to C keeps its C name" {
	assert_contains "$(dbgidx where rust_fmt_argument+0)" kernel::print::rust_fmt_argument
}

@test "every path can be written in a spec" {
	run -0 dbgidx funcs --all '*::*'
	((${#lines[@]} > 500))
	run --separate-stderr dbgidx probe --json -f - <<<"$output"
	assert_equal "$(jq '[.kernels[].probes[] | select(.sites == [])] | length' <<<"$output")" 0
}

@test "bindgen's copy of a struct is not a C definition" {
	local path
	for path in 'fs->umask' 'files->next_fd' 'cred->user_ns->level' 'nsproxy->net_ns->ifindex' \
		'mm->exe_file->f_inode->i_sb->s_dev' 'cgroups->dfl_cgrp->level'; do
		dbgidx probe --strict "wake_up_new_task p->$path"
	done
}
