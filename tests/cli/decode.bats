#!/usr/bin/env bats
# `decode`, on text in the kernel's format. tests/kernel/decode.bats has a booted kernel's own.
# shellcheck disable=SC2016 # $retval is for dbgidx.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel old --release 6.1.0 types/kernel.c
	fixture_kernel new --release 6.12.0 -DNEWER types/kernel.c
	dbgidx add old new
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	PLACE=$(dbgidx where -k 6.1 send_to+0 | cut -d : -f 1)
}

context() { printf '%16s-%-7d [001] d..1.  %s: ' "${COMM:-curl}" "${PID:-42}" 12.000345; }
# hit FIELDS: a line for send_to. Backslash escapes in FIELDS are expanded.
hit() { context && printf 'send_to: (%s) %b\n' "$PLACE" "$1"; }
# shown ARGUMENTS FIELDS [OPTION...]: what follows the source line.
shown() { hit "$2" | dbgidx decode -k 6.1 -e "send_to $1" "${@:3}" | cut -d ' ' -f 5-; }
json_fields() { hit "$2" | dbgidx decode -k 6.1 -e "send_to $1" --json | jq -c .fields; }
recorded() { dbgidx probe -k 6.1 "send_to $1" | cut -d ' ' -f 3-; }

@test "an event is one line: time, task, event, source line and fields" {
	run -0 dbgidx decode -k 6.1 -e 'send_to flags peer' <(hit 'flags=-5 peer=0xffff0000')
	assert_matches "$output" '^12.000345 curl-42 send_to [^ ]*kernel.c:[0-9]+ flags=-5 peer=0xffff0000$'
	run -0 dbgidx decode -k 6.1 -e 'send_to flags peer' <(hit 'flags=-5 peer=0xffff0000') --json
	assert_equal "$(jq -c '[.time, .comm, .pid, .cpu, .event, .symbol, .fields]' <<<"$output")" \
		'[12.000345,"curl",42,1,"send_to","send_to",{"flags":-5,"peer":"0xffff0000"}]'
}

@test "the types for display are recorded as plain numbers" {
	assert_equal "$(recorded 'peer->address:ipv4 peer->address6:ipv6 flags:be16 e=flags:errno peer:errno')" \
		'address=+4(%di):u32 address6=+8(%di):x64[2] flags=%r8:u16 e=%r8:s32 peer=%di:x64'
	assert_equal "$(recorded 'a=+4(%di):ipv4 b=+8(%di):ipv6 c=%ax:errno d=+0(%di):be16[2]')" \
		'a=+4(%di):u32 b=+8(%di):x64[2] c=%ax:s32 d=+0(%di):u16[2]'
	local argument
	for argument in 'peer->port:ipv4' peer:be32 'peer->address:ipv6' 'peer->tries:be16' 'peer:ipv6[2]'; do
		run -1 dbgidx probe -k 6.1 "send_to $argument"
	done
}

@test "addresses, ports and errors are shown as people write them" {
	assert_equal "$(shown 'peer->address:ipv4 peer->address6:ipv6 peer->port raw=peer->port:u16' \
		'address=50463103 address6={0xb80d0120,0x100000000000000} port=37151 raw=37151')" \
		'address=127.1.2.3 address6=2001:db8::1 port=8081 raw=37151'
	assert_equal "$(shown 'a=flags:errno b=flags:errno c=flags:errno d=flags:errno' \
		'a=-22 b=-512 c=-4000 d=-4096')" 'a=-EINVAL b=-ERESTARTSYS c=-4000 d=-4096'
	assert_equal "$(json_fields 'p=+0(%di):be16[2] peer->address' 'p={256,37151} address=16777216')" \
		'{"p":[1,8081],"address":1}'
}

