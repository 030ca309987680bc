#!/usr/bin/env bats
# Names that lead to the wrong site or to none, and the messages that lead on from there.
# shellcheck disable=SC2016 # $params is for dbgidx.
load ../lib
load ../syscalls

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	use_kernel 6.12 cloud-amd64
}

# program NAME TARGET FLAG...
program() {
	clang "--target=$2" -O1 -static -nostdlib -fno-pic -fuse-ld=lld "${@:3}" -o "$1" \
		"$TESTDATA/values/make_syscalls.c"
}

# makes_calls FLAVOUR 'NAME...' SPEC...: boots, runs `native` and `compat`, and counts hits of NAMEs.
makes_calls() {
	local name numbers='' names=$2
	use_kernel 6.12 "$1"
	syscall_table 6.12 "$1" >table
	for name in $names; do
		numbers+=$(awk -v name="$name" '$2 == name { print $1 }' table),
		echo "sys_$name"
	done >specs
	program native "$TRIPLE" "-DNUMBERS=$numbers" "-DEXIT=$(awk '$2 == "exit" { print $1 }' table)"
	dbgidx probe -f specs "${@:3}" >definitions
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" definitions --skip-alone --file native \
		--file compat --run '/files/native; /files/compat' >report
	for name in $names; do
		assert_equal "$name $(grep -c "\<native-.* sys_$name:" report)" "$name 3"
	done
	output=$(grep '\<compat-' report | sed 's/.*) //')
}

@test "sys_NAME is what the system call table has under NAME" {
	assert_syscalls_match_table 6.12 cloud-amd64
	assert_syscalls_match_table 6.12 cloud-arm64
}

@test "x86-64: each call is one hit, and a 32-bit program's arguments are true" {
	program compat i386-linux-gnu -DOPENAT=295 -DSPLICE=313
	TRIPLE=x86_64-linux-gnu makes_calls cloud-amd64 \
		'stat lstat fstat uname umount2 sendfile fadvise64 mmap personality' \
		'__ia32_sys_mkdir pathname:string mode' '__ia32_sys_splice $params' \
		'__ia32_compat_sys_openat dfd filename:string flags mode'
	assert_line 'pathname="/no/such/folder" mode=489'
	assert_line 'dfd=-100 filename="/no/such/file" flags=577 mode=416'
	assert_line 'fd_in=-11 off_in=0x22 fd_out=-33 off_out=0xc0000044 len=3489661013 flags=102'
}

@test "arm64: each call is one hit, and a 32-bit program's arguments are true" {
	program compat armv7a-linux-gnueabi -marm -fomit-frame-pointer -DOPENAT=322 -DSPLICE=340
	TRIPLE=aarch64-linux-gnu makes_calls cloud-arm64 \
		'fstat uname umount2 sendfile fadvise64 mmap personality' \
		'__arm64_sys_mkdir pathname:string mode' 'sys_splice $params' \
		'__arm64_compat_sys_openat dfd filename:string flags mode'
	assert_line 'pathname="/no/such/folder" mode=489'
	assert_line 'dfd=-100 filename="/no/such/file" flags=577 mode=416'
	assert_line 'fd_in=-11 off_in=0x22 fd_out=-33 off_out=0xc0000044 len=3489661013 flags=102'
}

@test "a 32-bit wrapper extends the sign of a long, and of nothing else" {
	assert_contains "$(dbgidx probe '__ia32_sys_lseek offset')" ':s32'
	assert_contains "$(dbgidx probe '__ia32_sys_pread64 pos')" ':u32'
}

@test "a renamed call has one meaning in every command, and a note names the other function" {
	run -0 --separate-stderr dbgidx probe --strict 'sys_stat filename'
	assert_matches "$output" '^p:probe/sys_stat __x64_sys_newstat\+0 filename='
	assert_stderr 'for the other, probe __x64_sys_stat'
	assert_contains "$(dbgidx probe '__x64_sys_stat filename')" ' __x64_sys_stat+0 filename='
	assert_equal "$(dbgidx probe sys_newstat)" 'p:probe/sys_newstat __x64_sys_newstat+0'
	assert_equal "$(dbgidx sym sys_stat | head -n 1)" __x64_sys_newstat
	assert_equal "$(dbgidx funcs 'sys_umount*' | xargs)" 'sys_umount sys_umount2'
	assert_equal "$(dbgidx probe 'sys_*' 2>/dev/null | grep -E ' __x64_sys_(new)?stat\+')" \
		'p:probe/sys_newstat __x64_sys_newstat+0'
	assert_contains "$(dbgidx probe --within sys_umount2 ksys_umount)" ' __x64_sys_umount+'
}

@test "a function of arm64's hypervisor is not the host's function of that name" {
	use_kernel 6.12 cloud-arm64
	run -1 --separate-stderr dbgidx probe __kvm_nvhe_kvm_pgtable_walk
	assert_output ''
	assert_stderr '1 of 1 site left out'
	assert_contains "$(dbgidx probe kvm_pgtable_walk)" ' kvm_pgtable_walk+0'
}

@test "A|B passes over a function that the kernel refuses" {
	run -0 --separate-stderr dbgidx probe --strict 'blk_account_io_done|nosuch|blk_mq_end_request'
	assert_output 'p:probe/blk_account_io_done blk_mq_end_request+0'
	assert_stderr 'took blk_mq_end_request'
	run -1 dbgidx probe 'nosuch|blk_account_io_done'
	assert_contains "$output" notrace
}

@test "the spec that a note gives for a lost body reaches its caller" {
	run -1 --separate-stderr dbgidx probe --strict build_open_flags
	refute_contains "$output" do_sys_openat2
	assert_matches "$stderr" "out-of-line body .* probe its calls with '(.*)'"
	run -0 dbgidx probe "${BASH_REMATCH[1]}"
	assert_contains "$output" ' do_sys_openat2+'
}

@test "a name that is something else says what it is" {
	run -1 dbgidx probe sched_switch sys_enter_read ext4:ext4_sync_fs
	assert_contains "$output" 'the tracepoint sched:sched_switch'
	assert_contains "$output" 'the tracepoint syscalls:sys_enter_read'
	assert_matches "$output" "no module 'ext4' in [^ ]*: it is built in"
	run -1 dbgidx probe -m ext4 ext4_sync_fs
	assert_contains "$output" 'it is built in'
	run -1 dbgidx probe -m nosuch ext4_sync_fs
	refute_contains "$output" 'built in'
}

@test "a wrong member gets a short suggestion" {
	local spec
	local -A meant=(['wake_up_process p->tgdi']=tgid ['vfs_read file->f_inode->ino']=i_ino
		['tcp_connect sk->sk_state']='sk->__sk_common.skc_state'
		['tcp_connect sk->sk_family']='sk->__sk_common.skc_family'
		['vfs_read file->f_dentry']='file->f_path.dentry')
	for spec in "${!meant[@]}"; do
		run -1 dbgidx probe "$spec"
		assert_line "  did you mean ${meant[$spec]}?"
	done
	run -1 dbgidx probe 'wake_up_process p->nothing_like_it'
	((${#output} < 400))
}
