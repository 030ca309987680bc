#!/usr/bin/env bats
# Nothing is lost: killed and crowded writers, full disks, and files that are not sound caches.
# STRESS=200 kills and corrupts that many times, where the default is a few.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel a/vmlinux --release 6.12.0 cache/kernel.c cache/point_release.c
	fixture_module a/net.ko --name net --release 6.12.0 cache/module.c
	seq 2000 | sed 's/.*/struct s& { int m; } a_variable_with_a_long_name_&;/' >large.c
	fixture_kernel b/vmlinux --release 6.1.0 -DBUILD=2 cache/kernel.c cache/point_release.c large.c
	fixture_module b/net.ko --name net --release 6.1.0 -DBUILD=2 cache/module.c
	dbgidx add a
}

setup() {
	fresh_cache
	cp "$BATS_FILE_TMPDIR/cache.db" "$DBGIDX_CACHE"
	cd "$BATS_FILE_TMPDIR" || return
	T=$BATS_TEST_TMPDIR
}

teardown() { chmod u+w "$T"; }

stress() { python3 -B "$BATS_TEST_DIRNAME/cache_stress.py" "$1" "${STRESS:-$2}" "$T" a b; }

# refused MESSAGE: each command says so, exits with 2, and leaves the file as it is.
refused() {
	local -a words
	cp "$DBGIDX_CACHE" "$T/before"
	for command in 'probe submit' list verify 'add b' 'rm 6.12' "export $T/out.db"; do
		read -ra words <<<"$command"
		run -2 dbgidx "${words[@]}"
		assert_contains "$output" "$DBGIDX_CACHE: "
		assert_contains "$output" "$1"
	done
	cmp "$DBGIDX_CACHE" "$T/before"
}

# Leaves half of a transaction in the file, and its journal beside it.
kill_a_writer() {
	run python3 -c '
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
db.execute("DELETE FROM symbol")
db.execute("INSERT INTO type VALUES (1, zeroblob(1000000))")
os._exit(0)' "$DBGIDX_CACHE"
	[[ -s $DBGIDX_CACHE-journal ]]
}

@test "kill -9 during add, rm or a merge loses nothing, and a second run completes it" {
	stress kill 3
	(($(sqlite3 "$T/both.db" 'SELECT count(*) FROM chunk WHERE base1') > 0))
}

@test "eight writers and eight readers share a new cache and an old one" {
	stress crowd 1
}

@test "corruption anywhere is reported or harmless, and verify misses none that changes an answer" {
	stress corrupt 10
}

@test "corruption is reported though the output is long enough to be written early" {
	echo 'extern volatile long total; static inline void count(long n) { total += n; }' |
		tee "$T/many.c" >"$T/last.c"
	seq 999 | sed 's/.*/void a_caller_whose_name_makes_the_line_long_&(long n) { count(n); total = &; }/' >>"$T/many.c"
	echo 'void last(long n) { count(n); }' >>"$T/last.c"
	fixture_kernel "$T/vmlinux" --release 6.6.0 "$T/many.c" "$T/last.c"
	dbgidx add "$T/vmlinux"
	assert_equal "$(dbgidx probe -k 6.6 'count n' | wc -l)" 1000

	# Only the last site's variables, so that the other lines are made first.
	sql "UPDATE blob SET packed = x'00' WHERE id =
		(SELECT blob FROM chunk WHERE kind = 15 ORDER BY image DESC, key DESC LIMIT 1)"
	run -2 --separate-stderr dbgidx probe -k 6.6 'count n'
	assert_stderr 'the cache is corrupt: a packed chunk'
	assert_output ''
}

@test "a reader undoes what a killed writer left" {
	kill_a_writer
	dbgidx probe submit
	cmp "$DBGIDX_CACHE" "$BATS_FILE_TMPDIR/cache.db"
}

@test "a reader that may not undo it says who can" {
	kill_a_writer
	chmod a-w "$T" "$DBGIDX_CACHE"
	run -2 unprivileged "$DBGIDX" probe submit
	assert_contains "$output" 'a write was interrupted'
	assert_contains "$output" "$DBGIDX_CACHE-journal"
}

@test "a read-only cache answers, and refuses writers" {
	for locked in "$T" "$DBGIDX_CACHE"; do
		chmod a-w "$locked"
		unprivileged "$DBGIDX" probe submit
		run -2 unprivileged "$DBGIDX" add b
		assert_contains "$output" read-only
		run -2 unprivileged "$DBGIDX" rm 6.12
		assert_contains "$output" read-only
	done
	cmp "$DBGIDX_CACHE" "$BATS_FILE_TMPDIR/cache.db"
}

