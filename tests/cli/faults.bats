#!/usr/bin/env bats
# Inputs and surroundings that are easy to get silently wrong: each works, or gives its true cause.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux adding/bank.c
	fixture_kernel vmlinux-other -DFEE=2 adding/bank.c
	fixture_module bank.ko --name bank adding/bank.c
	fixture_module loopback.ko --name loopback adding/loopback.c
}

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/{vmlinux*,*.ko} .
}

@test "verify does not take an empty file for a cache" {
	: >z.db
	run -2 dbgidx verify --cache z.db
	assert_output 'dbgidx: z.db: not a dbgidx cache: the file is empty'
}

@test "add reads files and packages from a pipe, and leaves nothing behind" {
	mkdir spool
	export TMPDIR=$PWD/spool
	dbgidx add --cache plain.db vmlinux bank.ko
	gzip <vmlinux | dbgidx add -
	dbgidx add <(tar -cz bank.ko)
	assert_equal "$(dbgidx probe --json 'charge amount')" \
		"$(dbgidx probe --cache plain.db --json 'charge amount')"
	assert_equal "$(ls -A spool)" ''

	run -1 dbgidx add - < <(head -c 5000 vmlinux)
	assert_contains "$output" 'dbgidx: -: '
	run -1 dbgidx add - <plain.db
	assert_contains "$output" 'a cache cannot be merged from a pipe'
	TMPDIR=$PWD/missing run -1 dbgidx add - <vmlinux
	assert_contains "$output" "cannot copy it to $PWD/missing: No such file"
}

@test "two builds from pipes have no path, so neither supersedes the other" {
	dbgidx add - <vmlinux
	dbgidx add - <vmlinux-other
	assert_equal "$(dbgidx list --json | jq -c '[.kernels[] | .paths[], .state]')" \
		'["current","current"]'
}

@test "a dangling link is an error if it is named like something to index" {
	mkdir tree && mv bank.ko tree
	ln -s nowhere tree/build && ln -s nowhere tree/x.ko && ln -s loop.ko.xz tree/loop.ko.xz
	run -1 --separate-stderr dbgidx add tree
	assert_stderr 'tree/x.ko: cannot follow the link: No such file'
	assert_stderr 'tree/loop.ko.xz: cannot follow the link: Too many levels'
	refute_contains "$stderr" build
	assert_contains "$output" '1 added'
}

@test "a cache in a folder that is not writable gives that cause" {
	mkdir -m 555 locked
	run -2 unprivileged "$DBGIDX" add --cache locked/cache.db vmlinux
	assert_output 'dbgidx: locked/cache.db: cannot make a file in locked: Permission denied'
}

@test "without HOME, the cache is in the user's home all the same" {
	run -1 env -u HOME -u DBGIDX_CACHE -u XDG_CACHE_HOME "$DBGIDX" probe -k no-such-release vfs_read
	assert_contains "$output" "$(getent passwd "$EUID" | cut -d : -f 6)/.cache/dbgidx/cache.db"
}

@test "an RPM payload that only rpm reads says so, and how to convert it" {
	printf '07070X00000000\0\0' | cat - bank.ko | zstd -q >kernel.rpm
	run -1 dbgidx add kernel.rpm
	assert_contains "$output" "kernel.rpm: its payload is RPM's own cpio variant"
	assert_contains "$output" 'rpm2archive'
}

@test "a module with CREL relocations is refused" {
	# Debian 12's default assemblers cannot write CREL, so give a table that type.
	index=$(readelf -SW bank.ko | sed -n 's/^ *\[ *\([0-9]*\)\] \.rela\.debug_info .*/\1/p')
	headers=$(readelf -h bank.ko | awk '/Start of section headers/ { print $5 }')
	printf '\x14\0\0\x40' | dd of=bank.ko bs=1 seek=$((headers + index * 64 + 4)) conv=notrunc status=none
	run -1 dbgidx add bank.ko
	assert_contains "$output" 'bank.ko: it has CREL relocations'
	assert_equal "$(dbgidx list)" ''
}

@test "MOD: chooses a lone debug file, as -m does" {
	objcopy --only-keep-debug bank.ko bank.ko.debug
	objcopy --only-keep-debug loopback.ko loopback.ko.debug
	dbgidx add bank.ko.debug loopback.ko.debug
	run -0 --separate-stderr dbgidx probe bank:charge
	assert_output "$(dbgidx probe -m bank charge)"
	function=$(dbgidx funcs -m loopback | head -n 1)
	run -0 --separate-stderr dbgidx probe bank:charge "loopback:$function"
	assert_contains "$output" ' loopback:'
	assert_contains "$output" ' bank:'
}
