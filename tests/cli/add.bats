#!/usr/bin/env bats
# `add` and `id` on single files and folders.
load ../lib

setup_file() {
	export FILES=$BATS_FILE_TMPDIR
	cd "$FILES" || return
	fixture_kernel vmlinux adding/bank.c
	fixture_kernel vmlinux-other -DFEE=2 adding/bank.c
	fixture_module bank.ko --name the-bank adding/bank.c
	fixture_module other.ko --name the-bank -DFEE=2 adding/bank.c
	objcopy --strip-debug bank.ko stripped.ko
	objcopy --only-keep-debug bank.ko bank.ko.debug
}

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" && cp "$FILES"/vmlinux* "$FILES"/*.ko* .
}

entry() { dbgidx list --json | jq -r "(.kernels + .modules)[0] | $1"; }
parts() { entry '.parts | join(" ")'; }
modules_of() { dbgidx list --json | jq -r --arg id "$(build_id "$1")" '.modules[] | select(.kernels == [$id]) | .build_id'; }

# answers CACHE [OPTION...]: what a cache says of an inlined function and its arguments.
answers() { dbgidx probe --force --json --cache "$@" 'charge amount account->owner' close_account; }

# same_answers REFERENCE FILE...: those files, in that order, add up to the reference file.
same_answers() {
	local file reference=$1
	local -a options=()
	[[ $reference != *.ko ]] || options=(-m the_bank)
	shift
	rm -f whole.db parts.db
	dbgidx add --cache whole.db "$reference"
	for file; do dbgidx add --cache parts.db "$file"; done
	assert_contains "$(answers whole.db "${options[@]}")" '"inlined": true'
	assert_equal "$(answers parts.db "${options[@]}")" "$(answers whole.db "${options[@]}")"
}

# overwrite FILE OFFSET BYTES
overwrite() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }
section_offset() { echo $((0x$(readelf -SW "$1" | sed 's/.*\] //' | awk -v name="$2" '$1 == name { print $4; exit }'))); }

@test "id prints the build-id that readelf finds, also of a compressed file" {
	xz -k bank.ko
	assert_equal "$(dbgidx id vmlinux)" "$(build_id vmlinux)"
	assert_equal "$(dbgidx id bank.ko.xz)" "$(build_id bank.ko)"
	assert_equal "$(dbgidx id --json bank.ko.xz | jq -r '.files[0] | "\(.kind) \(.name) \(.release) \(.arch)"')" \
		"module the_bank 6.12.0 x86_64"
	[[ ! -e $DBGIDX_CACHE ]]
}

@test "the summary tells what was added, upgraded, known and failed" {
	run dbgidx add vmlinux stripped.ko
	assert_line "kernel 6.12.0 x86_64 $(build_id vmlinux): added"
	assert_line "2 added, 0 upgraded, 0 known, 0 failed"
	assert_contains "$output" "the_bank: no DWARF"
	run --separate-stderr dbgidx add --json vmlinux bank.ko nothing
	assert_status 1
	assert_equal "$(jq -c '[.added, .upgraded, .known, .failed, .failures[0].path]' <<<"$output")" '[0,1,1,1,"nothing"]'
}

@test "compression is found by content, and a signature is no obstacle" {
	printf 'signature~Module signature appended~\n' >>bank.ko
	xz <bank.ko >a && gzip <bank.ko >b && zstd -q <bank.ko >c && bzip2 <bank.ko >d
	for file in a b c d; do same_answers bank.ko $file; done
	run dbgidx add a b c d bank.ko
	assert_output "1 added, 0 upgraded, 0 known, 0 failed"
	assert_equal "$(entry '.paths | length')" 5
}

@test "debug sections may be compressed with zlib or zstd" {
	for kind in zlib zlib-gnu zstd; do
		objcopy --compress-debug-sections=$kind bank.ko packed.ko
		objcopy --compress-debug-sections=$kind vmlinux packed
		same_answers bank.ko packed.ko
		same_answers vmlinux packed
	done
}

@test "files of one build-id complete each other, in any order" {
	same_answers bank.ko stripped.ko bank.ko
	same_answers bank.ko bank.ko stripped.ko
	same_answers bank.ko stripped.ko bank.ko.debug
	same_answers bank.ko bank.ko.debug stripped.ko
	objcopy --strip-unneeded bank.ko bare.ko
	same_answers bank.ko bank.ko.debug bare.ko
	same_answers bank.ko bare.ko bank.ko.debug
}

