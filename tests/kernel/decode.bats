#!/usr/bin/env bats
# What booted kernels print for a workload, decoded.
load ../lib
load ../decode

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "a workload's addresses, ports, errors, enums and strings are decoded on 6.12" {
	decodes_known_values x86_64-linux-gnu-gcc 6.12 cloud-amd64
}

@test "and on 7.3, which also reads the current task and per-CPU data" {
	decodes_known_values x86_64-linux-gnu-gcc 7.3 cloud-amd64
	reads_current_and_per_cpu_data
}
