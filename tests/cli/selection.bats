#!/usr/bin/env bats
# Choosing kernels and modules with -k and -m.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel a/vmlinux --release 6.12.0+ -DBUILD=1 cache/kernel.c
	fixture_kernel b/vmlinux --release 6.12.0+ -DBUILD=2 cache/kernel.c
	fixture_kernel old/vmlinux --release 6.1.7-rt -DBUILD=3 cache/kernel.c
	fixture_module a/net.ko --name my-net --release 6.12.0+ -DBUILD=1 cache/module.c
	fixture_module b/net.ko --name my-net --release 6.12.0+ -DBUILD=2 cache/module.c
	fixture_module old/net.ko --name my-net --release 6.1.7-rt -DBUILD=3 cache/module.c
}

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$BATS_FILE_TMPDIR"/{a,b,old} .
}

# These print the fixture build that the options select: its number gives the member's offset.
build_in() { sed -n 's/.*=+\([0-9]*\)(.*/\1/p' | awk '{ print $1 / 8 }' | xargs; }
kernel_build() { dbgidx probe "$@" 'submit request->size' | build_in; }
module_build() { dbgidx probe "$@" 'device_up device->state' | build_in; }

@test "-k takes a release, its start, a build-id, its first digits, or a path" {
	dbgidx add a/vmlinux old/vmlinux
	id=$(build_id old/vmlinux)
	for name in 6.1.7-rt 6.1.7 6.1 6.1. "$id" "${id:0:8}" "${id^^}" old/vmlinux; do
		assert_equal "$(kernel_build -k "$name")" 3
	done
	assert_equal "$(kernel_build -k 6.12.0)" 1
	for name in 6.1.7-r "${id:0:7}" 5; do
		run -1 dbgidx probe -k "$name" submit
		assert_contains "$output" "no kernel '$name'"
		assert_contains "$output" 6.12.0+
	done
}

@test "-k may be left out for one kernel, but not for two or none" {
	run -2 dbgidx probe submit
	assert_contains "$output" 'no kernel is cached'
	[[ ! -e $DBGIDX_CACHE ]]
	dbgidx add a/vmlinux old/net.ko
	assert_equal "$(kernel_build)" 1
	dbgidx add old/vmlinux
	run -2 dbgidx probe submit
	assert_contains "$output" "$(build_id a/vmlinux)"
	assert_contains "$output" "$(build_id old/vmlinux)"
}

@test "MOD: finds the one kernel that has the module, as -m does" {
	dbgidx add a/vmlinux old/net.ko
	assert_equal "$(dbgidx probe 'my-net:device_up device->state' | build_in)" 3
	dbgidx add old/vmlinux
	assert_equal "$(dbgidx probe 'my-net:device_up device->state' | build_in)" 3
	for command in sym where funcs lines vars; do
		run -0 dbgidx "$command" my_net:device_up
	done
	run -2 dbgidx probe my_net:device_up submit
	dbgidx add a/net.ko
	run -2 dbgidx probe my_net:device_up
}

@test "a glob, a second -k and --all-kernels select several, in one order" {
	dbgidx add a old
	releases() { dbgidx probe --json "$@" submit | jq -r '.kernels[].release' | xargs; }
	assert_equal "$(releases --all-kernels)" '6.1.7-rt 6.12.0+'
	assert_equal "$(releases -k 6.12 -k 6.1 -k 6.12.0+)" '6.1.7-rt 6.12.0+'
	assert_equal "$(releases -k '*-rt')" 6.1.7-rt
}

@test "the current folder's files never make a name a path" {
	dbgidx add a
	cp old/vmlinux 6.12
	cp b/net.ko my_net
	assert_equal "$(kernel_build -k 6.12)" 1
	assert_equal "$(module_build -m my_net)" 1
}

@test "files named by path need no cache, and make none" {
	assert_equal "$(kernel_build -k b/vmlinux)" 2
	assert_equal "$(module_build -m old/net.ko)" 3
	assert_equal "$(module_build -k b/vmlinux -m b/net.ko)" 2
	[[ ! -e $DBGIDX_CACHE ]]
	run -2 dbgidx probe -k b/net.ko device_up
	assert_contains "$output" 'is a module'
}

