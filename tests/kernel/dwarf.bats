#!/usr/bin/env bats
# The index and `where`, against readelf, llvm-dwarfdump, libdw and llvm-symbolizer. The scripts in
# tests/oracle/ name each kind of expected difference, and its cause.
#
# FULL_DWARFDUMP=1 also reads vmlinux with llvm-dwarfdump, which takes minutes.
load ../lib

# sample_modules SERIES FLAVOUR COUNT: the same ones each time, none of them huge.
sample_modules() {
	find "$(real_kernel "$1" "$2")/root/usr/lib/debug" -name '*.ko' -size -3000k | LC_ALL=C sort |
		shuf -n "$3" --random-source=<(yes)
}

setup_file() {
	VMLINUX=$(real_kernel 6.12 cloud-amd64)/vmlinux
	export VMLINUX MODULES=$BATS_FILE_TMPDIR/modules
	sample_modules 6.12 cloud-amd64 20 >"$MODULES"
	xargs -a "$MODULES" "$DBGIDX" add "$VMLINUX"
}

setup() { mapfile -t modules <"$MODULES"; }

compare() { python3 -B "$ROOT/tests/oracle/compare_dwarf.py" "$@"; }

@test "the symbols of a kernel and 20 modules are those that readelf lists" {
	compare symbols "$VMLINUX" "${modules[@]}"
}

@test "every function and inline instance of 20 modules is as llvm-dwarfdump reads it" {
	compare instances "${modules[@]}" ${FULL_DWARFDUMP:+"$VMLINUX"}
}

@test "every function and inline instance of a kernel is as libdw reads it" {
	compare instances --libdw "$ORACLES/libdw_instances" "$VMLINUX"
}

@test "where agrees with llvm-symbolizer on random addresses of a kernel and its modules" {
	compare where --count 10000 "$VMLINUX"
	compare where --count 500 "${modules[@]}"
}

@test "symbols, inline instances and where agree with the other tools on arm64" {
	fresh_cache
	local kernel
	kernel=$(real_kernel 6.12 cloud-arm64)/vmlinux
	mapfile -t modules < <(sample_modules 6.12 cloud-arm64 4)
	dbgidx add "$kernel" "${modules[@]}"
	compare symbols "$kernel" "${modules[@]}"
	compare instances "${modules[@]}"
	compare where --count 10000 "$kernel"
	compare where --count 500 "${modules[@]}"
}

@test "they agree for gcc and clang, DWARF 4 and 5, with plain and compressed sections" {
	local cc version kind packing plain packed
	for cc in gcc clang; do
		for version in 4 5; do
			for kind in kernel module; do
				plain=$BATS_TEST_TMPDIR/$kind-$cc-$version
				"fixture_$kind" "$plain" --cc "$cc" "-gdwarf-$version" \
					lookup/passes.c lookup/one/unit.c lookup/driver.c
				for packing in none zlib zstd; do
					packed=$plain.$packing
					echo "$packed"
					objcopy --compress-debug-sections="$packing" "$plain" "$packed"
					# They share a build-id. The other tools read the plain one.
					export DBGIDX_CACHE=$packed.db
					dbgidx add "$packed"
					compare instances "$plain"
					compare where --count 1000 "$plain"
				done
			done
		done
	done
}
