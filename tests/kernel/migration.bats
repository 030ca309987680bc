#!/usr/bin/env bats
# A whole kernel in a cache of format 1, as the released program writes it.
# STRESS=50 kills the migration that many times, where the default is a few.
load ../lib

setup_file() {
	RELEASED=${RELEASED:-$(cd "$ROOT/scripts" &&
		python3 -B -c 'from comparing.programs import build_release; print(build_release())')}
	export RELEASED
	cd "$BATS_FILE_TMPDIR" || return
	"$RELEASED" add --cache format-1.db "$(real_kernel 6.12 cloud-amd64)/root/usr/lib/debug"
	DBGIDX=$RELEASED answers format-1.db >released.txt
	fixture_kernel small --release 7.0.0 cache/kernel.c
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	T=$BATS_TEST_TMPDIR
}

teardown() { rm -f "$T"/*.db; }

# Only a module defines the struct that mpls_ptr points to.
answers() {
	local -a kernel=(--cache "$1" -k 6.12)
	dbgidx probe "${kernel[@]}" "vfs_re* \$params" "dm_table_get* \$params" \
		'dev_open dev->mpls_ptr->input_enabled' 2>/dev/null
	dbgidx sym "${kernel[@]}" -m vfat '*'
	dbgidx list "${kernel[@]}"
}

version() { sqlite3 -readonly "$1" 'PRAGMA user_version'; }

# The number of pages that a query reads.
pages_read() {
	strace -c -e trace=pread64 -o "$T/calls.txt" "$DBGIDX" probe "$@" >/dev/null
	awk '$NF == "pread64" { print $4 }' "$T/calls.txt"
}

@test "it answers, verifies and exports without being changed" {
	before=$(cksum <format-1.db)
	grep -q input_enabled= released.txt
	answers format-1.db | cmp - released.txt
	dbgidx verify format-1.db
	dbgidx export --cache format-1.db "$T/exported.db"
	answers "$T/exported.db" | cmp - released.txt
	assert_equal "$(cksum <format-1.db)" "$before"
}

# bats test_tags=native
@test "merging into it migrates it, and a struct that only a module defines is then found cheaply" {
	cp format-1.db "$T/cache.db"
	dbgidx add --cache "$T/small.db" small
	dbgidx add --cache "$T/cache.db" "$T/small.db"
	assert_equal "$(version "$T/cache.db")" 2
	answers "$T/cache.db" | cmp - released.txt
	assert_contains "$(dbgidx verify "$T/cache.db")" 'ok: 2 kernels'
	plain=$(pages_read --cache "$T/cache.db" -k 6.12 'dev_open dev->mtu')
	through_module=$(pages_read --cache "$T/cache.db" -k 6.12 'dev_open dev->mpls_ptr->input_enabled')
	((through_module < 2 * plain))
}

# bats test_tags=native
@test "kill -9 at any write of the migration leaves the cache whole, and it can be run again" {
	migrate() {
		strace -o "$T/trace.txt" -e trace=pwrite64 "$@" "$DBGIDX" rm --cache "$T/cache.db" --superseded
	}
	cp format-1.db "$T/cache.db"
	migrate --quiet=all
	writes=$(grep -c ^pwrite64 "$T/trace.txt")
	((writes > 1000))

	rounds=${STRESS:-3}
	for ((round = 1; round <= rounds; round++)); do
		cp format-1.db "$T/cache.db"
		run -137 migrate -e "inject=pwrite64:signal=KILL:when=$((writes * round / rounds))"
		answers "$T/cache.db" | cmp - released.txt
		cmp "$T/cache.db" format-1.db
	done
	dbgidx add --cache "$T/cache.db" small
	answers "$T/cache.db" | cmp - released.txt
	dbgidx verify "$T/cache.db"
}
