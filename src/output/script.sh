#!/bin/sh
# Kernel probes, made by dbgidx for the builds in the table at the end of this file.
# On any other build it changes nothing, and fails.
# shellcheck disable=SC2016 # The programs of on_rows are awk.

usage() {
	cat <<END
usage: sh $0 [apply|add|remove|status|print]
       sh $0 watch [--duration SECONDS] [--system] [-p PID] [-- CMD...]

  apply    add the probes and enable them (the default)
  add      add them, and leave them disabled and without their triggers
  remove   take them away, and no others
  status   show which of them the kernel has, and any hits that they missed
  print    print the definitions for this host
  watch    print their events from a trace instance of its own, and take all away again.
           With CMD or PID it ends when that does, and traces only it and its children
           unless --system is given
END
}

# A list is lines, and is never globbed. There may be thousands, so no loop forks, appends to a
# string, or has `read` take them a byte at a time.
set -fu
newline='
'
IFS=$newline
tab=$(printf '\t')
separator=$(printf '\036')
export LC_ALL=C
sys=${DBGIDX_SYSFS:-/sys}

say() { printf '%s: %s\n' "${0##*/}" "$1" >&2; }
say_each() { for message in $1; do say "$message"; done; }
die() {
	say "$1"
	exit 1
}
lines() { printf '%s' "${1:+$1$newline}"; }
# tag TAG LINES
tag() { lines "$2" | sed "s/^/$1$tab/"; }

# on_rows PROGRAM: awk on rows of tab-separated fields, with these functions.
on_rows() {
	EVENTS=${events:-} awk -F '\t' '
		function event_of(definition,    colon) {
			colon = index(definition, ":")
			return substr(definition, colon + 1, index(definition " ", " ") - colon - 1)
		}
		# Sets text[1...] to the lines of a file of the event, and gives their count.
		function read_file(event, file, text,    path, count, line) {
			path = ENVIRON["EVENTS"] "/" event "/" file
			while ((getline line <path) > 0)
				text[++count] = line
			close(path)
			return count + 0
		}
		function first_line(event, file) { return read_file(event, file, text) ? text[1] : "" }
		function exists(event) { return first_line(event, "enable") != "" }
		function is_enabled(event) { return index(first_line(event, "enable"), "1") == 1 }
	'"$1"
}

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

