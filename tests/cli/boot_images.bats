#!/usr/bin/env bats
# `add`, `id` and -k on boot images. nm and the vmlinux that each was made from are the oracles.
load ../lib
load ../boot

setup_file() {
	export FILES=$BATS_FILE_TMPDIR/files
	mkdir "$FILES" && cd "$FILES" || return
	for arch in x86_64 aarch64 s390x; do
		bootable_kernel $arch.blank $arch
		cp $arch.blank $arch && boot_image kallsyms $arch
		dbgidx add --cache $arch.db $arch
		random_definitions $arch 12000 >$arch.lines
	done
	bzimage x86_64 >vmlinuz
	boot_image image aarch64 >Image
	boot_image s390 s390x --compressor xz >s390.img
	fixture_module bank.ko --name bank adding/bank.c
}

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" && cp "$FILES"/* .
}

# image_with ARCH [--relr] KALLSYMS_OPTION...: makes ./image, of the kernel in ./ARCH.
image_with() {
	local arch=$1 relr=()
	shift
	[[ ${1:-} != --relr ]] || { relr=("$1") && shift; }
	cp "$arch.blank" kernel && boot_image kallsyms kernel "$@"
	case $arch in
	x86_64) bzimage kernel ;;
	aarch64) boot_image image kernel "${relr[@]}" ;;
	s390x) boot_image s390 kernel --compressor gzip ;;
	esac >./image
}

# reads_as ARCH FILE: the file alone gives the build-id, symbols and verdicts of that vmlinux.
reads_as() {
	rm -f read.db
	dbgidx add --cache read.db "$2" >/dev/null 2>notes || fail "$(<notes)"
	refute_contains "$(<notes)" 'not found'
	assert_equal "$(dbgidx id "$2")" "$(build_id "$1")"
	assert_symbols_as_nm read.db "$1" 300
	differing_verdicts read.db "$1.db" "$1.lines" >differing
	assert_equal "$(head differing)" ''
}

# is_refused FILE CAUSE
is_refused() {
	run --separate-stderr -1 dbgidx add "$1"
	assert_matches "$(head -n 1 <<<"$stderr")" "^dbgidx: $1: .*$2"
	assert_equal "$(grep -c '^dbgidx: ' <<<"$stderr")" 1
	assert_equal "$(sqlite3 "$DBGIDX_CACHE" 'SELECT count(*) FROM image')" 0
}

@test "a bzImage is read in each of the kernel's compressions" {
	for compressor in 'gzip -n -9' 'bzip2 -9' 'lzma' 'xz --check=crc32 --x86 --lzma2' 'lzop -9' \
		'lz4 -l -9' 'zstd -q --long=27'; do
		# shellcheck disable=SC2086 # It has options.
		bzimage x86_64 $compressor >image
		reads_as x86_64 image
	done
}

@test "an arm64 Image is read plain, in gzip, and as EFI zboot" {
	gzip -k Image
	for file in Image Image.gz; do reads_as aarch64 $file; done
	for compressor in gzip zstd lzop; do
		$compressor <Image >payload && boot_image zboot payload >image
		reads_as aarch64 image
	done
}

@test "an s390 image is read in each compression or in none, signed or not, with or without a trailer" {
	for compressor in '' gzip bzip2 lzma lzop 'lz4 -l' zstd; do
		boot_image s390 s390x --compressor "$compressor" >./image
		assert_equal "$(dbgidx id image)" "$(build_id s390x)"
	done
	{ cat s390.img && seq 2000 && echo '~Module signature appended~'; } >signed
	reads_as s390x signed
	head -c -32 s390.img >bare
	assert_equal "$(dbgidx id bare)" "$(build_id s390x)"
}

@test "an s390 kernel that is linked with -pie gets the pointers that only .dynsym has" {
	cp s390x.blank kernel && boot_image kallsyms kernel --layout 6.2 --text-only
	boot_image s390 kernel --pie --compressor gzip >./image
	reads_as s390x image
	assert_contains "$(dbgidx check --cache read.db - <<<'p:g/e get_kprobe')" blacklist
}

@test "s390x's tables are found in their older and newer layouts" {
	for variant in 5.10:-DOLD_TABLES 7.3:-DALTERNATIVE_TAIL=0,0,0,82,6; do
		RELEASE=7.3.0 bootable_kernel s390x.blank s390x "${variant#*:}"
		image_with s390x --layout "${variant%:*}" --text-only
		mv kernel s390x && rm s390x.db && dbgidx add --cache s390x.db s390x
		reads_as s390x image
		for reason in exception-table patched-at-boot bug-site jump-label; do
			assert_contains "$(<s390x.lines.read.db)" $reason
		done
	done
}

