# shellcheck shell=bash
# The workload with known values, for the tests that boot a kernel.

EXPECTED=$TESTDATA/values/kernel.expected

# shows_known_values CC SERIES FLAVOUR
shows_known_values() {
	use_kernel "$2" "$3"
	"$1" -O1 -static -o workload "$TESTDATA/values/workload.c"
	"$ROOT/tests/oracle/expected_values.py" specs "$EXPECTED" >./specs
	dbgidx probe -f specs >definitions
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" definitions --skip-alone --module dm_mod \
		--file workload --run /files/workload >report
	assert_contains "$(grep ^run report)" 'workload done'
	"$ROOT/tests/oracle/expected_values.py" some "$EXPECTED" <report
}
