#!/usr/bin/env bats
# --format c and --format bpftrace, on fixtures. The C runtime's BPF side runs in user space here.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local namesake=values/namesake.c
	gcc -O2 -g -fno-pic -c "$TESTDATA/$namesake" -DPADDING=8 -DANCHOR=anchor_a -DFUNCTION=in_a -o a.o
	gcc -O2 -g -fno-pic -c "$TESTDATA/$namesake" -DPADDING=24 -DANCHOR=anchor_b -DFUNCTION=in_b -o b.o
	fixture_kernel new bpf/computed.c values/{shapes,caller}.c -Dmain=main_ -w a.o b.o -Wl,-zmuldefs
	fixture_module driver.ko --name driver -DPADDING=40 -DANCHOR=anchor_m -DFUNCTION=in_module $namesake
	fixture_kernel old --release 5.10.0 bpf/computed.c
	fixture_kernel arm --release 6.6.0 --arch arm64 bpf/computed.c
	dbgidx add new driver.ko old arm
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# replay SPECS OBJECT...: prints the hits of a program that is made of the objects.
replay() {
	fresh_cache
	fixture_kernel vmlinux "${@:2}"
	dbgidx probe -k ./vmlinux -f "$1" --format c >probes.h
	gcc -O1 -Wall -Werror -no-pie -I. "-I$ROOT/include" "-I$TESTDATA/bpf/native" -o program \
		"$TESTDATA/bpf/native/replay.c" "${@:2}"
	nm program >symbols
	SYMBOLS=symbols ./program
}

# replays EXPECTED OBJECT...: every value is the one that was passed.
replays() {
	"$ROOT/tests/oracle/expected_values.py" specs "$1" >./specs
	replay specs "${@:2}" >trace
	"$ROOT/tests/oracle/expected_values.py" every "$1" <trace
}

compile() { "${@:2}" -O2 -g -fno-pic -fno-asynchronous-unwind-tables -c "$TESTDATA/$1"; }

# The formats have no arrays of strings, and read all that is optional for kprobe_events here.
replays_shapes() {
	compile values/shapes.c "$@" && compile values/caller.c gcc
	sed 's/ node->aliases:string\[2\]//; s/ aliases={[^}]*}//; s/?delta/delta/' \
		"$TESTDATA/values/shapes.expected" >expected
	replays expected shapes.o caller.o
}

@test "what kprobe_events reads is true in BPF too, with gcc" { replays_shapes gcc; }
@test "the same with clang" { replays_shapes clang; }

@test "computed values, variable indexes and long chains are true, with gcc" {
	compile bpf/computed.c gcc
	sed '/^arithmetic/s/?//g' "$TESTDATA/bpf/computed.expected" >expected
	replays expected computed.o
}

@test "computed values are true or unavailable, with clang" {
	compile bpf/computed.c clang
	replays "$TESTDATA/bpf/computed.expected" computed.o
}

@test "a filter lets exactly its hits through" {
	local filter number=0
	local -A hits=(
		['value < 0']='-100' ['value >= 0']='7 0' ['value > -100 && value <= 7']='7 0'
		['size > 1128']='-100' ['size <= 1128 && !(size & 8)']='7' ['value != 7 || size == 7']='-100 7 0'
		['text == "first"']='-100' ['text == "firs"']='' ['text != "second"']='-100 0'
		['text ~ "se*"']='7' ['port == 8081']='-100' ['port < 256 && port > 0']='7' ['port & 0x1f00']='-100'
		['delta < 0']='-100' ['comm == "main" && pid == 1 && value == 0']='0' ['comm ~ "x*"']=''
	)
	compile bpf/computed.c gcc
	for filter in "${!hits[@]}"; do
		echo "e$((number++))=filtered value size text:string item->port:be16 item->delta if $filter"
	done >./specs
	echo 'slow=filtered%latency value text:string $retval if text ~ "s*" || retval < 0' >>./specs
	replay specs computed.o >trace
	values_of() { sed -n "s/.* $1: .* value=\([^ ]*\).*/\1/p" trace | xargs; }
	number=0
	for filter in "${!hits[@]}"; do
		assert_equal "$filter: $(values_of "e$number")" "$filter: ${hits[$filter]}"
		number=$((number + 1))
	done
	assert_equal "$(values_of slow)" '-100 7'
	assert_contains "$(<trace)" 'value=0 size=1128 text=(fault)'
}

