#!/usr/bin/env bats
# Source trees, and line specs that would mislead.
load ../lib

# tree FOLDER VERSION [SED]: a tree with net/drift.c, edited by SED. VERSION "" gives no Makefile.
tree() {
	local -a version
	mkdir -p "$1/net"
	sed "${3:-}" "$TESTDATA/lookup/drift.c" >"$1/net/drift.c"
	IFS=. read -ra version <<<"$2"
	[[ ! $2 ]] || printf 'VERSION = %s\nPATCHLEVEL = %s\nSUBLEVEL = %s\n' "${version[@]}" >"$1/Makefile"
}

# Two more lines in connects(), and one in plain().
UPGRADE='s/^\tconsume(10);/&\n\tconsume(11);\n\tconsume(12);/; s/^\tconsume(40);/\tconsume(39);\n&/'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	tree old 6.12.5
	tree new 7.3.1 "$UPGRADE"
	(cd old && fixture_kernel ../vmlinux-old --release 6.12.5-amd64 net/drift.c lookup/tails.c)
	(cd new && fixture_kernel ../vmlinux-new --release 7.3.1-amd64 net/drift.c)
	dbgidx add vmlinux-old vmlinux-new
}

setup() {
	OLD=$BATS_FILE_TMPDIR/old NEW=$BATS_FILE_TMPDIR/new
	cd "$BATS_TEST_TMPDIR" || return
}

places() { dbgidx probe "$@" | cut -d' ' -f2; }

# accepts OPTION...: the pattern finds its line on the old kernel, with no note.
accepts() {
	run -0 --separate-stderr dbgidx probe -k 6.12 "$@" 'connects;queue(*'
	assert_equal "${output#* }$stderr" "$(places -k 6.12 connects:5)"
}

# refuses MESSAGE OPTION...
refuses() {
	run -1 --separate-stderr dbgidx probe -k 6.12 "${@:2}" 'connects;queue(*'
	assert_output ""
	assert_stderr "$1"
	assert_stderr "give -s the source that 6.12.5-amd64 was built from"
}

@test "a tree of another series is refused, even for a file that is the same" {
	refuses "is the source of Linux 7.3.1, and this kernel is 6.12.5" -s "$NEW"
	tree same 6.13.5
	refuses "Linux 6.13.5" -s same
	refuses "Linux 6.13.5" -s same/net
	run -1 dbgidx lines -k 6.12 -s same connects
	refute_contains "$output" "queue("
	run -1 dbgidx vars -k 6.12 -s same 'connects;queue(*'
}

@test "each kernel takes its own tree, in any order" {
	local order
	for order in "$OLD $NEW" "$NEW $OLD"; do
		run -0 dbgidx probe --strict --all-kernels --json -s "${order% *}" -s "${order#* }" 'connects;queue(*'
		assert_equal "$(jq -c '[.kernels[].probes[0].sites[].line]' <<<"$output")" \
			"[$(grep -hn '^.queue(' "$OLD/net/drift.c" "$NEW/net/drift.c" | cut -d: -f1 | paste -sd,)]"
		run -0 dbgidx lines --all-kernels -s "${order% *}" -s "${order#* }" connects
		assert_equal "$(awk '/queue/ { print $1 }' <<<"$output" | xargs)" "5 7"
	done
}

@test "without a version, the lines of the file decide" {
	tree right ""
	tree wrong "" "$UPGRADE"
	accepts -s right
	accepts -s wrong -s right
	refuses "plain is on line 34, and the debug info has it on line 32" -s wrong
	tree last "" 's/^\tconsume(40);/\n&/'
	refuses "line 34 is blank or a comment" -s last
	tree short "" 35q
	refuses "it has only 35 lines" -s short
	yes text | head -n 99 >wrong/net/drift.c
	refuses "where the debug info has it" -s wrong
}

@test "a patched tree is refused though its version is right" {
	tree patched 6.12.5 '1s/^/\n/'
	refuses "is not the net/drift.c that was compiled" -s patched
}

@test "another point release serves only for a file whose lines agree, and with a warning" {
	tree near 6.12.6
	run -0 dbgidx probe -k 6.12 -s near 'connects;queue(*'
	assert_contains "$output" "only the line numbers of net/drift.c could be checked"
	accepts -s near -s "$OLD"
	tree near 6.12.6 "$UPGRADE"
	refuses "Linux 6.12.6, and this kernel is 6.12.5: its net/drift.c differs" -s near
}

@test "two trees that differ and both fit get a warning" {
	tree one ""
	tree two "" 's/consume(20)/consume(21)/'
	run -0 dbgidx probe -k 6.12 -s one -s two 'connects;queue(*'
	assert_contains "$output" "differ, and both fit"
}

@test "CRLF, and a Makefile that is not a kernel's, change nothing" {
	tree dos 6.12.5 's/$/\r/'
	sed -i 's/$/\r/' dos/Makefile
	accepts -s dos
	printf 'VERSION = 2\nobj-m := drift.o\n' >dos/Makefile
	accepts -s dos
}

@test "the banner gives the version of a kernel with an ABI name" {
	local banner='Linux version 6.1.0-59-amd64 (a@b) (gcc 6.1.9) #1 SMP Debian 6.1.195-1'
	fresh_cache
	tree right 6.1.195
	tree near 6.1.0
	printf 'const char linux_banner[] = "%s\\n";\n' "$banner" >banner.c
	(cd right && fixture_kernel ../vmlinux --release 6.1.0-59-amd64 -Wl,--allow-multiple-definition \
		../banner.c net/drift.c)
	run -0 --separate-stderr dbgidx probe -k ./vmlinux -s right 'connects;queue(*'
	refute_contains "$stderr" warning
	run -0 dbgidx probe -k ./vmlinux -s near 'connects;queue(*'
	assert_contains "$output" "Linux 6.1.0, and this kernel is 6.1.195"
}

