#!/usr/bin/env bats
# where -f on pasted logs, and the encodings of input files.
load ../lib

setup_file() {
	export KERNEL=$BATS_FILE_TMPDIR/vmlinux OTHER=$BATS_FILE_TMPDIR/other/vmlinux
	export MODULE=$BATS_FILE_TMPDIR/my-driver.ko
	fixture_kernel "$KERNEL" lookup/one/unit.c lookup/two/unit.c
	fixture_kernel "$OTHER" --release 6.1.0 -O0 lookup/one/unit.c lookup/two/unit.c
	fixture_module "$MODULE" --name my_driver lookup/driver.c
	dbgidx add "$KERNEL" "$MODULE" "$OTHER"

	# The return address of reader's first call, whose two readings have different lines.
	START=$(symbol_address "$KERNEL" reader)
	ADDRESS=$(objdump -d --no-show-raw-insn --start-address="$START" "$KERNEL" |
		awk 'called { sub(":", ""); print "0x" $1; exit } $2 ~ /^call/ { called = 1 }')
	OFFSET=$((ADDRESS - START))
	FRAME=$(printf 'reader+%#x/%s' "$OFFSET" "$(size_in "$KERNEL" reader)")
	MOVED=$(printf %x $((ADDRESS + 0x19000000)))
	CALL=$(addr2line -e "$KERNEL" "$(printf %x $((ADDRESS - 1)))" | sed 's/.*://; s/ .*//')
	NEXT=$(addr2line -e "$KERNEL" "$ADDRESS" | sed 's/.*://; s/ .*//')
	((CALL != NEXT))
	export START ADDRESS OFFSET FRAME MOVED CALL NEXT
}

# size_in KERNEL SYMBOL: the distance to the next symbol, as the kernel prints it.
size_in() {
	local start next
	start=$(symbol_address "$1" "$2")
	next=$(nm -n "$1" | awk -v start="${start#0x}" '$1 "" > start { print "0x" $1; exit }')
	printf '%#x' $((next - start))
}

# lines_of [OPTION...] <LOG: sets $output to the line of each place, and $stderr.
lines_of() {
	run --separate-stderr dbgidx where --json -f - "$@"
	output=$(jq -r '[.kernels[].places[] | .line // "error"] | join(" ")' <<<"$output")
}

# reads_as LINES LOG: with status 0. The log is a format for printf.
reads_as() {
	# shellcheck disable=SC2059
	lines_of -k 6.12 "${@:3}" < <(printf -- "$2\n")
	assert_equal "$status: $output" "0: $1"
}

# oops RELEASE FRAME...
oops() {
	echo "BUG: KASAN: use-after-free in $2"
	echo "CPU: 0 PID: 1 Comm: sh Not tainted $1 #1"
	echo "Call Trace:"
	printf ' %s\n' "${@:3}"
	echo "---[ end trace 0000000000000000 ]---"
}

@test "a message is read by what the kernel passes to it" {
	reads_as "$CALL" " #0: ffff888003a1b0c8 (&p->lock){+.+.}-{3:3}, at: $FRAME"
	assert_equal "$stderr" ""
	reads_as "$NEXT" "NMI backtrace for cpu 1 skipped: idling at $FRAME"
	reads_as "$NEXT" "\e[32m[ 1.5] \e[0m\e[33mRIP\e[0m: 0010:$FRAME"
	reads_as "$CALL" "[<0>] $FRAME"
}

@test "lockdep's _THIS_IP_ follows no call, and is an instruction" {
	run -0 dbgidx where -k 6.12 --json -f - <<<" #0: (l){+.+.}-{3:3}, at: reader+0x1/${FRAME#*/}"
	assert_equal "$(jq '.kernels[0].places[0].return_address' <<<"$output")" null
}

@test "each tool's first frame is an instruction, and the later ones are return addresses" {
	local perf="\t$MOVED ${FRAME%/*} ([kernel.kallsyms])"
	reads_as "$NEXT $CALL" "@[\n    reader+$OFFSET\n    reader+$OFFSET\n]: 3"
	reads_as "$NEXT $CALL" "cat 9 1.0: 1 cycles:\n$perf\n$perf\n\t7f0000001000 read+0x1 (/libc.so)"
	reads_as "$NEXT $CALL" "#0  $FRAME\n#1  $FRAME"
	reads_as "$NEXT $CALL" "  b'${FRAME%/*}'\n  b'${FRAME%/*}'\n    12"
	reads_as "$NEXT $CALL" " [exception RIP: reader+$OFFSET]\n #1 [ffffb0a0c0003d48] reader at $MOVED"
	assert_equal "$stderr" ""
}

