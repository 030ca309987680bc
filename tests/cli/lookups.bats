#!/usr/bin/env bats
# sym, where and funcs.
load ../lib

setup_file() {
	export KERNEL=$BATS_FILE_TMPDIR/vmlinux MODULE=$BATS_FILE_TMPDIR/my-driver.ko
	fixture_kernel "$KERNEL" lookup/one/unit.c lookup/two/unit.c
	fixture_module "$MODULE" --name my_driver lookup/driver.c
	dbgidx add "$KERNEL" "$MODULE"
}

# line_of FILE TEXT
line_of() { grep -nF -m1 -- "$2" "$TESTDATA/lookup/$1" | cut -d: -f1; }

# printed_size SYMBOL: the distance to the next symbol, as the kernel prints it.
printed_size() { dbgidx where --json "$1" | jq '.kernels[0].places[].size' | xargs printf '%#x\n'; }

# The offset in reader of the instruction after its first call, which is inlined helper's.
after_first_call() {
	local next
	next=$(objdump -d --no-show-raw-insn --start-address="$(symbol_address "$KERNEL" reader)" "$KERNEL" |
		awk 'called { sub(":", ""); print "0x" $1; exit } $2 ~ /^call/ { called = 1 }')
	printf '%#x' $((next - $(symbol_address "$KERNEL" reader)))
}

@test "sym gives the module, file, section and range that nm has" {
	read -r start size < <(nm -S "$KERNEL" | awk '$4 == "reader" { print "0x" $1, "0x" $2 }')
	run -0 dbgidx sym reader
	assert_line "  module   vmlinux"
	assert_line "  file     $KERNEL"
	assert_line "  section  .text"
	assert_line "$(printf '  range    %#x-%#x (%d bytes)' "$start" $((start + size)) "$size")"
	assert_line "  source   lookup/one/unit.c:$(line_of one/unit.c 'long reader')"
	assert_line "  aliases  old_reader"
	assert_line "  clones   reader.cold"
}

@test "sym finds a function through its clone, and one that is only inlined" {
	run -0 dbgidx sym scaled
	assert_line "$(nm "$KERNEL" | grep -o 'scaled\..*')"
	run -0 dbgidx sym --json helper
	assert_equal "$(jq -c '[.kernels[0].symbols[] | [.module, .type, .inlined_copies]]' <<<"$output")" \
		'[[null,"inlined",3],["my_driver","inlined",1]]'
}

@test "sym takes data, globs and modules under either spelling" {
	run -0 dbgidx sym counter
	assert_line "  type     global object"
	run -0 dbgidx sym --json 'my-driver:driver_*'
	assert_equal "$(jq -c '[.kernels[0].symbols[] | [.name, .section]]' <<<"$output")" \
		'[["driver_open",".text"],["driver_reset",".text.unlikely"]]'
}

@test "a missing name gets suggestions, and the rest is still looked up" {
	for typo in raeder reeder eader xreader Reader __reader read; do
		run -1 --separate-stderr dbgidx sym "$typo" writer
		assert_line writer
		assert_stderr "did you mean reader"
	done
	run -1 --separate-stderr dbgidx sym -m vmlinux driver_open
	assert_stderr "my_driver"
}

@test "where gives the inline stack of an offset or an address" {
	local offset
	offset=$(printf '%#x' $(($(after_first_call) - 1)))
	run -0 dbgidx where "reader+$offset"
	assert_matches "${lines[0]}" "helper at lookup/helper.h:$(line_of helper.h 'consume(amount);')$"
	assert_equal "${lines[1]}" \
		"    inlined into reader at lookup/one/unit.c:$(line_of one/unit.c 'helper(count)')"
	local by_offset=$output address
	address=$(printf '%x' $(($(symbol_address "$KERNEL" reader) + offset)))
	run -0 dbgidx where "$address"
	assert_output "$address = ${by_offset#* = }"
}

@test "where looks a frame up at its call, but RIP at its own instruction" {
	local place
	place=reader+$(after_first_call)/$(printed_size reader)
	run -0 dbgidx where --json -f - <<-EOF
		[    1.0] RIP: 0010:$place
		[    1.0] RAX: 0000000000000000 RBX: ffff888000000000
		[    1.0] Call Trace:
		[    1.0]  ? $place
	EOF
	assert_equal "$(jq -c '[.kernels[0].places[] | [.line, .unreliable]]' <<<"$output")" \
		"[[$(line_of helper.h 'amount * 3'),null],[$(line_of helper.h 'consume(amount);'),true]]"
}

@test "the size picks among symbols of one name, and a wrong size means another build" {
	run -0 --separate-stderr dbgidx where show+0
	assert_equal "${#lines[@]}" 2
	assert_stderr "any of 2 symbols"
	mapfile -t sizes < <(printed_size show 2>/dev/null)
	assert_contains "$(dbgidx where "show+0x1/${sizes[0]}")" one/unit.c
	assert_contains "$(dbgidx where "show+0x1/${sizes[1]}")" two/unit.c
	run -1 --separate-stderr dbgidx where reader+0x1/0x7777
	assert_output ""
	assert_stderr "another build"
}

