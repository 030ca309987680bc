#!/usr/bin/env bats
# `add` on packages, and through debuginfod.
load ../lib

# The tree is laid out as Fedora's are: stripped modules, and their debug info apart.
setup_file() {
	export FILES=$BATS_FILE_TMPDIR
	local modules=lib/modules/6.12.0
	cd "$FILES" || return
	mkdir -p tree/$modules tree/usr/lib/debug/$modules
	fixture_kernel tree/usr/lib/debug/$modules/vmlinux adding/bank.c
	fixture_kernel vmlinux-other --release 6.13.0 -DFEE=2 adding/bank.c
	fixture_module bank.ko --name bank adding/bank.c
	eu-strip -g -f tree/usr/lib/debug/$modules/bank.ko.debug -o stripped.ko bank.ko
	xz <stripped.ko >tree/$modules/bank.ko.xz
	cp /bin/true tree/$modules/tool
	ln -s usr/lib/debug/$modules/vmlinux tree/link
	cp tree/link vmlinux
	dbgidx add --cache reference.db vmlinux bank.ko
}

setup() {
	fresh_cache
	cd "$BATS_TEST_TMPDIR" && cp -r "$FILES"/{tree,vmlinux*,*.ko} .
}

teardown() { [[ ! ${server:-} ]] || kill -KILL "$server"; }

answers() { dbgidx probe --force --json -k 6.12 "$@" 'charge amount account->owner' close_account; }

answers_as_the_plain_files() {
	assert_contains "$(answers)" '"module": "bank"'
	assert_equal "$(answers)" "$(answers --cache "$FILES/reference.db")"
}

# adds_whole FILE...
adds_whole() {
	rm -f "$DBGIDX_CACHE"
	run -0 --separate-stderr dbgidx add "$@"
	assert_line "2 added, 0 upgraded, 0 known, 0 failed"
	assert_equal "${stderr?}" ""
	answers_as_the_plain_files
}

# make_deb FILE COMPRESSION
make_deb() {
	mkdir -p tree/DEBIAN && chmod 755 tree/DEBIAN
	printf 'Package: kernel\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n' >tree/DEBIAN/control
	dpkg-deb "-Z$2" -z1 --build tree "$1" >/dev/null
}

@test "a .deb answers as its unpacked tree does" {
	adds_whole tree
	for compression in xz gzip zstd; do
		make_deb kernel.deb $compression
		adds_whole kernel.deb
	done
	assert_contains "$(dbgidx list --json)" "$(pwd -P)/kernel.deb!lib/modules/6.12.0/bank.ko.xz"
}

@test "so does one that was put together with ar" {
	echo 2.0 >debian-binary
	tar -czf control.tar.gz debian-binary
	tar -cf data.tar -C tree .
	ar rcD kernel.ddeb debian-binary control.tar.gz data.tar
	adds_whole kernel.ddeb
}

@test "so does a tar file, however it is compressed and named" {
	for compressor in cat xz gzip zstd bzip2 lzma; do
		tar -c tree | $compressor >package
		adds_whole package
	done
}

