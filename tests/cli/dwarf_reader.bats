#!/usr/bin/env bats
# Our DWARF reader against libdw, on each form that compilers write.
load ../lib

# reads_as_libdw OPTION...
reads_as_libdw() {
	fixture_kernel "$BATS_TEST_TMPDIR/vmlinux" "$@" dwarf_shapes.c
	run "${DBGIDX%/*}/tests/oracle/dwarf_reader" "$BATS_TEST_TMPDIR/vmlinux"
	assert_status 0
	for thing in dies ranges locations lines files frames; do
		assert_matches "$output" "$thing [1-9]"
	done
}

@test "gcc's DWARF 5, 4 and 2 read as libdw reads them" {
	reads_as_libdw -gdwarf-5
	reads_as_libdw -gdwarf-4
	reads_as_libdw -gdwarf-2
}

@test "clang's DWARF 5 and 4 read as libdw reads them" {
	reads_as_libdw --cc clang -gdwarf-5 -ffunction-sections
	reads_as_libdw --cc clang -gdwarf-4
}

@test "64-bit DWARF reads as libdw reads it" {
	reads_as_libdw -gdwarf-5 -gdwarf64
}

@test "arm64's DWARF, with .eh_frame, reads as libdw reads it" {
	reads_as_libdw --arch arm64 -fasynchronous-unwind-tables
}
