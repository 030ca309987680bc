#!/usr/bin/env bats
# Our DWARF reader against libdw, on whole kernels.
load ../lib

reads_as_libdw() {
	run "$ORACLES/dwarf_reader" "$(real_kernel "$@")/vmlinux"
	assert_status 0
	assert_matches "$output" 'dies [0-9]{8}'
	assert_matches "$output" 'locations [0-9]{7}'
	assert_matches "$output" 'lines [0-9]{7}'
	assert_matches "$output" 'frames [0-9]{5}'
}

@test "all of 6.12 amd64 reads as libdw reads it" {
	reads_as_libdw 6.12 cloud-amd64
}

@test "all of 6.1 arm64 reads as libdw reads it" {
	reads_as_libdw 6.1 cloud-arm64
}
