#!/bin/sh
# Kernel probes, made by dbgidx for the builds in the table at the end of this file.
# On any other build it changes nothing, and fails.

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

set -u
export LC_ALL=C
sys=${DBGIDX_SYSFS:-/sys}
tab=$(printf '\t')
newline='
'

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
		events=$tracefs/events
		[ -r "$tracefs/kprobe_events" ] || continue
		# shellcheck disable=SC2188 # Only opening it shows a lockdown.
		(<"$tracefs/kprobe_events") 2>/dev/null && return 0
		die "the kernel refuses to open kprobe_events, as it does under lockdown"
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
#   setting, owned    KIND EVENT TEXT of the wanted settings; of those whose probe the kernel has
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
		$1 == "setting" {
			owner[++settings] = $4
			setting[settings] = $5 "\t" $6 "\t" $7
			if (judge($3) == "wanted")
				tell("setting", setting[settings])
		}
		$1 == "present" {
			key = key_of($2)
			if (key in states)
				own_events[event_of($2)] = 1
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
			for (i = 1; i <= settings; i++)
				if (owner[i] in own_events && !listed[setting[i]]++)
					print "owned\t" setting[i]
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
	[ -f "$events/$1/enable" ] && read -r state <"$events/$1/enable" && [ "${state%\*}" = 1 ]
}
switch() { echo "$2" >"$events/$1/enable"; }

# settings_of KIND ROWS
settings_of() { lines "$2" | grep "^$1$tab"; }
targets_of() { lines "$1" | awk -F '\t' '!seen[$2]++ { print $2 }'; }
backwards() { awk '{ row[NR] = $0 } END { for (i = NR; i; i--) print row[i] }'; }

# make_settings ROWS: adds each row to $made first, for roll_back.
make_settings() {
	while IFS=$tab read -r kind event text; do
		case $kind in
		synthetic)
			[ ! -d "$events/$event" ] || continue
			file=$tracefs/synthetic_events
			;;
		filter | trigger) file=$events/$event/$kind ;;
		*) continue ;;
		esac
		made="$made$kind$tab$event$newline"
		printf '%s\n' "$text" >>"$file" || {
			say "the kernel refused the $kind of $event: $text"
			return 1
		}
	done <<END
$1
END
}

# Last first, because the trigger of a return refers to that of its entry.
clear_triggers() {
	for event in $(targets_of "$1" | backwards); do
		[ -f "$events/$event/trigger" ] || continue
		echo '!stacktrace' 2>/dev/null >"$events/$event/trigger"
	done
}

clear_settings() {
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

# has_triggers SETTINGS: whether their events have just these triggers.
has_triggers() {
	[ "$(settings_of trigger "$1" | trigger_keys)" = "$(for event in $(targets_of "$1"); do
		[ ! -f "$events/$event/trigger" ] || tag "trigger$tab${event%/*}\/${event#*/}" <"$events/$event/trigger"
	done | trigger_keys)" ]
}

# The events of a spec with settings are enabled only if one says so: triggers work without that.
events_to_enable() {
	lines "$survey" | awk -F '\t' '
		$1 == "setting" { is_set[$3] = 1 }
		$1 == "setting" && $2 == "enable" { print $3 }
		$1 == "wanted" {
			sub(/^[^:]*:/, "", $2)
			sub(/ .*/, "", $2)
			if (!($2 in is_set) && !seen[$2]++)
				print $2
		}'
}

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
		[ ! -d "$events/$event" ] || switch "$event" 1
	done
	read_probes
	survey "$present"
}

# Undoes add_probes and start_probes: $kept has the lines that were there before them, $switched
# the events that they enabled, and $made their settings.
roll_back() {
	trap '' HUP INT TERM
	for event in $switched; do
		switch "$event" 0
	done
	clear_settings "${made%"$newline"}"
	read_probes
	survey "$present"
	take_away "$({ lines "$kept" | tag kept && lines "$survey"; } |
		awk -F '\t' '$1 == "kept" { kept[$2] = 1 } $1 == "own" && !($2 in kept) { print $2 }')"
	[ "$(pick own "$survey")" = "$kept" ] || die "could not roll back: run 'sh $0 remove'"
	die "rolled back"
}

# A synthetic event is made after its probes and removed before them, so without them it is not ours.
foreign_synthetics() {
	for event in $(targets_of "$(settings_of synthetic "$(pick setting "$survey")")"); do
		[ ! -d "$events/$event" ] || targets_of "$(pick owned "$survey")" | grep -qxF "$event" ||
			echo "$event"
	done
}

# An earlier script may have had the same probes, and a filter that this one lacks.
tell_other_filters() {
	[ -n "$kept" ] || return 0
	filtered=$(targets_of "$(settings_of filter "$settings")")
	for event in $(events_of "$kept") $(targets_of "$(settings_of synthetic "$settings")"); do
		case $newline$filtered$newline in *"$newline$event$newline"*) continue ;; esac
		[ ! -f "$events/$event/filter" ] || ! read -r text <"$events/$event/filter" ||
			[ "$text" = none ] || say "$event keeps a filter that is not this script's: $text"
	done
}

add_probes() {
	tell || die "nothing was changed"
	foreign=$(pick foreign "$survey" && foreign_synthetics)
	if [ -n "$foreign" ]; then
		say "other probes have the names of this script's events:"
		lines "$foreign" | tag '' >&2
		die "nothing was changed; remove them, or make the script with another --group"
	fi
	stale=$(pick stale "$survey")
	[ -z "$stale" ] || { clear_settings "$(pick owned "$survey")" && take_away "$stale"; }
	[ -z "$(pick stale "$survey")" ] ||
		die "cannot remove the probes for an earlier build of a module, or with another maxactive"

	kept=$(pick own "$survey")
	switched=
	made=
	trap roll_back HUP INT TERM
	add_lines "$(pick missing "$survey")" || roll_back
	settings=$(pick setting "$survey")
	make_settings "$(lines "$settings" | grep -v "^trigger$tab")" || roll_back
	tell_other_filters
}

