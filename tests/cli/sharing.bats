#!/usr/bin/env bats
# Point releases in one cache, where the later ones are deltas against the first.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	for n in 1 2 3; do
		fixture_kernel $n/vmlinux --release 6.1.$n -DBUILD=$n cache/point_release.c
		fixture_module $n/net.ko --name net --release 6.1.$n -DBUILD=$n -O1 -Dlength=size \
			cache/point_release.c
		dbgidx add --cache alone-$n.db $n
		answers alone-$n.db $n >answers-$n.txt
	done
	dbgidx add 1
	dbgidx add 2
}

setup() {
	fresh_cache
	cp "$BATS_FILE_TMPDIR/cache.db" "$DBGIDX_CACHE"
	cd "$BATS_FILE_TMPDIR" || return
	T=$BATS_TEST_TMPDIR
}

# answers CACHE N: what dbgidx and the stable views say of release N.
answers() {
	local view module
	for module in vmlinux net; do
		local -a target=(--cache "$1" -k "6.1.$2" -m "$module")
		dbgidx sym "${target[@]}" '*'
		dbgidx probe --json "${target[@]}" "handle_* packet->flags \$params" 'count slot'
		dbgidx lines "${target[@]}" handle_123
		dbgidx where "${target[@]}" handle_321+4
		dbgidx type "${target[@]}" packet
	done
	for view in kernels modules symbols aliases functions inline_instances ranges; do
		sqlite3 "$1" "SELECT * FROM $view WHERE release = '6.1.$2'" | sort
	done
}

# assert_whole CACHE N...: it is sound, and answers as if each of those releases were alone.
assert_whole() {
	local n
	dbgidx verify "$1"
	for n in "${@:2}"; do answers "$1" "$n" | diff - "answers-$n.txt"; done
}

blob_bytes() { sqlite3 "$1" 'SELECT sum(length(packed)) FROM blob'; }

# images_with_deltas CACHE
images_with_deltas() {
	sqlite3 "$1" "SELECT DISTINCT release || '/' || name FROM image
		WHERE id IN (SELECT image FROM chunk WHERE base1) ORDER BY 1" | xargs
}

@test "a second release adds less than half of its chunks' bytes, and both answer as if alone" {
	assert_equal "$(images_with_deltas "$DBGIDX_CACHE")" '6.1.2/net 6.1.2/vmlinux'
	(($(blob_bytes "$DBGIDX_CACHE") - $(blob_bytes alone-1.db) < $(blob_bytes alone-2.db) / 2))
	assert_whole "$DBGIDX_CACHE" 1 2
}

@test "releases that one add brings share too" {
	dbgidx add --cache "$T/once.db" 1 2
	assert_equal "$(images_with_deltas "$T/once.db" | wc -w)" 2
	assert_whole "$T/once.db" 1 2
}

@test "a third release has deltas against the first, never against a delta" {
	dbgidx add 3
	assert_contains "$(images_with_deltas "$DBGIDX_CACHE")" '6.1.3/net 6.1.3/vmlinux'
	assert_equal "$(sql 'SELECT count(*) FROM chunk a, chunk b
		WHERE b.base1 AND b.blob IN (a.base1, a.base2)')" 0
	assert_whole "$DBGIDX_CACHE" 1 2 3
}

@test "rm of either release leaves the other whole, and none of its own blobs" {
	for gone in 1 2; do
		kept=$((3 - gone))
		cp cache.db "$DBGIDX_CACHE"
		dbgidx rm 6.1.$gone
		assert_whole "$DBGIDX_CACHE" $kept
		assert_equal "$(images_with_deltas "$DBGIDX_CACHE")" ''
		count='SELECT count(*) FROM blob'
		assert_equal "$(sql "$count")" "$(sqlite3 alone-$kept.db "$count")"
	done
}

@test "the bases of a removed release stay while two others need them" {
	dbgidx add 3
	dbgidx rm 6.1.1
	assert_equal "$(images_with_deltas "$DBGIDX_CACHE" | wc -w)" 4
	assert_whole "$DBGIDX_CACHE" 2 3
	dbgidx rm 6.1.2
	assert_equal "$(images_with_deltas "$DBGIDX_CACHE")" ''
	assert_whole "$DBGIDX_CACHE" 3
}

@test "an export has whole chunks or its own bases, and a merge makes deltas anew" {
	dbgidx export -k 6.1.2 "$T/second.db"
	assert_equal "$(images_with_deltas "$T/second.db")" ''
	assert_whole "$T/second.db" 2

	dbgidx export "$T/both.db"
	assert_equal "$(images_with_deltas "$T/both.db")" '6.1.2/net 6.1.2/vmlinux'
	assert_whole "$T/both.db" 1 2

	cp alone-3.db "$T/merged.db"
	dbgidx add --cache "$T/merged.db" "$DBGIDX_CACHE"
	assert_equal "$(images_with_deltas "$T/merged.db")" \
		'6.1.1/net 6.1.1/vmlinux 6.1.2/net 6.1.2/vmlinux'
	assert_whole "$T/merged.db" 1 2 3
}

@test "--reindex of either release leaves both whole, and the cache no larger" {
	for n in 1 2; do
		dbgidx add --reindex $n
		assert_whole "$DBGIDX_CACHE" 1 2
		assert_equal "$(blob_bytes "$DBGIDX_CACHE")" "$(blob_bytes cache.db)"
	done
}

@test "a base that is missing, wrong or a delta is an error, which --reindex mends" {
	for change in 'base1 = 999999' 'base1 = 0, base2 = 0' 'base1 = blob' \
		'base1 = (SELECT blob FROM chunk WHERE kind = 40)' 'base2 = -1'; do
		cp cache.db "$DBGIDX_CACHE"
		sql "UPDATE chunk SET $change WHERE base1 AND kind = 0"
		run -2 dbgidx verify
		assert_contains "$output" "of vmlinux $(build_id 2/vmlinux)"
		run -2 dbgidx where -k 6.1.2 -m vmlinux handle_321+4
		assert_contains "$output" corrupt
		run -1 dbgidx add --cache "$T/merged.db" "$DBGIDX_CACHE"
		assert_contains "$output" corrupt
		dbgidx add --reindex 2
		dbgidx verify
	done
}

@test "a corrupt base spoils both releases, and rm drops them one at a time" {
	sql "UPDATE blob SET packed = x'00' WHERE id IN (SELECT base1 FROM chunk WHERE kind = 15)"
	run -2 dbgidx verify
	assert_contains "$output" "of vmlinux $(build_id 1/vmlinux)"
	assert_contains "$output" "of vmlinux $(build_id 2/vmlinux)"
	dbgidx add 3
	dbgidx rm 6.1.1
	dbgidx rm 6.1.2
	assert_whole "$DBGIDX_CACHE" 3
}

@test "a corrupt release is no base for a new one, and rm drops it" {
	cp alone-1.db "$DBGIDX_CACHE"
	sql "UPDATE blob SET packed = x'00'"
	dbgidx add 2
	assert_equal "$(images_with_deltas "$DBGIDX_CACHE")" ''
	dbgidx rm 6.1.1
	assert_whole "$DBGIDX_CACHE" 2
}
