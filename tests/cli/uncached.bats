#!/usr/bin/env bats
# `probe` of a kernel that is not cached indexes only some units, and must answer as a cache does.
load ../lib

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" || return
}

build() { fixture_kernel vmlinux "$@" uncached/{first,second,outsider}.c; }

@test "what another unit knows is found" {
	build
	run -0 dbgidx probe -k ./vmlinux 'outsider here->count limit'
	assert_output 'p:probe/outsider outsider+0 count=+16(%si):s64 limit=@limit:s64'
	run -0 dbgidx probe -k ./vmlinux 'report code'
	assert_equal "${#lines[@]}" 2
}

@test "a struct is ambiguous though only one of its definitions is in the probed units" {
	build
	run -1 --separate-stderr dbgidx probe --strict -k ./vmlinux 'first state->size' 'outsider state->size'
	assert_line 'p:probe/first first+0 size=+0(%di):s64'
	refute_contains "$output" 'outsider+0 size='
}

@test "the answers are the cache's, from each compiler and in each format" {
	local flags spec format
	for flags in '--cc gcc' '--cc clang' '--cc clang -flto=thin' '--cc gcc -gdwarf-4 --arch arm64'; do
		# shellcheck disable=SC2086 # Several words.
		build $flags
		rm -f whole.db
		dbgidx add --cache whole.db vmlinux
		for spec in 'first $vars state->size' 'second%return $retval' 'other_name state->size' \
			'report code' first+4 'outsider state->size here->count' 'outsider limit' firs \
			'outsider number if number == RED' 'outsider ((struct only_here *)number)->count'; do
			assert_answers_as_cache ./vmlinux whole.db --json "$spec"
		done
	done
	for format in kprobe script matrix bootconfig bpftrace c; do
		assert_answers_as_cache ./vmlinux whole.db --format $format first 'outsider here->count'
	done
}

@test "a unit is read only if an answer depends on it" {
	build
	# The first unit's line table gets a version that does not exist.
	objcopy --dump-section .debug_line=lines vmlinux
	printf '\x63' | dd of=lines bs=1 seek=4 conv=notrunc status=none
	objcopy --update-section .debug_line=lines vmlinux

	run -0 dbgidx probe -k ./vmlinux 'outsider number'
	assert_output 'p:probe/outsider outsider+0 number=%dx:s64'
	run -1 --separate-stderr dbgidx probe -k ./vmlinux outsider 'outsider limit'
	assert_output ''
	assert_stderr 'vmlinux: DWARF unit at 0'
}

@test "all units of a separate debug file are read when they are needed" {
	build
	objcopy --only-keep-debug vmlinux vmlinux.debug
	objcopy --strip-debug --add-gnu-debuglink=vmlinux.debug vmlinux
	run -0 dbgidx probe -k ./vmlinux 'outsider here->count'
	assert_output 'p:probe/outsider outsider+0 count=+16(%si):s64'
}

@test "a corrupt cache is reported though an answer needs more units" {
	build
	fixture_kernel other --release 6.1.0 uncached/{first,outsider}.c
	dbgidx add other
	sql 'DELETE FROM body'
	run -2 --separate-stderr dbgidx probe -k 6.1 -k ./vmlinux --json 'outsider limit'
	assert_stderr "$DBGIDX_CACHE: the cache is corrupt: a function body"
}

@test "the answers are the cache's for several kernels, and with a module's file" {
	local spec
	build
	fixture_kernel other --release 6.1.0 uncached/{second,first,outsider}.c
	fixture_module mine.ko --name mine -Doutsider=in_module uncached/outsider.c
	dbgidx add --cache whole.db vmlinux other mine.ko
	for spec in 'first state->size' 'outsider here->count limit'; do
		assert_answers_as_cache ./vmlinux whole.db -k ./other --format script "$spec"
		assert_answers_as_cache ./vmlinux whole.db -k ./vmlinux --json "$spec"
	done
	for spec in 'in_module number' 'in_module here->count limit' 'in_module state->size'; do
		assert_answers_as_cache ./vmlinux whole.db -m ./mine.ko --json "$spec"
	done
}

@test "a cache that has the build without its DWARF, and a module of it, changes no answer" {
	local spec
	build
	objcopy --strip-debug vmlinux stripped
	fixture_module mine.ko --name mine -Doutsider=in_module uncached/outsider.c
	dbgidx add --cache whole.db vmlinux mine.ko
	dbgidx add stripped mine.ko
	for spec in 'report code' 'outsider here->count' 'in_module here->count limit'; do
		assert_equal "$(dbgidx probe -k ./vmlinux --json "$spec")" \
			"$(dbgidx probe --cache whole.db --json "$spec")"
	done
}
