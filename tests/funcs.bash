# shellcheck shell=bash
# What tests/cli/funcs.bats and tests/kernel/funcs.bats both hold `funcs` to.

# assert_funcs_agrees_with_probe [OPTION...]: leaves the names in the files `listed` and `refused`.
assert_funcs_agrees_with_probe() {
	dbgidx funcs "$@" | LC_ALL=C sort >listed
	dbgidx funcs --all "$@" | LC_ALL=C sort | LC_ALL=C comm -13 listed - >refused
	[[ -s listed ]] || fail "funcs lists nothing"

	# probe exits with 1 if any spec gives no line.
	dbgidx probe "$@" -f listed >/dev/null 2>errors ||
		fail "a listed name gave no line:" "$(grep -E ': ([0-9]+) of \1 sites? ' errors | head)" \
			"$(grep -vE ' of [0-9]+ sites? ' errors | head)"

	# A refused name has sites, and the kernel accepts none of them.
	dbgidx probe "$@" -f refused --json >verdicts 2>/dev/null || (($? == 1))
	assert_equal "$(grep -oE '"status": "[a-z]+"' verdicts | sort | uniq -c | xargs)" \
		"$([[ ! -s refused ]] || echo "$(wc -l <refused) status: refused")"
}