module_build_id() (
	set +f
	for file in "$1"/notes/.note.gnu.build-id "$1"/notes/.[!.]* "$1"/notes/*; do
		id=$(build_id_in "$file")
		[ -z "$id" ] || break
	done
	echo "${id:-unreadable}"
)

# FIRST,LAST of the table's rows for this kernel, then its modules. One that was known only by its
# modules has "-" for a build-id: its release selects it, and the modules' build-ids guard every line.
find_kernel() {
	table | grep -n -e ^kernel -e ^module | RELEASE=$(uname -r) ARCH=$(uname -m) awk -F '\t' -v id="$1" '
		$1 ~ /kernel/ {
			first[++count] = $1 + 0
			if ($2 == id "")
				exact = count
			if (!loose && $2 == "-" && $3 == ENVIRON["RELEASE"] "" && $4 == ENVIRON["ARCH"])
				loose = count
		}
		$1 ~ /module/ && !seen[count, $3]++ { modules[count] = modules[count] "\n" $3 }
		END {
			found = exact ? exact : loose
			if (found)
				print first[found] "," (found < count ? first[found + 1] - 1 : "$") modules[found]
		}'
}

identify_host() {
	[ -r "$sys/kernel/notes" ] || die "cannot read $sys/kernel/notes, so the kernel's build is unknown"
	kernel_id=$(build_id_in "$sys/kernel/notes")
	# shellcheck disable=SC2046 # Each line is a word.
	set -- $(find_kernel "${kernel_id:-none}")
	if [ $# = 0 ]; then
		say "unknown kernel build ${kernel_id:-without a build-id} ($(uname -r)); nothing was changed"
		say "this script was made for:"
		table | sed -n "s/^kernel$tab/$tab/p" >&2
		exit 1
	fi
	span=$1
	shift
	loaded=$(for name; do
		[ ! -d "$sys/module/$name" ] ||
			printf 'loaded\t%s\t%s\n' "$(module_build_id "$sys/module/$name")" "$name"
	done)
}

kernel_rows() { table | sed -n "${span}p"; }
rows() { if [ -z "$run" ]; then kernel_rows; else rows_of_run; fi; }

find_tracefs() {
	for tracefs in "$sys/kernel/tracing" "$sys/kernel/debug/tracing"; do
		events=$tracefs/events
		[ -r "$tracefs/kprobe_events" ] || continue
		# shellcheck disable=SC2188 # Only opening it shows a lockdown.
		(<"$tracefs/kprobe_events") 2>/dev/null && return 0
		die "the kernel refuses to open kprobe_events, as it does under lockdown"
	done
	die "cannot read kprobe_events: run this as root, after 'mount -t tracefs tracefs $sys/kernel/tracing'"
}

# --- What there is to do ------------------------------------------------------------------------

# Compares the table with the modules that are loaded and with $present, the text of kprobe_events.
# A probe is this script's own if the table has that very line. Sets these lists:
#   missing, wanted_events   the definitions for this host that the kernel lacks; the events of all
#   own, own_events          the kernel's lines that are ours, and their events
#   stale                    those made for another build of a module, or with another maxactive
#   foreign                  someone else's lines in an event that we want
#   settings, owned          KIND EVENT TEXT of the wanted settings; of those whose probe the kernel has
#   notes, faults            messages
survey() {
	lists=$({ lines "$loaded" && rows && tag present "$present"; } | on_rows '
		# A line without what the kernel changes when it lists one.
		function key_of(line,    count, i) {
			count = split(line, word, " ")
			if (substr(word[2], length(word[2]) - 1) == "+0") {
				i = length(word[1] word[2])
				line = substr(line, 1, i - 1) substr(line, i + 2)
			}
			if (index(line, ":%p") || index(line, "=+0x0(+0x")) {
				split(line, word, " ")
				line = word[1]
				for (i = 2; i <= count; i++) {
					if (word[i] ~ /:%p[dD]$/ || word[i] ~ /=\+0x0\(\+0x.*:string$/)
						sub(/=.*/, "", word[i])
					line = line " " word[i]
				}
			}
			return index(line, "r") == 1 ? "r" substr(line, index(line, ":")) : line
		}
		function maxactive_of(line) { return substr(line, 2, index(line, ":") - 2) }
		function add_once(list, item) { if (!told[item]++) list[++list[0]] = item }
		# In batches, as the awk of busybox makes a system call for each print.
		function put(list,    i, batch) {
			for (i = 1; i < list[0]; i++) {
				batch = batch list[i] "\n"
				if (i % 32 == 0) {
					printf "%s", batch
					batch = ""
				}
			}
			printf "%s%s\036", batch, list[i]
		}
		# "wanted", "idle" while a module is not there to check, or "wrong" for its build.
		function judge(guards,    guard, count, i, kind, id, name, why) {
			count = split(guards, guard, ",")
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
					add_once(notes, "module " name " is loaded already: skipping its init code")
					return "idle"
				}
			}
			if (why == "")
				return "wanted"
			absent[why] = 1
			return "idle"
		}
		BEGIN {
			missing[0] = wanted_events[0] = own[0] = own_events[0] = stale[0] = foreign[0] = 0
			settings[0] = owned[0] = notes[0] = faults[0] = 0
		}
		$1 == "spec" {
			spec[++specs] = $0
			next
		}
		$1 == "probe" {
			state = $3 == "-" ? "wanted" : judge($3)
			key = key_of($4)
			if (state != "wrong")
				served[$2] = 1
			if (states[key] == "wanted")
				next
			if (state != "wrong" || states[key] != "idle")
				states[key] = state
			if (state != "wanted")
				next
			wanted[key] = $4
			keys[++count] = key
			event = event_of($4)
			if (!is_wanted[event]++)
				wanted_events[++wanted_events[0]] = event
			if (index($3, "?") && match($3, /\?[0-9a-f]+/))
				expected[module[substr($3, RSTART + 1, RLENGTH - 1)]] = 1
			next
		}
		$1 == "present" {
			line = $2
			if (index(line, "\036"))
				gsub("\036", "?", line)
			key = key_of(line)
			event = event_of(line)
			if (!(key in states)) {
				if (event in is_wanted)
					foreign[++foreign[0]] = line
				next
			}
			own[++own[0]] = line
			if (!is_own[event]++)
				own_events[++own_events[0]] = event
			maxactive = index(line, "r") == 1 ? maxactive_of(wanted[key]) : ""
			if (states[key] == "wrong" || (maxactive != "" && maxactive != maxactive_of(line)))
				stale[++stale[0]] = line
			else
				present[key] = 1
			next
		}
		$1 == "setting" {
			owner[++setting_count] = $4
			setting[setting_count] = $5 "\t" $6 "\t" $7
			if ($3 == "-" || judge($3) == "wanted")
				add_once(settings, setting[setting_count])
		}
		$1 == "loaded" { running[$3] = $2 "" }
		$1 == "module" { module[$2] = $3 }
		END {
			for (i = 1; i <= count; i++)
				if (!(keys[i] in present))
					missing[++missing[0]] = wanted[keys[i]]
			for (i = 1; i <= setting_count; i++)
				if (owner[i] in is_own && !listed[setting[i]]++)
					owned[++owned[0]] = setting[i]
			for (name in absent)
				if (!(name in expected))
					add_once(notes, "module " name " is not loaded: skipping its probes")
			for (name in running)
				if (module[running[name]] != name && ++unknown)
					add_once(faults, "unknown build " running[name] " of module " name)
			for (i = 1; i <= specs && !unknown; i++)
				if (!(i in served) && (n = split(spec[i], field, "\t")) && field[3] == "required")
					add_once(faults, "no site on this kernel for: " field[4] (n > 4 ? " (" field[5] ")" : ""))
			put(missing); put(wanted_events); put(own); put(own_events); put(stale)
			put(foreign); put(settings); put(owned); put(notes); put(faults)
			print "end"
		}') || die "awk failed"
	IFS=$separator
	# shellcheck disable=SC2086 # Each list is a word.
	set -- $lists
	IFS=$newline
	[ $# = 11 ] || die "awk failed"
	missing=$1 wanted_events=$2 own=$3 own_events=$4 stale=$5
	foreign=$6 settings=$7 owned=$8 notes=$9 faults=${10}
}

