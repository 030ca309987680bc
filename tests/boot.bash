# shellcheck shell=bash
# Helpers for the tests of boot images, which start with `load ../lib` and `load ../boot`.

# --- Fixtures -----------------------------------------------------------------------------------

boot_image() { python3 -B "$ROOT/tests/boot_image.py" "$@"; }

# bootable_kernel OUT ARCH [FLAG...]: a vmlinux with room for `boot_image kallsyms`. ARCH is x86_64,
# aarch64 or s390x. It takes $RELEASE, and $SITES for the number of entries in each table.
bootable_kernel() {
	local base=0xffff800080000000 script=vmlinux.lds
	[[ $2 != s390x ]] || base=0x100000 script=s390x.lds
	[[ $2 != x86_64 ]] || base=0xffffffff81000000
	[[ $2 != x86_64 ]] || set -- "$@" -mcmodel=kernel -fcf-protection=none
	"$2-linux-gnu-gcc" -O2 -g -ffreestanding -nostdlib -static -fno-pic -no-pie "-I$TESTDATA" \
		"-DRELEASE=$(c_string "${RELEASE:-6.12.0}")" "-DSITES=${SITES:-20}" \
		"-DLONG_NAME=long_$(printf 'x%.0s' {1..150})" "${@:3}" \
		"$TESTDATA"/{boot/kernel.S,adding/bank.c,skeleton/kernel.c} -o "$1" \
		"-Wl,--defsym=base=$base,-T,$TESTDATA/boot/$script,-e,_text,--build-id=sha1" \
		-Wl,-z,max-page-size=256,-z,noexecstack,--no-warn-rwx-segments
}

