#!/usr/bin/env bats
# --format c and --format bpftrace, in a guest. tests/slow/bpf.bats has the other kernels.
load ../lib
load ../bpf

@test "6.12 amd64: an agent records the known values, in a module too" {
	cache_of '6.12 cloud-amd64'
	build_agents cloud-amd64
	agents_record 6.12 cloud-amd64
}

@test "6.12 amd64: bpftrace 0.17 runs the examples, and records nothing on another build" {
	make_programs 6.12 cloud-amd64
	run_programs bookworm 6.12 cloud-amd64 "${PROGRAMS[@]}"
	assert_programs_ran
}