survey_kernel() {
	present=$(cat "$tracefs/kprobe_events") || die "cannot read kprobe_events"
	survey
}

# Passes the survey's messages on, and fails if one is a fault.
tell() {
	[ -z "$notes" ] || say_each "$(lines "$notes" | sort)"
	say_each "$faults"
	[ -z "$faults" ]
}

# --- Changing the kernel ------------------------------------------------------------------------

# Always append: opening kprobe_events with > would delete everyone's probes.
write_line() { printf '%s\n' "$1" >>"$tracefs/kprobe_events"; }

add_lines() {
	for line in $1; do
		write_line "$line" && continue
		say "the kernel refused: $line"
		return 1
	done
}

# cut_words COMMAND LAST: a removal, with its words from the place to the LASTth cut to 63 bytes.
cut_words() {
	lines "$1" | awk -v last="$2" '{ for (i = 2; i <= NF && i <= last; i++) $i = substr($i, 1, 63) } 1'
}

# Kernels before 7.3 match only a place that is cut short, and 5.10 only such arguments.
write_removals() {
	for line in $1; do
		write_line "$line" 2>/dev/null || write_line "$(cut_words "$line" 2)" 2>/dev/null ||
			write_line "$(cut_words "$line" 130)" || say "the kernel refused: $line"
	done
}

switch() { echo "$2" >"$events/$1/enable"; }

# settings_of KIND ROWS
settings_of() { lines "$2" | grep "^$1$tab"; }
targets_of() { lines "$1" | awk -F '\t' '!seen[$2]++ { print $2 }'; }
backwards() { awk '{ row[NR] = $0 } END { for (i = NR; i; i--) print row[i] }'; }

# The wanted filters, and the synthetic events that are not there yet.
settings_to_add() { lines "$settings" | on_rows '$1 == "filter" || ($1 == "synthetic" && !exists($2))'; }

