#!/usr/bin/env bats
# Caches of released formats, and parts that are indexed again.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel new/vmlinux --release 6.1.7 -DBUILD=3 cache/kernel.c
	fixture_module new/net.ko --name net --release 6.1.7 -DBUILD=3 cache/module.c
}

setup() {
	fresh_cache
	cd "$BATS_FILE_TMPDIR" || return
	T=$BATS_TEST_TMPDIR
}

teardown() { chmod u+w "$T"; }

load_format_1() { sql <"$TESTDATA/cache/format-1.sql"; }

# answers [OPTION...]: much of what a cache can say of the sample's kernel.
answers() {
	dbgidx list --json -k 6.12 "$@"
	dbgidx sym -k 6.12 "$@" '*'
	dbgidx vars -k 6.12 "$@" account
	dbgidx probe --json -k 6.12 "$@" 'submit request->size' 'account size' 'device_up device->state'
}

views() {
	for view in kernels modules symbols aliases functions inline_instances ranges; do
		sql "SELECT * FROM $view WHERE release = '6.12.0'" | sort
	done
}

@test "a cache of each released format answers, and can be added to" {
	for dump in "$TESTDATA"/cache/format-*.sql; do
		rm -f "$DBGIDX_CACHE"
		sql <"$dump"
		dbgidx verify
		run -0 dbgidx probe -k 6.12 'submit request->size' 'net:device_up device->state'
		assert_line 'p:probe/submit submit+0 size=+8(%di):s64'
		assert_line 'p:probe/device_up net:device_up+0 state=+8(%di):s64'
		dbgidx add new
		dbgidx verify
	done
}

@test "the sample of format 2 gives its deltas, its BTF and its views" {
	sql <"$TESTDATA/cache/format-2.sql"
	(($(sql 'SELECT count(*) FROM chunk WHERE base1') > 0))
	run -0 dbgidx probe -q -k 6.7 'submit request->size'
	assert_output 'p:probe/submit submit+0 size=+32(%x0):s64'
	assert_equal "$(sql 'SELECT release FROM kernels ORDER BY 1' | xargs)" '6.12.0 6.6.1 6.6.2 6.7.0'
	assert_equal "$(sql "SELECT count(*) FROM inline_instances WHERE release = '6.6.2'")" 64

	for gone in '' 6.6.1; do
		[[ -z $gone ]] || dbgidx rm "$gone"
		run -0 dbgidx probe -k 6.6.2 'handle_123 packet->flags limit_123'
		assert_output 'p:probe/handle_123 handle_123+0 flags=+8(%di):s32 limit_123=%si:s64'
		assert_contains "$(dbgidx where -k 6.6.2 fixed_in_each_release+0)" point_release.c:17
		assert_equal "$(dbgidx callers -k 6.6.2 count | grep -c handle_)" 64
		dbgidx verify
	done
}

@test "format 1 is read as it is, also without write access" {
	load_format_1
	cp "$DBGIDX_CACHE" "$T/before"
	expected=$(answers 2>&1)
	dbgidx export "$T/out.db"
	dbgidx rm --dry-run 6.12
	cmp "$DBGIDX_CACHE" "$T/before"

	chmod a-w "$T" "$DBGIDX_CACHE"
	dbgidx() { TMPDIR=$T unprivileged "$DBGIDX" "$@"; }
	assert_equal "$(answers 2>&1)" "$expected"
	assert_equal "$(dbgidx verify)" 'ok: 1 kernel and 1 module'
	assert_equal "$(dbgidx list | cut -f5 | xargs)" \
		'symbols,dwarf,code,modinfo,features symbols,dwarf,code,modinfo'
}

@test "a write migrates format 1, and keeps its answers, its views' rows and a user's own view" {
	load_format_1
	sql 'CREATE VIEW mine AS SELECT count(*) FROM functions JOIN kernels USING (build_id)'
	expected=$(answers) rows=$(views)
	dbgidx add new/net.ko
	assert_equal "$(sql 'PRAGMA user_version')" 2
	assert_equal "$(answers)" "$expected"
	assert_equal "$(views)" "$rows"
	assert_equal "$(sql 'SELECT * FROM mine')" 3
	dbgidx verify
	dbgidx rm 6.12
	dbgidx verify
}

@test "formats 1 and 2 merge in both directions, and an export is of format 2" {
	load_format_1
	expected=$(answers)
	dbgidx export "$T/exported.db"
	assert_equal "$(sqlite3 "$T/exported.db" 'PRAGMA user_version')" 2
	dbgidx add --cache "$T/new.db" new
	cp "$T/new.db" "$T/merged.db"
	dbgidx add --cache "$T/merged.db" "$DBGIDX_CACHE"
	assert_equal "$(sql 'PRAGMA user_version')" 1
	dbgidx add "$T/new.db"
	for cache in "$DBGIDX_CACHE" "$T/merged.db" "$T/exported.db"; do
		assert_equal "$(answers --cache "$cache")" "$expected"
		dbgidx verify "$cache"
	done
	assert_equal "$(dbgidx list --json)" "$(dbgidx list --json --cache "$T/merged.db")"
}

