# shellcheck shell=bash
# Tables of verdicts on fixtures in the current folder.

# verdicts FILE [OPTION...], with rows of "SPEC OUTCOME" on standard input. The outcome is "ok",
# a reason code, or "+OFFSET" if the kernel moves the probe there.
verdicts() {
	local expected option=-k
	expected=$(cat)
	[[ $1 != *.ko ]] || option=-m
	assert_equal "$(cut -d ' ' -f 1 <<<"$expected" |
		dbgidx probe --json "$option" "./$1" "${@:2}" -f - 2>/dev/null |
		jq -r '.kernels[0].probes[] | .spec + " " + (.sites[0] // {refused: .error} |
			.refused // if .past_endbr then "+\(.offset)" else "ok" end)')" \
		"$expected"
}

# reasons KERNEL, with rows of "PLACE OUTCOME": the same from `check`.
reasons() {
	local expected
	expected=$(cat)
	assert_equal "$(awk '{ print "p:e" NR, $1 }' <<<"$expected" | dbgidx check -k "./$1" - 2>/dev/null |
		awk -F '\t' '{ sub(/^[^ ]* /, "", $2); sub(/:.*/, "", $3); print $2, $1 == "ok" ? "ok" : $3 }')" \
		"$expected"
}
