#!/bin/sh
# Kernel probes, made by dbgidx for the builds in the table at the end of this file.
# On any other build it changes nothing, and fails.

usage() {
	cat <<END
usage: sh $0 [apply|add|remove|status|print]

  apply    add the probes and enable them (the default)
  add      add them, and leave them disabled
  remove   take them away, and no others
  status   show which of them the kernel has, and any hits that they missed
  print    print the definitions for this host
END
}

set -u
export LC_ALL=C
sys=${DBGIDX_SYSFS:-/sys}
tab=$(printf '\t')

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() {
	say "$@"
	exit 1
}
lines() { [ -z "$1" ] || printf '%s\n' "$1"; }
tag() { sed "s/^/$1$tab/"; }
# pick TAG ROWS: the rows that have this tag, without it.
pick() { lines "$2" | sed -n "s/^$1$tab//p"; }
events_of() { lines "$1" | awk '{ sub(/^[^:]*:/, "", $1) } !seen[$1]++ { print $1 }'; }

# --- Which builds are running -------------------------------------------------------------------

# The GNU build-id among a file's ELF notes. Each is the sizes of its name and its content, its
# type, then the two, padded to 4 bytes.
build_id_in() {
	[ -f "$1" ] && od -An -v -tu1 <"$1" | awk '
		function word(at) {
			if (big_endian)
				return ((b[at] * 256 + b[at + 1]) * 256 + b[at + 2]) * 256 + b[at + 3]
			return ((b[at + 3] * 256 + b[at + 2]) * 256 + b[at + 1]) * 256 + b[at]
		}
		function padded(size) { return int((size + 3) / 4) * 4 }
		{ for (i = 1; i <= NF; i++) b[count++] = $i + 0 }
		END {
			big_endian = b[0] == 0 && b[3] != 0
			for (at = 0; at + 12 <= count; at = content + padded(size)) {
				content = at + 12 + padded(word(at))
				size = word(at + 4)
				name = b[at + 12] " " b[at + 13] " " b[at + 14] " " b[at + 15]
				if (word(at) != 4 || word(at + 8) != 3 || name != "71 78 85 0")
					continue
				for (i = content; i < content + size && i < count; i++)
					printf "%02x", b[i]
				exit
			}
		}'
}