@test "so do a kernel's .rpm files, in either order" {
	cat >kernel.spec <<-SPEC
		%global __os_install_post %{nil}
		%global _build_id_links none
		Name: kernel
		Version: 1
		Release: 1
		Summary: none
		License: MIT
		AutoReqProv: no
		%description
		%package debuginfo
		Summary: none
		AutoReqProv: no
		%description debuginfo
		%install
		cp -r $PWD/tree/lib $PWD/tree/usr %{buildroot}
		%files
		/lib
		%files debuginfo
		/usr
	SPEC
	rpmbuild --quiet -bb -D "_topdir $PWD/rpm" -D "_dbpath $PWD/rpm/db" -D '_binary_payload w3.zstdio' kernel.spec
	adds_whole rpm/RPMS/*/*.rpm
	rm "$DBGIDX_CACHE"
	dbgidx add rpm/RPMS/*/kernel-debuginfo*.rpm
	dbgidx add rpm/RPMS/*/kernel-1*.rpm
	answers_as_the_plain_files
}

@test "packages are found in folders and in other packages, down to a limit" {
	mkdir downloads && make_deb downloads/kernel.deb gzip
	adds_whole downloads
	tar -czf 0.tar.gz downloads
	adds_whole 0.tar.gz
	for depth in 1 2 3 4 5; do tar -czf $depth.tar.gz $((depth - 1)).tar.gz; done
	run -1 dbgidx add 5.tar.gz
	assert_contains "$output" "nest deeper than the limit"
}

@test "drafts of vmlinux are left out of a packed build folder too" {
	cp vmlinux-other tree/.tmp_vmlinux1
	tar -cf build.tar tree
	adds_whole build.tar
}

@test "a member named ../x writes nothing" {
	mkdir -p deep/inside
	tar -cPf deep/inside/evil.tar --transform 's,^,../,' bank.ko
	(cd deep/inside && dbgidx add evil.tar)
	assert_equal "$(find deep -type f)" deep/inside/evil.tar
	assert_contains "$(dbgidx list --json)" 'evil.tar!../bank.ko'
}

@test "a dwz supplementary file may come later in the package, or in another" {
	dwz -m common.debug -M /usr/lib/debug/.dwz/common.debug vmlinux vmlinux-other
	tar -czf together.tar.gz vmlinux bank.ko common.debug
	adds_whole together.tar.gz
	tar -czf a.tar.gz vmlinux bank.ko && tar -czf b.tar.gz common.debug
	adds_whole a.tar.gz b.tar.gz
	run -1 dbgidx add --cache other.db a.tar.gz
	assert_contains "$output" "a.tar.gz!vmlinux: its dwz supplementary file /usr/lib/debug/.dwz/common.debug"
}

@test "a bad member is named, and the others are indexed" {
	head -c 2000 bank.ko >bad.ko
	tar -cf kernel.tar bad.ko vmlinux bank.ko
	run -1 dbgidx add kernel.tar
	assert_contains "$output" "kernel.tar!bad.ko: truncated ELF file"
	answers_as_the_plain_files
}

@test "a package that is corrupt or truncated adds nothing" {
	tar -czf checksum.tar.gz vmlinux bank.ko
	printf oops | dd of=checksum.tar.gz bs=1 seek=$(($(stat -c %s checksum.tar.gz) - 8)) conv=notrunc status=none
	make_deb whole.deb xz && head -c -100 whole.deb >short.deb
	tar -cf nothing.tar tree/lib/modules/6.12.0/tool
	run -1 dbgidx add checksum.tar.gz short.deb nothing.tar vmlinux-other
	assert_matches "$output" 'checksum.tar.gz[^:]*: gzip stream is corrupt'
	assert_matches "$output" 'short.deb[^:]*: corrupt archive'
	assert_line "dbgidx: nothing.tar: no kernel or module in it"
	assert_line "1 added, 0 upgraded, 0 known, 3 failed"
	assert_equal "$(dbgidx list --json | jq -c '[.kernels[].release, .modules[].name]')" '["6.13.0"]'
	dbgidx verify
}

@test "rolling back a corrupt package keeps what other files of the same builds hold" {
	tar -cJf good.tar.xz vmlinux bank.ko
	head -c -30 good.tar.xz >bad.tar.xz
	run -1 dbgidx add bad.tar.xz good.tar.xz
	assert_line "2 added, 0 upgraded, 0 known, 1 failed"
	answers_as_the_plain_files
	run -1 dbgidx add --cache other.db bad.tar.xz stripped.ko
	assert_equal "$(dbgidx list --cache other.db | cut -f3,5)" $'bank\tsymbols,code,modinfo'
}

# start_debuginfod FOLDER: on a free port of loopback, until the test ends.
start_debuginfod() {
	local port
	port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	cc -shared -fPIC -o loopback.so "$TESTDATA/adding/loopback.c"
	LD_PRELOAD=$PWD/loopback.so DEBUGINFOD_URLS='' debuginfod -p "$port" -d :memory: -c 1 -F "$1" &>server.log 3>&- &
	server=$!
	disown
	export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/fetched no_proxy=127.0.0.1
}

# served KIND FILE: waits until the server has scanned it.
served() {
	for _ in {1..200}; do
		DEBUGINFOD_CACHE_PATH=$(mktemp -d -p .) debuginfod-find "$1" "$(build_id "$2")" &>/dev/null && return
		sleep 0.05
	done
	fail "debuginfod does not serve $2" "$(tail server.log)"
}

@test "--debuginfod fetches a build's debug info, its code and its dwz file" {
	mkdir served
	cp bank.ko served
	dwz -m served/common.debug vmlinux vmlinux-other
	eu-strip -f served/vmlinux.debug -o served/vmlinux vmlinux
	start_debuginfod served
	served debuginfo vmlinux && served debuginfo served/common.debug && served debuginfo bank.ko
	served executable vmlinux
	# The kernel's list of listeners has no wildcard address with that port.
	run ! grep -shE "^ *[0-9]+: 0+:$(printf %04X "${DEBUGINFOD_URLS##*:}") " /proc/net/tcp{,6}
	adds_whole --debuginfod "$(build_id vmlinux)" "$(build_id bank.ko)"
	run -1 dbgidx add --debuginfod "$(build_id vmlinux)" 0123456789abcdef
	assert_line "dbgidx: 0123456789abcdef: no debuginfod server has it"
	assert_line "0 added, 0 upgraded, 1 known, 1 failed"
}

@test "--debuginfod does not take a file of another build" {
	mkdir -p server/buildid/0123456789abcdef
	cp vmlinux server/buildid/0123456789abcdef/debuginfo
	DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/fetched run -1 dbgidx add --debuginfod 0123456789abcdef
	assert_contains "$output" "not an ELF file of that build-id"
}

@test "--debuginfod needs servers, and build-ids" {
	DEBUGINFOD_URLS='' run -2 dbgidx add --debuginfod 0123456789abcdef
	assert_contains "$output" DEBUGINFOD_URLS
	DEBUGINFOD_URLS='' run -2 dbgidx add --debuginfod ../vmlinux
	assert_contains "$output" "build-ids in hex"
}

# bats test_tags=native
@test "the static build reads packages, and says that it lacks debuginfod" {
	make_deb kernel.deb xz
	DBGIDX=$DBGIDX-static adds_whole kernel.deb
	DEBUGINFOD_URLS=file://$PWD run -2 "$DBGIDX-static" add --debuginfod 0123456789abcdef
	assert_contains "$output" "the static build cannot"
}