# make_settings ROWS: for roll_back, it adds them to $making, and counts in $made those it has begun.
make_settings() {
	making=$making${1:+$1$newline}
	for row in $1; do
		kind=${row%%"$tab"*} row=${row#*"$tab"}
		event=${row%%"$tab"*} text=${row#*"$tab"}
		file=$events/$event/$kind
		[ "$kind" != synthetic ] || file=$tracefs/synthetic_events
		made=$((made + 1))
		printf '%s\n' "$text" >>"$file" && continue
		say "the kernel refused the $kind of $event: $text"
		return 1
	done
}

# Last first, because the trigger of a return refers to that of its entry.
clear_triggers() {
	for event in $(targets_of "$1" | backwards); do
		[ -f "$events/$event/trigger" ] || continue
		echo '!stacktrace' 2>/dev/null >"$events/$event/trigger"
	done
}

clear_settings() {
	[ -n "$1" ] || return 0
	clear_triggers "$1"
	for event in $(targets_of "$(settings_of filter "$1")"); do
		[ ! -f "$events/$event/filter" ] || echo 0 >"$events/$event/filter"
	done
	for event in $(targets_of "$(settings_of synthetic "$1")"); do
		[ ! -d "$events/$event" ] || { switch "$event" 0 && remove_synthetic "${event#*/}"; }
	done
}
remove_synthetic() { echo "!$1" >>"$tracefs/synthetic_events"; }

# Reads rows of triggers, and leaves out what the kernel changes when it lists one.
trigger_keys() {
	awk -F '\t' '$3 !~ /^(#|$)/ {
		sub(/ \[[a-z]*\]$/, "", $3)
		split($3, part, /[: ]/)
		size = match($3, /:size=[0-9]+/) ? substr($3, RSTART, RLENGTH) : ""
		print $2, (part[1] == "hist" ? part[2] size : part[1]), (match($3, / if /) ? substr($3, RSTART) : "")
	}' | sort
}

# Whether the events that have settings have just the wanted triggers.
has_triggers() {
	[ -z "$settings" ] ||
		[ "$(settings_of trigger "$settings" | trigger_keys)" = "$(targets_of "$settings" | on_rows '{
			count = read_file($1, "trigger", text)
			for (i = 1; i <= count; i++)
				print "trigger\t" $1 "\t" text[i]
		}' | trigger_keys)" ]
}

# The events of a spec with settings are enabled only if one says so: triggers work without that.
events_to_enable() {
	{ lines "$settings" && lines "$wanted_events"; } | on_rows '
		NF > 1 { is_set[$2] = 1 }
		(NF > 1 ? $1 == "enable" : !($1 in is_set)) && !is_enabled(event = NF > 1 ? $2 : $1) { print event }'
}

# removals LINES: the commands that delete these of the kernel's lines. Each says no more than it
# must, as kernels differ in how much of a long place or argument they compare.
removals() {
	{ tag go "$1" && tag present "$present"; } | on_rows '
		function place_of(line) {
			split(line, word, " ")
			return event_of(line) " " substr(word[2], 1, 63)
		}
		$1 == "go" { going[lines[++count] = $2] = 1 }
		$1 == "present" && !($2 in going) { stays[event_of($2)] = stays[place_of($2)] = 1 }
		END {
			for (i = 1; i <= count; i++) {
				command = event_of(lines[i])
				if (command in stays) {
					place = place_of(lines[i])
					arguments = substr(lines[i], length(word[1] " " word[2]) + 1)
					command = command " " word[2] (place in stays ? arguments : "")
				}
				if (!done[command]++)
					print "-:" command
			}
		}'
}

# take_away LINES: an event must be off to lose a line, so one that lives on is switched back on.
take_away() {
	paused=$(lines "$1" | on_rows '!seen[event = event_of($1)]++ && is_enabled(event) { print event }')
	for event in $paused; do
		switch "$event" 0
	done
	write_removals "$(removals "$1")"
	survey_kernel
	[ -z "$present" ] || for event in $paused; do
		[ ! -d "$events/$event" ] || switch "$event" 1
	done
}

# Undoes add_probes and start_probes: $kept has the lines that were there before them, and $switched
# the events that they set out to enable.
roll_back() {
	trap '' HUP INT TERM
	for event in $switched; do
		switch "$event" 0
	done
	clear_settings "$(printf '%s' "$making" | awk -v made="$made" 'NR <= made + 0')"
	survey_kernel
	take_away "$({ tag kept "$kept" && tag own "$own"; } |
		on_rows '$1 == "kept" { kept[$2] = 1 } $1 == "own" && !($2 in kept) { print $2 }')"
	[ "$own" = "$kept" ] || die "could not roll back: run 'sh $0 remove'"
	die "rolled back"
}

# A synthetic event is made after its probes and removed before them, so without them it is not ours.
foreign_synthetics() {
	[ -z "$settings" ] || { tag owned "$owned" && lines "$settings"; } | on_rows '
		$1 == "owned" { known[$3] = 1 }
		$1 == "synthetic" && !known[$2]++ && exists($2) { print $2 }'
}

# An earlier script may have had the same probes, and a filter that this one lacks.
other_filters() {
	{ settings_of filter "$settings"; tag own "$own_events" && settings_of synthetic "$settings"; } | on_rows '
		!seen[$2]++ && $1 != "filter" && (filter = first_line($2, "filter")) != "" && filter != "none" {
			print $2 " keeps a filter that is not this script\047s: " filter
		}'
}