@test "the oopses and perf stacks of ppc64le, s390x and riscv64 need no guess" {
	local ppc='[c000000003a1bd00] [c000000000123456]' s390='[<000000001a2b3c4d>]' perf
	reads_as "$NEXT $CALL" "--- interrupt: 300 at $FRAME\nLR [c000000000123456] $FRAME"
	reads_as "$CALL $CALL" "[ 1.5] $ppc $FRAME (unreliable)\n[ 1.5] $ppc $FRAME"
	assert_equal "$stderr" ""
	reads_as "$NEXT $NEXT $CALL $CALL $NEXT" "Krnl PSW : 0704c00180000000 000000001a2b3c4d ($FRAME)
Call Trace:\n $s390 $FRAME \n($s390 $FRAME)\n $s390 $FRAME \nLast Breaking-Event-Address:\n $s390 $FRAME"
	assert_equal "$stderr" ""
	reads_as "$NEXT $CALL" "epc : $FRAME\n ra : $FRAME"

	perf="\t    1a2b3c4d ${FRAME%/*} ([kernel.kallsyms])"
	reads_as "$NEXT $CALL" "cat 9 1.0: 1 cycles:\n$perf\n$perf\n\t3ff80001000 read+0x1 (/libc.so)"
	perf="\tc000000000${ADDRESS: -6} ${FRAME%/*} ([kernel.kallsyms])"
	reads_as "$NEXT $CALL" "cat 9 1.0: 1 cycles:\n$perf\n$perf"
}

@test "a guess that decides the line has a note, and --return-addresses settles it" {
	reads_as "$NEXT" "@[\n    reader+$OFFSET\n]: 3"
	assert_stderr "use --return-addresses"
	reads_as "$CALL" "@[\n    reader+$OFFSET\n]: 3" --return-addresses
	assert_equal "$stderr" ""
	reads_as "$CALL" "my_driver: reset by $FRAME"
	assert_stderr "taken for a return address"
	reads_as "$NEXT $NEXT" "reader+$OFFSET\n$ADDRESS"
	assert_equal "$stderr" ""
	reads_as "$CALL $CALL $NEXT" "reader+$OFFSET\n$ADDRESS\nRIP: 0010:$FRAME" --return-addresses
}

@test "frames without an offset, or outside the kernel, have a note" {
	run -0 --separate-stderr dbgidx where -k 6.12 -f - < <(printf '%s\n' '  writer' '  main' '    12' \
		'Detaching from 1 function')
	assert_equal "${#lines[@]}" 1
	assert_stderr "writer: has no offset"
	assert_stderr "main: left out"
	run -1 dbgidx where -k 6.12 -f - < <(printf '@[\n    main+1\n]: 1\n')
	assert_contains "$output" "has no place that is in the kernel"
}

@test "a NUL byte or a very long line costs no other line" {
	reads_as "$CALL $CALL" " $FRAME\n\0\0\xff\n$(printf 'x%.0s' {1..70000})\n\0 $FRAME"
}

@test "among prose, a count is skipped, and a wrong 0x address is an error" {
	run -0 dbgidx where -k 6.12 -f - <<<$'some prose\n1234\n'"$FRAME"
	run -1 dbgidx where -k 6.12 -f - <<<$'some prose\n0x1234\n'"$FRAME"
	assert_contains "$output" '0x1234: is not a link-time address'
}

@test "one mismatch condemns its report, and no other" {
	lines_of -k 6.12 < <(oops 6.12.0 "$FRAME" "$FRAME" writer+0x1/0x7777 && oops 6.12.0 "$FRAME" "$FRAME")
	assert_equal "$status: $output" "1: error error error $CALL $CALL"
	assert_stderr "standard input:1: 3 places are not looked up: writer+0x1/0x7777: is from another"
	lines_of -k 6.12 < <(oops 6.12.1 "$FRAME" "$FRAME")
	assert_equal "$status: $output" "1: error error"
	assert_stderr "6.12.1, not 6.12.0"
	lines_of -k 6.12 < <(oops 6.12.0 "$FRAME" "$FRAME" | sed "s/#1/#1 $(build_id "$OTHER")/")
	assert_equal "$status: $output" "1: error error"
	lines_of -k 6.12 < <(oops 6.12.0 "$FRAME" "driver_open+0x1/0x2 [my_driver $(build_id "$OTHER")]")
	assert_equal "$status: $output" "1: error error"
	lines_of -k 6.12 < <(printf 'Tracing 1 function\n reader+1\n reader+9999\n')
	assert_equal "$status: $output" "1: error error"
	lines_of -k 6.12 < <(printf '@[\n reader+1\n reader+9999\n]: 1\n')
	assert_equal "$status: $output" "1: error error"
}

@test "a size that other output cut short condemns only its own frame" {
	lines_of -k 6.12 < <(oops 6.12.0 "$FRAME" "reader+0x1/0x1[ 1.5] eth0: up" "$FRAME")
	assert_equal "$status: $output" "1: $CALL error $CALL"
}

@test "an address that does not agree with its symbol is a warning" {
	reads_as "$NEXT" "\t$(printf %x $((ADDRESS + 16))) ${FRAME%/*} ([kernel.kallsyms])"
	assert_stderr "may be from another build"
}

