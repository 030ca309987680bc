#!/usr/bin/env bats
# tests/kernel/decode.bats, on the other kernels.
load ../lib
load ../decode

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "a workload's values are decoded on 6.1" {
	decodes_known_values x86_64-linux-gnu-gcc 6.1 cloud-amd64
}

@test "and on 7.3 arm64, with the current task and per-CPU data" {
	decodes_known_values aarch64-linux-gnu-gcc 7.3 cloud-arm64
	reads_current_and_per_cpu_data
}
