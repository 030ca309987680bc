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

# shows_passed_values ARCH SERIES FLAVOUR FLAG...: with shapes.c built that way and run in that
# kernel's guest, every value is the one that was passed. $ADAPT is a sed script for what to expect.
shows_passed_values() {
	local cc
	cc=$(triple_of "$1")-gcc
	KERNEL=$(real_kernel "$2" "$3")
	fresh_cache
	"$cc" "${@:4}" -g -fno-pic -fno-asynchronous-unwind-tables -c "$TESTDATA"/values/{shapes,caller}.c
	fixture_kernel vmlinux --arch "$1" shapes.o caller.o
	"$cc" -static -o program shapes.o caller.o
	# The uprobes of a return cannot read the entry's arguments, and 6.1 has no type char. What a
	# call has clobbered, or a result in memory, may be unavailable.
	sed "/%return/s/ \(seed\|node->cookie\) => \(.*\) \S*$/ => \2/
		s/:char/:x8/; s/'i'/0x69/; s/'f'/0x66/
		/^many:3 /s/ \([bg]=\)/ ?\1/g; /^returns_big%/s/ c=/ ?c=/; ${ADAPT:-}" \
		"$TESTDATA/values/shapes.expected" >expected
	"$ROOT/tests/oracle/expected_values.py" specs expected >./specs
	dbgidx probe -k ./vmlinux --json -f specs |
		"$ROOT/tests/oracle/as_uprobes.py" program /files/program >uprobes
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" /dev/null --file program --file uprobes --run '
		cd /sys/kernel/tracing && cat /files/uprobes >uprobe_events || cat error_log
		echo 1 >events/probe/enable && /files/program' >report
	assert_equal "$(grep ^run report)" ''
	"$ROOT/tests/oracle/expected_values.py" every expected <report
}
