#!/usr/bin/env bats
# Exporting, merging, pruning and the views, on real kernels.
load ../lib

setup_file() {
	NEW=$(real_cache 6.12 cloud-amd64)
	OLD=$(real_cache 6.1 cloud-amd64)
	VMLINUX=$(real_kernel 6.12 cloud-amd64)/vmlinux
	export NEW VMLINUX
	cd "$BATS_FILE_TMPDIR" || return
	dbgidx export --cache "$NEW" -k 6.12 new.db
	dbgidx export --cache "$OLD" -m dm_mod -m vfat old.db
	dbgidx add old.db new.db
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

answers() {
	dbgidx probe --json "$@" "vfs_* \$params" "dm_table_* \$vars" kmalloc
	dbgidx lines "$@" vfs_read
	dbgidx sym "$@" -m vfat '*'
}

@test "an exported and merged kernel answers as the original does" {
	answers -k 6.12 >merged.txt
	answers --cache "$NEW" | cmp - merged.txt
	answers -k 6.1 >merged.txt
	answers --cache old.db | cmp - merged.txt
	assert_contains "$(dbgidx verify)" 'ok: 2 kernels'
}

@test "after rm, the cache is within 5% of one that never had the kernel" {
	cp "$DBGIDX_CACHE" pruned.db
	dbgidx rm --cache pruned.db 6.1
	(($(stat -c %s pruned.db) * 100 <= $(stat -c %s new.db) * 105))
	dbgidx verify pruned.db
}

@test "the symbols view has every function that nm lists" {
	nm "$VMLINUX" | awk '$2 ~ /^[tT]$/ { print "0x" $1, $3 }' | sort -u >nm.txt
	sqlite3 -separator ' ' new.db "SELECT address, name FROM symbols WHERE module = 'vmlinux'" |
		sort >view.txt
	(($(wc -l <nm.txt) > 40000))
	assert_equal "$(comm -23 nm.txt view.txt | head)" ''
}

@test "the innermost function in the ranges view is the one that llvm-symbolizer names" {
	sqlite3 -separator ' ' new.db "
		CREATE TEMP TABLE sample AS SELECT * FROM ranges
		WHERE module = 'vmlinux' AND section = '.text' AND body % 100 = 7 AND size;
		SELECT address, name FROM sample a WHERE instance AND NOT EXISTS (
			SELECT 1 FROM sample b WHERE b.body = a.body AND b.instance > a.instance
			AND a.offset BETWEEN b.offset AND b.offset + b.size - 1)" >view.txt
	(($(wc -l <view.txt) > 1000))
	cut -d' ' -f1 view.txt | llvm-symbolizer --obj="$VMLINUX" --functions=short |
		awk -v RS= '{ print $1 }' >oracle.txt
	assert_equal "$(cut -d' ' -f2 view.txt | diff - oracle.txt | head)" ''
}
