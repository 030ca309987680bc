#!/usr/bin/env bats
# `if`, `do` and %latency, offline. tests/kernel/tracing.bats boots them.
# shellcheck disable=SC2016 # $retval is for dbgidx.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux tracing/filters.c
	dbgidx add vmlinux
}

site() { dbgidx probe --json "$1" | jq -cr ".kernels[0].probes[0].sites[0] | $2"; }
settings() { site "$1" '.settings[] | "\(.kind) \(.event) \(.text)"'; }
filter() { site "send_to $1" '.settings[] | select(.kind == "filter").text'; }
# refused SPEC MESSAGE
refused() {
	run --separate-stderr dbgidx probe --format script "$1"
	assert_status 1
	assert_stderr "$2"
	refute_contains "$output" $'\nprobe\t'
}

@test "a constant means the value as it is displayed" {
	assert_equal "$(filter 'peer->port if port == 8081')" 'port == 37151'
	assert_equal "$(filter 'peer->address if address != 10.0.0.1')" 'address != 16777226'
	assert_equal "$(filter 'peer->state if state == BUSY || state < BROKEN')" 'state == 7 || state < -2'
	assert_equal "$(filter 'peer->tries if tries > MOST_TRIES && tries != "a"')" 'tries > 12 && tries != 97'
	assert_equal "$(filter 'flags if flags == -EINVAL || flags & 0x80000000')" \
		'flags == -22 || flags & -2147483648'
	assert_equal "$(filter 'peer if peer == -ENOENT')" 'peer == 0xfffffffffffffffe'
}

@test "random filters pick the same hits as the displayed values would" {
	run -0 python3 -B "$ROOT/tests/oracle/check_filters.py" "$DBGIDX" 400
	((output > 300))
}

@test "a spec's own field hides the context, and common_ reaches it" {
	assert_equal "$(filter 'if pid == 1 && comm == "a b" && cpu < 2')" \
		'common_pid == 1 && comm == "a b" && cpu < 2'
	assert_equal "$(filter '$params if pid == 1 && comm == 2 && common_pid == 3 && common_comm ~ "a*"')" \
		'pid == 1 && comm == 2 && common_pid == 3 && COMM ~ "a*"'
	assert_equal "$(site 'send_to pid if pid == 1 || !common_cpu > 2' .filter)" \
		'{"op":"||","operands":[{"op":"==","field":"pid","value":"0x1"},{"op":"!","operands":[{"op":">","context":"cpu","value":"0x2"}]}]}'
}

@test "a pattern that starts with a digit or ! is still a pattern" {
	assert_equal "$(filter "peer->name if name ~ '1*' || name ~ '!\"' || name == '1'")" \
		"name ~ \"\\1*\" || name ~ '\\!\"' || name == \"1\""
}

@test "names and types are checked offline" {
	refused 'send_to flags if flag == 1' "there is no field 'flag'"
	assert_stderr 'the fields are flags, pid, comm'
	refused 'send_to flags if flags == O_CREAT' 'O_CREAT'
	refused 'send_to flags if flags == "ab"' 'flags is a number, not a string'
	refused 'send_to flags if flags == 1.2.3.4' 'record it with :ipv4'
	refused 'send_to peer->name if name == 1' 'name is a string'
	refused 'send_to peer->name if name < "a"' 'takes ==, != and ~'
	refused 'send_to peer->tries if tries == 256' 'outside the range of tries'
	refused 'send_to peer->tries if tries < 0' 'never below 0'
	refused 'send_to peer->history if history == 1' 'is an array'
	refused 'send_to peer->port if port < 1024' 'cannot swap it'
	refused 'send_to if cpu & 1' 'cannot apply & to cpu'
	refused 'send_to if comm == "systemd-journald"' 'write "systemd-journal"'
	refused "send_to peer->name if name == '$(printf 'x%.0s' {1..256})'" 'at most 255 bytes'
	refused 'send_to do hist(flags)' "there is no field 'flags'"
	refused 'send_to%latency ns' 'a field ns of its own'
}

@test "a site that lacks the filter's field is left out, even by force" {
	run --separate-stderr dbgidx probe --json --force --strict 'note level if level > 1'
	assert_status 1
	assert_stderr '1 of 2 sites left out'
	assert_equal "$(jq -c '[.. | .sites?[]? | [.symbol, .refused]] | sort' <<<"$output")" \
		'[["knows_level",null],["lost_level","filter"]]'
}