@test "a module by path joins its cached kernel, in place of the cached build" {
	dbgidx add a old
	cp "$DBGIDX_CACHE" before
	run -0 dbgidx probe --json -m b/net.ko device_up
	assert_equal "$(jq -r '.kernels[0].build_id' <<<"$output")" "$(build_id a/vmlinux)"
	assert_equal "$(module_build -m b/net.ko)" 2
	cmp before "$DBGIDX_CACHE"
}

@test "a path completes what is cached of its build, and the reverse" {
	objcopy --strip-debug a/net.ko stripped.ko
	dbgidx add stripped.ko
	assert_equal "$(module_build -m a/net.ko)" 1
	refute_contains "$(dbgidx list)" dwarf
	dbgidx add a/net.ko
	assert_equal "$(module_build -m stripped.ko)" 1
}

@test "a module of another release is an error that names both" {
	dbgidx add a old
	for module in old/net.ko "$(build_id old/net.ko)"; do
		run -1 dbgidx probe -k 6.12 -m "$module" device_up
		assert_matches "$output" 'module of 6.1.7-rt .* not of 6.12.0\+'
	done
}

@test "-m alone picks the only kernel that has the module" {
	dbgidx add a/vmlinux old
	assert_equal "$(module_build -m my-net)" 3
	run -1 dbgidx probe -k 6.12 -m my_net device_up
	assert_contains "$output" 6.1.7-rt
	run -1 dbgidx probe -m my device_up
	assert_contains "$output" "no module 'my'"
	dbgidx add a/net.ko
	run -2 dbgidx probe -m my_net device_up
	assert_contains "$output" 'choose its kernel with -k'
	assert_equal "$(module_build -m "$(build_id a/net.ko)")" 1
}

@test "among several kernels, one that lacks the module finds nothing in it" {
	dbgidx add a/vmlinux old
	run -1 --separate-stderr dbgidx probe --all-kernels --json -m my_net device_up submit
	assert_equal "$(jq -r '.kernels[].probes[].status' <<<"$output" | xargs)" \
		'ok missing missing missing'
	assert_stderr "no module 'my_net' is cached for 6.12.0+"
}

@test "a module finds its kernel whichever came first, and answers without it" {
	dbgidx add a/net.ko
	assert_equal "$(module_build)" 1
	assert_equal "$(module_build -k 6.12)" 1
	dbgidx add a/vmlinux
	dbgidx add --cache other.db a/vmlinux
	dbgidx add --cache other.db a/net.ko
	assert_equal "$(module_build)" 1
	assert_equal "$(dbgidx list --json)" "$(dbgidx list --json --cache other.db)"
}

@test "two builds of one release keep their own modules" {
	dbgidx add a
	dbgidx add b
	run -1 dbgidx probe -k 6.12.0+ submit
	assert_contains "$output" "$(build_id a/vmlinux)"
	assert_contains "$output" "$(build_id b/vmlinux)"
	assert_equal "$(module_build -k a/vmlinux)" 1
	assert_equal "$(module_build -k "$(build_id b/vmlinux)" -m my_net)" 2
	run -1 dbgidx probe -k a/vmlinux -m b/net.ko device_up
	assert_contains "$output" "module of build $(build_id b/vmlinux)"
	run -1 dbgidx probe -k a/vmlinux only_in_build_2
	assert_contains "$output" "$(build_id b/vmlinux)"
}

@test "a module that could be either build's is an error until add -k settles it" {
	dbgidx add a/vmlinux b/vmlinux
	run -1 dbgidx add b/net.ko
	for spec in device_up my_net:device_up; do
		run -1 dbgidx probe -k a/vmlinux "$spec"
		assert_contains "$output" "$(build_id a/vmlinux)"
		assert_contains "$output" "$(build_id b/vmlinux)"
	done
	dbgidx add -k "$(build_id b/vmlinux)" b/net.ko
	assert_equal "$(module_build -k b/vmlinux)" 2
	run -1 dbgidx probe -k a/vmlinux device_up
}

