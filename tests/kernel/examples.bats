#!/usr/bin/env bats
# The examples in the README and the docs print what they show.
load ../lib

setup_file() {
	cp "$(real_cache 6.12 cloud-amd64)" "$DBGIDX_CACHE"
	chmod u+w "$DBGIDX_CACHE"
	dbgidx add "$(real_cache 6.1 cloud-amd64)"
}

# check_page PAGE: in a folder and on a cache of its own.
check_page() (
	work=$BATS_TEST_TMPDIR/${1##*/}
	mkdir -p "$work/bin" "$work/page"
	ln -s "$DBGIDX" "$work/bin/dbgidx"
	cp "$DBGIDX_CACHE" "$work/cache.db"
	trap 'rm -rf "$work"' EXIT
	cd "$work/page" &&
		ln -s "$("$ROOT/scripts/get-source" 6.12)" linux-source-6.12 &&
		KERNEL=$(real_kernel 6.12 cloud-amd64) DBGIDX=$DBGIDX DBGIDX_CACHE=$work/cache.db PATH=$work/bin:$PATH \
			"$BATS_TEST_DIRNAME/check_examples.py" "$1"
)

@test "the README's examples print what they show" {
	run -0 check_page "$ROOT/README.md"
	assert_contains "$output" 'reason=SKB_DROP_REASON_NO_SOCKET len=40'
}

@test "the examples in docs/ print what they show" {
	local page failed=0
	# The guide for CI and the tutorial have tests of their own.
	for page in "$ROOT"/docs/*.md; do
		[[ $page != */ci.md && $page != */tutorial.md ]] && grep -q '^```console' "$page" || continue
		check_page "$page" || failed=1
	done
	((!failed))
}

@test "an example may differ in its numbers, and in nothing else" {
	cd "$BATS_TEST_TMPDIR"
	example() { printf '%s\n' '```console' "\$ $1" "${@:2}" '```' >page.md; }
	check() { "$BATS_TEST_DIRNAME/check_examples.py" page.md; }

	example "echo 'vfs_read+16 n=+8(%di):u64'; seq 3" 'vfs_read+0 n=+32(%di):u64' ...
	run -0 check
	example "echo 'vfs_read+0 n=%dx:u32'" 'vfs_read+0 n=%dx:u64'
	run -1 check
	example "echo exit=1" exit=0
	run -1 check
	example "echo one; echo two" one
	run -1 check
}
