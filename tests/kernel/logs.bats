#!/usr/bin/env bats
# where -f on what a booted kernel prints, against binutils and llvm-symbolizer.
load ../lib

# check_guest SERIES FLAVOUR
check_guest() {
	local vmlinux
	use_kernel "$@"
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\n' 'p:entry vfs_read' 'r:exit vfs_read' >definitions
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" definitions --skip-alone \
		--file "$BATS_TEST_DIRNAME/logs_guest.sh" --run 'sh /files/logs_guest.sh' >rows
	sed -n 's/^run\t//p' rows >log
	dbgidx where --json -f log >places.json
	vmlinux=$(find "$KERNEL/root/usr/lib/debug" -type f -name 'vmlinux-*')
	python3 -B "$ROOT/tests/oracle/check_log.py" "$vmlinux" log places.json

	# Run-time addresses alone give what the same frames gave with their symbols.
	local running linked
	running=$(awk '$3 == "_stext" { print "0x" $1 }' log)
	linked=$(symbol_address "$vmlinux" _stext)
	grep -E '^ => [a-z_].*/0x[0-9a-f]+ <ffff' log | head -n 4 >frames
	sed -E 's/ => .* <(.*)>/ => 0x\1/' frames >raw
	printf 'Kernel Offset: %#x from %s\n' $((running - linked)) "$linked" >>raw
	lines_of() { dbgidx where --json -f "$1" | jq -c '[.kernels[0].places[1:][].stack]'; }
	assert_equal "$(lines_of raw)" "$(lines_of frames)"
	assert_equal "$(lines_of raw | jq length)" 3
}

@test "6.12 amd64: a backtrace, a task's stack, probe hits, and stacks through interrupts" {
	check_guest 6.12 cloud-amd64
}

@test "6.12 arm64: the same" { check_guest 6.12 cloud-arm64; }
