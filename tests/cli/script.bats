#!/usr/bin/env bats
# --format script, against a folder that stands for /sys. tests/kernel/script.bats boots it.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux-old --release 6.1.0 upgrade.c
	fixture_kernel vmlinux-new --release 6.12.0 -DUPGRADED upgrade.c
	fixture_module kernel/disk.ko --name disk upgrade_module.c
	fixture_module updates/disk.ko --name disk -DREBUILT upgrade_module.c
	dbgidx add vmlinux-old vmlinux-new kernel updates
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export DBGIDX_SYSFS=$PWD/sys
	events=sys/kernel/tracing/kprobe_events
	mkdir -p sys/kernel/tracing
	: >"$events"
}

# note NAME TYPE HEX: one little-endian ELF note, with a name of three letters.
note() {
	python3 -c 'import struct, sys
content = bytes.fromhex(sys.argv[3])
sys.stdout.buffer.write(struct.pack("<III4s", 4, len(content), int(sys.argv[2]), sys.argv[1].encode())
	+ content + bytes(-len(content) % 4))' "$@"
}
id_of() { build_id "$BATS_FILE_TMPDIR/$1"; }
boot() { note GNU 3 "$(id_of "$1")" >sys/kernel/notes; }
load_disk() { mkdir -p sys/module/disk/notes && note GNU 3 "$1" >sys/module/disk/notes/.note.gnu.build-id; }
make_script() { dbgidx probe --format script "$@" >probes.sh 2>/dev/null || (($? == 1)); }
script() { busybox sh probes.sh "$@"; }

@test "each kernel gets its own lines, under any shell" {
	make_script --all-kernels 'only_shifts task->priority' becomes_inlined
	shellcheck probes.sh
	for kernel in old new; do
		boot vmlinux-$kernel
		expected=$(dbgidx probe -k "$(id_of vmlinux-$kernel)" 'only_shifts task->priority' becomes_inlined)
		for shell in 'busybox sh' dash bash; do
			assert_equal "$($shell probes.sh print)" "$expected"
		done
	done
	script add
	assert_equal "$(<"$events")" "$expected"
}

@test "the notes are walked: a build-id inside another note does not count" {
	make_script -k 6.12.0 caller
	{
		note Xen 3 "$(id_of vmlinux-old)ff"
		note GNU 5 "040000001400000003000000474e5500$(id_of vmlinux-old)"
		note GNU 3 "$(id_of vmlinux-new)"
	} >sys/kernel/notes
	run script print
	assert_output 'p:probe/caller caller+0'
}

@test "an unknown kernel is left alone" {
	make_script -k 6.12.0 caller
	boot vmlinux-old
	run script
	assert_status 1
	assert_contains "$output" "unknown kernel build $(id_of vmlinux-old)"
	[[ ! -s $events ]]
}

@test "a required spec without a site fails, and an optional one does not" {
	boot vmlinux-new
	make_script --all-kernels caller disappears
	run script add
	assert_status 1
	assert_contains "$output" 'no site on this kernel for: disappears'
	[[ ! -s $events ]]
	make_script --all-kernels caller '?disappears'
	script add
	assert_equal "$(<"$events")" 'p:probe/caller caller+0'
}

@test "a repeated spec is served by the first one's line" {
	boot vmlinux-new
	make_script -k 6.12.0 caller caller
	script add
	assert_equal "$(<"$events")" 'p:probe/caller caller+0'
}

@test "a build whose fields differ does not join the kernel's event" {
	fresh_cache
	echo '__attribute__((noipa)) void shared(TYPE value) { *(volatile long *)8 = value; }' >shared.c
	fixture_kernel vmlinux -DTYPE=int shared.c
	fixture_module kernel/disk.ko --name disk -DTYPE=char shared.c
	fixture_module updates/disk.ko --name disk -DTYPE=int shared.c
	dbgidx add vmlinux kernel updates
	make_script 'shared value'
	note GNU 3 "$(build_id vmlinux)" >sys/kernel/notes
	for build in kernel updates; do
		load_disk "$(build_id $build/disk.ko)"
		script print >lines
		assert_equal "$(wc -l <lines)" 2
		dbgidx check lines
	done
}

@test "a module that is not loaded is skipped, unless the script is for before it loads" {
	boot vmlinux-new
	make_script -k 6.12.0 submit
	run --separate-stderr script print
	assert_status 0
	assert_output ''
	assert_stderr 'module disk is not loaded'
	make_script -k 6.12.0 --before-load submit module_start
	run script print
	assert_output $'p:probe/submit disk:submit+0\np:probe/module_start disk:module_start+0'
	load_disk "$(id_of updates/disk.ko)"
	run --separate-stderr script print
	assert_output 'p:probe/submit disk:submit+0'
	assert_stderr 'skipping its init code'
}

@test "each build of a module has its own layout, and an unknown one changes nothing" {
	boot vmlinux-new
	make_script -k 6.12.0 caller 'submit request->size'
	load_disk "$(id_of kernel/disk.ko)"
	assert_contains "$(script print)" 'size=+0(%di)'
	load_disk "$(id_of updates/disk.ko)"
	assert_contains "$(script print)" 'size=+8(%di)'
	load_disk 0123456789abcdef
	run script add
	assert_status 1
	assert_contains "$output" 'unknown build 0123456789abcdef of module disk'
	[[ ! -s $events ]]
}