# bzimage VMLINUX [COMPRESSOR...]: prints it.
bzimage() {
	(($# > 1)) || set -- "$1" gzip
	objcopy -R .comment -S "$1" "$1.bin"
	# shellcheck disable=SC2094 # Both only read it.
	"${@:2}" <"$1.bin" | boot_image bzimage "$1.bin"
}

# uki OUT KERNEL: as with systemd's stub, the kernel is one section of a PE file.
uki() {
	echo 'ID=fixture' >"$1.osrel"
	printf '.section %s\n.incbin "%s"\n' .osrel,'"a"' "$1.osrel" .linux,'"a"' "$2" | as -o "$1.o"
	objcopy -O pei-x86-64 "$1.o" "$1"
}

# --- Comparing a boot image with its vmlinux ----------------------------------------------------

# assert_symbols_as_nm CACHE VMLINUX LEAST: it has at least LEAST, each at an address that nm gives.
assert_symbols_as_nm() {
	sqlite3 -readonly "$1" "SELECT substr('0000000000000000' || substr(address, 3), -16) || ' ' || name
		FROM symbols WHERE module = 'vmlinux'" | sort >"$1.symbols"
	(($(wc -l <"$1.symbols") >= $3)) || fail "$1 has only $(wc -l <"$1.symbols") symbols" || return
	assert_equal "$(llvm-nm "$2" | cut -d ' ' -f 1,3 | sort | comm -13 - "$1.symbols" | head)" ''
}

# random_definitions FILE COUNT [MOD:]: SYM+OFF lines, spread evenly over the bytes of all functions.
random_definitions() {
	llvm-nm -S -t d "$1" | awk -v count="$2" -v module="${3:-}" \
		-v unit="$(readelf -h "$1" | awk '/AArch64/ { unit = 4 } /S.390/ { unit = 2 } END { print unit ? unit : 1 }')" '
		NF == 4 && $3 ~ /^[tTW]$/ && $2 > 0 { name[n] = $4; end[n++] = total += $2 / unit }
		END {
			srand(1)
			for (i = f = 0; i < count; i++) {
				for (at = int((i + rand()) * total / count); end[f] <= at;) f++
				printf "p:g/e%d %s+%d\n", i, module name[f], (at - (f ? end[f - 1] : 0)) * unit
			}
		}'
}

# differing_verdicts CACHE OTHER_CACHE DEFINITIONS: prints each line that `check` judges differently,
# be it only in the reason or the place. CACHE may refuse a symbol that kallsyms lacks as unknown.
# It fails unless both judge all lines, and accept and refuse some.
differing_verdicts() {
	local cache
	for cache in "$1" "$2"; do
		dbgidx check --cache "$cache" "$3" 2>/dev/null | cut -f 1-3 >"$3.${cache##*/}"
		assert_equal "$(wc -l <"$3.${cache##*/}")" "$(wc -l <"$3")" || return
		assert_equal "$(cut -f 1 "$3.${cache##*/}" | sort -u | xargs)" 'ok refused' || return
	done
	paste "$3.${1##*/}" "$3.${2##*/}" | awk -F '\t' '$1 != $4 || ($3 != $6 && $3 !~ /^unknown-symbol/)'
}

# contents CACHE: what it holds, whatever paths it came from.
contents() {
	sqlite3 -readonly "$1" 'SELECT build_id, name, release, banner, part, rank, part.digest
		FROM image, part WHERE image = id ORDER BY 1, part; SELECT * FROM section ORDER BY 1, 2;
		SELECT count(*) FROM symbol; SELECT count(*) FROM chunk'
}

# --- Real kernels -------------------------------------------------------------------------------

# shipped_kernel_agrees SERIES FLAVOUR LINES: the cache of $KERNEL's shipped packages, which it leaves
# in shipped.db, has the symbols of the vmlinux, and its verdicts on all but 0.1% of random lines.
shipped_kernel_agrees() {
	local packages
	use_kernel "$1" "$2"
	mapfile -t packages < <(find "$KERNEL/debs" -name '*.deb' ! -name '*-dbg_*' ! -name 'linux-base-*')
	dbgidx add --cache shipped.db "${packages[@]}" >/dev/null 2>notes || fail "$(<notes)" || return
	refute_contains "$(<notes)" 'not found' || return
	assert_equal "$(sqlite3 shipped.db 'SELECT build_id, release, banner FROM kernels')" \
		"$(sqlite3 -readonly "$DBGIDX_CACHE" 'SELECT build_id, release, banner FROM kernels')" ||
		return
	assert_symbols_as_nm shipped.db "$KERNEL/vmlinux" 39000 || return
	random_definitions "$KERNEL/vmlinux" $(($3 * 9 / 10)) >lines
	random_definitions "$(real_module "$1" "$2" dm-mod.ko)" $(($3 / 10)) dm_mod: >>lines
	refute_contains "$(dbgidx probe --cache shipped.db 'dm_mod:*' 2>&1 >/dev/null)" 'unknown whether' ||
		return
	differing_verdicts shipped.db "$DBGIDX_CACHE" lines >differing || return
	echo "# $1 $2: $(wc -l <shipped.db.symbols) symbols; $(wc -l <differing) of $3 verdicts differ" >&3
	(($(wc -l <differing) * 1000 <= $3)) || fail "$(head -n 20 differing)"
}

# agrees_with_guest CACHE: it has the very names of /proc/kallsyms in a guest of $KERNEL, in order.
agrees_with_guest() {
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" /dev/null --module dm-mod \
		--run 'gzip -1 </proc/kallsyms | base64' >rows
	grep ^run rows | cut -f2 | base64 -d | zcat |
		python3 -B "$ROOT/tests/oracle/check_kallsyms.py" "$DBGIDX" "$1" dm_mod
}

# completes_in_either_order: $KERNEL's boot image and its vmlinux give what the vmlinux gives alone.
completes_in_either_order() {
	local file
	dbgidx add --cache alone.db "$KERNEL/vmlinux" >/dev/null || return
	cp alone.db after.db
	dbgidx add --cache after.db "$KERNEL/vmlinuz" >/dev/null || return
	for file in vmlinuz vmlinux; do
		dbgidx add --cache before.db "$KERNEL/$file" >/dev/null 2>&1 || return
	done
	assert_equal "$(contents after.db)" "$(contents alone.db)" || return
	assert_equal "$(contents before.db)" "$(contents alone.db)"
}
