#!/usr/bin/env bats
# Large queries, which take other paths than small ones to save time and memory.
# shellcheck disable=SC2016 # $vars is for dbgidx.
load ../lib

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	SMALL_CACHES=1 use_kernel 6.12
}

@test "a glob that is planned in parts has the lines and notes of one that is planned whole" {
	for option in --force --split; do
		dbgidx probe $option '[a-c]* $vars' 'bit_*' atomic_read >in_parts 2>&1
		dbgidx probe $option --max-sites 1000000 '[a-c]* $vars' 'bit_*' atomic_read >whole 2>&1
		(($(wc -l <whole) > 20000))
		cmp whole in_parts
	done
}

@test "a glob that starts with a wildcard finds the functions that nm lists" {
	for glob in '*_read_iter' '?fs_[rw]*' '*e_*_iter'; do
		nm "$KERNEL/vmlinux" | awk '$2 ~ /^[tT]$/ && $3 !~ /^__pfx_|\./ { print $3 }' |
			python3 -c 'import fnmatch, sys; print(*fnmatch.filter(sys.stdin.read().split(), sys.argv[1]), sep="\n")' \
				"$glob" | sort -u >listed
		dbgidx funcs --all -m vmlinux '*_no_such' "$glob" 2>/dev/null | cut -f 1 -d ' ' | sort -u >found
		(($(wc -l <listed) > 3))
		assert_equal "$(comm -23 listed found)" ""
	done
}

@test "addresses are answered in the order in which they were given" {
	nm "$KERNEL/vmlinux" | awk '$2 == "T" && NR % 20 == 0 { print "0x" $1 }' >addresses
	dbgidx where --json -f addresses >answers
	jq -r '.kernels[0].places[].query' answers | cmp - addresses
	jq -r '.kernels[0].places[].address' answers | cmp - addresses
}

@test "a reader that stalls does not keep the cache locked, and still gets every line" {
	cp "$DBGIDX_CACHE" cache.db && chmod u+w cache.db
	DBGIDX_CACHE=$PWD/cache.db
	dbgidx probe -q '[a-f]*' >all
	dbgidx probe -q '[a-f]*' | {
		read -r first
		timeout 300 "$DBGIDX" rm -m loop >&2
		echo "$first"
		cat
	} >stalled
	cmp all stalled
	refute_contains "$(dbgidx list --modules)" loop
}