@test "a debug file alone has a guessed name, and a note on what is missing" {
	run dbgidx add bank.ko.debug
	assert_contains "$output" "add the shipped module"
	assert_equal "$(entry .name)" bank
	dbgidx add stripped.ko
	assert_equal "$(entry .name)" the_bank
}

@test "an old module has its name in struct module alone" {
	overwrite bank.ko "$(grep -abo 'name=the' bank.ko | cut -d: -f1)" x
	assert_equal "$(dbgidx id --json bank.ko | jq -r '.files[0].name')" the_bank
}

@test "a stripped file leads to its debug file, by link or by build-id" {
	local id
	id=$(build_id bank.ko)
	mkdir -p linked/.debug root/lib/modules "root/usr/lib/debug/.build-id/${id:0:2}"
	objcopy --add-gnu-debuglink=bank.ko.debug stripped.ko linked/bank.ko
	cp bank.ko.debug linked/.debug
	same_answers bank.ko linked/bank.ko
	cp stripped.ko root/lib/modules
	cp bank.ko.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	same_answers bank.ko root/lib/modules
}

@test "a link to the debug file of another build is not followed" {
	objcopy --only-keep-debug other.ko bank.ko.debug
	objcopy --add-gnu-debuglink=bank.ko.debug stripped.ko
	dbgidx add stripped.ko
	assert_equal "$(parts)" "symbols code modinfo"
}

@test "a kernel without symbols is a boot image, unless its debug file comes with it" {
	eu-strip -f vmlinux.debug -o linked vmlinux
	same_answers vmlinux linked
	strip -o bare vmlinux
	mkdir apart && mv vmlinux.debug apart
	run -1 dbgidx add bare
	assert_contains "$output" "bare: a stripped boot image of 6.12.0"
	dbgidx add bare apart
	assert_equal "$(answers "$DBGIDX_CACHE")" "$(answers whole.db)"
}

@test "a rebuilt file of the same size and mtime is a new build" {
	truncate -s 20000 bank.ko other.ko
	dbgidx add bank.ko
	touch -r bank.ko other.ko && cp -p other.ko bank.ko
	run dbgidx add bank.ko
	assert_output "1 added, 0 upgraded, 0 known, 0 failed"
}

@test "bad input gets a line with its name and the cause, and the rest is indexed" {
	echo text >text
	head -c 3000 bank.ko >short.ko
	cp /bin/true program
	objcopy -R .note.gnu.build-id bank.ko anonymous.ko
	cp other.ko alien.ko && overwrite alien.ko 18 '\x77\x77'
	cp other.ko relocation.ko && overwrite relocation.ko $(($(section_offset other.ko .rela.debug_info) + 8)) '\xee'
	xz <other.ko | head -c -20 >short.ko.xz
	xz <other.ko >flipped.ko.xz && overwrite flipped.ko.xz 500 '\xff\x00\xff'
	gzip <other.ko >checksum.ko.gz && overwrite checksum.ko.gz $(($(stat -c %s checksum.ko.gz) - 8)) 'oops'
	mkfifo pipe
	mkdir empty
	run -1 dbgidx add text short.ko program anonymous.ko alien.ko relocation.ko ./*.[gx]z pipe empty bank.ko
	assert_line "dbgidx: text: not an ELF file"
	assert_line "dbgidx: short.ko: truncated ELF file: its section table lies past its end"
	assert_line "dbgidx: program: a user-space program or library, not a kernel or module"
	assert_line "dbgidx: anonymous.ko: no build-id"
	assert_line "dbgidx: alien.ko: unknown architecture"
	assert_line "dbgidx: relocation.ko: section .debug_info: unknown relocation type 238"
	assert_line "dbgidx: ./short.ko.xz: xz stream is truncated"
	assert_line "dbgidx: ./flipped.ko.xz: xz stream is corrupt"
	assert_line "dbgidx: ./checksum.ko.gz: gzip stream is corrupt"
	assert_line "dbgidx: pipe: not a regular file"
	assert_line "dbgidx: empty: no kernel or module in it"
	assert_line "1 added, 0 upgraded, 0 known, 11 failed"
	dbgidx verify
}

@test "a file that would unpack to more than the limit is refused at once" {
	cp bank.ko huge.ko && overwrite huge.ko 45 '\x01' && xz huge.ko
	run -1 dbgidx add huge.ko.xz
	assert_contains "$output" "over the limit of 4096 MiB"
	objcopy --compress-debug-sections=zlib bank.ko
	overwrite bank.ko $(($(section_offset bank.ko .debug_info) + 13)) '\x01'
	run -1 dbgidx add bank.ko
	assert_contains "$output" "section .debug_info: it unpacks to more than the limit"
}

@test "split DWARF is refused by name" {
	fixture_module split.ko --name split -gsplit-dwarf adding/bank.c
	cp "$FILES"/objects.*/*.dwo split.dwo
	run -1 dbgidx add split.ko split.dwo
	assert_matches "$output" 'split.dwo: split DWARF.*split.ko: [^:]*split DWARF'
}

