#!/usr/bin/env bats
# The lines command, and probes on source lines.
load ../lib

setup_file() {
	export CLANG=$BATS_FILE_TMPDIR/vmlinux-clang
	fixture_kernel "$BATS_FILE_TMPDIR/vmlinux" lookup/one/unit.c lookup/two/unit.c
	fixture_module "$BATS_FILE_TMPDIR/driver.ko" --name driver lookup/driver.c
	dbgidx add "$BATS_FILE_TMPDIR/vmlinux" "$BATS_FILE_TMPDIR/driver.ko"
	fixture_kernel "$CLANG" --cc clang -gdwarf-5 lookup/one/unit.c
}

# line_of FILE TEXT
line_of() { grep -nF -m1 -- "$2" "$TESTDATA/lookup/$1" | cut -d: -f1; }

# places [OPTION...] SPEC
places() { dbgidx probe "$@" | cut -d' ' -f2; }

@test "lines shows numbers alone without the source" {
	run -0 dbgidx lines helper
	assert_output "<helper@lookup/helper.h:0>
      0
      2
      4"
}

@test "lines shows the text of a function, a part of it, or a part of a file" {
	run -0 dbgidx lines -s "$TESTDATA" helper
	assert_output "<helper@lookup/helper.h:0>
      0  static inline __attribute__((always_inline)) void helper(long amount)
         {
      2          consume(amount);

      4          consume(amount * 3);
         }"
	run -0 dbgidx lines helper:1+3
	assert_equal "${lines[*]:1}" "      2"
	run -0 dbgidx lines --json -s "$TESTDATA" helper.h:7-8
	assert_equal "$(jq -c '.kernels[0].listings[0].lines' <<<"$output")" \
		'[{"line":8,"text":"\tconsume(amount * 3);","refused":null}]'
}

@test "functions that share a name are listed apart, and @SRC picks one" {
	assert_equal "$(dbgidx lines show | grep -c '^<')" 2
	assert_equal "$(dbgidx lines show@two/unit.c | grep '^<')" "<show@lookup/two/unit.c:0>"
}

@test "every line that is listed can be probed, and no other" {
	for kernel in 6.12.0 "$CLANG"; do
		listed=$(dbgidx lines -k "$kernel" reader | tail -n +2 | xargs)
		probed=$(seq -f 'reader:%g' 0 20 | dbgidx probe -k "$kernel" --json -f - 2>/dev/null |
			jq -r '.kernels[0].probes[] | select(.status == "ok").spec[7:]' | xargs)
		assert_equal "$probed" "$listed"
	done
}

@test "a line of a header gives every copy, however it is spelled" {
	run -0 places helper:4
	assert_equal "${#lines[@]}" 4
	assert_contains "$output" driver:driver_open+
	assert_equal "$(places "helper.h:$(line_of helper.h 'amount * 3')")" "$output"
	assert_equal "$(places -s "$TESTDATA" 'helper;consume(amount\*3)*')" "$output"
	assert_equal "$(places -s "$TESTDATA" 'helper.h;*amount?3*')" "$output"
}

@test "a site belongs to the copy that has its variables" {
	run -0 dbgidx probe --strict --json 'helper:2 amount' 'reader:5 count'
	assert_equal "$(jq -c '[.kernels[0].probes[].sites[].function] | unique' <<<"$output")" \
		'["helper","reader"]'
}

@test "a function's first line is its entry" {
	assert_equal "$(places helper:0)" "$(places helper)"
	assert_equal "$(places "one/unit.c:$(line_of one/unit.c 'long reader')")" "$(places reader)"
	assert_equal "$(places reader:1)" "$(places reader)"
}

@test "a line that only calls an inline function has a site, also with clang" {
	run -0 dbgidx probe -k "$CLANG" --json reader:5
	assert_equal "$(jq -c '[.kernels[0].probes[0].sites[] | [.function, .line]]' <<<"$output")" \
		"[[\"reader\",$(line_of one/unit.c 'helper(count)')]]"
}

@test "a line without code names the nearest that have some" {
	run -1 dbgidx probe reader:4
	assert_contains "$output" "reader:2 and reader:5"
	local line
	line=$(line_of one/unit.c 'A comment')
	run -1 dbgidx probe "one/unit.c:$line"
	assert_contains "$output" "unit.c:$((line - 2)) and lookup/one/unit.c:$((line + 1))"
}

@test "a line past a function's end is not another function's" {
	run -1 dbgidx probe scaled:8
	assert_contains "$output" "past the function's last statement"
}

@test "a file name that fits several files is an error that lists them" {
	run -1 dbgidx probe unit.c:10
	assert_contains "$output" lookup/one/unit.c
	assert_contains "$output" lookup/two/unit.c
}

@test "a pattern needs the source, which is found under any end of its path" {
	run -1 dbgidx probe 'helper;consume*'
	assert_contains "$output" "-s DIR"
	run -1 dbgidx probe -s "$BATS_TEST_TMPDIR" 'helper;consume*'
	assert_contains "$output" "lookup/helper.h is not in"
	run -0 dbgidx probe -s "$TESTDATA/lookup" 'helper;consume*'
	run -1 dbgidx probe -s "$TESTDATA" 'helper;consume'
	assert_contains "$output" "whole line"
}

@test "a source file must match its checksum, except for line endings" {
	local copy=$BATS_TEST_TMPDIR/unit.c
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$TESTDATA/lookup/one/unit.c"; } >"$copy"
	assert_equal "$(places -k "$CLANG" -s "$BATS_TEST_TMPDIR" 'reader;helper(total);')" \
		"$(places -k "$CLANG" reader:11)"
	echo '/* changed */' >>"$copy"
	run -1 dbgidx probe -k "$CLANG" -s "$BATS_TEST_TMPDIR" 'reader;helper(total);'
	assert_contains "$output" "MD5"
}

@test "lines need debug info, and say so" {
	objcopy --strip-debug "$BATS_FILE_TMPDIR/driver.ko" "$BATS_TEST_TMPDIR/stripped.ko"
	fresh_cache
	run -1 dbgidx lines -m "$BATS_TEST_TMPDIR/stripped.ko" driver_open
	assert_contains "$output" "no debug info"
}