module_build_id() {
	for notes in "$1"/notes/.note.gnu.build-id "$1"/notes/.[!.]* "$1"/notes/*; do
		id=$(build_id_in "$notes")
		[ -z "$id" ] || break
	done
	echo "${id:-unreadable}"
}

# The table's rows for this kernel. One that was known only by its modules has "-" for a build-id:
# its release selects it, and the modules' build-ids guard every line.
kernel_rows() {
	table | RELEASE=$(uname -r) ARCH=$(uname -m) awk -F '\t' -v id="$1" '
		$1 == "kernel" {
			exact = $2 == id ""
			loose = $2 == "-" && $3 == ENVIRON["RELEASE"] "" && $4 == ENVIRON["ARCH"]
			found = found || exact
			loose_count += loose
		}
		exact { print }
		loose && loose_count == 1 { spare[++count] = $0 }
		END { for (i = 1; !found && i <= count; i++) print spare[i] }'
}

identify_host() {
	[ -r "$sys/kernel/notes" ] || die "cannot read $sys/kernel/notes, so the kernel's build is unknown"
	kernel_id=$(build_id_in "$sys/kernel/notes")
	rows=$(kernel_rows "${kernel_id:-none}")
	if [ -z "$rows" ]; then
		say "unknown kernel build ${kernel_id:-without a build-id} ($(uname -r)); nothing was changed"
		say "this script was made for:"
		pick kernel "$(table)" | tag '' >&2
		exit 1
	fi
	loaded=$(pick module "$rows" | cut -f 2 | sort -u | while IFS= read -r name; do
		[ ! -d "$sys/module/$name" ] ||
			printf 'loaded\t%s\t%s\n' "$(module_build_id "$sys/module/$name")" "$name"
	done)
}

find_tracefs() {
	for tracefs in "$sys/kernel/tracing" "$sys/kernel/debug/tracing"; do
		[ ! -r "$tracefs/kprobe_events" ] || return 0
	done
	die "cannot read kprobe_events: run this as root, after 'mount -t tracefs tracefs $sys/kernel/tracing'"
}

# --- What there is to do ------------------------------------------------------------------------

# survey PRESENT: compares the table with the modules that are loaded and with PRESENT, the text
# of kprobe_events. A probe is this script's own if the table has that very line. Sets $survey to
# rows with these tags:
#   wanted, missing   definitions for this host; those of them that the kernel lacks
#   own, stale        the kernel's lines that are ours; those made for another build of a module,
#                     or with another maxactive than the table sets
#   foreign           someone else's lines in an event that we want
#   note, fault       messages
survey() {
	survey=$({ lines "$loaded" && lines "$rows" && lines "$1" | tag present; } | awk -F '\t' '
		# A line without what the kernel changes when it lists one.
		function key_of(line,    word, count, i, key) {
			count = split(line, word, " ")
			sub(/^r[0-9]+:/, "r:", word[1])
			sub(/\+0$/, "", word[2])
			for (i = 1; i <= count; i++) {
				if (word[i] ~ /:%p[dD]$/ || word[i] ~ /=\+0x0\(\+0x.*:string$/)
					sub(/=.*/, "", word[i])
				key = key " " word[i]
			}
			return key
		}
		function event_of(line) {
			sub(/ .*/, "", line)
			return substr(line, index(line, ":") + 1)
		}
		function maxactive_of(line) { return substr(line, 2, index(line, ":") - 2) }
		function tell(kind, text) { if (!told[text]++) print kind "\t" text }
		# "wanted", "idle" while a module is not there to check, or "wrong" for its build.
		function judge(guards,    guard, count, i, kind, id, name, why) {
			count = guards == "-" ? 0 : split(guards, guard, ",")
			for (i = 1; i <= count; i++) {
				kind = substr(guard[i], 1, 1)
				id = substr(guard[i], 2)
				name = module[id]
				if (!(name in running)) {
					if (kind == "=")
						why = name
				} else if ((running[name] == id) == (kind == "!")) {
					return "wrong"
				} else if (kind == "<") {
					tell("note", "module " name " is loaded already: skipping its init code")
					return "idle"
				}
			}
			if (why == "")
				return "wanted"
			absent[why] = 1
			return "idle"
		}
		$1 == "loaded" { running[$3] = $2 "" }
		$1 == "module" { module[$2] = $3 }
		$1 == "spec" && $3 == "required" { required[++specs] = $2; text[$2] = $4 (NF > 4 ? " (" $5 ")" : "") }
		$1 == "probe" {
			state = judge($3)
			key = key_of($4)
			if (state != "wrong")
				served[$2] = 1
			if (state == "wanted" && states[key] != "wanted") {
				wanted[++count] = $4
				maxactive[key] = maxactive_of($4)
				wanted_events[event_of($4)] = 1
				if (match($3, /\?[0-9a-f]+/))
					expected[module[substr($3, RSTART + 1, RLENGTH - 1)]] = 1
			}
			if (states[key] != "wanted" && (states[key] != "idle" || state != "wrong"))
				states[key] = state
		}
		$1 == "present" {
			key = key_of($2)
			differs = maxactive[key] != "" && maxactive[key] != maxactive_of($2)
			if (!differs)
				present[key] = 1
			if (key in states)
				print "own\t" $2 (states[key] == "wrong" || differs ? "\nstale\t" $2 : "")
			else if (event_of($2) in wanted_events)
				print "foreign\t" $2
		}
		END {
			for (i = 1; i <= count; i++)
				print "wanted\t" wanted[i] (key_of(wanted[i]) in present ? "" : "\nmissing\t" wanted[i])
			for (name in absent)
				if (!(name in expected))
					tell("note", "module " name " is not loaded: skipping its probes")
			for (name in running)
				if (module[running[name]] != name && ++unknown)
					tell("fault", "unknown build " running[name] " of module " name)
			for (i = 1; i <= specs && !unknown; i++)
				if (!served[required[i]])
					tell("fault", "no site on this kernel for: " text[required[i]])
		}') || die "awk failed"
}

