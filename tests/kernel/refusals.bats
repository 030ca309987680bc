#!/usr/bin/env bats
# Verdicts on Debian's kernels, compared with those of the booted kernel.
load ../lib
load ../refusals

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "four functions that the kernel refuses with one errno get four different reasons" {
	use_kernel 6.12 cloud-amd64
	specs=(_copy_from_iter do_trap vfs_caches_init dm_mod:dm_exit)
	run --separate-stderr dbgidx probe "${specs[@]}"
	assert_status 1
	assert_output ""
	assert_stderr "freed after boot"
	assert_equal "$(refused_sites "${specs[@]}" | cut -d ' ' -f 1 | uniq | xargs)" \
		"untraceable blacklisted init-code exit-code"
}

@test "a glob gives every site that loads, and only those" {
	use_kernel 6.12 cloud-amd64
	dbgidx probe -m vmlinux 'vfs_*' >printed
	dbgidx probe -m vmlinux --force 'vfs_*' >forced
	(($(wc -l <printed) > 100 && $(wc -l <forced) > $(wc -l <printed)))
	run boot forced --together
	assert_equal "$(grep ^ok <<<"$output" | cut -f 2 | cut -d ' ' -f 2 | sort)" \
		"$(cut -d ' ' -f 2 printed | sort)"
	refute_contains "$output" "with the others"
}

@test "each x86 reason is a real refusal" {
	use_kernel 6.12 cloud-amd64
	{
		refused_sites _copy_from_iter do_trap vfs_caches_init dm_mod:dm_exit \
			vmlinux:arch_static_branch vmlinux:_cond_resched
		refused_offsets p iput drop_nlink do_sync_core __pfx_vfs_read jiffies | grep -v ^patched-at-boot
	} | really_refused "not-text init-code exit-code blacklisted untraceable jump-label
		static-call bug-site cfi mid-instruction unsteppable" --module dm_mod
}

@test "what follows a retpoline call's start is accepted without mitigations only" {
	use_kernel 6.12 cloud-amd64
	refused_offsets p __traceiter_sched_switch __traceiter_sched_wakeup | grep ^patched-at-boot >found
	really_refused patched-at-boot --cpu max --mitigations <found
	run boot lines
	assert_contains "$output" $'ok\t'
}

@test "each arm64 reason is a real refusal" {
	use_kernel 6.12 cloud-arm64
	{
		refused_sites -m vmlinux arch_static_branch cpu_relax __raw_readl
		refused_offsets p iput drop_nlink __arm64_sys_getresuid
		refused_offsets r vfs_read
	} | really_refused "ftrace-site jump-label bug-site exception-table mid-instruction
		unsteppable atomic-sequence patched-at-boot return-not-entry" --cpu cortex-a57
}

@test "a module's init code fires if it is probed before the module loads" {
	use_kernel 6.12 cloud-amd64
	dbgidx probe --before-load dm_mod:dm_init >lines
	cp "$(find "$KERNEL/root" -name dm-mod.ko.xz)" .
	unxz dm-mod.ko.xz
	run boot lines --file dm-mod.ko --run 'insmod /files/dm-mod.ko'
	assert_equal "$(grep -c '^trace.* dm_init: ' <<<"$output")" 1
}

@test "x86: a quarter is moved, never across a branch, and at most 0.1% is patched at boot" {
	use_kernel 6.12 cloud-amd64
	moves_cross_no_branch x86_64-linux-gnu-objdump
	((3 * $(grep -c moved_from sites.json) >= $(grep -cE '"(jump-label|static-call)"' sites.json)))
	patched_at_most_one_in 1000
}

@test "arm64: no move crosses a branch, and at most 1% of sites is patched at boot" {
	use_kernel 6.12 cloud-arm64
	moves_cross_no_branch aarch64-linux-gnu-objdump
	patched_at_most_one_in 100
}

# trial 'SERIES FLAVOUR'
trial() {
	"$ROOT/bench/measure-refusals" --seed 1 --modules 3 --names 3000 --sites 300 --offsets 400 \
		--perf 2 "$1"
}

@test "a random sample of 6.12 amd64 gets the kernel's verdicts" { trial '6.12 cloud-amd64'; }
@test "a random sample of 6.12 arm64 gets the kernel's verdicts" { trial '6.12 cloud-arm64'; }

small_trial() {
	"$ROOT/bench/measure-refusals" --seed 1 --modules 2 --names 500 --sites 150 --offsets 150 \
		--perf 0 "$1"
}

@test "a small sample of 5.10 amd64 gets the kernel's verdicts" { small_trial '5.10 cloud-amd64'; }
@test "a small sample of 6.1 amd64 gets the kernel's verdicts" { small_trial '6.1 cloud-amd64'; }
@test "a small sample of 6.1 arm64 gets the kernel's verdicts" { small_trial '6.1 cloud-arm64'; }
@test "a small sample of 7.3 amd64 gets the kernel's verdicts" { small_trial '7.3 cloud-amd64'; }