@test "a module's build-id in a backtrace must be the cached one" {
	local place
	place=driver_open+0x2/$(printed_size driver_open)
	run -0 dbgidx where "$place [my_driver $(build_id "$MODULE")]"
	assert_contains "$output" "[my_driver]: "
	run -1 dbgidx where "$place [my_driver $(build_id "$KERNEL")]"
	assert_contains "$output" "another build"
}

@test "where -f turns definitions back into function, line and module" {
	run -0 dbgidx where -f - < <(dbgidx probe driver_reset show writer%return)
	assert_matches "$output" "probe/driver_reset = driver_reset\+0x0/0x[0-9a-f]+ \[my_driver\]: driver_reset at lookup/driver.c:"
	assert_contains "$output" "show at lookup/one/unit.c:"
	assert_contains "$output" "show at lookup/two/unit.c:"
	assert_contains "$output" "probe/writer__return = writer+0x0/"
}

@test "an offset from an anchor runs on into later sections" {
	local offset=$(($(symbol_address "$KERNEL" early) - $(symbol_address "$KERNEL" _text)))
	run -0 dbgidx where "_text+$offset"
	assert_contains "$output" ": early at "
	run -1 dbgidx where my_driver:driver_open+4096
	assert_contains "$output" "past the end"
}

@test "where reports a definition past endbr64, as the kernel will" {
	fixture_kernel "$BATS_TEST_TMPDIR/vmlinux" -fcf-protection=branch lookup/two/unit.c
	run -0 --separate-stderr dbgidx where -k "$BATS_TEST_TMPDIR/vmlinux" -f - <<<'p:w writer+0'
	assert_contains "$output" "w = writer+0x4/"
	assert_stderr "past endbr64"
}

@test "where says what is wrong with its input" {
	run -1 dbgidx where 'reader+x'
	assert_contains "$output" "not a place"
	run -1 dbgidx where 0xffffffffc0001000
	assert_contains "$output" "KASLR"
	run -1 dbgidx where -f - <<<'nothing to see here'
	assert_contains "$output" "standard input: has no"
	run -2 dbgidx where
}

@test "where answers from symbols alone, with a note" {
	objcopy --strip-debug "$MODULE" "$BATS_TEST_TMPDIR/stripped.ko"
	fresh_cache
	run -0 --separate-stderr dbgidx where -m "$BATS_TEST_TMPDIR/stripped.ko" driver_open+1
	assert_matches "$output" '\[my_driver\]: driver_open$'
	assert_stderr "no debug info"
}

@test "funcs lists source names that can be probed" {
	run -0 --separate-stderr dbgidx funcs
	assert_equal "${lines[*]}" \
		"consume driver_open driver_reset helper old_reader reader scaled show writer"
	assert_stderr "left out 1 function"
	run -0 dbgidx funcs --all 'e*'
	assert_output early
	run -0 dbgidx funcs -m my-driver
	assert_equal "${lines[*]}" "driver_open driver_reset helper"
	run -1 dbgidx funcs 'zz*'
}

@test "several kernels are answered one after another" {
	fresh_cache
	fixture_kernel "$BATS_TEST_TMPDIR/vmlinux" --release 6.1.0 lookup/two/unit.c
	dbgidx add "$KERNEL" "$BATS_TEST_TMPDIR/vmlinux"
	run -1 --separate-stderr dbgidx funcs --all-kernels reader
	assert_line "# 6.12.0 x86_64 $(build_id "$KERNEL")"
	assert_line reader
	assert_stderr "6.1.0: reader: no such function"
	assert_stderr "it is in 6.12.0"
	run -0 dbgidx sym --all-kernels --json writer
	assert_equal "$(jq -c '[.kernels[] | [.release, .symbols[0].name]]' <<<"$output")" \
		'[["6.1.0","writer"],["6.12.0","writer"]]'
}

@test "an arm64 function starts at its symbol, though gcc's DWARF leaves the nops out" {
	local kernel=$BATS_TEST_TMPDIR/vmlinux
	fixture_kernel "$kernel" --arch arm64 -fpatchable-function-entry=4,2 lookup/two/unit.c
	run -0 dbgidx where -k "$kernel" writer+0
	assert_contains "$output" " at lookup/two/unit.c:"
	assert_equal "$(dbgidx probe -k "$kernel" writer | cut -d' ' -f2)" writer+0
	assert_equal "$(dbgidx probe -k "$kernel" helper:0 | wc -l)" 1
}

@test "an allocator's macro is found as its _noprof function" {
	cd "$BATS_TEST_TMPDIR"
	echo 'int grab_noprof(int size) { return size + 1; }' >grab.c
	fixture_module grab.ko --name grab grab.c
	for command in probe sym funcs; do
		run -0 dbgidx "$command" -m grab.ko grab
		assert_contains "$output" grab_noprof
	done
}

@test "a mistyped system call gets the name that a spec takes" {
	cd "$BATS_TEST_TMPDIR"
	echo 'long __x64_sys_epoll_wait(long *regs) { return *regs; }' >call.c
	fixture_kernel vmlinux call.c
	for name in sys_epol_wait SyS_epoll_wait; do
		run -1 dbgidx probe -k vmlinux "$name"
		assert_contains "$output" "did you mean sys_epoll_wait?"
	done
}
