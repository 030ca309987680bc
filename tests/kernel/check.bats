#!/usr/bin/env bats
# `check` against booted kernels, on generated definitions. CHECK_LINES and CHECK_SEED make a
# larger or a different run.
load ../lib

: "${CHECK_LINES:=400}" "${CHECK_SEED:=1}"

# generate KIND: writes the file "lines", and check's rows to "ours".
generate() {
	cd "$BATS_TEST_TMPDIR" || return
	"$BATS_TEST_DIRNAME/random_definitions.py" "$1" "${flavour##*-}" "$CHECK_LINES" \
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
	(($(grep -c ^ok ours) > CHECK_LINES / 5))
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
	diff <(sed -n 's/^run\t//p' theirs) <(cut -f 1,2 ours)
	assert_reasons duplicate event-clash unknown-event
}

@test "6.12 amd64 gives each line check's verdict and place" { agrees_alone 6.12 cloud-amd64; }
@test "6.12 arm64 gives each line check's verdict and place" { agrees_alone 6.12 cloud-arm64; }

@test "6.1 amd64 gives each line check's verdict and place, and lacks some features" {
	agrees_alone 6.1 cloud-amd64
	assert_reasons missing-feature
}

@test "6.1 arm64 gives each line check's verdict and place, and lacks some features" {
	agrees_alone 6.1 cloud-arm64
	assert_reasons missing-feature
}

@test "6.12 amd64 agrees on lines that clash, and on removals" { agrees_together 6.12 cloud-amd64; }
@test "6.12 arm64 agrees on lines that clash, and on removals" { agrees_together 6.12 cloud-arm64; }
@test "6.1 amd64 agrees on lines that clash, and on removals" { agrees_together 6.1 cloud-amd64; }
@test "6.1 arm64 agrees on lines that clash, and on removals" { agrees_together 6.1 cloud-arm64; }