reason() { dbgidx vars -k 6.12 --json "${@:2}" | jq -r ".. | select(.name? == \"$1\") | .unavailable // .type"; }

@test "vars --format shows what each back end can read" {
	assert_contains "$(reason sum arithmetic:9)" 'only BPF can'
	assert_equal "$(reason sum arithmetic:9 --format c)" s64
	run -0 dbgidx vars -k 6.12 --format bpftrace arithmetic:9
	assert_matches "$output" 'long int plus +reg\("di"\) \+ 5:s64'
	assert_equal "$(dbgidx probe -k 6.12 --format bpftrace -V arithmetic:9)" "$output"
	assert_contains "$(dbgidx vars -k 6.6 --format c indexes)" 'reg("r1")'
}

@test "& and a variable index work with kprobe_events where they come to a plain fetch" {
	run -0 --separate-stderr dbgidx probe -k 6.12 'indexes &item->key (&item->counts[1])[1] &item->next item->counts[i]'
	assert_output 'p:probe/indexes_1 indexes+0 key=%di:x64 counts=+16(%di):s16'
	assert_stderr 'next is unavailable at 1 of 1 site: it is another value plus a constant'
	assert_stderr 'counts_1 is unavailable at 1 of 1 site: it is computed'
}

@test "a wrong & or index is an error" {
	fails_with() {
		run -1 dbgidx probe -k 6.12 --format c "indexes $1"
		assert_contains "$output" "$2"
	}
	fails_with '&item->delta' 'is a bitfield, which has no address'
	fails_with 'item->counts[item]' 'the index is not a number'
	fails_with 'item->counts[item->nothing]' "no member 'nothing'"
	fails_with 'item->counts[nothing]' nothing
	fails_with 'item->counts[i|back]' 'an index cannot have alternatives'
	fails_with '%nothing' 'no such register'
	fails_with '+8(%di' 'expected +OFFSET(FETCH)'
	fails_with '%di:string' 'not a valid type'
}

@test "what a format cannot carry is an error that names one that can" {
	refuses() {
		run -2 --separate-stderr dbgidx probe "${@:2}"
		assert_output ''
		assert_stderr "$1"
	}
	refuses 'bpftrace or script' -k 6.12 --format c 'filtered value do hist(value)'
	refuses 'cannot carry %path' -k 6.12 --format bpftrace filtered%path
	refuses 'cannot carry --maxactive' -k 6.12 --format c --maxactive 9 filtered%return
	refuses 'cannot carry --before-load' -k 6.12 --format bpftrace --before-load filtered
	refuses 'use --format c' --all-kernels --format bpftrace filtered
	run -1 dbgidx probe -k 6.12 --format bpftrace 'filtered text:string if text ~ "*st"'
	assert_contains "$output" '--format script takes any glob'
	refute_contains "$output" kprobe:
	run -1 dbgidx probe -k 5.10 --format c filtered
	assert_contains "$output" 'cookies of Linux 5.15'
}

@test "bpftrace: every probe is gated, and notes tell of its limits" {
	run -0 --separate-stderr dbgidx probe -k 6.12 --format bpftrace 'filtered text:string value if value < 0' \
		'indexes%latency i' driver:in_module
	assert_equal "$(grep -A1 '^k.*probe:' <<<"$output" | grep -c '^/@right_build && pid != @bpftrace')" 4
	assert_equal "$(grep -c '^k.*probe:' <<<"$output")" 4
	assert_line ' (int64)reg("di") < 0/'
	assert_line 'kprobe:in_module'
	assert_stderr 'keeps 64 bytes of a string'
	assert_stderr 'needs driver loaded'
	assert_matches "$stderr" 'cannot read the build-id of .*driver'
	run -1 dbgidx probe -k 6.12 --strict --format bpftrace driver:in_module
	for i in {1..511}; do echo "e$i=filtered"; done >./specs
	run -0 --separate-stderr dbgidx probe -k 6.12 --format bpftrace -f specs
	assert_stderr 'stops at 512 probes: run it with BPFTRACE_MAX_PROBES=513'
}