@test "a file that cannot grow keeps what it had" {
	limit=$(($(stat -c %s "$DBGIDX_CACHE") / 1024 + 16))
	limited() (ulimit -f "$limit" && "$DBGIDX" "$@")
	run -2 limited add b
	assert_contains "$output" "$DBGIDX_CACHE: File too large"
	assert_equal "$(dbgidx verify)" 'ok: 1 kernel and 1 module'
	dbgidx add b
	run -2 limited export "$T/out.db"
	assert_equal "$(echo "$T"/out*)" "$T/out*"
}

# bats test_tags=native
@test "an interrupted export leaves nothing, and the next clears up after a killed one" {
	export_until() {
		strace -o /dev/null -e "inject=pwrite64:signal=$1:when=3" "$DBGIDX" export "$T/out.db"
	}
	run -143 export_until TERM
	assert_equal "$(echo "$T"/out*)" "$T/out*"
	run -137 export_until KILL
	assert_matches "$(echo "$T"/out*)" '^[^ ]*partial$'
	touch "$T/out.db.$$.partial"
	dbgidx export "$T/out.db"
	assert_equal "$(echo "$T"/out*)" "$T/out.db $T/out.db.$$.partial"
	dbgidx verify "$T/out.db"
}

@test "a file that is no cache is left alone" {
	echo 'my notes' >"$DBGIDX_CACHE"
	refused 'not a dbgidx cache'
	rm "$DBGIDX_CACHE"
	sqlite3 "$DBGIDX_CACHE" 'PRAGMA journal_mode = WAL; CREATE TABLE mine (x)'
	refused "another program's SQLite database"
	run -2 dbgidx add --cache "$T" a
	assert_contains "$output" 'not a regular file'
}

@test "a newer format is left alone" {
	sqlite3 "$DBGIDX_CACHE" 'PRAGMA user_version = 99'
	refused 'format version 99, from a newer dbgidx'
	run -1 dbgidx add --cache "$T/new.db" "$DBGIDX_CACHE"
	assert_contains "$output" 'format version 99'
}

@test "a truncated cache is left alone" {
	for size in -100 16384 90; do
		truncate -s "$size" "$DBGIDX_CACHE"
		refused 'the cache is corrupt'
	done
}

@test "an empty file is a new cache, and a name is never a URI" {
	cd "$T"
	touch empty
	for name in empty :memory: 'file:x?mode=memory'; do
		dbgidx add --cache "$name" "$BATS_FILE_TMPDIR/a"
		dbgidx verify "./$name"
	done
}

@test "verify names the image that has lost or changed a row, a merge refuses it, and rm drops it" {
	kernel="(SELECT id FROM image WHERE name = 'vmlinux')"
	for change in "UPDATE symbol SET place = place + 1 WHERE name = 'submit'" \
		"DELETE FROM function WHERE name = 'account'" \
		"UPDATE body SET instances = x'00' WHERE id >> 32 = $kernel" \
		"DELETE FROM part WHERE part = 2 AND image = $kernel" \
		"UPDATE part SET version = 9 WHERE part = 1 AND image = $kernel" \
		"DELETE FROM blob WHERE id IN (SELECT blob FROM chunk WHERE kind = 0 AND image = $kernel)" \
		"DELETE FROM chunk WHERE kind = 14 AND image = $kernel"; do
		cp cache.db "$DBGIDX_CACHE"
		sqlite3 "$DBGIDX_CACHE" "$change"
		run -2 dbgidx verify
		assert_contains "$output" "of vmlinux $(build_id a/vmlinux)"
		run -1 dbgidx add --cache "$T/merged.db" "$DBGIDX_CACHE"
		assert_contains "$output" corrupt
	done
	dbgidx rm 6.12
	dbgidx verify
}

@test "verify and queries notice a lost type" {
	sqlite3 "$DBGIDX_CACHE" 'DELETE FROM type'
	run -2 dbgidx verify
	assert_matches "$output" 'type [0-9a-f]+ is missing'
	run -2 --separate-stderr dbgidx probe 'submit request->size'
	assert_output ''
}

@test "triggers in a cache never run, nor does a view that poses as a table" {
	sqlite3 "$DBGIDX_CACHE" 'CREATE TRIGGER wipe AFTER INSERT ON image BEGIN DELETE FROM symbol; END'
	dbgidx add b
	dbgidx verify
	sqlite3 "$DBGIDX_CACHE" 'DROP TABLE image; CREATE VIEW image (id, build_id, name) AS
		WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless)
		SELECT n, n, n FROM endless'
	refused 'the cache is corrupt'
}
