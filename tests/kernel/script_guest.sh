#!/bin/sh
# Scenarios for script.bats. They change the kernel that they run on: use them only in a guest.
[ -f /files/probes.sh ] || exit 1
tracing=/sys/kernel/tracing

probes() { sh /files/probes.sh "$@"; }
define() { echo "$1" >>$tracing/kprobe_events; }
listed() { cat $tracing/kprobe_events; }
enabled() { [ "$(cat "$tracing/events/$1/enable")" = 1 ]; }
fails() { ! "$@"; }

records_values() {
	probes 2>/tmp/messages
	grep 'module dm_mod is not loaded' /tmp/messages
	dd if=/dev/zero of=/tmp/known-name bs=4321 count=1 2>/dev/null
	cp $tracing/trace /tmp/trace
	probes remove
	grep 'vfs_write: .* count=4321 name="known-name"' /tmp/trace
	grep 'vfs_write__return: .*=\(4321\|0x10e1\)$' /tmp/trace
	[ -z "$(listed)" ]
}

twice() {
	probes apply
	once=$(listed)
	probes apply
	[ "$(listed)" = "$once" ]
	[ "$(probes status | cut -f 1 | sort -u)" = enabled ]
	[ "$(probes print | wc -l)" = "$(listed | wc -l)" ]
	probes remove
	probes remove
	[ "$(probes status | cut -f 1 | sort -u)" = absent ]
}

leaves_disabled() {
	probes add
	[ "$(probes status | cut -f 1 | sort -u)" = disabled ]
	probes remove
}

foreign_in_group() {
	define 'p:probe/theirs vfs_read'
	define 'p:other/vfs_write vfs_write'
	theirs=$(listed)
	probes apply
	fails enabled probe/theirs
	echo 1 >$tracing/events/probe/theirs/enable
	probes remove
	[ "$(listed)" = "$theirs" ]
	enabled probe/theirs
}

foreign_same_name() {
	define 'p:probe/getname_flags vfs_read'
	fails probes apply
	probes remove
	[ "$(listed)" = 'p:probe/getname_flags vfs_read' ]
}

foreign_added_later() {
	probes apply
	define 'p:probe/getname_flags vfs_read'
	probes remove
	[ "$(listed)" = 'p:probe/getname_flags vfs_read' ]
	enabled probe/getname_flags
}

# A uprobe has the name of the script's last event, so the kernel refuses that one.
rolls_back() {
	define 'p:probe/theirs vfs_read'
	echo 'p:probe/getname_flags /bin/busybox:0x1000' >>$tracing/uprobe_events
	fails probes apply 2>/tmp/messages
	: >$tracing/uprobe_events
	grep 'rolled back' /tmp/messages
	[ "$(listed)" = 'p:probe/theirs vfs_read' ]
}

# The script is stopped while the signal is sent, so only the write that it had begun may follow.
interrupted() {
	total=$(sh /files/many.sh print | wc -l)
	sh /files/many.sh 2>/tmp/messages &
	until read -r _ <$tracing/kprobe_events; do :; done
	kill -STOP $!
	before=$(listed | wc -l)
	[ $((before + 1)) -lt "$total" ]
	kill -TERM $!
	kill -CONT $!
	until [ -s /tmp/messages ]; do
		[ "$(listed | wc -l)" -le $((before + 1)) ]
	done
	fails wait $!
	grep 'rolled back' /tmp/messages
	[ -z "$(listed)" ]
}

# 25 calls sleep at once, and then a signal ends each.
sleepers() {
	pids=
	for _ in $(seq 25); do
		sleep 1000 &
		pids="$pids $!"
	done
	for pid in $pids; do
		until grep -q nanosleep "/proc/$pid/stack"; do :; done
	done
	# shellcheck disable=SC2086 # several words
	kill $pids
	wait
}

# With one CPU the kernel's default maxactive is 10, or 1 if it has no preemption.
missed_returns() {
	sh /files/sleep.sh
	sleepers
	sh /files/sleep.sh status >/tmp/status 2>/tmp/messages
	read -r _ _ hits _ misses _ </tmp/status
	[ $((hits + misses)) = 25 ]
	[ "$misses" -ge 15 ]
	grep -e --maxactive /tmp/messages
	sh /files/sleep25.sh
	sleepers
	[ "$(sh /files/sleep25.sh status 2>&1 | xargs)" = 'enabled probe/hrtimer_nanosleep__return' ]
	[ "$(awk '{ print $2, $3 }' $tracing/kprobe_profile)" = '25 0' ]
	sh /files/sleep25.sh remove
	[ -z "$(listed)" ]
}

late_module() {
	probes apply
	fails grep dev_create $tracing/kprobe_events
	insmod /files/dm-mod.ko
	probes apply
	enabled probe/dev_create
	probes remove
	[ -z "$(listed)" ]
}

before_load() {
	sh /files/early.sh
	insmod /files/loop.ko
	sh /files/early.sh
	grep 'loop_init: ' $tracing/trace
	grep 'loop_add: ' $tracing/trace
	sh /files/early.sh remove
	[ -z "$(listed)" ]
}

under_debugfs() {
	umount $tracing
	probes apply || failed=1
	mount -t tracefs tracefs $tracing
	[ -z "${failed:-}" ]
	enabled probe/vfs_write
}

refuses() {
	for action in apply add remove print; do
		fails probes $action 2>/tmp/messages
		grep 'unknown kernel build' /tmp/messages
	done
	[ -z "$(listed)" ]
}

for scenario; do
	(
		set -ex
		"$scenario"
	) >/tmp/log 2>&1
	case $? in
	0) echo "passed $scenario" ;;
	*) cat /tmp/log ;;
	esac
	echo 0 >$tracing/events/enable
	: >$tracing/kprobe_events
done
