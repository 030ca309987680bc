#!/usr/bin/env bats
# Arguments on real kernels. The booted kernel shows what the probes read.
load ../lib
load ../values

setup() { cd "$BATS_TEST_TMPDIR" || return; }

fields() { dbgidx probe "$@" 2>/dev/null | cut -s -d ' ' -f 3-; }

@test "a workload's known values show on 6.12 amd64" {
	shows_known_values x86_64-linux-gnu-gcc 6.12 cloud-amd64
}

@test "a workload's known values show on 6.1 amd64" {
	shows_known_values x86_64-linux-gnu-gcc 6.1 cloud-amd64
}

@test "a workload's known values show on 6.12 arm64" {
	shows_known_values aarch64-linux-gnu-gcc 6.12 cloud-arm64
}

@test "a workload's known values show on 5.10 amd64" {
	shows_known_values x86_64-linux-gnu-gcc 5.10 cloud-amd64
}

@test "a workload's known values show on 7.3 amd64" {
	shows_known_values x86_64-linux-gnu-gcc 7.3 cloud-amd64
}

@test "each call is one hit where gcc duplicated an inlined entry" {
	use_kernel 6.12 cloud-amd64
	dbgidx probe --within __x64_sys_getdents64 put=fdput_pos >definitions
	(($(wc -l <definitions) > 1))
	dbgidx probe call=sys_getdents64 >>definitions
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" definitions --skip-alone \
		--run 'ls / /proc /sys' >report
	(($(grep -c '^trace.* call: ' report) >= 6))
	assert_equal "$(grep -c '^trace.* put: ' report)" "$(grep -c '^trace.* call: ' report)"
}

@test "a sample of sites satisfies the invariants, on both architectures" {
	local flavour
	for flavour in cloud-amd64 cloud-arm64; do
		use_kernel 6.12 $flavour
		"$ROOT/scripts/check-values" "$KERNEL/vmlinuz" --sample 300
	done
}

@test "a run that hits only a few sites does not pass" {
	use_kernel 6.12 cloud-amd64
	run -1 "$ROOT/scripts/check-values" "$KERNEL/vmlinuz" --functions inode_permission
	assert_matches "$output" '^[1-9] sites, [1-9] of them hit'
}

@test "every line with all of its variables loads" {
	use_kernel 6.12 cloud-amd64
	dbgidx funcs -m vmlinux | shuf -n 60 --random-source="$KERNEL/vmlinuz" | sed 's/^/?/; s/\s.*//' >names
	{ sed 's/$/ $vars/' names && sed 's/$/%return $params/' names; } >specs
	dbgidx probe -f specs >all 2>/dev/null || true # some are inlined or refused everywhere
	grep '=' all | shuf -n 200 --random-source="$KERNEL/vmlinuz" >definitions
	(($(wc -l <definitions) > 50))
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" definitions --skip-alone
}

@test "a clone's parameter is where the compiler put it, not where the prototype does" {
	use_kernel 6.12 cloud-amd64
	run --separate-stderr dbgidx probe 'do_execveat_common flags argv'
	assert_matches "$output" '^p:[^ ]+ do_execveat_common\.isra\.[0-9]+\+0 flags=\+8\(%sp\):s32$'
	assert_stderr 'argv is unavailable at 1 of 1 site: optimized out'
}

@test "bitfields in anonymous members share a byte" {
	use_kernel 6.12 cloud-amd64
	assert_matches "$(fields 'ip_rcv skb->pkt_type skb->ip_summed skb->cloned')" \
		'^pkt_type=\+[0-9]+\(%di\):b3@0/8 ip_summed=\+[0-9]+\(%di\):b2@5/8 cloned=\+[0-9]+\(%di\):b1@0/8$'
}

@test "a module's static is not read by a name that vmlinux has too" {
	use_kernel 6.12 cloud-amd64
	assert_matches "$(fields 'dm_mod:dm_create major')" '^major=@[a-z_.0-9]+[-+][0-9]+:u32$'
}

@test "a system call's fourth argument is the saved r10" {
	use_kernel 6.12 cloud-amd64
	assert_equal "$(dbgidx probe 'sys_accept4 flags')" \
		'p:probe/sys_accept4 __x64_sys_accept4+0 flags=+56(%di):s32'
}

@test "the manual's example" {
	use_kernel 6.1 cloud-amd64
	assert_equal "$(fields 'vfs_read count file->f_inode->i_ino')" \
		'count=%dx:u64 i_ino=+64(+32(%di)):u64'
}
