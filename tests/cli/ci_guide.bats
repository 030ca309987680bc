#!/usr/bin/env bats
# Runs the commands of docs/ci.md, on small packages.
load ../lib

# package RELEASE [FLAG...]: builds packages/RELEASE.deb around the files in the folder RELEASE.
package() {
	fixture_kernel "$1/usr/lib/debug/boot/vmlinux-$1" --release "$@" ci_guide.c
	mkdir -p "$1/DEBIAN" packages
	printf '%s\n' "Package: linux-image-$1-dbg" 'Version: 1' 'Architecture: amd64' \
		'Maintainer: Test <test@example.org>' 'Description: fixture' >"$1/DEBIAN/control"
	dpkg-deb --root-owner-group -Zgzip --build "$1" "packages/$1.deb" >/dev/null
}

@test "the guide's commands run, and give what it says" {
	cd "$BATS_TEST_TMPDIR"
	fixture_module 6.12.0/usr/lib/debug/lib/modules/6.12.0/dm-mod.ko --name dm_mod -DMODULE ci_guide.c
	package 6.1.0
	package 6.12.0 -DRENAMED
	mkdir bin
	ln -s "$DBGIDX" bin/dbgidx
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	sed -n '/^```sh$/,/^```$/{/^```/!p}' "$ROOT/docs/ci.md" >guide.sh

	run env PATH="$PWD/bin:$PATH" sh -e guide.sh
	assert_status 0
	assert_line $'6.1.0\tmissing\t?dm_mod:dev_create'
	assert_contains "$output" $'\tretyped\t'
	assert_line $'ok\tp:legacy/read vfs_read count=%dx:u64\tvfs_read+0x0'
	dbgidx probe --cache merged.db --all-kernels -f probes.txt --format script | cmp - probes.sh
	assert_equal "$(dbgidx list --cache kernels.db --json)" "$(dbgidx list --cache current.db --json)"
}