@test "a UKI is read, whatever kernel it holds" {
	uki x86.efi vmlinuz
	reads_as x86_64 x86.efi
	uki plain.efi Image
	reads_as aarch64 plain.efi
	gzip Image && boot_image zboot Image.gz >./zboot
	uki zboot.efi zboot
	reads_as aarch64 zboot.efi
}

@test "a vmlinux without a symbol table is read through its kallsyms" {
	for arch in x86_64 aarch64 s390x; do
		llvm-objcopy -S $arch bare
		reads_as $arch bare
	done
}

@test "each layout of kallsyms is told by its shape" {
	for layout in 4.19 5.10 6.2 6.12 7.3; do
		image_with x86_64 --layout $layout
		reads_as x86_64 image
		image_with aarch64 --layout $layout
		reads_as aarch64 image
		image_with aarch64 --relr --layout $layout
		reads_as aarch64 image
	done
	assert_contains "$(<read.db.symbols)" "long_$(printf 'x%.0s' {1..150})"
}

@test "symbols get their kinds from their sections, and per-CPU ones keep their addresses" {
	dbgidx add vmlinuz
	assert_equal "$(sqlite3 "$DBGIDX_CACHE" "SELECT name, type, section FROM symbols WHERE name IN
		('__start_tty', '_stext', 'counter', '__stop___bug_table') ORDER BY 1" | xargs)" \
		'__start_tty|function|.text __stop___bug_table|none|__bug_table _stext|none|.text counter|object|.data..percpu'
}

@test "without CONFIG_KALLSYMS_ALL, tables are found by their shape" {
	for arch in x86_64 aarch64; do
		image_with $arch --layout 5.10 --text-only
		reads_as $arch image
		assert_contains "$(<read.db.symbols)" __start___jump_table
		run -1 dbgidx check --cache read.db - <<<'p:g/e get_kprobe'
		assert_contains "$output" blacklist
		run -1 dbgidx check --cache read.db - <<<'p:g/e traceable_100 v=@key'
	done
}

@test "a table whose shape is not certain is named in a note, and queries repeat the warning" {
	SITES=3 bootable_kernel aarch64.blank aarch64
	image_with aarch64 --layout 5.10 --text-only
	run -0 dbgidx add image
	assert_contains "$output" 'not checked: jump labels, BUG and WARN sites, exception fixups, alternatives'
	run -0 dbgidx probe __start_tty
	assert_contains "$output" 'some tables were not found in its boot image'
	dbgidx add kernel
	run -0 dbgidx probe __start_tty
	refute_contains "$output" 'not found'
}