@test "each trigger has the filter, and a histogram alone records no hits" {
	run -0 settings 'send_to flags if flags > 1 do stack,hist(flags)'
	assert_line 'trigger probe/send_to stacktrace if flags > 1'
	assert_line 'trigger probe/send_to hist:keys=flags:size=8192 if flags > 1'
	assert_line 'enable probe/send_to 1'
	run -0 settings 'send_to do hist(comm)'
	assert_output 'probe probe/send_to p:probe/send_to send_to+0 __comm=$comm
trigger probe/send_to hist:keys=__comm:size=8192'
}

@test "%latency reads arguments at the entry and the result at the return" {
	run -0 settings 'send_to%latency flags $retval do hist(ns)'
	assert_line 'probe probe/send_to__latency__in p:probe/send_to__latency__in send_to+0 flags=%si:s32 __sp=$stack:u64 __pushed=\8:u64'
	assert_line 'probe probe/send_to__latency__out r4096:probe/send_to__latency__out send_to+0 retval=$retval:x64 __sp=$stack:u64'
	assert_line 'synthetic synthetic/send_to__latency send_to__latency s32 flags; u64 retval; u64 ns'
	assert_line 'trigger synthetic/send_to__latency hist:keys=ns.log2:size=128'
	assert_equal "$(site 'send_to%latency $params peer->history' '[.args[] | select(.read).name]')" \
		'["peer","flags","pid","comm","ns_1","ns"]'
	run -0 dbgidx probe --json --table-size 1000 send_to%latency
	assert_contains "$output" ':size=1024:'
	refused note%latency 'only inlined'
}

@test "a format that cannot carry them names one that can" {
	local spec format
	for spec in 'send_to if pid == 1' 'send_to do stack' send_to%latency; do
		for format in kprobe bootconfig; do
			run --separate-stderr dbgidx probe --format $format knows_level "?$spec"
			assert_status 2
			assert_output ''
			assert_stderr "the $format format cannot carry"
			assert_stderr '--format script'
		done
	done
}

@test "decode shows a latency's fields as those of any probe" {
	local line='            curl-42      [001] d..1.  1.500000: send_to__latency__dbgidx_run_7: '
	line+='name=a b port=37151 small=255 peer=4096 retval=18446744073709551594 ns=1200'
	run -0 dbgidx decode -e 'send_to%latency peer->name peer->port small=flags:s8 peer $retval' <<<"$line"
	assert_matches "$output" '^1.500000 curl-42 send_to__latency [^ ]*filters.c:[0-9]+ (.*)$'
	assert_equal "${BASH_REMATCH[1]}" 'name="a b" port=8081 small=-1 peer=0x1000 retval=-EINVAL ns=1200'
}

@test "decode hides the field that is there for hist(comm)" {
	local place spec='send_to peer->name flags do stack,hist(name),hist(comm)'
	assert_contains "$(site "$spec" .definition)" ':string flags=%si:s32 __comm=$comm'
	place=$(dbgidx where send_to+0 | cut -d : -f 1)
	run -0 dbgidx decode --json -e "$spec" \
		<<<"curl-42 [001] d..1. 1.5: send_to: ($place) name=\"a\" flags=3 __comm=\"curl\""
	assert_equal "$(jq -c .fields <<<"$output")" '{"name":"a","flags":3}'
}

@test "a filter's text stays text in the script" {
	cd "$BATS_TEST_TMPDIR"
	mkdir -p sys/kernel/tracing/events/probe/send_to
	: >sys/kernel/tracing/kprobe_events
	objcopy -O binary -j '.note*' "$BATS_FILE_TMPDIR/vmlinux" sys/kernel/notes
	local text='name == "$(touch ran) `touch ran` \n %s é"'
	dbgidx probe --format script "send_to peer->name if $text do stack" >probes.sh
	for shell in 'busybox sh' dash bash; do
		: >sys/kernel/tracing/events/probe/send_to/filter
		DBGIDX_SYSFS=$PWD/sys $shell probes.sh apply
		assert_equal "$(<sys/kernel/tracing/events/probe/send_to/filter)" "$text"
		assert_equal "$(tail -n 1 sys/kernel/tracing/events/probe/send_to/trigger)" "stacktrace if $text"
	done
	[[ ! -e ran ]]
}

@test "trace refuses wrong usage before it looks at this host" {
	run -2 dbgidx trace
	assert_contains "$output" 'no spec given'
	run -2 dbgidx trace send_to -p 1 -- true
	assert_contains "$output" 'only one of -p and a command'
	run -2 dbgidx trace send_to --duration soon
	assert_contains "$output" 'a number of seconds'
}
