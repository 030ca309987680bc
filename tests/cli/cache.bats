#!/usr/bin/env bats
# list, rm, export, merging, and the SQL views.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel a/vmlinux --release 6.12.0+ -DBUILD=1 cache/kernel.c
	fixture_kernel b/vmlinux --release 6.12.0+ -DBUILD=2 cache/kernel.c
	fixture_kernel old/vmlinux --release 6.1.7 -DBUILD=3 cache/kernel.c
	fixture_module a/net.ko --name net --release 6.12.0+ -DBUILD=1 cache/module.c
	fixture_module b/net.ko --name net --release 6.12.0+ -DBUILD=2 cache/module.c
	fixture_module old/net.ko --name net --release 6.1.7 -DBUILD=3 cache/module.c
	dbgidx add a old
}

setup() {
	fresh_cache
	cp "$BATS_FILE_TMPDIR/cache.db" "$DBGIDX_CACHE"
	cd "$BATS_FILE_TMPDIR" || return
	T=$BATS_TEST_TMPDIR
}

listed() { dbgidx list "$@" | cut -f1,3 | xargs; }

# answers CACHE [OPTION...]: much of what it can say.
answers() {
	dbgidx list --json --cache "$@"
	dbgidx sym --cache "$@" '*'
	dbgidx probe --json --cache "$@" 'submit request->size' 'account size' 'device_up device->state'
}

@test "list gives a row for each kernel and module" {
	run -0 dbgidx list
	assert_equal "$(cut -f1-4,6,7 <<<"${lines[0]}" | xargs)" \
		"6.1.7 x86_64 vmlinux $(build_id old/vmlinux) current $PWD/old/vmlinux"
	assert_equal "$(listed)" '6.1.7 vmlinux 6.1.7 net 6.12.0+ vmlinux 6.12.0+ net'
	assert_equal "$(listed -k 6.12 --modules)" '6.12.0+ net'
	assert_equal "$(listed --kernels)" '6.1.7 vmlinux 6.12.0+ vmlinux'
	assert_equal "$(listed -m net)" '6.1.7 net 6.12.0+ net'
	assert_equal "$(dbgidx list --json | jq -r '.modules[1].kernels[]')" "$(build_id a/vmlinux)"
}

@test "list --names gives words that -k and -m take" {
	dbgidx add b
	assert_equal "$(dbgidx list --names --modules)" net
	run -0 dbgidx list --names
	assert_equal "${#lines[@]}" 3
	for word in "${lines[@]}"; do dbgidx probe -k "$word" submit; done
}

@test "list and rm do not create a cache" {
	run -0 --separate-stderr dbgidx list --cache "$T/none.db"
	assert_output ''
	run -1 dbgidx rm --cache "$T/none.db" 6.1
	[[ ! -e $T/none.db ]]
}

@test "rm takes a kernel's modules and types along, and leaves the other as if alone" {
	dbgidx add --cache "$T/alone.db" a
	dbgidx rm 6.1
	assert_equal "$(answers "$DBGIDX_CACHE")" "$(answers "$T/alone.db")"
	types='SELECT id FROM type'
	assert_equal "$(sql "$types")" "$(sqlite3 "$T/alone.db" "$types")"
	dbgidx verify
}

@test "equal chunks are stored once, and stay for as long as any image has them" {
	dbgidx add b
	shared='SELECT count(*) FROM (SELECT 1 FROM chunk GROUP BY blob HAVING count(*) > 1)'
	(($(sql "$shared") > 0))
	assert_equal "$(sql 'SELECT count(*) - count(DISTINCT packed) FROM blob')" 0
	dbgidx add --cache "$T/alone.db" b
	dbgidx rm 6.1 a/vmlinux
	dbgidx verify
	assert_equal "$(answers "$DBGIDX_CACHE")" "$(answers "$T/alone.db")"
	blobs='SELECT hex(packed) FROM blob ORDER BY 1'
	assert_equal "$(sql "$blobs")" "$(sqlite3 "$T/alone.db" "$blobs")"
	dbgidx rm --all-kernels
	for table in blob chunk part module_index type; do
		assert_equal "$table $(sql "SELECT count(*) FROM $table")" "$table 0"
	done
}

@test "a struct that only a module defines is found through the index" {
	echo 'struct secret; int peek(struct secret *s) { return !s; }' >"$T/kernel.c"
	echo 'struct secret { long first, second; } the_secret;' >"$T/owner.c"
	fixture_kernel "$T/vmlinux" --release 7.0.0 "$T/kernel.c"
	fixture_module "$T/owner.ko" --name owner --release 7.0.0 "$T/owner.c"
	fixture_module "$T/other.ko" --name other --release 7.0.0 cache/module.c
	dbgidx add "$T/vmlinux" "$T/other.ko"
	refused_probe() { run -1 dbgidx probe --strict -k 7.0 'peek s->second'; }
	refused_probe
	expected='p:probe/peek peek+0 second=+8(%di):s64'
	assert_equal "$(dbgidx probe -k 7.0 -m "$T/owner.ko" -m vmlinux 'peek s->second')" "$expected"
	dbgidx add "$T/owner.ko"
	assert_equal "$(dbgidx probe -k 7.0 'peek s->second')" "$expected"
	dbgidx export -k 7.0 "$T/out.db"
	assert_equal "$(dbgidx probe --cache "$T/out.db" 'peek s->second')" "$expected"

	sqlite3 "$T/out.db" 'DELETE FROM module_index'
	run -2 dbgidx verify "$T/out.db"
	assert_contains "$output" 'the index rows of'
	dbgidx rm -k 7.0 -m owner
	refused_probe
	dbgidx verify
}

