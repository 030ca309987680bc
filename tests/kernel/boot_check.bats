#!/usr/bin/env bats
# scripts/boot-check judges the other tests, so a guest that fails must never look like a pass.
load ../lib

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	KERNEL=$(real_kernel 6.1 cloud-amd64)
}

@test "a guest without base64 is an error that shows its console" {
	LC_ALL=C sed 's/\x00base64\x00/\x00base65\x00/g' "$KERNEL/busybox" >busybox
	chmod +x busybox
	BUSYBOX=$PWD/busybox run -2 "$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" /dev/null
	assert_contains "$output" "its console"
	assert_contains "$output" "base64: not found"
}

@test "a busybox that is not a program is an error that names it" {
	echo text >busybox
	BUSYBOX=$PWD/busybox run -2 "$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" /dev/null
	assert_output "boot-check: $PWD/busybox is not a program of a supported architecture"
}
