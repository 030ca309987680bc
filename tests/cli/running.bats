#!/usr/bin/env bats
# `add running` and `-k running`, in a chroot whose /sys names a fixture as the running kernel.
# bats file_tags=native
load ../lib
load ../boot

setup_file() {
	export FILES=$BATS_FILE_TMPDIR/files RELEASE
	RELEASE=$(uname -r)
	mkdir "$FILES" && cd "$FILES" || return
	bootable_kernel vmlinux x86_64 && bootable_kernel other x86_64 -DFEE=2
	for kernel in vmlinux other; do
		boot_image kallsyms $kernel && bzimage $kernel >$kernel.bzImage
	done
	fixture_module the-bank.ko --release "$RELEASE" --name the_bank -Dwithdraw=take adding/bank.c
	fixture_module newer.ko --release "$RELEASE" --name the_bank -Dwithdraw=take -DFEE=2 adding/bank.c
	objcopy --strip-debug the-bank.ko shipped.ko
}

setup() {
	cd "$BATS_TEST_TMPDIR" && cp "$FILES"/* . && mkdir -p root/sys/kernel root/boot
	cp "$DBGIDX-static" root/dbgidx
	objcopy -O binary -j .notes vmlinux root/sys/kernel/notes
	ln -s usr/lib root/lib
}

put() { install -D -m 644 "$1" "root$2"; }
on_host() { DBGIDX_CACHE=/cache.db in_chroot root /dbgidx "$@"; }
cached() { sqlite3 root/cache.db "$1" | xargs; }

load_module() {
	mkdir -p root/sys/module/the_bank/notes
	objcopy -O binary -j .note.gnu.build-id "$1" root/sys/module/the_bank/notes/.note.gnu.build-id
}

@test "the kernel is found in each place where a distribution puts it" {
	id=$(build_id vmlinux)
	uki linux.efi vmlinux.bzImage
	for pair in vmlinux:/usr/lib/debug/{boot/vmlinux-@,lib/modules/@/vmlinux,.build-id/${id:0:2}/${id:2}.debug} \
		vmlinux:/usr/lib/modules/@/build/vmlinux linux.efi:/efi/EFI/Linux/any.efi \
		vmlinux.bzImage:{/boot/vmlinuz-@,/boot/vmlinuz-linux,/usr/lib/modules/@/vmlinuz}; do
		path=${pair#*:} && path=${path/@/$RELEASE}
		put "${pair%%:*}" "$path"
		on_host add running
		assert_equal "$(cached 'SELECT build_id, path FROM kernels, path')" "$id|$path"
		rm "root$path" root/cache.db
	done
}

@test "the best file of this build is taken, and none of another" {
	put other "/usr/lib/debug/boot/vmlinux-$RELEASE"
	put newer.ko "/usr/lib/debug/lib/modules/$RELEASE/the-bank.ko"
	put vmlinux.bzImage "/boot/vmlinuz-$RELEASE"
	put shipped.ko "/usr/lib/modules/$RELEASE/kernel/the-bank.ko"
	on_host add running
	assert_equal "$(cached 'SELECT build_id, has_dwarf FROM kernels; SELECT build_id, has_dwarf FROM modules')" \
		"$(build_id vmlinux)|0 $(build_id shipped.ko)|0"
	put vmlinux "/usr/lib/debug/boot/vmlinux-$RELEASE"
	put the-bank.ko "/usr/lib/debug/lib/modules/$RELEASE/the-bank.ko"
	on_host add running
	assert_equal "$(cached 'SELECT has_dwarf FROM kernels; SELECT has_dwarf FROM modules')" '1 1'
}

@test "a separate debug file is completed by the boot image" {
	objcopy --only-keep-debug vmlinux debug && put debug "/usr/lib/debug/boot/vmlinux-$RELEASE"
	put vmlinux.bzImage "/boot/vmlinuz-$RELEASE"
	on_host add running
	assert_equal "$(cached 'SELECT release, has_dwarf FROM kernels')" "$RELEASE|1"
}

@test "without a cache, a query indexes the kernel, and the modules that are named or loaded" {
	put vmlinux.bzImage "/boot/vmlinuz-$RELEASE"
	xz shipped.ko && put shipped.ko.xz "/usr/lib/modules/$RELEASE/kernel/the-bank.ko.xz"
	run --separate-stderr -0 on_host probe -k running __start_tty
	assert_output 'p:probe/__start_tty __start_tty+0'
	run -1 on_host sym -k running take
	on_host sym -k running -m the-bank take
	on_host sym -k running the_bank:take
	load_module the-bank.ko
	on_host sym -k running take
	[[ ! -e root/cache.db ]]
}

@test "without a cache, probe reads all units of the debug file if its answer needs them" {
	objcopy --only-keep-debug vmlinux debug && put debug "/usr/lib/debug/boot/vmlinux-$RELEASE"
	put vmlinux.bzImage "/boot/vmlinuz-$RELEASE"
	specs=('__start_tty $params' '?withdrew')
	uncached=$(on_host probe -k running --json "${specs[@]}")
	on_host add running
	assert_equal "$uncached" "$(on_host probe -k running --json "${specs[@]}")"
}

@test "a cached kernel needs none of the host's files" {
	put vmlinux /vmlinux && on_host add /vmlinux
	on_host sym -k running withdraw
}

@test "a module file that is not the loaded build is left out" {
	put vmlinux.bzImage "/boot/vmlinuz-$RELEASE"
	put newer.ko "/usr/lib/modules/$RELEASE/kernel/the-bank.ko"
	load_module the-bank.ko
	run -0 on_host add running
	assert_contains "$output" 'the-bank.ko: left out, as another build of the_bank is loaded'
	assert_equal "$(cached 'SELECT count(*) FROM modules')" 0
}

@test "add -k running adds the kernel too, if it is not cached" {
	put vmlinux.bzImage "/boot/vmlinuz-$RELEASE" && put the-bank.ko /mine.ko
	on_host add -k running /mine.ko
	assert_equal "$(cached 'SELECT kernel_build_id FROM modules')" "$(build_id vmlinux)"
}

@test "without the host's build-id, the banner decides" {
	rm root/sys/kernel/notes && mkdir root/proc
	put vmlinux.bzImage "/boot/vmlinuz-$RELEASE"
	echo "Linux version $RELEASE (builder@fixture) (cc) #2 SMP" >root/proc/version
	run -1 on_host add running
	assert_contains "$output" 'it is another build'
	sed -i 's/#2/#1/' root/proc/version
	on_host sym -k running withdraw
}

@test "if no file is found, the error says why" {
	run -1 on_host probe -k running withdraw
	assert_contains "$output" "no file of this host's build of $RELEASE was found: none is in /boot"
	put other.bzImage "/boot/vmlinuz-$RELEASE"
	run -1 on_host add running
	assert_contains "$output" "/boot/vmlinuz-$RELEASE: it is another build, $(build_id other)"
}

@test "if /boot or its kernel is not readable, the error says so" {
	put vmlinux.bzImage "/boot/vmlinuz-$RELEASE"
	# Root obeys permissions once it has no capability but that of chroot.
	enter=(setpriv '--bounding-set=-all,+sys_chroot' --inh-caps=-all chroot root)
	((EUID == 0)) || enter=(unshare --map-root-user "${enter[@]}")
	for path in "/boot/vmlinuz-$RELEASE" /boot; do
		chmod 0 "root$path"
		run "${enter[@]}" /dbgidx probe --cache /none.db -k running withdraw
		chmod 755 "root$path"
		assert_status 1
		assert_contains "$output" "was found: $path is not readable"
	done
}
