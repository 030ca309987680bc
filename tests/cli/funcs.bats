#!/usr/bin/env bats
# `funcs` lists exactly the names for which `probe` prints a line.
load ../lib
load ../funcs

SOURCES=(sites/copies.c sites/twin.c sites/split.c sites/syscalls.c sites/entry.S)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
}

@test "funcs agrees with probe on clones, split functions, aliases and system calls" {
	fixture_kernel vmlinux "${SOURCES[@]}"
	fixture_kernel vmlinux-old --release 4.7.0+ --readme old sites/old_syscalls.c
	fixture_module e1000e.ko --name e1000e sites/driver.c
	strip -g vmlinux -o vmlinux-stripped
	assert_funcs_agrees_with_probe -k vmlinux-stripped
	dbgidx add vmlinux vmlinux-old e1000e.ko
	assert_funcs_agrees_with_probe -k 4.7.0
	assert_funcs_agrees_with_probe -k 6.12 -m e1000e
	assert_funcs_agrees_with_probe -k 6.12
	grep -qx sys_getpid listed
}

@test "funcs agrees with probe on refused and moved entries" {
	for arch in x86_64 arm64; do
		fixture_kernel vmlinux-$arch --arch $arch refusals/moves.c lookup/one/unit.c
		assert_funcs_agrees_with_probe -k vmlinux-$arch
		grep -qx early refused
	done
}

@test "the code of an overridden weak function makes no name probeable" {
	fixture_kernel vmlinux sites/twin.c sites/weak_default.c sites/init_override.c
	assert_funcs_agrees_with_probe -k vmlinux
	grep -qx arch_hook refused
	run -1 dbgidx funcs -k vmlinux --all default_hook
}

@test "inlined_only says whether a function has an out-of-line entry" {
	fixture_kernel vmlinux "${SOURCES[@]}"
	run -0 dbgidx funcs -k vmlinux --json only_inlined partly_inlined
	assert_equal "$(jq -c '[.kernels[0].functions[] | [.name, .inlined_only]]' <<<"$output")" \
		'[["only_inlined",true],["partly_inlined",false]]'
}

@test "a name that a spec would misread is listed with escapes" {
	for name in 'veneer@1' 'a::b<c, d>' 'e=f|g' 'h[0]' 'i+j%k;l' '#m*' '?n'; do
		printf '.type "%s", @function\n"%s": call __fentry__; ret\n' "$name" "$name"
	done >odd.s
	as odd.s -o odd.o
	fixture_kernel vmlinux sites/twin.c odd.o
	assert_funcs_agrees_with_probe -k vmlinux
	assert_equal "$(cat listed refused | grep -cF "\\")" 7
	run -0 dbgidx funcs -k vmlinux --all 'veneer*'
	assert_output 'veneer\@1'
	assert_contains "$(dbgidx funcs -k vmlinux --all --json 'veneer*')" '"name": "veneer@1"'
}