read_probes() { present=$(cat "$tracefs/kprobe_events") || die "cannot read kprobe_events"; }

# Passes the survey's messages on, and fails if one is a fault.
tell() {
	faults=$(pick fault "$survey")
	{ pick note "$survey" | sort && lines "$faults"; } | while IFS= read -r message; do
		say "$message"
	done
	[ -z "$faults" ]
}

# --- Changing the kernel ------------------------------------------------------------------------

# Always append: opening kprobe_events with > would delete everyone's probes.
write_line() { printf '%s\n' "$1" >>"$tracefs/kprobe_events"; }

# The loop is not in a pipeline, because a trap would have to wait for the end of that.
add_lines() {
	while IFS= read -r line; do
		[ -z "$line" ] || write_line "$line" || {
			say "the kernel refused: $line"
			return 1
		}
	done <<END
$1
END
}

# cut_words COMMAND LAST: a removal, with its words from the place to the LASTth cut to 63 bytes.
cut_words() {
	lines "$1" | awk -v last="$2" '{ for (i = 2; i <= NF && i <= last; i++) $i = substr($i, 1, 63) } 1'
}

# Kernels before 7.3 match only a place that is cut short, and 5.10 only such arguments.
write_removals() {
	while IFS= read -r line; do
		write_line "$line" 2>/dev/null || write_line "$(cut_words "$line" 2)" 2>/dev/null ||
			write_line "$(cut_words "$line" 130)" || say "the kernel refused: $line"
	done
}

is_enabled() {
	[ -f "$tracefs/events/$1/enable" ] && read -r state <"$tracefs/events/$1/enable" &&
		[ "${state%\*}" = 1 ]
}
switch() { echo "$2" >"$tracefs/events/$1/enable"; }

# removals LINES: the commands that delete these of the kernel's lines. Each says no more than it
# must, as kernels differ in how much of a long place or argument they compare.
removals() {
	{ lines "$1" | tag go && lines "$present" | tag present; } | awk -F '\t' '
		{
			split($2, word, " ")
			event = substr(word[1], index(word[1], ":") + 1)
			place = event " " substr(word[2], 1, 63)
		}
		$1 == "go" {
			going[$2] = 1
			events[++count] = event
			places[count] = place
			whole_places[count] = event " " word[2]
			arguments[count] = substr($2, length(word[1] " " word[2]) + 1)
		}
		$1 == "present" && !($2 in going) { stays[event] = stays[place] = 1 }
		END {
			for (i = 1; i <= count; i++) {
				command = events[i]
				if (events[i] in stays)
					command = whole_places[i] (places[i] in stays ? arguments[i] : "")
				if (!done[command]++)
					print "-:" command
			}
		}'
}

# take_away LINES: an event must be off to lose a line, so one that lives on is switched back on.
take_away() {
	paused=
	for event in $(events_of "$1"); do
		if is_enabled "$event"; then
			switch "$event" 0 && paused="$paused $event"
		fi
	done
	removals "$1" | write_removals
	for event in $paused; do
		[ ! -d "$tracefs/events/$event" ] || switch "$event" 1
	done
	read_probes
	survey "$present"
}

# Undoes install_probes: $kept has the lines that were there before it, $switched its events.
roll_back() {
	trap '' HUP INT TERM
	for event in $switched; do
		switch "$event" 0
	done
	read_probes
	survey "$present"
	take_away "$({ lines "$kept" | tag kept && lines "$survey"; } |
		awk -F '\t' '$1 == "kept" { kept[$2] = 1 } $1 == "own" && !($2 in kept) { print $2 }')"
	[ "$(pick own "$survey")" = "$kept" ] || die "could not roll back: run 'sh $0 remove'"
	die "rolled back"
}

