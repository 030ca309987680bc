# shellcheck shell=bash
# A guest's own trace of testdata/decode/workload.c, decoded. Load lib first.

# decoded_has EVENT FIELDS: some line of that event ends with these fields, a regular expression.
decoded_has() { grep -qE -- "^[0-9.]+ [^ ]+ $1 [^ ]+:[0-9]+ $2\$" decoded || fail "no $1 has $2" "$(cat decoded)"; }

# decodes_known_values CC SERIES FLAVOUR
decodes_known_values() {
	local specs=$TESTDATA/decode/specs text
	use_kernel "$2" "$3"
	"$1" -O1 -static -o workload "$TESTDATA/decode/workload.c"
	dbgidx probe -f "$specs" >definitions
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" definitions --skip-alone --file workload \
		--module drop_monitor --run '/files/workload; grep -m 1 " _text$" /proc/kallsyms' >report
	assert_contains "$(grep ^run report)" 'workload done'
	text=$(sed -n 's/^run\t\([0-9a-f]*\) . _text$/\1/p' report)
	{ echo "# dbgidx: kernel $(build_id "$KERNEL/vmlinux") _text $text" &&
		sed -n 's/^trace\t//p' report; } >trace
	dbgidx decode -f "$specs" trace >decoded
	assert_equal "$(dbgidx decode -f "$specs" trace --json | jq -s 'map(select(.fields)) | length')" \
		"$(wc -l <decoded)"

	decoded_has tcp_connect 'skc_daddr=127\.1\.2\.3 skc_v6_daddr=::ffff:127\.1\.2\.3 skc_dport=8081 sk_state_change=sock_def_wakeup'
	decoded_has tcp_connect 'skc_daddr=[0-9.]+ skc_v6_daddr=::1 skc_dport=443 .*'
	decoded_has connect retval=-ECONNREFUSED
	decoded_has open retval=-ENOENT
	decoded_has open 'retval=0xffff[0-9a-f]{12}'
	decoded_has drop 'reason=SKB_DROP_REASON_NO_SOCKET protocol=2048'
	decoded_has sys_mkdirat 'dfd=-100 pathname="/absent/a\\" mode=1\\x0a\\x1b\[2J" mode=489'
	decoded_has send 'family=2 to=8081'
	decoded_has wait 'tgid=([0-9]+) tgid_1=\1 comm="workload"'
}

# After decodes_known_values. The guest has one CPU, and the workload alone uses its loopback device.
reads_current_and_per_cpu_data() {
	grep -E ' workload-([0-9]+) umask [^ ]+ pid=\1 cpu=0 running=\1$' decoded
	assert_equal "$(sed -n 's/.* rx .* packets=//p' decoded | xargs)" '1 2 3 4'
	# The module made this list empty in each CPU's copy, so its head points at itself.
	decoded_has module 'first=(0xffff[0-9a-f]+) second=\1'
}