add_probes() {
	tell || die "nothing was changed"
	foreign=$(lines "$foreign" && foreign_synthetics)
	if [ -n "$foreign" ]; then
		say "other probes have the names of this script's events:"
		tag '' "$foreign" >&2
		die "nothing was changed; remove them, or make the script with another --group"
	fi
	[ -z "$stale" ] || { clear_settings "$owned" && take_away "$stale"; }
	[ -z "$stale" ] || die "cannot remove the probes for an earlier build of a module, or with another maxactive"

	kept=$own switched='' making='' made=0
	trap roll_back HUP INT TERM
	add_lines "$missing" || roll_back
	[ -z "$settings" ] || make_settings "$(settings_to_add)" || roll_back
	[ -z "$own_events" ] || say_each "$(other_filters)"
}

# Triggers that are there already stay, and so keep their counts.
start_probes() {
	if ! has_triggers; then
		clear_triggers "$settings"
		make_settings "$(settings_of trigger "$settings")" || roll_back
	fi
	switched=$(events_to_enable)
	for event in $switched; do
		switch "$event" 1 && continue
		say "cannot enable $event"
		roll_back
	done
}

remove_probes() {
	clear_settings "$owned"
	take_away "$own"
	[ -z "$own" ] || die "some probes are in use, by perf or a trace instance, and stay"
}

# --- status and print ---------------------------------------------------------------------------

# EVENT p|r HITS MISSES of each own event that missed any hit. kprobe_profile names no groups, but has
# the probes in the order of kprobe_events.
missed_hits() {
	grep -qsv ' 0$' "$tracefs/kprobe_profile" || return 0
	{ tag own "$own" && tag present "$present" && cat "$tracefs/kprobe_profile"; } | on_rows '
		$1 == "own" { own[$2] = 1 }
		$1 == "present" && $2 ~ /^[pr][^ ]*:/ { lines[++count] = $2 }
		/^ / && split($0, word, " ") && index(line = lines[++row], "/" word[1] " ") && line in own {
			if (!((event = event_of(line)) in kind))
				order[++events] = event
			kind[event] = substr(line, 1, 1)
			hits[event] += word[2]
			misses[event] += word[3]
		}
		END {
			for (i = 1; i <= events; i++)
				if (misses[event = order[i]])
					printf "%s\t%s\t%.0f\t%.0f\n", event, kind[event], hits[event], misses[event]
		}'
}

# tell_missed ROWS KINDS: of missed_hits, for these kinds of probes.
tell_missed() {
	say_each "$(lines "$1" | awk -F '\t' -v kinds="$2" 'index(kinds, $2) {
		print $1 " missed " $4 ($2 == "r" ? " returns; make the script with a larger --maxactive" \
			: " hits, which came while another probe ran")
	}')"
}

# A full table takes no new keys. That of a return has the keys of its entry, so it is left out.
tell_dropped() {
	say_each "$(settings_of trigger "$settings" | on_rows '$3 ~ /^hist:/ && $3 !~ /^[^ ]*:onmatch\(/ && !seen[$2]++ {
		dropped = 0
		for (i = read_file($2, "hist", text); i; i--)
			if (index(text[i], "    Dropped: ") == 1)
				dropped += substr(text[i], 14)
		if (dropped)
			printf "%s dropped %.0f hits, as its table is full; make the script with a larger --table-size\n",
				substr($2, index($2, "/") + 1), dropped
	}')"
}

# A row for each event: enabled, disabled, incomplete or absent; its name; and its counts if
# it missed any hit.
show_status() {
	missed=$(missed_hits)
	{ tag missed "$missed" && tag missing "$missing" && lines "$own_events"; } | on_rows '
		# An event that only feeds a histogram is disabled, and works all the same.
		function has_histogram(event,    i) {
			for (i = read_file(event, "trigger", text); i; i--)
				if (index(text[i], "hist:") == 1)
					return 1
			return 0
		}
		NF == 1 {
			own[$1] = 1
			state = $1 in lacking ? "incomplete" : is_enabled($1) || has_histogram($1) ? "enabled" : "disabled"
			print state "\t" $1 ($1 in counts ? counts[$1] : "")
			next
		}
		$1 == "missed" { counts[$2] = "\t" $4 " hits, " $5 " missed" }
		$1 == "missing" && !lacking[event = event_of($2)]++ { order[++count] = event }
		END {
			for (i = 1; i <= count; i++)
				if (!(order[i] in own))
					print "absent\t" order[i]
		}'
	tell_missed "$missed" r
	tell_dropped
}

