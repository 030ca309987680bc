#!/bin/sh
# Runs the kernel's ftrace selftests, and prints each kprobe definition that they write with the
# kernel's answer. "empty" comes before a line that found no probes. Use it only in a guest.
# shellcheck shell=dash disable=SC1090,SC1091,SC2317 # the selftests are not here, and call these
[ -f /files/selftests.tar ] || exit 1
tar -xf /files/selftests.tar -C /tmp
cd /sys/kernel/tracing || exit 1
# shellcheck disable=SC2034 # the selftests read them
TRACING_DIR=$PWD TMPDIR=/tmp testlog=/dev/null
. /tmp/test.d/functions

define() {
	case $1 in [pr-]*) ;; *) return 1 ;; esac
	local verdict=refused
	read -r _ <kprobe_events || command echo empty >&9
	command printf '%s\n' "$1" >>kprobe_events && verdict=ok
	command printf '%s\t%s\n' $verdict "$1" >&9
	[ $verdict = ok ]
}

# Other writes to files are dropped: an event that is enabled, or one of another kind, would change
# the kernel's answers in a way that no list of definitions shows.
intercept() {
	if [ /proc/self/fd/1 -ef kprobe_events ] || [ /proc/self/fd/1 -ef dynamic_events ]; then
		define "$(command "$@")"
	elif [ ! -f /proc/self/fd/1 ]; then
		command "$@"
	fi
}
echo() { intercept echo "$@"; }
printf() { intercept printf "$@"; }

# A test goes on past a missing module or an unexpected answer, so that it writes all its lines.
for name in exit_pass exit_fail exit_failure exit_unresolved exit_unsupported exit_untested \
	exit_xfail sleep yield; do
	eval "$name() { :; }"
done

grep -rlE 'kprobe_events|dynamic_events' /tmp/test.d | grep '\.tc$' | sort | while read -r test; do
	(. "$test") 9>&1 </dev/null >/dev/null 2>&1
	: >kprobe_events
done
