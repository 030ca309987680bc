#!/usr/bin/env bats
# diff, on testdata/upgrade.c before and after its upgrade.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux-old --release 6.1.0 upgrade.c
	fixture_kernel vmlinux-new --release 6.12.0 -DUPGRADED upgrade.c
	fixture_module disk.ko --name disk upgrade_module.c
	dbgidx add vmlinux-old vmlinux-new disk.ko
}

# expect STATUS SPEC [ROW]: the one row, without its spec, starts with these words.
expect() {
	run --separate-stderr dbgidx diff 6.1 6.12 "$2"
	assert_status "$1"
	output=$(cut -f 1,3- <<<"$output" | tr '\t' ' ')
	[[ $output == "${3:-}"* && $output != *$'\n'* && (${3:-} || ! $output) ]] ||
		fail "expected: ${3:-}" "     got: $output"
}

@test "offsets that moved are no news" { expect 0 'only_shifts task->priority'; }

@test "a function that is gone is a loss, unless it is optional" {
	expect 1 disappears 'lost gone'
	expect 0 '?disappears' 'changed gone'
}

@test "a new function, and an alternative" {
	expect 0 arrives 'changed new now has 1 site'
	expect 0 'disappears|arrives' 'changed alternative was disappears, now arrives'
}

@test "a clone" { expect 0 becomes_a_clone 'changed cloned was becomes_a_clone, now becomes_a_clone.'; }

@test "inlining is news, and a loss for a return probe" {
	expect 0 becomes_inlined 'changed inlined now only inlined, into caller'
	expect 1 becomes_inlined%return 'lost inlined now only inlined, into caller'
}

@test "a move to a module is news, and a loss for a spec that names the old place" {
	expect 0 becomes_modular 'changed moved was in vmlinux, now in disk'
	expect 1 vmlinux:becomes_modular 'lost moved was in vmlinux, now in disk'
}

@test "a refusal is a loss" { expect 1 becomes_init_code 'lost refused in .init.text'; }

# shellcheck disable=SC2016
@test "a lost parameter or member is a loss, and the other arguments are still compared" {
	expect 1 'loses_parameter kept dropped' 'lost argument-lost dropped: '
	expect 1 'loses_parameter $params' 'lost argument-lost dropped: no longer exists'
	expect 1 'only_shifts task->priority task->state' 'lost argument-lost state: '
}

@test "a retyped member is news" {
	expect 0 'only_shifts task->pid' 'changed retyped pid: was int (s32), now long long int (s64)'
	expect 0 'only_shifts task->__state|state' 'changed retyped __state: was long int (s64), now unsigned int (u32)'
}

@test "a glob is compared function by function" {
	run dbgidx diff 6.1 6.12 --json '*a*'
	assert_status 1
	assert_equal "$(jq -r '.probes[0].changes[] | "\(.function) \(.kind) \(.lost)"' <<<"$output")" "\
arrives new false
becomes_a_clone cloned false
becomes_modular moved false
disappears gone true
module_start new false"
}

@test "a repeated spec has the rows of the first" {
	for spec in '*a*' 'loses_parameter kept dropped'; do
		run -1 dbgidx diff 6.1 6.12 "$spec"
		once=$output
		run -1 dbgidx diff 6.1 6.12 "$spec" "$spec"
		assert_output "$once"$'\n'"$once"
	done
}

@test "going back finds the opposite changes" {
	run dbgidx diff 6.12 6.1 -f - <<<$'becomes_inlined\nbecomes_init_code\nloses_parameter dropped'
	assert_status 0
	assert_equal "$(cut -f 3 <<<"$output" | xargs)" 'out-of-line accepted argument-new'
}

@test "a spec that works on neither kernel is pointed out, and is no loss" {
	expect 0 mistyped
	assert_stderr 'mistyped: works on neither kernel'
}

@test "it needs two single kernels and a spec" {
	run -2 dbgidx diff 6.1
	run -2 dbgidx diff 6.1 6.12
	run -2 dbgidx diff '6.*' 6.12 caller
	assert_contains "$output" 'selects 2 kernels'
}