install_probes() {
	tell || die "nothing was changed"
	foreign=$(pick foreign "$survey")
	if [ -n "$foreign" ]; then
		say "other probes have the names of this script's events:"
		lines "$foreign" | tag '' >&2
		die "nothing was changed; remove them, or make the script with another --group"
	fi
	stale=$(pick stale "$survey")
	[ -z "$stale" ] || take_away "$stale"
	[ -z "$(pick stale "$survey")" ] ||
		die "cannot remove the probes for an earlier build of a module, or with another maxactive"

	kept=$(pick own "$survey")
	switched=
	trap roll_back HUP INT TERM
	add_lines "$(pick missing "$survey")" || roll_back
	[ "$1" = apply ] || return 0
	for event in $(events_of "$(pick wanted "$survey")"); do
		is_enabled "$event" && continue
		switched="$switched $event"
		switch "$event" 1 && continue
		say "cannot enable $event"
		roll_back
	done
}

remove_probes() {
	take_away "$(pick own "$survey")"
	[ -z "$(pick own "$survey")" ] || die "some probes are in use, by perf or a trace instance, and stay"
}

# Each of the kernel's lines, then its hits and its missed hits. kprobe_profile names no groups,
# but has the probes in the order of kprobe_events.
hit_counts() {
	[ -r "$tracefs/kprobe_profile" ] || return 0
	{ lines "$present" | tag present && cat "$tracefs/kprobe_profile"; } | awk '
		$1 == "present" && $2 ~ /^[pr].*:/ { line[++count] = substr($0, length($1) + 2) }
		/^ / && index(line[++row], "/" $1 " ") { print line[row] "\t" $2 "\t" $3 }'
}

# A row for each event: enabled, disabled, incomplete or absent; its name; and its counts if
# it missed any hit.
show_status() {
	{ hit_counts | tag counts && lines "$survey"; } | awk -F '\t' '
		$1 == "counts" { line_hits[$2] = $3; line_misses[$2] = $4 }
		$1 != "wanted" && $1 != "missing" && $1 != "own" { next }
		{
			event = substr($2, index($2, ":") + 1)
			sub(/ .*/, "", event)
			if (!seen[event]++)
				order[++count] = event
			has[$1, event] = 1
			kind[event] = substr($2, 1, 1)
		}
		$1 == "own" && $2 in line_hits {
			hits[event] += line_hits[$2]
			misses[event] += line_misses[$2]
		}
		END {
			for (i = 1; i <= count; i++) {
				event = order[i]
				state = !has["own", event] ? "absent" : has["missing", event] ? "incomplete" : "disabled"
				print event, kind[event], state, sprintf("%.0f %.0f", hits[event], misses[event])
			}
		}' | while read -r event kind status hits misses; do
		[ "$status" = disabled ] && is_enabled "$event" && status=enabled
		case $misses in
		0) printf '%s\t%s\n' "$status" "$event" ;;
		*) printf '%s\t%s\t%s hits, %s missed\n' "$status" "$event" "$hits" "$misses" ;;
		esac
		case $kind$misses in
		r[1-9]*) say "$event missed $misses returns; make the script with a larger --maxactive" ;;
		esac
	done
}

main() {
	action=${1:-apply}
	case $#:$action in
	[01]:apply | 1:add | 1:remove | 1:status | 1:print) ;;
	1:help | 1:-h | 1:--help) usage && exit ;;
	*)
		usage >&2
		exit 2
		;;
	esac
	identify_host
	present=
	[ "$action" = print ] || { find_tracefs && read_probes; }
	survey "$present"
	case $action in
	apply | add) install_probes "$action" ;;
	remove) remove_probes ;;
	status) show_status && tell ;;
	print) pick wanted "$survey" && tell ;;
	esac
}

# Rows of tab-separated fields:
#   kernel  BUILD-ID RELEASE ARCH     the rows below it are for this kernel
#   module  BUILD-ID NAME             a build that is known
#   spec    NUMBER required|optional TEXT [WHY IT HAS NO SITE]
#   probe   SPEC GUARDS DEFINITION
# A guard is a sign and a module's build-id: = is loaded, ? is loaded or no build is, < no build
# is loaded yet, ! is not loaded.
table() {
	cat <<'END_OF_TABLE'
@TABLE@
END_OF_TABLE
}

# Last, so that a copy that was cut short does nothing.
main "$@"
