#!/bin/busybox sh
# The guest's only process: tries /defs, runs /run.sh, and prints a report on the console.
# The loops use only shell builtins, because a fork takes longer than a probe does.
# shellcheck shell=dash
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mount -t debugfs debug /sys/kernel/debug
mount -t tracefs trace /sys/kernel/tracing
T=/sys/kernel/tracing

load_modules() {
	while read -r need name; do
		insmod "/mod/$name.ko" 2>/err || [ "$need" = optional ] ||
			printf 'fatal\t%s\n' "$(cat /err)"
	done </modules
}

print_place() {
	while read -r address _ place module _; do
		[ "$address" != "$builtin_probe" ] || continue
		case $module in \[* | '') module= ;; *) module=" $module" ;; esac
		printf 'ok\t%s\t%s\t%s\n' "$1" "$place$module" $((0x$address - 0x$text))
		return
	done </sys/kernel/debug/kprobes/list
	printf 'pending\t%s\t-\n' "$1"
}

print_refusal() {
	read -r why </err
	read -r log <$T/error_log
	: >$T/error_log
	printf 'refused\t%s\t%s\n' "$1" "${why##*: }${log:+ (${log##*error: })}"
}

# The shell's echo says why a write failed, and its printf does not.
# shellcheck disable=SC2169,SC3036,SC3037
define() { echo -E "$1" >>$T/kprobe_events 2>/err; }

try_each_alone() {
	text=$(grep -m 1 ' _text$' /proc/kallsyms || grep -m 1 ' _stext$' /proc/kallsyms)
	text=${text%% *}
	# ppc64 registers a kprobe of its own at boot, on the return trampoline.
	read -r builtin_probe _ </sys/kernel/debug/kprobes/list
	while IFS= read -r line; do
		if define "$line"; then
			print_place "$line"
			printf '%s\n' "$line" >&3
			: >$T/kprobe_events
		else
			print_refusal "$line"
		fi
	done </defs 3>/accepted
	mv /accepted /defs
}

add_together() {
	while IFS= read -r line; do
		define "$line" || printf 'refused\t%s\t%s\n' "$line" "when added with the others"
	done </defs
}

run_workload() {
	sed 's/^[^:]*://; s,/.*,,' $T/kprobe_events | sort -u | while read -r group; do
		echo 1 >"$T/events/$group/enable"
	done
	echo 16384 >$T/buffer_size_kb
	sh /run.sh >/run.out 2>&1
	echo 0 >$T/tracing_on
	echo 0 >$T/events/enable
	sed 's/^/run	/' /run.out
	grep -v '^#' $T/trace | sed 's/^ */trace	/'
}

{
	load_modules
	[ ! -e /alone ] || try_each_alone
	[ ! -e /together ] || add_together
	[ ! -s /run.sh ] || run_workload
} >/report 2>&1

echo BEGIN-REPORT
gzip -c /report | base64
echo END-REPORT
reboot -f
