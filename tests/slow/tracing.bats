#!/usr/bin/env bats
# The scenarios of tests/kernel/tracing.bats with both tracers, on every kernel.
load ../lib
load ../tracing

watches() {
	tracing_guest "$1" "$2" "watch $SHARED_SCENARIOS examples applies applies_stack"
	assert_watched_examples
}

traces() {
	tracing_guest "$1" cloud-amd64 "trace $SHARED_SCENARIOS examples shows_json shows_text refuses locked_down"
	assert_traced_examples
}

@test "6.1 amd64: trace" { traces 6.1; }
@test "7.3 amd64: trace" { traces 7.3; }
@test "6.12 amd64, two CPUs: trace" { CPUS=2 traces 6.12; }
@test "6.12 amd64: trace needs no earlier add" { tracing_guest 6.12 cloud-amd64 'trace needs_no_cache'; }
@test "6.1 amd64: watch" { watches 6.1 cloud-amd64; }
@test "6.12 amd64, two CPUs: watch" { CPUS=2 watches 6.12 cloud-amd64; }
@test "7.3 amd64: watch" { watches 7.3 cloud-amd64; }
@test "6.12 arm64: watch" { watches 6.12 cloud-arm64; }

@test "5.10 amd64 has filters and stacks, and is known to have no histograms" {
	tracing_guest 5.10 cloud-amd64 'trace filters closed_pipe' 'watch filters closed_pipe applies_stack'
	for spec in 'vfs_write count do hist(count)' vfs_write%latency; do
		run -1 dbgidx probe --json "$spec"
		assert_contains "$output" '"missing-feature"'
		assert_contains "$output" CONFIG_HIST_TRIGGERS
	done
}