@test "what is corrupt in format 1 is still reported after migration, and can be removed" {
	for change in "UPDATE symbol SET size = size + 1 WHERE name = 'submit'" \
		"DELETE FROM chunk WHERE image = 1 AND kind = 18" \
		"UPDATE image SET banner = 'other' WHERE id = 1"; do
		rm -f "$DBGIDX_CACHE"
		load_format_1
		sql "$change"
		run -2 dbgidx verify
		expected=$output
		dbgidx add new
		run -2 dbgidx verify
		assert_output "$expected"
		dbgidx rm 6.12
		dbgidx verify
	done
}

@test "add redoes the parts that an older indexer made, once" {
	load_format_1
	id=$(sql 'SELECT build_id FROM kernels')
	fixture_kernel "$T/vmlinux" --release 6.12.0 "-Wl,--build-id=0x$id" cache/kernel.c
	assert_equal "$(build_id "$T/vmlinux")" "$id"
	digests='SELECT part, digest FROM part WHERE image = 1'
	dbgidx add new
	dbgidx add --cache "$T/fresh.db" "$T/vmlinux"
	assert_equal "$(sql 'SELECT version FROM part WHERE image = 1 AND part = 4')" 1

	assert_contains "$(dbgidx add "$T/vmlinux")" '0 added, 1 upgraded'
	assert_equal "$(sql 'SELECT version FROM part WHERE image = 1 AND part = 4')" 2
	# A digest covers chunks as they are stored, and alone in a cache they are no deltas.
	dbgidx export -k 6.12 "$T/redone.db"
	assert_equal "$(sqlite3 "$T/redone.db" "$digests")" "$(sqlite3 "$T/fresh.db" "$digests")"
	assert_contains "$(dbgidx add "$T/vmlinux")" '0 upgraded, 1 known'
	dbgidx verify

	sqlite3 "$T/old.db" <"$TESTDATA/cache/format-1.sql"
	assert_contains "$(dbgidx add "$T/old.db")" '0 upgraded, 2 known'
	assert_contains "$(dbgidx add --cache "$T/old.db" "$DBGIDX_CACHE")" '2 added, 1 upgraded'
}

@test "--reindex mends what came from a corrupt file, its release too" {
	dbgidx add --cache "$T/sound.db" new
	mkdir "$T/tree"
	for file in vmlinux net.ko; do
		sed 's/6\.1\.7/6.1.9/g; s/submit/subnit/g; s/device_up/device_op/g' "new/$file" >"$T/tree/$file"
	done
	dbgidx add "$T/tree"
	assert_contains "$(dbgidx add new)" '0 upgraded, 2 known'
	run -1 dbgidx probe submit
	assert_contains "$(dbgidx add --reindex new)" '0 added, 2 upgraded'
	dbgidx verify
	assert_equal "$(dbgidx list --names)" 6.1.7
	query=(probe --json 'submit request->size' 'device_up device->state')
	assert_equal "$(dbgidx "${query[@]}")" "$(dbgidx "${query[@]}" --cache "$T/sound.db")"
	blobs='SELECT hex(packed) FROM blob ORDER BY 1; SELECT release FROM release'
	assert_equal "$(sql "$blobs")" "$(sqlite3 "$T/sound.db" "$blobs")"
}

@test "--reindex mends corrupt rows, blobs and types, also through a debug link" {
	objcopy --only-keep-debug new/net.ko "$T/net.debug"
	objcopy --strip-debug --add-gnu-debuglink="$T/net.debug" new/net.ko "$T/net.ko"
	dbgidx add new/vmlinux "$T/net.ko"
	sql "UPDATE blob SET packed = x'00'; UPDATE type SET packed = x'00'; DELETE FROM function"
	run -2 dbgidx verify
	dbgidx add --reindex new/vmlinux "$T/net.ko"
	dbgidx verify
	dbgidx probe 'device_up device->state'
}

@test "--reindex of a stripped file keeps the parts that came from a better one" {
	dbgidx add new
	before=$(sql 'SELECT image, part, rank FROM part ORDER BY 1, 2')
	objcopy --strip-debug new/net.ko "$T/net.ko"
	assert_contains "$(dbgidx add --reindex "$T/net.ko")" '1 upgraded'
	assert_equal "$(sql 'SELECT image, part, rank FROM part ORDER BY 1, 2')" "$before"
	dbgidx probe 'device_up device->state'
	dbgidx verify
}