@test "in a tree, links are indexed once and other files are passed over" {
	mkdir -p tree/drivers
	cp vmlinux tree && cp bank.ko tree/drivers
	cp vmlinux-other tree/.tmp_vmlinux1
	cp /bin/true "$TESTDATA/adding/bank.c" tree
	cc -c -o tree/bank.o "$TESTDATA/adding/bank.c"
	objcopy -R .note.gnu.build-id bank.ko tree/drivers/bank.mod.o
	ln -s vmlinux tree/link && ln -s nowhere tree/dangling && ln -s .. tree/source
	ln tree/drivers/bank.ko tree/drivers/hard.ko
	run -0 --separate-stderr dbgidx add --cache tree/cache.db tree
	assert_line "2 added, 0 upgraded, 0 known, 0 failed"
	assert_equal "${stderr?}" ""
	echo damaged >tree/drivers/bad.ko
	run -1 dbgidx add tree
	assert_line "dbgidx: tree/drivers/bad.ko: not an ELF file"
}

@test "the result does not depend on the number of cores" {
	dbgidx add -j 1 --cache one.db vmlinux ./*.ko* --json >one.json
	dbgidx add -j 8 --cache many.db vmlinux ./*.ko* --json >many.json
	cmp one.json many.json
	assert_equal "$(dbgidx list --json --cache many.db)" "$(dbgidx list --json --cache one.db)"
}

@test "two builds of one release each keep the modules of their own tree" {
	mkdir -p a/drivers b/drivers
	cp vmlinux a && cp bank.ko a/drivers
	cp vmlinux-other b/vmlinux && cp other.ko b/drivers/bank.ko
	dbgidx add a b
	assert_equal "$(modules_of vmlinux)" "$(build_id bank.ko)"
	assert_equal "$(modules_of vmlinux-other)" "$(build_id other.ko)"
}

@test "a module that could be either's is an error that lists both, until -k settles it" {
	run -1 dbgidx add vmlinux vmlinux-other bank.ko
	assert_contains "$output" "$(build_id vmlinux)  6.12.0"
	assert_contains "$output" "$(build_id vmlinux-other)  6.12.0"
	dbgidx add -k "$(build_id vmlinux-other)" bank.ko
	dbgidx add -k ./vmlinux other.ko
	assert_equal "$(modules_of vmlinux-other)" "$(build_id bank.ko)"
	assert_equal "$(modules_of vmlinux)" "$(build_id other.ko)"
}

@test "a -k that names no kernel adds no module" {
	run -1 dbgidx add -k 6.99 vmlinux bank.ko
	assert_contains "$output" "no kernel '6.99'"
	run -1 dbgidx add -k ./bank.ko bank.ko
	assert_contains "$output" "./bank.ko: no kernel"
	run -1 dbgidx add -k running bank.ko
	assert_matches "$output" "no kernel '[0-9a-f]"
	assert_equal "$(dbgidx list | cut -f3)" vmlinux
	dbgidx add --cache new.db -k 6.12 bank.ko vmlinux
}

@test "-k cannot give a module to a kernel of another release" {
	fixture_kernel old --release 6.1.0 adding/bank.c
	run -1 dbgidx add -k ./old bank.ko
	assert_contains "$output" "built for 6.12.0 (x86_64), but -k names 6.1.0"
}

@test "a dwz supplementary file is found, and its build-id is checked" {
	for form in "" --dwarf-5; do
		cp vmlinux one && cp vmlinux-other two
		dwz $form -m common.debug one two
		same_answers vmlinux one
		mv common.debug elsewhere && cp bank.ko.debug common.debug
		rm -f "$DBGIDX_CACHE"
		run -1 dbgidx add one
		assert_contains "$output" "one: its dwz supplementary file common.debug"
		dbgidx add one elsewhere
		assert_equal "$(answers "$DBGIDX_CACHE")" "$(answers whole.db)"
	done
}

@test "sections of one name are joined, and there may be more than 65,535 sections" {
	echo 'int first(int n) { return n + 1; }' >first.c
	fixture_module apart.ko --name the-bank -Wl,--unique=.debug_* -Wl,--unique=.text first.c adding/bank.c
	assert_equal "$(readelf -SW apart.ko | grep -c ' \.debug_info ')" 2
	assert_equal "$(dbgidx probe -m ./apart.ko 'charge amount account->owner' 'first n')" \
		"$(dbgidx probe -m ./bank.ko 'charge amount account->owner')"$'\np:probe/first the_bank:first+0 n=%di:s32'

	seq 66000 | sed 's/.*/.section .text.&, "ax"; nop/' >many.S
	cat >>many.S <<-'END'
		.globl last; .type last, @function; last: ret; .size last, 1
		.section .modinfo, "a"; .asciz "name=many"
		.section .note.gnu.build-id, "a", @note; .long 4, 8, 3; .asciz "GNU"; .quad 7
	END
	cc -c many.S -o many.ko
	assert_equal "$(dbgidx sym --json -m ./many.ko last | jq -r '.kernels[0].symbols[0].section')" .text.66000
}