# The survey was of no kernel's lines, so all are missing.
print_probes() {
	lines "$missing"
	[ -z "$settings" ] || say "these definitions lack the filters and triggers that 'apply' and 'watch' add"
}

# --- watch --------------------------------------------------------------------------------------
# As in `dbgidx trace`, a run has the instance dbgidx_run_N, and groups whose names start with that.
# It holds the instance's trace_pipe open, so the kernel refuses to remove that while the run lives,
# and its free_buffer, so tracing goes off when it dies.

# Those of %latency keep the instance from being removed, or else their synthetic event for good.
clear_run_triggers() (
	set +f
	read -r state <"$1/tracing_on" && [ "$state" = 0 ] || return 1
	for file in "$1"/events/synthetic/*"__${1##*/}/trigger" \
		"$1/events/${1##*/}"*/*__out/trigger "$1/events/${1##*/}"*/*__in/trigger; do
		[ ! -f "$file" ] || true >"$file"
	done
)

# remove_run NAME: fails if that run lives, or if something of it stays.
remove_run() {
	if [ -d "$tracefs/instances/$1" ]; then
		clear_run_triggers "$tracefs/instances/$1"
		rmdir "$tracefs/instances/$1" 2>/dev/null || return 1
	fi
	failed=
	for name in $(list_synthetics | grep "__$1\$"); do
		remove_synthetic "$name" || failed=1
	done
	for event in $(grep "^[pr][0-9]*:$1[/_]" "$tracefs/kprobe_events" |
		on_rows '!seen[event = event_of($1)]++ { print event }'); do
		write_line "-:$event" || failed=1
	done
	[ -z "$failed" ]
}
list_synthetics() { [ ! -f "$tracefs/synthetic_events" ] || cut -f 1 "$tracefs/synthetic_events"; }

remove_dead_runs() {
	for dead in $({ ls "$tracefs/instances" && cat "$tracefs/kprobe_events"; } |
		sed -n 's,^\([pr][0-9]*:\)\{0\,1\}\(dbgidx_run_[0-9][0-9]*\)\([/_].*\)\{0\,1\}$,\2,p' | sort -u); do
		! remove_run "$dead" 2>/dev/null || say "removed what an earlier run left: $dead"
	done
}

# Another run may take the new instance for a dead one's, until its pipe is open.
create_instance() {
	for run in dbgidx_run_$$ dbgidx_run_1$$ dbgidx_run_2$$; do
		instance=$tracefs/instances/$run
		mkdir "$instance" 2>/dev/null || continue
		command exec 7<"$instance/trace_pipe" 5>>"$instance/free_buffer" || continue
		events=$instance/events
		echo mono >"$instance/trace_clock"
		# It starts with the options of the global buffer. Some kernels lack some of these.
		for option in noraw nohex nobin nofields noverbose nolatency-format nostacktrace \
			nouserstacktrace nosym-addr norecord-tgid noevent-fork context-info irq-info \
			record-cmd overwrite sym-offset disable_on_free; do
			echo "$option" 2>/dev/null >"$instance/trace_options"
		done
		return 0
	done
	run=
	die "cannot make a trace instance in $tracefs/instances"
}

