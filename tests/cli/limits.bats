#!/usr/bin/env bats
# Input past a stated limit is refused with little memory and processor time, and harms nothing.
# bats file_tags=native
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_module good.ko --name good adding/bank.c
}

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/good.ko" .
}

# confined MEGABYTES ARGUMENT...
confined() (ulimit -v $(($1 * 1024)) -t 10 && "$DBGIDX" "${@:2}")

# refused FILE MESSAGE [MEGABYTES]
refused() {
	rm -f "$DBGIDX_CACHE"
	run -1 confined "${3:-200}" add -j1 "$1" good.ko
	assert_matches "$output" "dbgidx: $1.*$2"
	assert_line '1 added, 0 upgraded, 0 known, 1 failed'
	dbgidx verify
}

repeat() { yes "$2" | head -n "$1" | tr -d '\n'; }

# unpacking_to GIGABYTES: a zstd stream of standard input, and then that many zeros.
unpacking_to() {
	head -c 16M /dev/zero | zstd -1 >piece.zst
	cat piece.zst{,,,}{,,,}{,,,} >zeros.zst
	zstd
	for ((i = 0; i < $1; i++)); do echo zeros.zst; done | xargs cat
}

@test "decompressed size: a module that goes on and on" {
	unpacking_to 64 <good.ko >endless.ko.zst
	refused endless.ko.zst 'not enough memory'
	refused endless.ko.zst 'unpacks to far more than its header says' 1000
}

@test "decompressed size: a package's member" {
	truncate -s 64G vmlinux
	tar -c vmlinux | head -c 512 | unpacking_to 64 >huge.tar.zst
	refused huge.tar.zst 'more than the limit of 4096 MiB'
}

@test "decompressed size: a decoder's window" {
	zstd --long=31 < <(cat good.ko) >window.ko.zst
	refused window.ko.zst 'zstd stream needs too much memory'
}

@test "nesting of archives, and of compression" {
	cp good.ko 0.tar && cp good.ko 0.gz
	for depth in {1..13}; do
		tar -cf "$depth.tar" $((depth - 1)).tar
		gzip <$((depth - 1)).gz >"$depth.gz"
	done
	refused 13.tar 'nest deeper than the limit of 12'
	refused 13.gz 'nest deeper than the limit of 12'
	dbgidx add 12.tar 12.gz
}

@test "nesting of DWARF entries" {
	for depth in 500 520; do
		echo "void f(void) { $(repeat $depth '{ volatile int v = 0;') $(repeat $depth '}') }" >deep.c
		fixture_module $depth.ko deep.c
	done
	refused 520.ko 'DIEs nest deeper than 512'
	confined 200 add -j1 500.ko
}

@test "nesting of types" {
	for depth in 500 520; do
		echo "int f(int $(repeat $depth '*') p) { return !p; }" >deep.c
		fixture_module $depth.ko deep.c
	done
	refused 520.ko 'types nest deeper than 512'
	confined 200 add -j1 500.ko
}

@test "the length of a spec, and of a line that never ends" {
	dbgidx add good.ko
	run -1 confined 200 probe "$(repeat 16385 x)" close_account
	assert_contains "$output" 'a spec can have at most 16384 bytes'
	assert_line 'p:probe/close_account good:close_account+0'
	run -1 confined 200 probe -f <(tr '\0' x </dev/zero 3>&-)
	assert_contains "$output" 'line is longer than 65536 bytes'
}

@test "a failed write to standard output is an error, and a closed pipe is quiet" {
	to_full_disk() { dbgidx "$@" >/dev/full; }
	to_closed_pipe() {
		python3 -c 'import os, sys
reader, writer = os.pipe()
os.close(reader)
os.dup2(writer, 1)
os.execv(sys.argv[1], sys.argv[1:])' "$DBGIDX" "$@"
	}
	for command in 'add good.ko' list 'sym close_account' verify --help; do
		read -ra words <<<"$command"
		run -2 to_full_disk "${words[@]}"
		assert_line 'dbgidx: standard output: No space left on device'
		run -141 to_closed_pipe "${words[@]}"
		assert_output ''
	done
}
