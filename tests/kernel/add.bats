#!/usr/bin/env bats
# `add` on Debian's kernels.
load ../lib

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" || return
}

shipped() { find "$1/root" -path '*/debug' -prune -o -name "$2.ko*" -print; }

# agrees_with_kallsyms SERIES FLAVOUR
agrees_with_kallsyms() {
	local kernel
	kernel=$(real_kernel "$@")
	"$ROOT/scripts/boot-check" "$kernel/vmlinuz" /dev/null --module dm-mod \
		--run 'gzip -1 </proc/kallsyms | base64' >rows
	grep ^run rows | cut -f2 | base64 -d | zcat |
		python3 -B "$ROOT/tests/oracle/check_kallsyms.py" "$DBGIDX" "$(real_cache "$@")" dm_mod
}

@test "6.12 amd64: symbols and their order match kallsyms" { agrees_with_kallsyms 6.12 cloud-amd64; }
@test "6.12 arm64: symbols and their order match kallsyms" { agrees_with_kallsyms 6.12 cloud-arm64; }
@test "6.1 amd64: symbols and their order match kallsyms" { agrees_with_kallsyms 6.1 cloud-amd64; }
# This kernel is built without CONFIG_KALLSYMS_ALL, and the others with it.
@test "6.1 arm64: symbols and their order match kallsyms" { agrees_with_kallsyms 6.1 cloud-arm64; }

@test "a debug module in three compressions and the shipped one are one entry, with DWARF" {
	local debug
	debug=$(real_module 6.12 cloud-amd64 dm-mod.ko)
	xz -0 <"$debug" >dm-mod.ko.xz && gzip -1 <"$debug" >dm-mod.ko.gz && zstd -q <"$debug" >dm-mod.ko.zst
	for file in dm-mod.ko.* "$(shipped "$(real_kernel 6.12 cloud-amd64)" dm-mod)"; do dbgidx add "$file"; done
	assert_equal "$(dbgidx list --json | jq -c '[.modules[] | .build_id, (.parts | index("dwarf") != null), (.paths | length)]')" \
		"[\"$(build_id "$debug")\",true,4]"
}

@test "a debug-only module takes its code from the shipped one" {
	local debug
	for flavour in cloud-amd64 cloud-arm64; do
		debug=$(real_module 6.12 $flavour dm-mod.ko)
		objcopy=objcopy
		[[ $flavour != *arm64 ]] || objcopy=aarch64-linux-gnu-objcopy
		$objcopy --only-keep-debug "$debug" unnamed
		run -0 dbgidx add --cache $flavour.db unnamed
		assert_contains "$output" "dm_mod: debug info only: add the shipped module"
		dbgidx add --cache $flavour.db "$(shipped "$(real_kernel 6.12 $flavour)" dm-mod)"
		dbgidx add --cache whole-$flavour.db "$debug"
		# shellcheck disable=SC2016 # $params is the spec's.
		for cache in $flavour whole-$flavour; do
			dbgidx probe --cache "$cache.db" -m dm_mod --json 'dm_* $params' >"$cache.json" 2>/dev/null
		done
		grep -q '"inlined": true' $flavour.json
		cmp $flavour.json whole-$flavour.json
	done
}

# What a cache holds, whatever paths it came from.
contents() {
	sqlite3 -readonly "$1" 'SELECT build_id, name, release, part, rank, part.digest
		FROM image JOIN part ON image = id ORDER BY 1, 4;
		SELECT build_id, kernel_build_id FROM modules ORDER BY 1'
}

@test "a real .deb gives the entries of its unpacked tree" {
	local kernel
	kernel=$(real_kernel 6.12 cloud-amd64)
	run -0 dbgidx add --cache deb.db "$kernel"/debs/*-unsigned_*.deb
	assert_contains "$output" "arguments come from BTF"
	dbgidx add --cache tree.db "$kernel/vmlinuz" \
		"$(dirname "$(find "$kernel/root" -name modules.order -not -path '*/debug/*')")"
	assert_equal "$(contents deb.db | md5sum)" "$(contents tree.db | md5sum)"
	(($(contents deb.db | wc -l) > 1000))
}

@test "a real debug .deb gives the entries of its unpacked tree" {
	dbgidx add "$(real_kernel 6.12 cloud-amd64)"/debs/*-dbg_*.deb
	contents "$DBGIDX_CACHE" >from-deb
	contents "$(SMALL_CACHES='' real_cache 6.12 cloud-amd64)" | cmp - from-deb
	(($(sqlite3 "$DBGIDX_CACHE" 'SELECT count(*) FROM modules WHERE has_dwarf') > 1000))
}
