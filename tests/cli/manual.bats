#!/usr/bin/env bats
# bats file_tags=native
# The manual says what the program does: no command, option or reason code is missing, or stale.
# shellcheck disable=SC2013 # These loops are over words.
load ../lib

MANUAL=$ROOT/man/dbgidx.1

# part HEADING: the source of one section or subsection.
part() { awk -v name="$1" '/^\.S[hs] / { inside = substr($0, 5) == name; next } inside' "$MANUAL"; }

options_in_manual() { grep -oE '\bFl (-[a-z-]+|[A-Za-z]\b)' | sed 's/^Fl /-/' | sort -u; }

options_in_help() {
	dbgidx "$1" --help | grep -E '^(  -|      --)' | sed -E 's/^ +//; s/  .*//; s/([^,]) .*/\1/' |
		grep -oE -- '--[a-z-]+|-[A-Za-z]\b' | sort -u
}

commands() { dbgidx --help | awk '/^  [a-z]/ { print $1 }'; }

@test "the manual has each command, in the order of --help" {
	assert_equal "$(sed -n '/^\.Sh COMMANDS/,/^\.Sh SPECS/s/^\.Ss //p' "$MANUAL")" "$(commands)"
}

@test "each command's part of the manual has its options, and no others" {
	local command common selection help shared
	common=$(part 'Every command' | options_in_manual)
	selection=$(part 'Choosing kernels and modules' | options_in_manual)
	for command in $(commands); do
		help=$(options_in_help "$command")
		shared=$common
		[[ $help != *--all-kernels* ]] || shared+=$'\n'$selection
		# diff's text mentions -k, which it does not take.
		[[ $command != diff ]] || help=$(sort -u <<<"$help"$'\n-k')
		diff <(echo "$help") <({ echo "$shared" && part "$command" | options_in_manual; } | sort -u) ||
			fail "in $command: < is only in --help, > only in the manual"
	done
}

@test "docs/refusals.md has each reason code, and no others" {
	local codes
	codes=$(tr -d '\n\t ' <"$ROOT/src/kernel/refusal.c" | grep -oP '\[REFUSED_\w+\]=\{"\K[^"]+' | sort)
	assert_contains "$codes" jump-label
	assert_equal "$(grep -oP '^\| `\K[a-z][a-z-]*' "$ROOT/docs/refusals.md" | sort)" "$codes"
}

@test "the manual has each environment variable" {
	local name
	for name in $(grep -rhoP 'getenv\("\K\w+' "$ROOT/src"); do
		part ENVIRONMENT | grep -qw "$name" || fail "the manual lacks $name"
	done
}

@test "the README lists each page of docs/, and every link between pages leads somewhere" {
	local page link
	cd "$ROOT"
	for page in docs/*.md; do
		grep -qF "]($page)" README.md || fail "the README lacks $page"
	done
	for page in README.md docs/*.md; do
		for link in $(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page"); do
			[[ -e $(dirname "$page")/$link ]] || fail "$page links to $link"
		done
	done
}

@test "every link to a heading finds it" {
	local page link target
	cd "$ROOT/docs"
	for page in *.md; do
		for link in $(grep -oP '\]\(\K[^):#]*#[^)]+' "$page"); do
			target=${link%#*}
			sed -nE 's/^#+ //p' "${target:-$page}" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\n-' |
				grep -xF -- "${link#*#}" >/dev/null || fail "$page links to $link"
		done
	done
}

@test "the index has each command, and each page that the manual names exists" {
	local word
	for word in $(commands); do
		grep -q "^| \`$word\`" "$ROOT/docs/index.md" || fail "the index lacks $word"
	done
	for word in $(grep -oE '[a-z-]+\.md' "$MANUAL"); do
		[[ -e $ROOT/docs/$word ]] || fail "the manual names $word"
	done
}
