#!/usr/bin/env bats
# bats file_tags=native
load ../lib

setup() {
	BUILD=$BATS_TEST_TMPDIR/build
	OBJECT=$BUILD/src/cli/main.o
}

build() { make -C "$ROOT" BUILD="$BUILD" "$@"; }

@test "flags from the command line are added to ours, and a change of them rebuilds" {
	run build "$OBJECT" CFLAGS=-O0 "CPPFLAGS=-DWHO='\"me\"'"
	assert_status 0
	assert_matches "$output" "-Isrc .*-DWHO='\"me\"' .*-Wall .*-O0"
	refute_contains "$output" -Werror

	run -0 build -q "$OBJECT" CFLAGS=-O0 "CPPFLAGS=-DWHO='\"me\"'"
	run -1 build -q "$OBJECT" CFLAGS=-O1 "CPPFLAGS=-DWHO='\"me\"'"
	run -1 build -q "$OBJECT" CFLAGS=-O0 "CPPFLAGS=-DWHO='\"me\"'" CC=clang
}

@test "a missing library stops make before anything is compiled, and is named" {
	local folder=$BATS_TEST_TMPDIR/pkgconfig
	cp -rL "$(pkg-config --variable=pcfiledir sqlite3)" "$folder"
	rm "$folder/sqlite3.pc"

	PKG_CONFIG_LIBDIR=$folder run -2 build -j4
	assert_matches "$output" "'sqlite3'.* not found"
	assert_contains "$output" "scripts/install-packages build"
	assert_equal "$(find "$BUILD" -name '*.o')" ""
}

@test "the program loads no library but libc, and the static one none" {
	run -0 readelf --dynamic "$DBGIDX"
	assert_equal "$(grep -o 'library: .*' <<<"$output" | grep -v ld-linux)" "library: [libc.so.6]"

	run -0 readelf --dynamic "$DBGIDX-static"
	assert_contains "$output" "no dynamic section"
}

@test "a skipped test, a crash and an empty file each count as a failure" {
	cd "$BATS_TEST_TMPDIR"
	"$ROOT/tests/record" results passes echo "ok 1 fine"
	run -0 "$ROOT/tests/count-results" results
	assert_output "1 passed, 0 failed"

	"$ROOT/tests/record" results skips echo "ok 1 later # skip"
	"$ROOT/tests/record" results crashes sh -c 'echo ok 1 fine; exit 3'
	"$ROOT/tests/record" results empty true
	run -1 "$ROOT/tests/count-results" results
	assert_line "2 passed, 3 failed"
}

@test "a sanitizer's report fails a test that expected its command to fail" {
	cd "$BATS_TEST_TMPDIR"
	echo 'int main(int count, char **words) { return count + 2147483647; }' |
		clang -fsanitize=address,undefined -fno-sanitize-recover=all -x c -o overflow -

	run "$ROOT/tests/record" results hidden sh -c './overflow 2>/dev/null || echo ok 1 fails'
	assert_contains "$output" "signed integer overflow"
	run -1 "$ROOT/tests/count-results" results
}
