# shellcheck shell=bash
# Holds `check` to booted kernels, on generated definitions. CHECK_LINES and CHECK_SEED make a
# larger or a different run.

: "${CHECK_LINES:=400}" "${CHECK_SEED:=1}"

# generate KIND: writes the file "lines", and check's rows to "ours".
generate() {
	cd "$BATS_TEST_TMPDIR" || return
	"$ROOT/tests/kernel/random_definitions.py" "$1" "${flavour##*-}" "$CHECK_LINES" \
		"$CHECK_SEED" | sed 's/ *$//' >lines
	dbgidx check --cache "$(real_cache "$series" "$flavour")" lines >ours || (($? == 1))
}

boot() {
	"$ROOT/scripts/boot-check" "$(real_kernel "$series" "$flavour")/vmlinuz" --module dm-mod \
		"$@" || (($? == 1))
}

# Each of these reasons was given at least once, for a line that the kernel refused too.
assert_reasons() {
	for code; do
		grep -q $'\t'"$code: " ours || fail "no line was refused as $code"
	done
}

# agrees_alone SERIES FLAVOUR
agrees_alone() {
	local series=$1 flavour=$2
	generate alone
	boot lines >theirs
	verdicts() { sed 's/^pending/ok/' "$1" | awk -F '\t' '{ print $1, $2, ($1 == "ok" ? $3 : "") }'; }
	diff <(verdicts theirs) <(verdicts ours)
	(($(grep -c ^ok ours) > CHECK_LINES / ${ACCEPTS_ONE_IN:-5}))
	assert_reasons syntax bad-event-name bad-field-name unknown-symbol bad-argument bad-type \
		too-long bad-register
}

# agrees_together SERIES FLAVOUR
agrees_together() {
	local series=$1 flavour=$2
	generate together
	# shellcheck disable=SC2016 # the guest expands it
	boot /dev/null --file lines --run 'while IFS= read -r line; do
		printf "%s\n" "$line" 2>/dev/null >>/sys/kernel/tracing/kprobe_events && say=ok || say=refused
		printf "%s\t%s\n" $say "$line"
	done </files/lines; : >/sys/kernel/tracing/kprobe_events' >theirs
	diff <(sed -n 's/^run\t//p' theirs | sed 's/\t */\t/') <(cut -f 1,2 ours | sed 's/\t */\t/')
	assert_reasons duplicate event-clash unknown-event
}

assert_takes_new_syntax() {
	# shellcheck disable=SC2016 # it is the kernel's variable
	for text in '$current->' this_cpu_read this_cpu_ptr '(file)' '(delayed_work,work)'; do
		grep ^ok ours | grep -qF -- "$text" || fail "no line with $text was accepted"
	done
	grep -q 'too deep for this kernel' ours
}

# takes_random_specs SERIES FLAVOUR SPECS LINES: check accepts all that probe prints for so many
# specs, and a guest takes a sample of so many lines.
takes_random_specs() {
	use_kernel "$1" "$2"
	cd "$BATS_TEST_TMPDIR" || return
	"$ROOT/tests/random_specs.py" "$3" "$CHECK_SEED" -m vmlinux >specs
	dbgidx probe -m vmlinux -f specs >lines 2>/dev/null || (($? == 1))
	assert_lines_pass_check lines
	awk '!seen[$1]++' lines | shuf -n "$4" --random-source=specs >sample
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" sample >booted || fail "$(grep -v ^ok booted)"
}
