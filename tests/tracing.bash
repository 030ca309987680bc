# shellcheck shell=bash
# Helpers for the tests of `trace` and the script's `watch`, in booted guests.
# shellcheck disable=SC2154 # bats sets $output.

# shellcheck disable=SC2034 # The tests read it.
SHARED_SCENARIOS='filters command_status other_tasks histograms latency reports_losses signals
	closed_pipe killed side_by_side fails_half_way'

# fill_guest SERIES FLAVOUR: puts what tracing_guest.sh needs in the folder `files`.
fill_guest() {
	local specs compiler=gcc
	local -a options
	SMALL_CACHES=1 use_kernel "$1" "$2"
	mkdir files
	cp "$ROOT/tests/kernel/tracing_guest.sh" "$TESTDATA"/tracing/*.txt files
	cat "$ROOT"/examples/*.txt >files/examples.txt
	for specs in files/*.txt; do
		options=()
		[[ $specs != */calls.txt ]] || options=(--table-size 2048)
		[[ $specs != */full.txt ]] || options=(--table-size 128 --maxactive 1)
		dbgidx probe -f "$specs" --format script "${options[@]}" >"${specs%.txt}.sh" 2>>notes ||
			[[ $1 == 5.10 ]] || fail "$(<notes)" || return
	done
	[[ $2 != *arm64 ]] || compiler=aarch64-linux-gnu-gcc
	"$compiler" -O1 -static -pthread "$TESTDATA/tracing/workload.c" -o files/workload
	[[ $2 != *arm64 ]] || return 0
	strip "$DBGIDX-static" -o files/dbgidx
	cp "$DBGIDX_CACHE" files/cache.db
	cp "$KERNEL/vmlinuz" files
	fixture_kernel files/other-kernel tracing/filters.c
}

# tracing_guest SERIES FLAVOUR 'trace|watch SCENARIO...'...: all must pass, in one boot.
tracing_guest() {
	local file list word mode commands=''
	local -a files=()
	cd "$BATS_TEST_TMPDIR" || return
	fill_guest "$1" "$2" || return
	shift 2
	for file in files/*; do files+=(--file "$file"); done
	for list; do commands+="sh /files/tracing_guest.sh ${list//$'\n'/ }; "; done
	run "$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" /dev/null --module loop --cpus "${CPUS:-1}" \
		"${files[@]}" --run "$commands"
	assert_status 0 || return
	for word in $(xargs <<<"$*"); do
		if [[ $word == trace || $word == watch ]]; then
			mode=$word
		else
			assert_line $'run\t'"passed $mode $word" || return
		fi
	done
}

shown_events() { sed -n 's/^run\tevent\t//p' <<<"$output"; }

# assert_examples FILE: its decoded events have the values of testdata/tracing/workload.c.
assert_examples() {
	local pattern place='[^ ]+\.[ch]:[0-9]+'
	local -a patterns=(
		"workload-[0-9]+ open $place name=\"/tmp/known file\" flags=0x[0-9a-f]*41 retval=0xffff[0-9a-f]{12} ns=[0-9]+"
		"workload-[0-9]+ open $place name=\"/no/such/file\" flags=0x[0-9a-f]+ retval=-ENOENT ns=[0-9]+"
		" exec $place filename=\"/bin/true\" argc=3 retval=0 ns=[0-9]+"
		"workload-[0-9]+ connect4 $place family=2 saddr=127.0.0.1 daddr=127.0.0.9 dport=8081"
		"workload-[0-9]+ connect6 $place family=10 saddr=::1 daddr=::1 dport=8082"
		" close4 $place state=7 family=2 daddr=127.0.0.9 sport=[0-9]+ dport=8081 sent=1234 received=7[78]"
		" close4 $place state=7 family=2 daddr=127.0.0.1 sport=8081 dport=[0-9]+ sent=77 received=1235"
		" drop $place reason=SKB_DROP_REASON_NO_SOCKET skb=0x[0-9a-f]+ len=341"
		"workload-[0-9]+ fsync $place fd=42 retval=0 ns=[1-9][0-9]{7,10}"
	)
	for pattern in "${patterns[@]}"; do
		[[ $(grep -cE "$pattern\$" "$1") == 1 ]] || fail "not once: $pattern" "$(<"$1")" || return
	done
}

# The same for what `watch` printed in the last guest.
assert_watched_examples() {
	shown_events | dbgidx decode -f files/examples.txt >decoded || return
	assert_examples decoded
}

assert_traced_examples() {
	shown_events >decoded
	assert_examples decoded || return
	assert_matches "$(<decoded)" $'drops: hist\\(reason\\)\n(  [^\n]*\n)*  SKB_DROP_REASON_NO_SOCKET +[12] '
}
