# shellcheck shell=bash
# What tests/kernel/calls.bats and tests/slow/calls.bats share.

# calls_match_entries SERIES FLAVOUR
calls_match_entries() {
	use_kernel "$1" "$2"
	"$ROOT/tests/oracle/count_calls.py" "$DBGIDX" "$KERNEL"
}

# paths_are_true SERIES FLAVOUR
paths_are_true() {
	local compiler=x86_64-linux-gnu-gcc
	[[ $2 != *arm64 ]] || compiler=aarch64-linux-gnu-gcc
	use_kernel "$1" "$2"
	"$ROOT/tests/oracle/check_paths.py" "$DBGIDX" "$KERNEL" "$("$ROOT/scripts/get-source" "$1")" \
		--cc $compiler
}