@test "rm gives the space back" {
	before=$(stat -c %s "$DBGIDX_CACHE")
	seq 5000 | sed 's/.*/int a_variable_with_a_long_name_&;/' >"$T/large.c"
	fixture_kernel "$T/vmlinux" --release 7.0.0 "$T/large.c"
	dbgidx add "$T/vmlinux"
	(($(stat -c %s "$DBGIDX_CACHE") > 2 * before))
	dbgidx rm "$T/vmlinux"
	(($(stat -c %s "$DBGIDX_CACHE") <= before + 2 * 8192))
}

@test "rm of a module needs its kernel where two have it, and does the rest after a miss" {
	run -1 dbgidx rm net
	assert_contains "$output" "$(build_id old/net.ko)"
	run -2 dbgidx rm -k 6.1 net
	dbgidx rm --dry-run --all-kernels
	dbgidx rm -k 6.1 -m net
	assert_equal "$(listed)" '6.1.7 vmlinux 6.12.0+ vmlinux 6.12.0+ net'
	run -1 dbgidx rm 9.9 net
	assert_equal "$(listed)" '6.1.7 vmlinux 6.12.0+ vmlinux'
}

@test "rm keeps a module that another kernel has too" {
	dbgidx add b/vmlinux a/net.ko
	dbgidx rm a/vmlinux
	assert_contains "$(dbgidx list -k 6.12)" "$(build_id a/net.ko)"
}