# Triggers that are there already stay, and so keep their counts.
start_probes() {
	if ! has_triggers "$settings"; then
		clear_triggers "$settings"
		make_settings "$(settings_of trigger "$settings")" || roll_back
	fi
	for event in $(events_to_enable); do
		is_enabled "$event" && continue
		switched="$switched $event"
		switch "$event" 1 && continue
		say "cannot enable $event"
		roll_back
	done
}

remove_probes() {
	clear_settings "$(pick owned "$survey")"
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

# An event that only feeds a histogram is disabled, and works all the same.
has_histogram() { [ -f "$events/$1/trigger" ] && grep -q '^hist:' "$events/$1/trigger"; }

# A full table takes no new keys. That of a return has the keys of its entry, so it is left out.
tell_dropped() {
	for event in $(targets_of "$(pick setting "$survey" | grep "^trigger${tab}[^$tab]*${tab}hist:" | grep -v '^[^ ]*:onmatch(')"); do
		[ -f "$events/$event/hist" ] || continue
		dropped=$(awk '/^    Dropped: / { sum += $2 } END { printf "%.0f", sum }' "$events/$event/hist")
		[ "$dropped" = 0 ] ||
			say "${event#*/} dropped $dropped hits, as its table is full; make the script with a larger --table-size"
	done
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
		[ "$status" = disabled ] && { is_enabled "$event" || has_histogram "$event"; } && status=enabled
		case $misses in
		0) printf '%s\t%s\n' "$status" "$event" ;;
		*) printf '%s\t%s\t%s hits, %s missed\n' "$status" "$event" "$hits" "$misses" ;;
		esac
		case $kind$misses in
		r[1-9]*) say "$event missed $misses returns; make the script with a larger --maxactive" ;;
		p[1-9]*) [ "$action" = status ] || say "$event missed $misses hits, which came while another probe ran" ;;
		esac
	done
	tell_dropped
}

print_probes() {
	pick wanted "$survey"
	[ -z "$(pick setting "$survey")" ] ||
		say "these definitions lack the filters and triggers that 'apply' and 'watch' add"
}

# --- watch --------------------------------------------------------------------------------------
# As in `dbgidx trace`, a run has the instance dbgidx_run_N, and groups whose names start with that.
# It holds the instance's trace_pipe open, so the kernel refuses to remove that while the run lives,
# and its free_buffer, so tracing goes off when it dies.

# Those of %latency keep the instance from being removed, or else their synthetic event for good.
clear_run_triggers() {
	read -r state <"$1/tracing_on" && [ "$state" = 0 ] || return 1
	for file in "$1"/events/synthetic/*"__${1##*/}/trigger" \
		"$1/events/${1##*/}"*/*__out/trigger "$1/events/${1##*/}"*/*__in/trigger; do
		[ ! -f "$file" ] || true >"$file"
	done
}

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
	for event in $(events_of "$(grep "^[pr][0-9]*:$1[/_]" "$tracefs/kprobe_events")"); do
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
	lines "$rows" | awk -F '\t' -v OFS='\t' -v run="$run" '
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
	read -r self _ </proc/self/stat
	! has_kernel_pids || echo "$self" 2>/dev/null >>"$instance/set_event_notrace_pid"
	exec dd bs=65536 <&7 2>/dev/null
}
await_exit() { while kill -0 "$1" 2>/dev/null; do sleep 1; done >/dev/null 5>&- 7<&-; }

# PROC_PID_INIT_INO. In any other namespace, a pid is not the one that the kernel traces by.
has_kernel_pids() { [ ! -L /proc/self/ns/pid ] || [ "$(readlink /proc/self/ns/pid)" = 'pid:[4026531836]' ]; }

# The threads of a process and of its descendants.
tasks_of() {
	for task in /proc/"$1"/task/*; do
		[ -d "$task" ] || continue
		echo "${task##*/}"
		# shellcheck disable=SC2013 # It is one line of numbers.
		for child in $(cat "$task/children" 2>/dev/null); do
			(tasks_of "$child")
		done
	done
}

buffer_count() { cat "$instance"/per_cpu/*/stats | awk -F ': *' "/^($1):/"' { sum += $2 } END { printf "%.0f", sum }'; }

print_histograms() {
	for event in $(targets_of "$(settings_of trigger "$settings" | grep -v "${tab}hist:keys=__sp" | grep "${tab}hist:")"); do
		echo "# event: ${event#*/}"
		cat "$events/$event/hist"
	done
}

# With tracing off, a read that starts on an empty buffer gives the end, if any earlier one gave text.
end_watch() {
	trap '' HUP INT TERM USR1
	histograms=$(print_histograms)
	read_probes
	survey "$present"
	messages=$(show_status 2>&1 >/dev/null)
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
	duration='' pid='' system='' job='' job_status='' helpers='' run=''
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
	rows=$(rows_of_run)
	read_probes
	survey "$present"
	[ -n "$(pick wanted "$survey")" ] || { tell && die "there is nothing to trace on this host"; }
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
	[ -z "$duration" ] || { supervise sleep "$duration" && helpers="$helpers $!"; }
	[ -z "$pid" ] || { supervise await_exit "$pid" && helpers="$helpers $!"; }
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
	read -r self _ </proc/self/stat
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
	present=
	[ "$action" = print ] || { find_tracefs && read_probes; }
	survey "$present"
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