@test "a function that only the shadowed build has is required of the loaded one" {
	boot vmlinux-new
	make_script -k 6.12.0 first_build_only
	load_disk "$(id_of kernel/disk.ko)"
	assert_equal "$(script print)" 'p:probe/first_build_only disk:first_build_only+0'
	load_disk "$(id_of updates/disk.ko)"
	run script add
	assert_status 1
	assert_contains "$output" 'no site on this kernel for: first_build_only'
}

@test "a kernel's line that reads a module's symbol waits for that module" {
	boot vmlinux-new
	make_script -k 6.12.0 'caller n=@module_counter:s32'
	assert_equal "$(script print 2>/dev/null)" ''
	for build in kernel updates; do
		load_disk "$(id_of $build/disk.ko)"
		assert_equal "$(script print)" 'p:probe/caller caller+0 n=@module_counter:s32'
	done
}

@test "a line for a module's earlier build is removed before the right one is added" {
	boot vmlinux-new
	make_script -k 6.12.0 'submit request->size'
	load_disk "$(id_of updates/disk.ko)"
	echo 'p:probe/submit disk:submit size=+0(%di):s32' >"$events"
	run script add
	assert_equal "$(sed -n 2p "$events")" '-:probe/submit'
}

@test "--maxactive is on each return probe of every format, or is an error" {
	boot vmlinux-new
	options=(-k 6.12.0 --maxactive 50 caller caller%return)
	expected=$'p:probe/caller caller+0\nr50:probe/caller__return caller+0'
	assert_equal "$(dbgidx probe "${options[@]}")" "$expected"
	make_script "${options[@]}"
	assert_equal "$(script print)" "$expected"
	assert_equal "$(dbgidx probe --json "${options[@]}" | jq -c '[.kernels[].probes[].sites[].maxactive]')" '[null,50]'
	run -2 dbgidx probe --format bootconfig "${options[@]}"
	assert_contains "$output" 'the formats kprobe and script can'
	run -2 dbgidx probe -k 6.12.0 --maxactive 4097 caller%return
}

@test "status counts the hits of its own probes, and not of their namesakes" {
	boot vmlinux-new
	make_script -k 6.12.0 caller%return arrives
	printf '%s\n' 'r10:other/caller__return caller' 'r10:probe/caller__return caller' >"$events"
	printf '  caller__return %s %s\n' 1 2 5000000000 15 >sys/kernel/tracing/kprobe_profile
	run -0 --separate-stderr script status
	assert_output $'disabled\tprobe/caller__return\t5000000000 hits, 15 missed\nabsent\tprobe/arrives'
	assert_stderr 'missed 15 returns'
}

# fake_events: the folders that a kernel would make for the script's lines.
fake_events() {
	for event in $(script print 2>/dev/null | sed 's/^[^:]*://; s/ .*//'); do
		mkdir -p "sys/kernel/tracing/events/$event"
		echo 0 >"sys/kernel/tracing/events/$event/enable"
		echo none >"sys/kernel/tracing/events/$event/filter"
		: >"sys/kernel/tracing/events/$event/trigger"
	done
}

@test "many probes start no more programs than one does" {
	boot vmlinux-new
	mkdir bin
	for program in awk cat cut grep od sed sort uname; do
		printf '#!/bin/sh\necho >>started\nexec %s "$@"\n' "$(command -v $program)" >bin/$program
	done
	chmod +x bin/*
	for count in 1 40; do
		seq -f 'event%g=caller value if value > 1 do hist(value)' $count >specs
		make_script -k 6.12.0 -f specs
		fake_events
		: >"$events"
		: >started
		for action in print apply status apply; do
			PATH=$PWD/bin "$(command -v dash)" probes.sh $action >/dev/null 2>>messages
		done
		# These files keep every line that is written to them.
		run -1 env PATH="$PWD/bin" "$(command -v dash)" probes.sh remove
		assert_equal "$(grep -c '^-:probe/event' "$events")" $count
		started[count]=$(wc -l <started)
	done
	assert_equal "$(grep 'not found' messages)" ''
	assert_equal "${started[40]}" "${started[1]}"
}

@test "no line is globbed or split, whether the script's or the kernel's" {
	boot vmlinux-new
	make_script -k 6.12.0 'caller text=\"*":string'
	line='p:probe/caller caller+0 text=\"*":string'
	# A glob would match this, with the backslash or without.
	mkdir p:probe
	touch "${line/\*/other}" 'p:probe/caller caller+0 text="other":string'
	for shell in 'busybox sh' dash bash; do
		: >"$events"
		$shell probes.sh add
		assert_equal "$(<"$events")" "$line"
		printf 'p:probe/caller caller text=\\"\036":string\n' >"$events"
		# shellcheck disable=SC2086 # several words
		run -1 $shell probes.sh add
		assert_contains "$output" 'other probes have the names'
	done
}

@test "a module without its kernel is guarded by the release and its own build-id" {
	fresh_cache
	fixture_module alone.ko --name disk --release "$(uname -r)" --arch "$(uname -m)" upgrade_module.c
	make_script -m ./alone.ko submit
	note GNU 3 0123456789abcdef >sys/kernel/notes
	load_disk "$(build_id alone.ko)"
	assert_equal "$(script print)" 'p:probe/submit disk:submit+0'
}

@test "a wrong action, a missing tracefs and a truncated script change nothing" {
	boot vmlinux-new
	make_script -k 6.12.0 caller
	run script aply
	assert_status 2
	head -n -3 probes.sh | busybox sh
	[[ ! -s $events ]]
	rm "$events"
	run script
	assert_status 1
	assert_contains "$output" 'mount -t tracefs'
}