@test "a checksum outweighs the version" {
	fresh_cache
	tree other 5.4.0
	(cd other && fixture_kernel ../vmlinux --cc clang -gdwarf-5 net/drift.c)
	run -0 dbgidx probe -k ./vmlinux -s "$NEW" -s other 'connects;queue(*'
	refute_contains "$output" warning
}

@test "matching lines without code make a pattern partial" {
	run -1 --separate-stderr dbgidx probe -k 6.12 --strict --json -s "$OLD" 'connects;*consume(*'
	assert_equal "$(jq -r '.kernels[0].probes[0].status' <<<"$output")" partial
	assert_stderr "1 of 4 matching lines has no code, and so no probe: line 8"
	run -0 dbgidx probe -k 6.12 -s "$OLD" 'drift.c;consume(3*'
	assert_contains "$output" "1 of 2 matching lines has no code, and so no probe: line 27"
	run -1 dbgidx probe -k 6.12 -s "$OLD" 'connects;consume(35);'
	assert_contains "$output" "1 of 1 matching line has no code"
	run -0 dbgidx probe -k 6.12 --strict -s "$OLD" 'plain;*'
}

line_of() { grep -nF -m1 -- "$1" "$TESTDATA/lookup/tails.c" | cut -d: -f1; }

@test "a site in a merged tail names the lines that it also fires for" {
	local vanishes survives first
	vanishes=$(line_of vanishes) survives=$(line_of survives) first=$(line_of 'int binds')
	run -1 dbgidx probe -k 6.12 "tails.c:$vanishes"
	run -0 dbgidx probe -k 6.12 "tails.c:$survives"
	assert_contains "$output" "also reached from lines $vanishes-"
	run -1 dbgidx probe -k 6.12 --strict "binds:$((survives - first))"
	assert_contains "$output" "also reached from lines $((vanishes - first))-"
	run -1 dbgidx diff --strict 6.12 6.12 "tails.c:$survives"
	assert_contains "$output" "also reached from"
}

@test "the line after an if, a label and a loop's head are no merged tails" {
	local flags
	fresh_cache
	for flags in -O1 -O2 -Os "--arch arm64" "--cc clang"; do
		# shellcheck disable=SC2086 # Several words.
		fixture_kernel vmlinux $flags lookup/tails.c
		dbgidx lines -k ./vmlinux joins | awk '!/^</ { print "?joins:" $1 }' >specs
		(($(wc -l <specs) > 12))
		run -0 dbgidx probe -k ./vmlinux -f specs
		refute_contains "$output" "also reached"
	done
}

# changes SPEC [OPTION...]: the details of the `statement` rows.
changes() { dbgidx diff 6.12 7.3 "$@" | awk -F'\t' '$3 == "statement" { print $4 }'; }

@test "diff finds a line's statement by what it and its neighbours inline" {
	assert_equal "$(changes connects:5)" \
		"line 5 is another statement (was queue(), now prepare()); the old one is at connects:7"
	assert_contains "$(changes connects:4)" "the old one is at connects:6"
	assert_contains "$(changes drift.c:24)" "the old one is at net/drift.c:26"
	assert_contains "$(changes plain:4)" "the old one is at plain:5"
	assert_equal "$(changes connects:0 prepare:2 drift.c:6)" ""
}

@test "diff compares the text when it has both trees" {
	assert_equal "$(changes -s "$NEW" -s "$OLD" plain:2 connects:2)" \
		"line 2 is another statement (was 'consume(40);', now 'consume(39);'); the old one is at plain:3"
	run -0 dbgidx diff 6.12 7.3 -s "$OLD" connects:5
	assert_contains "$output" "compared without their text"
	assert_contains "$output" "connects:7"
	run -0 dbgidx diff --strict 6.12 7.3 -s "$OLD" -s "$NEW" 'connects;queue(*'
}

@test "diff --strict fails for another statement, and for a spec that works nowhere" {
	run -0 dbgidx diff 6.12 7.3 connects:5 mistyped
	run -1 dbgidx diff --strict 6.12 7.3 connects:5
	run -1 dbgidx diff --strict 6.12 7.3 mistyped
	run -0 dbgidx diff --strict 6.12 7.3 '?mistyped' connects prepare:2
}

@test "probe warns of a line that is another statement on one of its kernels" {
	run -1 --separate-stderr dbgidx probe --all-kernels --json --strict connects:5 prepare:2
	assert_equal "$(jq -r '.kernels[].probes[].status' <<<"$output" | xargs)" "ok ok partial ok"
	assert_stderr "compared with 6.12.5-amd64, line 5 is another statement"
}

@test "lines says which of its lines the kernel refuses" {
	fresh_cache
	fixture_kernel vmlinux -DUPGRADED upgrade.c
	run -0 --separate-stderr dbgidx lines -k ./vmlinux becomes_init_code
	assert_stderr "none of these lines can be probed: in .init.text"
	run -0 --separate-stderr dbgidx lines -k ./vmlinux --json becomes_init_code caller
	assert_equal "$(jq -c '[.kernels[0].listings[] | [.lines[].refused] | unique]' <<<"$output")" \
		'[["init-code"],[null]]'
}
