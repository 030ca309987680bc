#!/usr/bin/env bats
# Blocks and stack frames. gdb replays the probes on a program that has known values.
load ../lib

# build CC FLAG...
build() {
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
	"$@" -g -fno-pic -mno-red-zone -c "$TESTDATA/values/scopes.c"
	fixture_kernel vmlinux scopes.o
	gcc -no-pie -o program scopes.o
}

# replay: holds the program to the `SPEC => FIELD=VALUE` lines on standard input.
replay() {
	cat >expected
	"$ROOT/tests/oracle/expected_values.py" specs expected >./specs
	dbgidx probe -k ./vmlinux -f specs >definitions
	DEFINITIONS=definitions gdb -nx -batch -x "$ROOT/tests/oracle/replay_probes.py" program >trace
	"$ROOT/tests/oracle/expected_values.py" every expected <trace
}

# offsets FUNCTION: of each instruction up to its first return.
offsets() {
	local start address
	start=$(symbol_address program "$1")
	for address in $(objdump --disassemble="$1" --no-show-raw-insn program |
		awk -F '[:\t]+' '/^ .*:\t/ { print $1 } /\tret/ { exit }'); do
		echo $((0x$address - start))
	done
}

@test "a line sees its own block's variables, wherever gcc marks its statement" {
	build gcc -O2
	replay <<-'EOF'
		blocks:3 x global => x=1 global=900
		blocks:6 x => x=2
		blocks:7 x => ?x=2
		blocks:9 x => x=1
		blocks:13 x global => ?x=3 global=4
		blocks:15 x global => x=1 global=900
	EOF
}

@test "a stack argument is true or unavailable at every instruction of clang's" {
	local flags
	for flags in -fomit-frame-pointer -fno-omit-frame-pointer; do
		build clang -O2 $flags
		{
			echo 'pushes:4 slot => slot=8'
			offsets pushes | sed 's/.*/pushes+& g => ?g=7/'
		} | replay
	done
}

@test "a value that clang truncates is read" {
	build clang -O2 -gdwarf-5
	assert_contains "$(llvm-dwarfdump scopes.o)" DW_OP_convert
	replay <<<'narrow low => low=-2'
}

@test "a variable that clang left out of an inlined copy still hides a global" {
	build clang -O2
	replay <<-'EOF'
		forgets:2 global => global=900
		forgets:5 global => ?global=5
	EOF
}
