#!/usr/bin/env bats
# The products of `make dist`, `make install` and `make deb` work after the source tree is removed.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	make -s -C "$ROOT" dist BUILD="$PWD"
	tar xf dbgidx-*.tar.gz
	(
		cd dbgidx-*/ || exit
		export CFLAGS=-O0
		# The tree is in this cache already, so the demo has little to index.
		install -m 644 "$(real_cache 6.12 cloud-amd64)" "$DBGIDX_CACHE"
		scripts/demo >../demo.log 2>&1 || echo "status $?" >>../demo.log
		make -s install PREFIX="$BATS_FILE_TMPDIR/a prefix"
		make -s deb
		mv build/*.deb ../dbgidx.deb
		make -s install LINK=shared DESTDIR="$BATS_FILE_TMPDIR/staged" PREFIX=/opt/x
		make -s install LINK=shared DESTDIR="$BATS_FILE_TMPDIR/undone"
		make -s uninstall DESTDIR="$BATS_FILE_TMPDIR/undone"
	)
	rm -r dbgidx-*/
}

setup() {
	fresh_cache
	cd "$BATS_FILE_TMPDIR" || return
}

indexes_and_probes() {
	"$1" add "$(real_module 6.12 cloud-amd64 dm-mod.ko)"
	run -0 --separate-stderr "$1" probe -m dm_mod 'dev_create param_size'
	assert_output "p:probe/dev_create dm_mod:dev_create+0 param_size=%dx:u64"
	run -0 --separate-stderr "$1" probe -m dm_mod dev_create --format script
	assert_contains "$output" "$(build_id "$(real_module 6.12 cloud-amd64 dm-mod.ko)")"
}

files_in() { (cd "$1" && find . -type f -printf '%P\n' | LC_ALL=C sort); }

@test "make install, from the tarball of make dist" {
	indexes_and_probes "a prefix/bin/dbgidx"
	diff -r "$ROOT/docs" "a prefix/share/doc/dbgidx/docs"
	assert_equal "$(files_in "a prefix" | grep -v /dbgidx/docs/)" "bin/dbgidx
include/dbgidx/host.h
include/dbgidx/program.h
include/dbgidx/tables.h
share/bash-completion/completions/dbgidx
share/doc/dbgidx/README.md
share/man/man1/dbgidx.1
share/man/man5/$(basename "$ROOT"/man/*.5)
share/zsh/site-functions/_dbgidx"
}

@test "a packager's build: DESTDIR, PREFIX and shared libraries" {
	indexes_and_probes staged/opt/x/bin/dbgidx
	assert_equal "$(files_in staged/opt/x)" "$(files_in "a prefix")"
	assert_contains "$(readelf --dynamic staged/opt/x/bin/dbgidx)" libsqlite3.so
}

@test "make uninstall leaves no file" {
	[[ -d undone/usr/local/bin ]]
	assert_equal "$(files_in undone)" ""
}

@test "make deb" {
	local root=$BATS_TEST_TMPDIR/root
	mkdir -p "$root/var/lib/dpkg"
	PATH=$PATH:/usr/sbin:/sbin dpkg --root="$root" --log=/dev/null --force-not-root,depends \
		--install dbgidx.deb

	indexes_and_probes "$root/usr/bin/dbgidx"
	assert_matches "$(dpkg-deb --field dbgidx.deb Depends)" '^libc6 \(>= [0-9.]+\)$'
	assert_contains "$(mandoc -T markdown "$root/usr/share/man/man1/dbgidx.1.gz")" kprobe
	[[ -f $root/usr/share/zsh/vendor-completions/_dbgidx ]]
}

@test "the tarball has every file that git has" {
	local tracked
	# A tree that was itself unpacked from the tarball has no git history.
	tracked=$(git -C "$ROOT" ls-files 2>/dev/null | grep . || echo Makefile)
	assert_equal "$(grep -vxFf <(tar tf dbgidx-*.tar.gz | cut -d / -f 2-) <<<"$tracked")" ""
}

@test "the README's demo works, and its probes fire" {
	run cat demo.log
	refute_contains "$output" $'\nstatus '
	assert_contains "$output" 'filename="/proc/version"'
	assert_contains "$output" 'name="proc"'
}