@test "a boot image and its vmlinux give, in either order, what the vmlinux gives alone" {
	for pair in vmlinuz:x86_64 Image:aarch64 s390.img:s390x; do
		image=${pair%:*} vmlinux=${pair#*:}
		rm -f {first,last,both,merged,image}.db
		dbgidx add --cache first.db "$image" && cp first.db image.db
		dbgidx add --cache first.db "$vmlinux"
		dbgidx add --cache last.db "$vmlinux"
		run -0 dbgidx add --cache last.db --reindex "$image"
		dbgidx add --cache both.db "$image" "$vmlinux"
		cp "$vmlinux.db" merged.db && dbgidx add --cache merged.db image.db
		dbgidx add --cache image.db "$vmlinux.db"
		for cache in {first,last,both,merged,image}.db; do
			assert_equal "$(contents "$cache")" "$(contents "$vmlinux.db")"
			dbgidx verify --cache "$cache"
		done
	done
}

@test "a bzImage gives its code to a separate debug file" {
	objcopy --only-keep-debug x86_64 debug
	dbgidx add --cache both.db debug && dbgidx add --cache both.db vmlinuz
	differing_verdicts both.db x86_64.db x86_64.lines >differing
	assert_equal "$(head differing)" ''
	dbgidx probe --cache both.db --force 'charge amount'
}

@test "the places of an Image are never mixed with those of a separate debug file" {
	aarch64-linux-gnu-objcopy --only-keep-debug aarch64 debug
	dbgidx add --cache debug.db debug
	for order in 'Image debug' 'debug Image'; do
		rm -f both.db
		for file in $order; do dbgidx add --cache both.db "$file"; done
		for table in section 'part WHERE part < 3'; do
			assert_equal "$(sqlite3 both.db "SELECT * FROM $table")" \
				"$(sqlite3 debug.db "SELECT * FROM $table")"
		done
	done
}

@test "-k takes a boot image, and indexes it in memory" {
	uki linux.efi vmlinuz
	for file in vmlinuz Image linux.efi; do
		run --separate-stderr -0 dbgidx probe -k $file __start_tty
		assert_output 'p:probe/__start_tty __start_tty+0'
	done
	[[ ! -e $DBGIDX_CACHE ]]
	assert_equal "$(dbgidx id --json Image | jq -r '.. | objects | select(.release) | "\(.release) \(.arch)"')" '6.12.0 aarch64'
}

@test "a package's boot image is indexed, and its modules belong to it" {
	mkdir -p root/boot root/lib/modules/6.12.0 && cp vmlinuz root/boot/vmlinuz-6.12.0
	cp bank.ko root/lib/modules/6.12.0 && tar -C root -czf linux-image.tar.gz .
	bootable_kernel twin x86_64 -DFEE=2 && dbgidx add twin
	for input in linux-image.tar.gz root; do
		run -0 dbgidx add $input
		assert_equal "$(sqlite3 "$DBGIDX_CACHE" 'SELECT kernel_build_id FROM modules')" "$(build_id x86_64)"
	done
}

@test "a kernel-core package has its boot image among its modules" {
	mkdir -p core/lib/modules/6.12.0 && cp vmlinuz bank.ko core/lib/modules/6.12.0
	cat >core.spec <<-SPEC
		%define __os_install_post %{nil}
		%define _build_id_links none
		Name: kernel-core
		Version: 1
		Release: 1
		Summary: none
		License: none
		AutoReqProv: no
		%description
		%install
		cp -r $PWD/core/lib %{buildroot}
		%files
		/lib
	SPEC
	rpmbuild --quiet -bb -D "_topdir $PWD/rpm" -D "_dbpath $PWD/rpm/db" core.spec
	run -0 dbgidx add rpm/RPMS/*/kernel-core*.rpm
	assert_equal "$(sqlite3 "$DBGIDX_CACHE" 'SELECT kernel_build_id FROM modules')" "$(build_id x86_64)"
}

@test "in a build tree, modules belong to the vmlinux and not to a stale bzImage" {
	mkdir -p tree/arch/x86/boot tree/drivers && cp vmlinuz tree/arch/x86/boot/bzImage
	bootable_kernel tree/vmlinux x86_64 -DFEE=2 && cp bank.ko tree/drivers
	dbgidx add tree
	assert_equal "$(sqlite3 "$DBGIDX_CACHE" 'SELECT kernel_build_id FROM modules')" "$(build_id tree/vmlinux)"
}

@test "in a folder, a boot image that cannot be read only gets a note" {
	mkdir root && cp bank.ko root && bzimage x86_64.blank >root/vmlinuz-6.12.0
	{ head -c 514 /dev/zero && echo HdrS; } >root/memtest86+.bin
	run -0 dbgidx add root
	assert_contains "$output" 'root/vmlinuz-6.12.0: a stripped boot image of 6.12.0: it has no kallsyms; add its debug package'
	refute_contains "$output" memtest
}

@test "an image without kallsyms is refused, with the package to add" {
	bzimage x86_64.blank >image
	is_refused image 'of 6.12.0: it has no kallsyms'
	assert_stderr linux-image-6.12.0-dbg
	assert_equal "$(dbgidx id image)" "$(build_id x86_64)"
	boot_image image aarch64.blank >./image
	is_refused image 'of 6.12.0: it has no kallsyms'
}

@test "a kallsyms of an unknown layout, or one that does not fit the image, is refused" {
	for arch in x86_64 aarch64 s390x; do
		image_with $arch --layout unknown
		is_refused image 'unknown layout'
		image_with $arch --damage shifted
		is_refused image 'calls do not go to its symbols'
		image_with $arch --damage paired-wrongly
		is_refused image 'does not fit the image'
	done
}

@test "a truncated image is refused" {
	gzip -k Image && boot_image zboot Image.gz >./zboot && uki uki.efi vmlinuz
	for file in vmlinuz Image Image.gz zboot uki.efi s390.img; do
		head -c $(($(stat -c %s $file) * 3 / 4)) $file >short
		is_refused short truncated
	done
}

@test "an encrypted or corrupt payload, and another architecture's image, are refused" {
	bzimage x86_64 tr '\0-\377' '\1-\377\0' >image
	is_refused image 'encrypted, or compressed in an unknown way'
	for compressor in gzip lzop; do
		bzimage x86_64 $compressor >image
		printf spoiled | dd of=image bs=1 seek=3000 conv=notrunc status=none
		is_refused image 'stream is corrupt'
	done
	boot_image s390 s390x --compressor base64 >./image
	is_refused image 'truncated, or compressed in an unknown way'
	mkdir root && mv image root && cp bank.ko root
	assert_contains "$(dbgidx add --cache other.db root 2>&1)" 'root/image: the kernel in this s390 image'
	{ head -c 36 /dev/zero && printf '\30\50\157\1'; } >image
	is_refused image 'architecture other than x86-64, arm64, s390x, ppc64le and riscv64'
}
