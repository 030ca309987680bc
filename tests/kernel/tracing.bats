#!/usr/bin/env bats
# `trace`, the script's `watch`, and examples/, in a guest. tests/slow/tracing.bats has the rest.
load ../lib
load ../tracing

@test "6.12 amd64: trace shows true values and leaves nothing, and the script carries the same" {
	tracing_guest 6.12 cloud-amd64 'watch latency applies_stack' \
		"trace $SHARED_SCENARIOS examples shows_json shows_text names_functions refuses locked_down"
	assert_traced_examples
}