# The table's rows with the run's names in them, and with room for the calls of each return probe.
rows_of_run() {
	kernel_rows | awk -F '\t' -v OFS='\t' -v run="$run" '
		function group_of(name) {
			if (!(name in groups))
				groups[name] = group_count++ ? run "_" group_count : run
			return groups[name]
		}
		function renamed(event,    at) {
			at = index(event, "/")
			if (event ~ /^synthetic\//)
				return event "__" run
			return group_of(substr(event, 1, at - 1)) substr(event, at)
		}
		$1 == "probe" {
			returns += $4 ~ /^r/
			at = index($4, ":")
			$4 = substr($4, 1, at) renamed(substr($4, at + 1))
		}
		$1 == "setting" {
			$4 = renamed($4)
			$6 = renamed($6)
			if ($5 == "synthetic")
				sub(/ /, "__" run " ", $7)
			if ($5 == "trigger" && $7 ~ /^[^ ]*:onmatch\(/) {
				sub(/:onmatch\([^.]*/, ":onmatch(" substr($4, 1, index($4, "/") - 1), $7)
				sub(/\.trace\([^,]*/, "&__" run, $7)
			}
		}
		{ row[NR] = $0 }
		END {
			for (room = 4096; room > 256 && room * returns > 131072;)
				room /= 2
			for (i = 1; i <= NR; i++) {
				if (row[i] ~ /^probe\t/)
					sub(/\tr:/, "\tr" room ":", row[i])
				print row[i]
			}
		}'
}

# Descriptor 6 reads a pipe that only this shell can write, so it ends even if the shell is killed.
open_lifeline() {
	{ folder=$(mktemp -d) && mkfifo "$folder/pipe"; } || die "cannot make a pipe in ${TMPDIR:-/tmp}"
	# shellcheck disable=SC2094 # They are the two ends.
	exec 9<>"$folder/pipe" 6<"$folder/pipe"
	rm -r "$folder"
}

# supervise COMMAND...: runs it in the background. The watch ends when it does, and it with the watch.
# USR2 makes the command start its system call again.
supervise() {
	{
		trap '' HUP TERM
		"$@" &
		child=$!
		{ read -r _ <&6 || kill -9 "$child"; } >/dev/null 2>&1 &
		trap 'kill -STOP "$child"; kill -CONT "$child"' USR2
		while kill -0 "$child"; do wait "$child"; done 2>/dev/null
		kill -9 $! 2>/dev/null
		kill -USR1 $$ 2>/dev/null
	} 9>&- &
}

# Its own writes would be events without end. Not cat, which may use splice, and so never see the end.
copy_events() {
	IFS=' ' read -r self _ </proc/self/stat
	! has_kernel_pids || echo "$self" 2>/dev/null >>"$instance/set_event_notrace_pid"
	exec dd bs=65536 <&7 2>/dev/null
}
await_exit() { while kill -0 "$1" 2>/dev/null; do sleep 1; done >/dev/null 5>&- 7<&-; }

# PROC_PID_INIT_INO. In any other namespace, a pid is not the one that the kernel traces by.
has_kernel_pids() { [ ! -L /proc/self/ns/pid ] || [ "$(readlink /proc/self/ns/pid)" = 'pid:[4026531836]' ]; }

# The threads of a process and of its descendants.
tasks_of() (
	set +f
	IFS=' '
	for task in /proc/"$1"/task/*; do
		[ -d "$task" ] || continue
		echo "${task##*/}"
		# shellcheck disable=SC2013 # It is one line of numbers.
		for child in $(cat "$task/children" 2>/dev/null); do
			tasks_of "$child"
		done
	done
)

buffer_count() (
	set +f
	cat "$instance"/per_cpu/*/stats | awk -F ': *' "/^($1):/"' { sum += $2 } END { printf "%.0f", sum }'
)

print_histograms() {
	settings_of trigger "$settings" | on_rows '$3 ~ /^hist:/ && $3 !~ /^hist:keys=__sp/ && !seen[$2]++ {
		print "# event: " substr($2, index($2, "/") + 1)
		count = read_file($2, "hist", text)
		for (i = 1; i <= count; i++)
			print text[i]
	}'
}

# With tracing off, a read that starts on an empty buffer gives the end, if any earlier one gave text.
end_watch() {
	trap '' HUP INT TERM USR1
	histograms=$(print_histograms)
	survey_kernel
	messages=$({ tell_missed "$(missed_hits)" pr && tell_dropped; } 2>&1)
	echo 0 >"$instance/tracing_on"
	lost=$(buffer_count 'overrun|dropped events')
	if [ "$(buffer_count 'entries|read events')" != 0 ]; then
		# A second signal gives up on a reader that is stuck.
		trap : HUP INT TERM
		kill -USR2 "$reader" 2>/dev/null
		wait "$reader"
		trap '' HUP INT TERM
	fi
	leave_nothing || exit 1
	lines "$histograms" 2>/dev/null
	lines "$messages" >&2
	[ "$lost" = 0 ] || say "$lost events were lost, as the buffer was full; narrow the specs with 'if'"
	trap - HUP INT TERM
	[ -n "$job" ] || exit 0
	if [ -z "$job_status" ]; then
		kill "$job" 2>/dev/null
		wait "$job" 2>/dev/null
		job_status=$?
	fi
	exit "$job_status"
}

leave_nothing() {
	trap '' HUP INT TERM USR1
	trap - EXIT
	IFS=$newline # A signal may have come while survey had another.
	exec 5>&- 7<&- 9>&-
	# shellcheck disable=SC2086 # Each pid is a word.
	[ -z "$helpers" ] || wait $helpers
	[ -z "$run" ] || remove_run "$run" || remove_run_later
}

# A helper that was killed may hold the instance for a moment more.
remove_run_later() {
	sleep 1
	remove_run "$run" && return
	say "cannot remove $run, which is in use; the next run will try again"
	return 1
}

watch_probes() {
	duration='' pid='' system='' job='' job_status='' helpers=''
	while [ $# != 0 ]; do
		case $1:${2:-} in
		--:*) shift && break ;;
		--system:*) system=1 ;;
		--duration:*[!0-9.]* | -p:*[!0-9]*) wrong_usage ;;
		--duration:?*) duration=$2 && shift ;;
		-p:?*) pid=$2 && shift ;;
		*) wrong_usage ;;
		esac
		shift
	done
	[ -z "$pid" ] || [ $# = 0 ] || wrong_usage
	[ -n "$pid" ] || [ $# != 0 ] || system=1
	[ -z "$pid" ] || [ -d "/proc/$pid" ] || die "there is no process $pid"
	[ -n "$system" ] || has_kernel_pids || die "tasks cannot be chosen in a pid namespace: give --system"

	remove_dead_runs
	trap '' PIPE
	trap leave_nothing EXIT
	trap 'exit 1' HUP INT TERM USR1
	create_instance
	open_lifeline
	survey_kernel
	[ -n "$wanted_events" ] || { tell && die "there is nothing to trace on this host"; }
	add_probes
	echo "# dbgidx: kernel $kernel_id$(awk '$3 == "_text" { print " _text", $1; exit }' /proc/kallsyms)"
	supervise copy_events
	reader=$!
	helpers=$reader
	if [ -z "$system" ]; then
		# An empty list would mean every task. The reader's supervisor only waits.
		{ echo "$reader" && { [ -z "$pid" ] || tasks_of "$pid"; }; } >>"$instance/set_event_pid" ||
			die "cannot choose the tasks to trace"
		echo event-fork >"$instance/trace_options"
		say "only ${pid:-$1} and its children are traced; --system shows what other tasks do for them"
	fi
	start_probes
	trap end_watch HUP INT TERM USR1
	[ -z "$duration" ] || { supervise sleep "$duration" && helpers=$helpers$newline$!; }
	[ -z "$pid" ] || { supervise await_exit "$pid" && helpers=$helpers$newline$!; }
	if [ $# = 0 ]; then
		say "watching; Ctrl-C ends it"
		wait "$reader"
	else
		exec 8<&0
		start_command "$@" <&8 5>&- 6<&- 7<&- 8<&- 9>&- &
		job=$!
		wait "$job"
		job_status=$?
	fi
	end_watch
}

start_command() {
	trap - PIPE
	IFS=' ' read -r self _ </proc/self/stat
	[ -n "$system" ] || echo "$self" >>"$instance/set_event_pid"
	exec "$@"
}

wrong_usage() {
	usage >&2
	exit 2
}

main() {
	action=${1:-apply}
	case $#:$action in
	[01]:apply | 1:add | 1:remove | 1:status | 1:print | *:watch) ;;
	1:help | 1:-h | 1:--help) usage && exit ;;
	*) wrong_usage ;;
	esac
	identify_host
	present='' run=''
	case $action in
	print) survey ;;
	watch) find_tracefs ;;
	*) find_tracefs && survey_kernel ;;
	esac
	case $action in
	apply) add_probes && start_probes ;;
	add) add_probes ;;
	watch) shift && watch_probes "$@" ;;
	remove) remove_probes ;;
	status) show_status && tell ;;
	print) print_probes && tell ;;
	esac
}

# Rows of tab-separated fields:
#   kernel  BUILD-ID RELEASE ARCH     the rows below it are for this kernel
#   module  BUILD-ID NAME             a build that is known
#   spec    NUMBER required|optional TEXT [WHY IT HAS NO SITE]
#   probe   SPEC GUARDS DEFINITION
#   setting SPEC GUARDS PROBE-EVENT synthetic|filter|trigger|enable EVENT TEXT
# A guard is a sign and a module's build-id: = is loaded, ? is loaded or no build is, < no build
# is loaded yet, ! is not loaded.
table() {
	cat <<'END_OF_TABLE'
@TABLE@
END_OF_TABLE
}

# Last, so that a copy that was cut short does nothing.
main "$@"
