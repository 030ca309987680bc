# shellcheck shell=bash
# What tests/kernel/calls.bats and tests/slow/calls.bats share.

# calls_match_entries SERIES FLAVOUR
calls_match_entries() {
	use_kernel "$1" "$2"
	"$ROOT/tests/oracle/count_calls.py" "$DBGIDX" "$KERNEL"
}