@test "bpftrace: a site that 0.17 cannot name is said so" {
	fresh_cache
	fixture_module one.ko --name one bpf/computed.c
	fixture_module two.ko --name two bpf/computed.c
	dbgidx add "$BATS_FILE_TMPDIR/new" one.ko two.ko
	run -0 --separate-stderr dbgidx probe --format bpftrace one:arithmetic
	assert_line kprobe:one:arithmetic
	assert_stderr 'only bpftrace 0.20 and later can name one:arithmetic'
	run -1 dbgidx probe --format bpftrace vmlinux:filtered%return
	assert_contains "$output" "bpftrace's return probes take no offset"
	assert_matches "$(dbgidx probe --format c vmlinux:filtered%return)" '"_text", [0-9]+, 1,'
}

@test "text from specs and ELF files stays text" {
	local odd=$'a"%n\\ */ ??/ \e[2J\n}.c'
	fresh_cache
	{ printf '#line 1 %s\n' "$(c_string "$odd")" && cat "$TESTDATA/bpf/computed.c"; } >odd.c
	fixture_kernel vmlinux --release '6.12.0-"*/%s' --cc clang -w odd.c
	spec=$'filtered text:string if text == \'x"); exit(); //\\\''
	dbgidx probe -k ./vmlinux --format bpftrace "$spec" >program.bt
	assert_contains "$(<program.bt)" '== "x\"); exit(); //\\" ||'
	assert_contains "$(<program.bt)" 'filtered a\\x22\\x25n\\x5c\\x20\\x2a/'
	dbgidx probe -k ./vmlinux --format c "$spec" >probes.h
	assert_equal "$(LC_ALL=C grep -c $'[^\t -~]' program.bt probes.h | xargs)" 'program.bt:0 probes.h:0'
	printf '#include "probes.h"\nint main(void) { printf("%%s", dbgidx_kernels->sites->file); }' >show.c
	gcc -trigraphs -Wall -Werror "-I$ROOT/include" show.c -o show
	assert_equal "$(./show)" "$odd"
}

# notes FILE OUT: its build-id, as /sys has it.
notes() {
	mkdir -p "${2%/*}"
	python3 -c 'import struct, sys
id = bytes.fromhex(sys.argv[1])
sys.stdout.buffer.write(struct.pack("=3I", 4, 8, 3) + b"Xen\0" + bytes(8) + struct.pack("=3I", 4, len(id), 3) + b"GNU\0" + id)' \
		"$(build_id "$1")" >"$2"
}

@test "the host picks its tables by the build-ids, in C and in C++" {
	local files=$BATS_FILE_TMPDIR module=sys/module/driver/notes/.note.gnu.build-id
	fresh_cache
	fixture_module updates/driver.ko --name driver -DPADDING=48 -DANCHOR=anchor_m -DFUNCTION=in_module \
		values/namesake.c
	dbgidx add "$files"/{new,driver.ko,old,arm} updates/driver.ko
	run -1 --separate-stderr dbgidx probe --all-kernels --format c filtered '?driver:in_module'
	echo "$output" >probes.h
	cat >pick.c <<-'END'
		#include "probes.h"
		int main(void)
		{
			struct dbgidx_probes probes;
			if (dbgidx_find_kernel(&probes, dbgidx_kernels, "sys"))
				return puts(probes.error), 1;
			printf("%s %u %s\n", probes.kernel->release, probes.kernel->site_count,
			       probes.kernel->module_count ? probes.kernel->modules->build_id : "-");
		}
	END
	clang++ -x c++ -fsyntax-only -Wall -Werror "-I$ROOT/include" pick.c
	gcc -Wall -Wextra -Werror "-I$ROOT/include" pick.c -o pick
	run -1 ./pick
	assert_contains "$output" 'no probes for this kernel'
	notes "$files/arm" sys/kernel/notes
	assert_equal "$(./pick)" '6.6.0 1 -'
	notes "$files/old" sys/kernel/notes
	run -1 ./pick
	assert_contains "$output" '5.10.0: filtered: 1 of 1 site left out'
	notes "$files/new" sys/kernel/notes
	for build in "$files/driver.ko" updates/driver.ko; do
		notes "$build" $module
		assert_equal "$(./pick)" "6.12.0 2 $(build_id "$build")"
	done
	notes "$files/arm" $module
	run -1 ./pick
	assert_contains "$output" 'the loaded module driver is not the build'
}