@test "a rebuilt module whose kernel is ambiguous does not fall back to the older build" {
	dbgidx add a b
	fixture_module a/net.ko --name my-net --release 6.12.0+ -DBUILD=4 cache/module.c
	run -1 dbgidx add a/net.ko
	run -1 dbgidx probe -k a/vmlinux -m my_net device_up
	assert_equal "$(module_build -k b/vmlinux)" 2
	dbgidx add -k a/vmlinux a/net.ko
	assert_equal "$(module_build -k a/vmlinux)" 4
}

@test "a rebuilt file supersedes the older build, which keeps its build-id" {
	cp -r a tree
	dbgidx add tree
	cp b/* tree
	dbgidx add tree
	assert_equal "$(kernel_build) $(kernel_build -k 6.12.0+) $(module_build -m my_net)" '2 2 2'
	assert_equal "$(module_build -k "$(build_id a/vmlinux)")" 1
	cp a/* tree
	dbgidx add tree
	assert_equal "$(kernel_build) $(module_build)" '1 1'
}

@test "another release from the same path supersedes nothing" {
	for folder in a old; do
		cp "$folder/vmlinux" .
		dbgidx add vmlinux
	done
	assert_equal "$(kernel_build -k 6.12) $(kernel_build -k 6.1)" '1 3'
}

@test "a module in updates/ wins in either order; two others are ambiguous" {
	mkdir -p updates/dkms
	cp b/net.ko updates/dkms
	dbgidx add updates
	dbgidx add a
	assert_equal "$(module_build)" 2
	assert_equal "$(module_build -m a/net.ko)" 1

	rm "$DBGIDX_CACHE"
	dbgidx add a b/net.ko
	run -1 dbgidx probe -m my_net device_up
	assert_contains "$output" "$(build_id a/net.ko)"
	assert_contains "$output" "$(build_id b/net.ko)"
	assert_equal "$(kernel_build)" 1
}

@test "a debug-only module and its stripped twin complete each other in any order" {
	objcopy --only-keep-debug a/net.ko guess.ko.debug
	objcopy --strip-debug a/net.ko stripped.ko
	for file in a/vmlinux guess.ko.debug stripped.ko; do dbgidx add "$file"; done
	for file in stripped.ko guess.ko.debug a/vmlinux; do dbgidx add --cache other.db "$file"; done
	assert_equal "$(module_build -m my_net) $(module_build)" '1 1'
	assert_equal "$(dbgidx list --json)" "$(dbgidx list --json --cache other.db)"
	dbgidx verify
}

@test "a debug-only module belongs to the kernel that it was added with" {
	objcopy --only-keep-debug a/net.ko my-net.ko.debug
	dbgidx add my-net.ko.debug
	assert_contains "$(dbgidx sym -m my_net device_up)" device_up
	dbgidx add a/vmlinux
	run -1 dbgidx sym device_up
	dbgidx add a/vmlinux my-net.ko.debug
	assert_contains "$(dbgidx sym device_up)" my_net
}

@test "-k running goes by the host's build-id, not by its release" {
	fixture_kernel twin --release "$(uname -r)" cache/kernel.c
	dbgidx add ./twin
	run --separate-stderr dbgidx probe -k running submit
	if grep -qas GNU /sys/kernel/notes; then
		assert_status 1
		assert_stderr "this host's build of $(uname -r)"
	else
		assert_status 0
		assert_stderr 'goes by its release'
	fi
}

@test "--cache and --json may come before the command, and its own options may not" {
	dbgidx --cache other.db add a/vmlinux
	run -0 dbgidx --json --cache=other.db probe submit
	assert_equal "$(jq -r '.kernels[].release' <<<"$output")" 6.12.0+
	run -2 dbgidx -k 6.12 probe submit
	assert_contains "$output" "a command must come before '-k'"
	run -2 dbgidx --cache list
	assert_contains "$output" "no command given"
}
