# shellcheck shell=bash
# Helpers for the tests that compare verdicts with a booted kernel, which use_kernel has chosen.
# shellcheck disable=SC2154 # bats sets $output.

boot() { "$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" "$@"; }

# "CODE DEFINITION" for each refused site of these specs.
refused_sites() {
	dbgidx probe --json "$@" 2>/dev/null |
		jq -r '.kernels[0].probes[].sites[] | select(.refused) | "\(.refused) \(.definition)"'
}

# refused_offsets p|r FUNCTION...: the same for each of their first 400 offsets.
refused_offsets() {
	for name in "${@:2}"; do seq -f "$name+%g" 0 400; done |
		awk -v kind="$1" '{ print kind ":e" NR, $0 }' |
		{ dbgidx check - || true; } 2>/dev/null |
		awk -F '\t' '$1 == "refused" { sub(/:.*/, "", $3); print $3, $2 }'
}

# really_refused "CODE..." [BOOT_OPTION...]: standard input has each code, and the kernel refuses
# the first few lines of every code in it.
really_refused() {
	awk '++seen[$1] <= 8' >sample
	for code in $1; do
		grep -q "^$code " sample || fail "no line is refused as $code"
	done
	cut -d ' ' -f 2- sample >lines
	run boot lines "${@:2}"
	assert_equal "$(cut -f 1,2 <<<"$output")" "$(sed 's/^/refused\t/' lines)"
}

# moves_cross_no_branch OBJDUMP: also writes every site of vmlinux to sites.json, one a line.
moves_cross_no_branch() {
	dbgidx probe -m vmlinux --json '*' >sites.json 2>/dev/null
	run python3 -B "$ROOT/tests/oracle/check_moves.py" "$1" "$KERNEL/vmlinux" <sites.json
	assert_matches "$output" '^[0-9]{4,}$'
}

# patched_at_most_one_in COUNT: some hosts accept a patched-at-boot site, so the comparisons with
# booted kernels cannot notice that too many sites get this reason.
patched_at_most_one_in() {
	local patched sites
	patched=$(grep -c '"patched-at-boot"' sites.json || true) sites=$(grep -c '"refused"' sites.json)
	((sites > 100000 && patched * $1 <= sites)) || fail "$patched of $sites are patched-at-boot"
}