@test "without -k, each report chooses its kernel" {
	local other
	other=reader+0x1/$(size_in "$OTHER" reader)
	run -0 dbgidx where --json -f - < <(oops 6.12.0 "$FRAME" "$FRAME" && oops 6.1.0 "$other" "$other")
	assert_equal "$(jq -c '[.kernels[] | [.release, .places[].query]]' <<<"$output")" \
		"[[\"6.1.0\",\"$other\",\"$other\"],[\"6.12.0\",\"$FRAME\",\"$FRAME\"]]"
	lines_of < <(oops 5.4.0 "$FRAME" "$FRAME" && oops 6.12.0 "$FRAME" "$FRAME")
	assert_equal "$status: $output" "1: error error $CALL $CALL"
	assert_stderr "from 5.4.0, which is not cached"
	run -2 dbgidx where -f - <<<" $FRAME"
	assert_contains "$output" "several kernels"
}

@test "a Kernel Offset line, or a symbol with its address, makes addresses readable" {
	local raw="Call Trace:\n [<$MOVED>]\nRIP: 0010:0x$MOVED"
	reads_as "$CALL $NEXT" "$raw\nKernel Offset: 0x19000000 from 0xffffffff81000000 (relocation"
	assert_equal "$stderr" ""
	reads_as "$NEXT" "$MOVED\nKernel Offset: 0x19000000 from 0xffff800080000000"
	reads_as "$NEXT" "pc : $ADDRESS\nKernel Offset: disabled"
	assert_equal "$stderr" ""
	reads_as "$NEXT" "pc : $ADDRESS"
	assert_stderr "taken for a link-time address"
	reads_as "$CALL $CALL" "Call Trace:\n [<$MOVED>]\n [<$MOVED>] $FRAME"
	reads_as "$CALL" "Call Trace:\n [<$MOVED>]\n $FRAME"
	assert_stderr "no Kernel Offset line"
}

@test "crash's address in a module gives the offset" {
	local address
	address=$(printf %x $((0xffffffffc0123000 + $(symbol_address "$MODULE" driver_open) + 3)))
	run -0 dbgidx where -k 6.12 -f - <<<" #1 [ffffb0a0c0003d48] driver_open at $address [my_driver]"
	assert_contains "$output" "driver_open+0x3/"
}

@test "--annotate keeps every byte, and adds the answers and their source text" {
	cd "$BATS_TEST_TMPDIR"
	printf '# note\r\n\e[1m\0\xff\r\n[ 1.0]  %s\r\n\r\nend' "$FRAME" >log
	dbgidx where -k 6.12 --annotate -s "$TESTDATA" -f log >annotated
	cmp log <(sed '/^        # /d' annotated)
	assert_contains "$(sed -n 4p annotated)" "helper at lookup/helper.h:$CALL"
	assert_contains "$(sed -n 5p annotated)" "| consume(amount);"
	assert_equal "$(dbgidx where -k 6.12 -f annotated)" "$(dbgidx where -k 6.12 -f log)"
	run -2 dbgidx where --annotate --json -f log
}

@test "--annotate sends no control character to a terminal" {
	cd "$BATS_TEST_TMPDIR"
	printf '\e]0;title\a\n %s\n' "$FRAME" >log
	run -0 python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$DBGIDX" where -k 6.12 --annotate \
		-f log </dev/null
	assert_contains "$output" '\x1b]0;title\x07'
	refute_contains "$output" $'\e'
}

# utf16 ENCODING TEXT: with a byte order mark, and a character that needs a surrogate pair.
utf16() { printf '\xef\xbb\xbf# \xf0\x9f\x90\xa7\r\n%s\r\n' "$2" | iconv -f UTF-8 -t "$1"; }

@test "specs, definitions and logs may be UTF-16" {
	for encoding in UTF-16LE UTF-16BE; do
		reads_as "$CALL $CALL" " $FRAME" -f <(utf16 "$encoding" " $FRAME")
		assert_equal "$(utf16 "$encoding" 'reader count' | dbgidx probe -k 6.12 -f -)" \
			"$(dbgidx probe -k 6.12 'reader count')"
		assert_matches "$(utf16 "$encoding" 'p:a reader' | dbgidx check -k 6.12 -)" '^ok'
	done
}

# bats test_tags=native
@test "the static build reads UTF-16 too" {
	run -0 "$DBGIDX-static" where -k 6.12 -f <(utf16 UTF-16LE " $FRAME")
	assert_contains "$output" "helper.h:$CALL"
}

@test "a Unicode blank is a space in a spec, but not in a definition" {
	local expected
	expected=$(dbgidx probe -k 6.12 'reader count')
	for blank in $'\xc2\xa0' $'\xe2\x80\xaf' $'\xe3\x80\x80' $' \xe2\x80\x8b'; do
		assert_equal "$(dbgidx probe -k 6.12 "reader${blank}count$blank")" "$expected"
		assert_equal "$(printf '%s\n' "$blank" "$blank# a" "${blank}reader${blank}count" |
			dbgidx probe -k 6.12 -f -)" "$expected"
		run -1 dbgidx check -k 6.12 - <<<"p:a${blank}reader"
		assert_matches "$output" '^refused'
	done
}
