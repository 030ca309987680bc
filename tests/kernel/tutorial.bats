#!/usr/bin/env bats
# Runs the commands of docs/tutorial.md: those with sudo in a guest, and the others here.
load ../lib

# Leaves what the tutorial's downloads do. The debug package takes long to decompress, so a tar of
# its vmlinux stands in for it: dbgidx goes by a file's content.
get_files() {
	tar cf "linux-image-${KERNEL##*/}-dbg_1_amd64.deb" -C "$KERNEL/root" usr/lib/debug/boot
	ln -s "$("$ROOT/scripts/get-source" 6.12)" linux-source-6.12
	ln -s "$(real_kernel 6.1 cloud-amd64)"/root/boot/vmlinuz-* .
}

@test "the tutorial's commands print what it shows, and find the answer" {
	KERNEL=$(real_kernel 6.12 cloud-amd64)
	cd "$BATS_TEST_TMPDIR"
	get_files
	mkdir bin
	ln -s "$DBGIDX" bin/dbgidx

	run -0 env -u DBGIDX_CACHE -u XDG_CACHE_HOME HOME="$PWD" PATH="$PWD/bin:$PATH" \
		KERNEL="$KERNEL" DBGIDX="$DBGIDX" \
		"$BATS_TEST_DIRNAME/check_examples.py" "$ROOT/docs/tutorial.md"
	# In a page's examples, any number matches any other.
	assert_contains "$output" 'i_vfsuid=1000 dir_vfsuid=0 dir_mode=0x43ff sysctl_protected_regular=2'
}
