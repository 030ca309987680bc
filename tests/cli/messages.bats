#!/usr/bin/env bats
# What people type that is not quite a spec or an option, and the messages that lead on from it.
# shellcheck disable=SC2016 # $params and $stack1 are for dbgidx.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux sites/allocators.c
	fixture_module loop.ko --name loop sites/allocators.c
	dbgidx add vmlinux
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

@test "an allocator is the function behind its macros, in probe, funcs and sym" {
	local pair
	for pair in vmalloc:vmalloc_noprof kmalloc:_kmalloc_noprof kmalloc_noprof:_kmalloc_noprof \
		__get_free_pages:get_free_pages_noprof kvmalloc_node:__kvmalloc_node_noprof; do
		assert_equal "$(dbgidx probe --strict "${pair%:*}")" "p:probe/${pair%:*} ${pair#*:}+0"
		assert_equal "$(dbgidx funcs "${pair%:*}")" "${pair#*:}"
		assert_equal "$(dbgidx sym "${pair%:*}" | head -n 1)" "${pair#*:}"
	done
	run -1 dbgidx probe kvmalloc
	assert_contains "$output" 'did you mean __kvmalloc_node_noprof'
}

@test "A|B takes the first that gives a line, whatever the earlier ones lack" {
	assert_equal "$(dbgidx probe 'inlined_once|reader%return')" \
		'r:probe/inlined_once__return reader+0'
	assert_equal "$(dbgidx probe --no-inlines 'inlined_once|reader')" 'p:probe/inlined_once reader+0'
	assert_contains "$(dbgidx probe 'count|reader file')" 'p:probe/count reader+0 file='
	run -1 dbgidx probe 'nosuch|count|reader other'
	assert_contains "$output" 'variables in scope: limit'
}

@test "arguments that were not quoted get a note, and functions do not" {
	run -0 --separate-stderr dbgidx probe --strict reader count
	assert_output $'p:probe/reader reader+0\np:probe/count count+0'
	assert_stderr "quote them together: 'reader count'"
	run -1 dbgidx probe reader file '$params' vmalloc
	assert_contains "$output" "'reader file \$params'"
	run -0 --separate-stderr dbgidx probe count reader
	assert_equal "$stderr" ''
}

@test "an argument register or stack slot at an inlined entry gets a warning" {
	run -1 --separate-stderr dbgidx probe --strict 'inlined_once a=+8(%di)'
	assert_contains "$output" 'a=+8(%di)'
	assert_stderr 'may hold something else at 1 of 1 site'
	assert_stderr 'write amount instead'
	run -1 dbgidx probe --strict 'inlined_once $stack1'
	dbgidx probe --strict 'reader %di' 'inlined_once %ip $comm' 'count+0 %di'
}

@test "a place from a stack trace is that instruction, if its size fits" {
	local size
	size=$(dbgidx where -m ./loop.ko count+0 | grep -o -m 1 'count+0x0/0x[0-9a-f]*' | head -n 1)
	size=${size#*/}
	run -0 --separate-stderr dbgidx probe -m ./loop.ko "e=count+0x0/$size [loop] limit"
	assert_matches "$output" '^p:probe/e loop:count\+0 limit='
	run -1 dbgidx probe -m ./loop.ko 'count+0x0/0x999 [loop]'
	assert_contains "$output" 'is from another build'
}

@test "for a link-time address, the error gives a spec that works" {
	run -1 dbgidx probe "$(symbol_address vmlinux reader)"
	assert_matches "$output" "it is the spec '(.*)'"
	assert_equal "$(dbgidx probe "${BASH_REMATCH[1]}")" 'p:probe/reader reader+0'
}

@test "with only modules cached, a missing function may be in vmlinux" {
	fresh_cache
	dbgidx add loop.ko
	for command in probe funcs vars sym; do
		run -1 dbgidx $command vfs_read
		assert_contains "$output" 'vmlinux is not cached'
	done
}

@test "perf's options are accepted, or their equivalent is named" {
	assert_equal "$(dbgidx probe -nv --demangle --no-demangle-kernel --max-probes 9 reader)" \
		'p:probe/reader reader+0'
	assert_equal "$(dbgidx probe -q kmalloc 2>&1)" 'p:probe/kmalloc _kmalloc_noprof+0'
	assert_contains "$(dbgidx probe -q nosuch 2>&1)" 'no function'
	assert_equal "$(dbgidx probe -F --filter 'read*')" reader
	assert_equal "$(dbgidx probe --bootconfig reader)" "$(dbgidx probe --format bootconfig reader)"
	local option
	local -A equivalent=([-l]='dbgidx where' [-d]='sh FILE remove' [-x]='perf probe -x'
		[--target-ns]=uprobes [--symfs]='dbgidx add' [--filter]='dbgidx funcs')
	for option in "${!equivalent[@]}"; do
		run -2 dbgidx probe "$option" word
		assert_contains "$output" "${equivalent[$option]}"
	done
}

@test "each command has help, which starts with examples and ends its options with the common ones" {
	local command count=0
	assert_contains "$(dbgidx --help | head -n 8)" 'dbgidx trace'
	assert_equal "$(dbgidx help)" "$(dbgidx --help)"
	for command in $(dbgidx --help | awk '/^  [a-z]/ { print $1 }'); do
		run -0 dbgidx help "$command"
		assert_output "$(dbgidx "$command" '-?')"
		assert_contains "$(sed '/^ *-/q' <<<"$output")" $'\nExample'
		assert_contains "$(grep -E '^(  -|      --)' <<<"$output" | tail -n 4)" --cache
		assert_contains "$(dbgidx "$command" --usage)" "Usage: dbgidx $command ["
		count=$((count + 1))
	done
	assert_equal "$count" "$(cat "$ROOT"/src/cli/*.c | grep -c '^const struct command ')"
}

@test "help has several spellings, and a mistyped command gets a suggestion" {
	assert_equal "$(dbgidx help probe)" "$(dbgidx probe --help)"
	assert_equal "$(dbgidx vars -h)" "$(dbgidx vars --help)"
	run -2 dbgidx prbe
	assert_contains "$output" 'did you mean probe?'
	run -2 dbgidx help fucns
	assert_contains "$output" 'did you mean funcs?'
}