@test "each error number has the name that Linux's headers give it" {
	local name number expected='' arguments='' values=''
	while read -r _ name number _; do
		arguments+=" e$number=flags:errno" values+=" e$number=-$number" expected+=" e$number=-$name"
		((number % 64 && number != 133)) && continue
		assert_equal "$(shown "$arguments" "${values# }")" "${expected# }"
		expected='' arguments='' values=''
	done < <(grep -hE '^#define\s+E\w+\s+[0-9]' /usr/include/asm-generic/errno{-base,}.h)
}

@test "a result is an error by its type" {
	local text
	text=$(context && echo 'find_peer__return: (caller+0x1/0x9 [mod] <- find_peer) retval=0xfffffffffffffffe'
		context && echo "find_peer__return: ([unknown/kretprobe'd] <- find_peer) retval=0xffff0000fffffffe")
	assert_equal "$(dbgidx decode -k 6.1 -e 'find_peer%return $retval' <<<"$text" | cut -d ' ' -f 5 | xargs)" \
		'retval=-ENOENT retval=0xffff0000fffffffe'
}

@test "an enum is shown by the constants of the kernel that the text names" {
	local spec='send_to peer->last[0].slot verdict' kernel
	for kernel in old:SLOT_LAST new:SLOT_ADDED; do
		PLACE=$(dbgidx where -k "./${kernel%:*}" send_to+0 | cut -d : -f 1)
		{ echo "# dbgidx: kernel $(build_id "${kernel%:*}")" && hit 'slot=2 verdict=-2' &&
			hit 'slot=9 verdict=0'; } >"$BATS_TEST_TMPDIR/trace"
		assert_equal "$(dbgidx decode -e "$spec" "$BATS_TEST_TMPDIR/trace" | cut -d ' ' -f 5- | xargs)" \
			"slot=${kernel#*:} verdict=VERDICT_DROP slot=9 verdict=VERDICT_PASS"
	done
	run -1 --separate-stderr dbgidx decode -k 6.1 -e "$spec" "$BATS_TEST_TMPDIR/trace"
	assert_stderr "the trace is from the kernel with build-id $(build_id new)"
}

@test "a pointer to a function is named if the text says where the kernel was loaded" {
	local text address
	text=$(printf %x $(($(symbol_address old _text) + 0x2000000)))
	address=$(printf 0x%x $(($(symbol_address old find_peer) + 0x2000000)))
	assert_equal "$(shown 'peer->notify' "notify=$address")" "notify=$address"
	run -0 dbgidx decode -e 'send_to peer->notify' \
		<(echo "# dbgidx: kernel $(build_id old) _text $text" && hit "notify=$address")
	assert_contains "$output" ' notify=find_peer'
}

@test "a trace gives the same events however it was saved" {
	local spec='send_to peer->last[0].slot' start ending
	trace() { echo "# dbgidx: kernel $(build_id old)" && echo '# tracer: nop' && hit slot=2; }
	for start in '' '\xef\xbb\xbf' '\n\r\n' '\xef\xbb\xbf\n' '\t'; do
		run -0 dbgidx decode -e "$spec" <(printf %b "$start" && trace | sed 's/$/\r/')
		assert_matches "$output" '^12.000345 curl-42 send_to [^ ]+ slot=SLOT_LAST$'
	done
	for ending in '\r' '\r\r\n' ' \t\n'; do
		run -0 dbgidx decode -e "$spec" <(trace | awk -v ORS="$ending" 1)
		assert_matches "$output" '^12.000345 curl-42 send_to [^ ]+ slot=SLOT_LAST$'
	done
	marked() { printf '\xef\xbb\xbf' && hit slot=2; }
	run -0 dbgidx decode -k 6.1 -e "$spec" <(marked && marked)
	assert_matches "$(uniq <<<"$output")" '^12.000345 curl-42 send_to [^ ]+ slot=SLOT_LAST$'
	run -0 dbgidx decode -e "$spec" <(echo '[sudo] password for root:' && sleep 0.1 && trace)
	assert_contains "$output" slot=SLOT_LAST
	run -1 --separate-stderr dbgidx decode -k 6.12 -e "$spec" <(echo 'Last login: today' && trace)
	assert_stderr "the trace is from the kernel with build-id $(build_id old)"
	run -1 --separate-stderr dbgidx decode -k 6.1 -e "$spec" <(trace | iconv -t UTF-16)
	assert_stderr 'is UTF-16'
}

@test "in traces that were joined, each header holds for the events after it" {
	# boot KERNEL KASLR_OFFSET
	boot() {
		printf '# dbgidx: kernel %s _text %x\n' "$(build_id "$1")" $(($(symbol_address "$1" _text) + $2))
		hit "slot=2 notify=$(printf 0x%x $(($(symbol_address "$1" find_peer) + $2))) label=\"x\""
	}
	run -1 --separate-stderr dbgidx decode -e 'send_to peer->last[0].slot peer->notify label:string' \
		<(boot old 0x2000000 && boot new 0 && boot old 0x4000000)
	assert_equal "$(grep -o 'slot=[^ ]* notify=..' <<<"$output" | xargs)" \
		'slot=SLOT_LAST notify=fi slot=2 notify=0x slot=SLOT_LAST notify=fi'
	assert_stderr 'left 1 event undecoded: from another kernel than 6.1.0'

	unplaced() { boot old 0x2000000 | sed 's/ _text .*//'; }
	run -0 dbgidx decode -e 'send_to peer->last[0].slot peer->notify label:string' \
		<(boot old 0x2000000 && unplaced && boot old 0x4000000)
	assert_equal "$(grep -o 'notify=..' <<<"$output" | xargs)" 'notify=fi notify=0x notify=fi'
}

@test "a header counts after a prompt or a cut event, but not in a string" {
	local spec='send_to verdict label:string' before
	header() { echo "# dbgidx: kernel $(build_id "$1")"; }
	for before in '\033[?2004l\r' 'Password: ' "$(hit 'verdict=0 label="x')" "$(hit 'verdict=-')"; do
		run -1 --separate-stderr dbgidx decode -e "$spec" \
			<(header old && printf %b "$before" && header new && hit 'verdict=0 label="x"')
		refute_contains "$output" VERDICT
		assert_stderr 'left 1 event undecoded: from another kernel than 6.1.0'
	done
	run -0 dbgidx decode -e "$spec" <(header old && hit "verdict=0 label=\"$(header new)\"")
	assert_contains "$output" 'verdict=VERDICT_PASS label="# dbgidx: kernel '
	run -0 dbgidx decode -e "$spec" <(echo "$(header old) # web1" && hit 'verdict=0 label="x"')
	assert_contains "$output" VERDICT_PASS
}

@test "a last event without a newline is decoded, with a warning that it may be cut" {
	run -0 --separate-stderr dbgidx decode -k 6.1 -e 'send_to flags' <(hit flags=-11 | head -c -2)
	assert_contains "$output" flags=-1
	assert_stderr 'its last value may be cut short'
}

@test "an event from another build or another spec is left as it is" {
	run -1 --separate-stderr dbgidx decode -k 6.1 -e 'send_to verdict' \
		<(PLACE=send_to+0x0/0xfff hit verdict=0 && hit flags=0)
	refute_contains "$output" VERDICT
	assert_stderr 'left 2 events undecoded'
}

@test "strings stay text, and cannot change the other fields" {
	local arguments='verdict label:string flags'
	assert_equal "$(shown "$arguments" 'verdict=0 label="a\\\\ \033[2J\xc2\x9b\xff\xe2\x80\xae\xc3\xa9" flags=1')" \
		'verdict=VERDICT_PASS label="a\\\\ \x1b[2J\xc2\x9b\xff\xe2\x80\xaeé" flags=1'
	assert_equal "$(json_fields "$arguments" 'verdict=0 label="a" flags=2\nb\n => c" flags=1')" \
		'{"verdict":"VERDICT_PASS","label":"a\" flags=2\nb\n => c","flags":1}'
	assert_equal "$(json_fields "$arguments" 'verdict=0 label=(fault) flags=1')" \
		'{"verdict":"VERDICT_PASS","label":null,"flags":1}'
	assert_equal "$(json_fields 'c=peer->mark:char s=+0(%dx):string[3]' "c='\\0' s={\"a,b\",(fault),\"\"}")" \
		'{"c":"\u0000","s":["a,b",null,""]}'
	run -0 --separate-stderr shown 'label:string note:string' 'label="a" note="b" note="c"'
	assert_output 'ambiguous: "label=\"a\" note=\"b\" note=\"c\""'
	assert_stderr 'does not show where it ends'
}

@test "a task cannot pose as another by its name" {
	run -0 dbgidx decode -k 6.1 -e 'send_to flags' --json <(COMM='a-1 [0] 1: b: ' hit flags=1)
	assert_equal "$(jq -c '[.comm, .pid, .fields.flags]' <<<"$output")" '["a-1 [0] 1: b: ",42,1]'
}

@test "stacks, lost events and other lines pass through" {
	{
		printf '# tracer: nop\n# entries-in-buffer/entries-written: 4/9   #P:2\n'
		hit 'label="x"' && context && printf '<stack trace>\n => send_to\n => main\n'
		PID=7 context && printf '<stack trace>\n => idle\n'
		echo 'CPU:1 [LOST 12 EVENTS]'
		hit 'label="y"' && printf 'Hits: \033[1m3\n'
	} >"$BATS_TEST_TMPDIR/trace"
	run -0 --separate-stderr dbgidx decode -k 6.1 -e 'send_to label:string' "$BATS_TEST_TMPDIR/trace"
	assert_equal "$(grep -v ' send_to ' <<<"$output")" \
		$'\tsend_to\n\tmain\n12.000345 curl-7 stack:\n\tidle\nlost 12 events on CPU 1\nHits: \\x1b[1m3'
	assert_stderr 'lost at least 17 events'
	assert_equal "$(dbgidx decode -k 6.1 -e 'send_to label:string' "$BATS_TEST_TMPDIR/trace" --json |
		jq -c '.fields.label // .stack // .lost // (.text | length)' | xargs)" \
		'x [send_to,main] [idle] 12 y 11'
	run -0 --separate-stderr dbgidx decode -k 6.1 -e 'send_to label:string' \
		<(echo 'Last login: today' && cat "$BATS_TEST_TMPDIR/trace" "$BATS_TEST_TMPDIR/trace")
	assert_stderr 'lost at least 34 events'
}

@test "each event is printed as it comes, with the cache unlocked" {
	local line
	cp "$DBGIDX_CACHE" "$BATS_TEST_TMPDIR/cache.db"
	fresh_cache
	coproc DECODE { dbgidx decode -k 6.1 -e 'send_to label:string' 3>&-; }
	hit 'label="x"' >"$BATS_TEST_TMPDIR/line"
	cat "$BATS_TEST_TMPDIR/line" >&"${DECODE[1]}"
	read -r -t 60 line <&"${DECODE[0]}"
	assert_contains "$line" 'label="x"'
	dbgidx rm 6.12.0
	eval "exec ${DECODE[1]}>&-"
}

# bats test_tags=native
@test "memory does not grow with the trace, nor with one endless line" {
	local spec='send_to verdict label:string'
	limited() (ulimit -d 30000 && dbgidx decode -k 6.1 -e "$spec")
	assert_equal "$(yes "$(hit 'verdict=0 label="x"')" | head -n 500000 | limited | grep -c PASS)" 500000
	(($(head -c 50000000 /dev/zero | tr '\0' a | limited | wc -c) > 50000000))
}

@test "wrong usage is an error" {
	run -2 dbgidx decode -k 6.1 </dev/null
	run -2 dbgidx decode -k 6.1 -f - </dev/null
	run -2 dbgidx decode --all-kernels -e send_to </dev/null
	run -2 dbgidx decode -k 6.1 -e send_to one two
	run -1 dbgidx decode -k 6.1 -e send_to absent
	run -1 dbgidx decode -k 6.1 -e absent </dev/null
}