@test "32-bit and big-endian files give their symbols, and a kernel its DWARF too" {
	for target in i386 armv7 powerpc mips64; do
		clang --target=$target-linux-gnu -w -O2 -g -fno-pic -DNAME='"bank"' -DRELEASE="\"6.1-$target\"" -c \
			"$TESTDATA"/adding/bank.c "$TESTDATA"/skeleton/{kernel,module}.c
		ld.lld --build-id -r -o "$target.ko" bank.o module.o
		ld.lld --build-id --unresolved-symbols=ignore-all --noinhibit-exec -e withdraw -o "$target" bank.o kernel.o
		dbgidx add "$target" "$target.ko"
		assert_equal "$(dbgidx probe -k "6.1-$target" -m bank withdraw 2>/dev/null)" "p:probe/withdraw bank:withdraw+0"
		assert_contains "$(dbgidx probe -k "6.1-$target" -m vmlinux --json charge)" '"inlined": true'
	done
}

@test "progress is shown on a terminal only" {
	run script -qec "$(printf '%q' "$DBGIDX") add vmlinux" /dev/null </dev/null
	assert_contains "$output" "indexing, 0% of "
	assert_contains "$output" " MB: vmlinux"
	refute_contains "$(dbgidx add vmlinux 2>&1)" indexing
}

@test "progress counts the bytes of files, packages and caches, up to one total" {
	local work=$BATS_TEST_TMPDIR total
	head -c 3000000 /dev/urandom >"$work/padding"
	tar czf "$work/package.tar.gz" stripped.ko -C "$work" padding
	dbgidx add --cache "$work/other.db" vmlinux
	set -- vmlinux "$work/package.tar.gz" "$work/other.db"
	total=$(cat "$@" | wc -c | awk '{ printf "%.1f", $1 / 1e6 }')

	run -0 script -qec "$(printf '%q ' "$DBGIDX" add "$@")" /dev/null </dev/null
	assert_equal "$(grep -oP '% of \K[0-9.]+' <<<"$output" | uniq)" "$total"
	grep -oP 'indexing, \K[0-9]+' <<<"$output" >"$work/percents"
	sort -nc "$work/percents"
	assert_equal "$(sed -n '1p; $p' "$work/percents" | xargs)" '0 100'
}

# bats test_tags=native
@test "the static binary indexes a module in an empty chroot" {
	mkdir root && cp "$DBGIDX-static" root/dbgidx && xz <stripped.ko >root/renamed.ko.xz
	run --separate-stderr in_chroot root /dbgidx probe -m /renamed.ko.xz --force withdraw
	assert_output "p:probe/withdraw the_bank:withdraw+0"
	run -0 in_chroot root /dbgidx add --cache /cache.db /renamed.ko.xz
}
