#!/usr/bin/env bats
# `probe` of a real vmlinux that is not cached, against a cache of it.
load ../lib

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" || return
}

# agrees_on_sample VMLINUX
agrees_on_sample() {
	local spec
	local -a specs=('vfs_read file->f_inode->i_sb->s_type->name:string' 'sys_openat $params'
		'kfree%return' 'tcp_sendmsg sk->sk_socket->file->f_mapping->host->i_ino jiffies')
	dbgidx add "$1"
	mapfile -t -O ${#specs[@]} specs < <(dbgidx funcs --all | awk '{ print $1 " $vars" }' | shuf -n 12)
	for spec in "${specs[@]}"; do
		echo "$spec"
		assert_answers_as_cache "$1" "$DBGIDX_CACHE" --json "$spec"
	done
}

@test "7.3 amd64, which has Rust" { agrees_on_sample "$(real_kernel 7.3 cloud-amd64)/vmlinux"; }
@test "6.12 arm64" { agrees_on_sample "$(real_kernel 6.12 cloud-arm64)/vmlinux"; }
@test "5.10 amd64, in DWARF 4" { agrees_on_sample "$(real_kernel 5.10 cloud-amd64)/vmlinux"; }
@test "clang with LTO" { agrees_on_sample "$("$ROOT/scripts/build-clang-kernel")/vmlinux"; }
