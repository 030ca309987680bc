#!/usr/bin/env bats
# --format bootconfig. Debian's kernels lack boot-time tracing, so the kernel's own parser reads the
# file here, and a booted kernel is given the lines that trace_boot.c would make of it.
# shellcheck disable=SC2016 # specs have $ in them
load ../lib

# Builds tools/bootconfig from the linux-source package, once.
setup_file() {
	export BOOTCONFIG=${KERNELS:-$HOME/.cache/kernels}/.bootconfig-6.1
	[[ ! -x $BOOTCONFIG ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	tar -xf /usr/src/linux-source-6.1.tar.xz --strip-components=1 \
		linux-source-6.1/{tools/bootconfig,lib/bootconfig.c,include/linux/bootconfig.h}
	cc -Itools/bootconfig/include tools/bootconfig/main.c lib/bootconfig.c -o "$BOOTCONFIG.$$"
	mv "$BOOTCONFIG.$$" "$BOOTCONFIG"
}

setup() {
	DBGIDX_CACHE=$(real_cache 6.12 cloud-amd64)
	export DBGIDX_CACHE
	cd "$BATS_TEST_TMPDIR" || return
}

# The definitions in a bootconfig file, as the kernel would put them together.
definitions() {
	"$BOOTCONFIG" -l "$1" | python3 -c 'import re, sys
for event, values in re.findall(r"^ftrace\.event\.kprobes\.(\w+)\.probes = (.*)", sys.stdin.read(), re.M):
	for _, value in re.findall(r"([\"\x27])(.*?)\1(?:, |$)", values):
		print(f"p:kprobes/{event} {value}")'
}

@test "the parser finds probe's lines, enabled, and init code among them" {
	specs=('vfs_read count' getname_flags 'vfs_write text=\"a,b;}"')
	dbgidx probe --format bootconfig "${specs[@]}" populate_rootfs >boot.conf
	assert_equal "$(definitions boot.conf)" "$(dbgidx probe --group kprobes "${specs[@]}")
p:kprobes/populate_rootfs populate_rootfs+0"
	assert_equal "$("$BOOTCONFIG" -l boot.conf | grep -c '\.enable = ""$')" 4
}

@test "long names and lines are cut to what boot-time tracing takes, and still load" {
	long=$(printf 'e%.0s' {1..60})
	run --separate-stderr dbgidx probe --format bootconfig "$long=vfs_read" enable=vfs_write \
		a:same=vfs_open b:same=vfs_unlink 'vfs_read%return $retval' \
		"vfs_write $(printf 'inode%d=file->f_inode->i_ino ' {1..12})"
	assert_status 0
	assert_stderr 'left out its last'
	echo "$output" >boot.conf
	definitions boot.conf >lines
	assert_equal "$(cut -d ' ' -f 1 lines | grep -vx p:kprobes/enable | sort -u | wc -l)" 6
	assert_equal "$(awk 'length($1) > 63 || length($0) > 254' lines)" ''
	assert_contains "$(<lines)" 'vfs_read+0%return'
	"$ROOT/scripts/boot-check" "$(real_kernel 6.12 cloud-amd64)/vmlinuz" lines --skip-alone
}

@test "text with both kinds of quote is left out" {
	run --separate-stderr dbgidx probe --format bootconfig vfs_read $'vfs_write text=\\"it\'s"'
	assert_stderr 'bootconfig cannot quote its text'
	echo "$output" >boot.conf
	assert_equal "$(definitions boot.conf)" 'p:kprobes/vfs_read vfs_read+0'
}

@test "more than the kernel's 32 KB is an error" {
	run --separate-stderr dbgidx probe --format bootconfig 'tcp_*'
	assert_status 1
	assert_output ''
	assert_stderr 'the kernel takes 32763'
}