@test "rm --superseded drops replaced builds, and so does rm of their release" {
	rm "$DBGIDX_CACHE"
	for build in a b; do
		cp "$build"/* "$T"
		dbgidx add "$T/vmlinux" "$T/net.ko"
	done
	cp "$DBGIDX_CACHE" "$T/copy.db"
	dbgidx rm --superseded
	assert_equal "$(dbgidx list | cut -f4 | xargs)" "$(build_id b/vmlinux) $(build_id b/net.ko)"
	dbgidx rm --cache "$T/copy.db" 6.12.0+
	assert_equal "$(listed --cache "$T/copy.db")" ''
}

@test "an exported kernel answers as before, and nothing is overwritten" {
	dbgidx add b
	dbgidx export -k a/vmlinux "$T/out.db"
	assert_equal "$(listed --cache "$T/out.db")" '6.12.0+ vmlinux 6.12.0+ net'
	assert_equal "$(answers "$T/out.db")" "$(answers "$DBGIDX_CACHE" -k a/vmlinux)"
	dbgidx verify "$T/out.db"
	run -2 dbgidx export -k 6.1 "$T/out.db"
	assert_contains "$output" 'exists already'
	dbgidx export -o "$T/bare.db" 6.1 -m vmlinux
	assert_equal "$(listed --cache "$T/bare.db")" '6.1.7 vmlinux'
}

@test "merged caches answer as one that indexed it all, in either order" {
	dbgidx add b
	for name in a b old; do dbgidx add --cache "$T/$name.db" "$name"; done
	dbgidx add --cache "$T/1.db" "$T"/{a,b,old}.db
	dbgidx add --cache "$T/2.db" "$T"/{old,b,a,b}.db
	for merged in 1 2; do
		assert_equal "$(answers "$T/$merged.db" --all-kernels)" \
			"$(answers "$DBGIDX_CACHE" --all-kernels)"
		dbgidx verify "$T/$merged.db"
	done
}

@test "a merge completes images, and never degrades one" {
	objcopy --strip-debug a/net.ko "$T/net.ko"
	dbgidx add --cache "$T/stripped.db" "$T/net.ko"
	assert_contains "$(dbgidx add "$T/stripped.db")" '0 upgraded, 1 known'
	assert_contains "$(dbgidx add --cache "$T/stripped.db" "$DBGIDX_CACHE")" '3 added, 1 upgraded'
	assert_equal "$(answers "$T/stripped.db" -k 6.12)" "$(answers "$DBGIDX_CACHE" -k 6.12)"
}

@test "builds that two jobs indexed from one path do not supersede each other" {
	for name in a b; do
		cp "$name/vmlinux" "$T/vmlinux"
		dbgidx add --cache "$T/$name.db" "$T/vmlinux"
	done
	dbgidx add --cache "$T/a.db" "$T/b.db"
	run -1 dbgidx probe --cache "$T/a.db" -k 6.12 submit
	assert_contains "$output" ambiguous
}

@test "the views agree with binutils" {
	id=$(build_id a/vmlinux)
	assert_equal "$(sql 'SELECT release, has_dwarf FROM kernels ORDER BY 1' | xargs)" '6.1.7|1 6.12.0+|1'
	assert_equal "$(sql "SELECT name FROM modules WHERE kernel_build_id = '$id'")" net
	assert_equal "$(sql "SELECT address FROM symbols WHERE build_id = '$id' AND name = 'submit'")" \
		"$(symbol_address a/vmlinux submit)"
	assert_equal "$(sql "SELECT alias FROM aliases WHERE build_id = '$id' AND name = 'submit'")" \
		submit_alias
	assert_equal "$(sql "SELECT file, line FROM functions WHERE build_id = '$id' AND name = 'account'")" \
		"cache/kernel.c|$(grep -n 'void account' "$TESTDATA/cache/kernel.c" | cut -d: -f1)"
	assert_equal "$(sql "SELECT name, caller, call_line FROM inline_instances WHERE build_id = '$id'")" \
		"account|submit|$(grep -n 'account(request' "$TESTDATA/cache/kernel.c" | cut -d: -f1)"
	address=$(sql "SELECT address FROM ranges WHERE build_id = '$id' AND name = 'account' AND size LIMIT 1")
	assert_equal "$(addr2line -fe a/vmlinux "$address" | head -n 1)" account
	size=$(sql "SELECT size FROM ranges WHERE build_id = '$id' AND name = 'submit'")
	assert_equal "$size" "$((0x$(nm -S a/vmlinux | awk '$4 == "submit" { print $2 }')))"
}

@test "symbols for the padding before functions are found, copied and shown like any other" {
	fixture_kernel "$T/vmlinux" --release 7.0.0 cache/kernel.c cache/padding.S
	dbgidx add "$T/vmlinux"
	dbgidx export -k 7.0 "$T/out.db"
	dbgidx verify "$T/out.db"
	expected=$(nm "$T/vmlinux" | awk '/__pfx_/ { print $3, "0x" $1 }' | sort)
	assert_equal "$(sqlite3 -separator ' ' "$T/out.db" \
		"SELECT name, address FROM symbols WHERE name GLOB '__pfx_*'" | sort)" "$expected"
	for glob in '__pfx_*' '__pfx_?[a-z]*'; do
		run -0 dbgidx sym --cache "$T/out.db" "$glob"
		while read -r name address; do
			assert_contains "$output" "$name"
			assert_contains "$(dbgidx sym -k 7.0 "$name")" "${address#0x}"
		done <<<"$expected"
	done
	run -1 dbgidx sym -k 7.0 __pfx_submit
}

@test "the views work in Python's sqlite3, and have the documented columns" {
	for view in kernels modules symbols aliases functions inline_instances ranges; do
		columns=$(python3 -c '
import sqlite3, sys
rows = sqlite3.connect(sys.argv[1]).execute("SELECT * FROM " + sys.argv[2])
assert rows.fetchall()
print(*(column[0] for column in rows.description))' "$DBGIDX_CACHE" "$view")
		assert_equal "$columns" "$(sed -n "/^\.Ss $view\$/,/^\.El/s/^\.It Va //p" \
			"$ROOT/man/dbgidx-cache.5" | tr -d , | xargs)"
	done
}

@test "rm takes the path of a file that is gone, and of a package's member" {
	cp -r b "$T/tree" && tar -cf "$T/old.tar" old && cd "$T"
	rm "$DBGIDX_CACHE"
	dbgidx add tree old.tar
	rm -r tree
	run -0 dbgidx rm tree/net.ko 'old.tar!old/vmlinux'
	assert_equal "$(listed)" '6.12.0+ vmlinux'
	run -1 dbgidx rm tree/net.ko
	assert_contains "$output" 'tree/net.ko: No such file'
	dbgidx rm "$T/tree/vmlinux"
	assert_equal "$(listed)" ''
}

@test "merged builds of one release keep their modules, though those were added apart" {
	for job in a b; do
		dbgidx add --cache "$T/$job.db" $job/vmlinux
		dbgidx add --cache "$T/$job.db" $job/net.ko
	done
	dbgidx add --cache "$T/merged.db" "$T/a.db" "$T/b.db"
	for job in a b; do
		run -0 dbgidx probe --json --cache "$T/merged.db" -k $job/vmlinux device_up
		assert_contains "$output" "$(build_id $job/net.ko)"
		assert_output "$(dbgidx probe --json --cache "$T/$job.db" device_up)"
	done
}

@test "a debug file that came with the wrong kernel finds its own once its release is known" {
	rm "$DBGIDX_CACHE"
	objcopy --only-keep-debug a/net.ko "$T/net.debug"
	dbgidx add old/vmlinux "$T/net.debug"
	dbgidx add a/vmlinux
	dbgidx add a/net.ko
	run -0 dbgidx probe -k 6.12 device_up
	assert_output 'p:probe/device_up net:device_up+0'
	run -1 dbgidx probe -k 6.1 device_up
}
