#!/bin/sh
# Scenarios for tracing.bash: `sh tracing_guest.sh trace|watch SCENARIO...`. `dbgidx trace` and the
# script's `watch` must both pass them. They change the kernel that they run on: use only in a guest.
[ -f /files/writes.sh ] || exit 1
tracing=/sys/kernel/tracing
mode=$1
shift
cd /tmp || exit

# become NAME ARG...: this shell becomes the tracer of NAME.txt.
become() {
	name=$1
	shift
	[ "$mode" = trace ] || exec sh "/files/$name.sh" watch "$@"
	[ "$name" != calls ] || set -- --table-size 2048 "$@"
	[ "$name" != full ] || set -- --table-size 128 --maxactive 1 "$@"
	exec /files/dbgidx trace --cache /files/cache.db -f "/files/$name.txt" "$@"
}
run() { (become "$@") >out 2>err; }
# start NAME ARG...: sets $tracer, once the probes are on.
start() {
	: >err
	become "$@" >out 2>err &
	tracer=$!
	until grep -q 'Ctrl-C' err; do
		kill -0 $tracer
		sleep 0.2
	done
}
status_of() { "$@" && status=0 || status=$?; }
fails() { ! "$@"; }
count() { grep -c "$@" out || true; }
write() { dd if=/dev/zero of="$1" bs="$2" count="${3:-1}" 2>/dev/null; }

# All that a run could leave behind or change.
state() {
	ls $tracing/instances
	(cd $tracing && cat dynamic_events set_event set_event_pid trace_clock trace_options tracing_on trace)
}
is_clean() { state | diff before -; }

filters() {
	run writes -- sh -c 'for f in 1a:4321 1b:3999 2c:4321; do
		dd if=/dev/zero of=${f%:*} bs=${f#*:} count=1 2>/dev/null; done'
	[ "$(count ' vfs_write[: ]')" = 1 ]
	grep 'count=4321 name="1a"' out
	[ "$(count '^[ =>	]*vfs_write')" = 1 ]
	grep 'children are traced' err
}

command_status() {
	echo input | { status_of run writes -- sh -c 'cat; exit 7' && [ "$status" = 7 ]; }
	grep -x input out
	status_of run writes -- /no/such/program
	[ "$status" = 127 ]
}

other_tasks() {
	while :; do write 1other 4444 && sleep 0.1; done &
	run writes -- sleep 1
	[ "$(count 1other)" = 0 ]
	run writes --system -- sleep 1
	grep 1other out
	run writes -p $! --duration 1
	kill $!
	grep 1other out
}

histograms() {
	run counts -- sh -c 'for size in 4001 4002 4002 4002 5000; do
		dd if=/dev/zero of=/dev/null bs=$size count=7 2>/dev/null; done'
	grep '4001[^0-9]* 7\( \|$\)' out
	grep '4002[^0-9]* 21\( \|$\)' out
	grep 'dd[^0-9]* 28\( \|$\)' out
	[ "$(count 'count=')" = 0 ]
}

# The reply to a ping on lo is sent in a softirq, within the call that sends the request.
latency() {
	ip link set lo up
	mkdir -p folder/full
	run calls --system -- sh -c 'sleep 0.3; sleep 0.01; ping -c 1 -s 1000 127.0.0.1; /files/workload unlink'
	[ "$(count 'do_nanosleep__latency.* retval=0 ns=[3-9][0-9]\{8\}$')" -ge 1 ]
	[ "$(count 'xmit.* len=1042 ns=')" = 2 ]
	inner=$(sed -n 's/.*xmit.* ns=//p' out | head -n 1)
	outer=$(sed -n 's/.*xmit.* ns=//p' out | tail -n 1)
	[ "$inner" -gt 0 ] && [ "$outer" -gt "$inner" ] && [ "$outer" -lt 1000000000 ]
	[ "$(count unlinkat__latency)" = 2 ]
	grep 'pathname="*folder"* retval=-\(21\|EISDIR\) ' out
	grep 'pathname="*(fault)"* retval=-\(14\|EFAULT\) ' out
	grep '<idle>.*idle.* ns=[0-9]\{1,9\}$' out
	fails grep 'dropped\|lost' err
}

reports_losses() {
	run full -- sh -c 'for i in 1 2 3; do sleep 1 | cat & done; wait; /files/workload threads'
	grep 'missed [0-9]* returns' err
	grep 'dropped [0-9]* hits' err
	mkfifo slow
	{ until [ -e flooded ]; do sleep 0.2; done && cat; } <slow >out &
	(become flood -- sh -c 'dd if=/dev/zero of=/dev/null bs=1 count=120000; touch flooded') >slow 2>err
	wait $!
	lost=$(sed -n 's/.*: \([0-9]*\) events were lost.*/\1/p' err)
	[ "$lost" -gt 0 ]
	[ $((lost + $(count 'vfs_write.* count=1$'))) = 120000 ]
}

# A background job ignores INT, so the workload sends that one.
signals() {
	for signal in TERM HUP; do
		start calls
		kill -$signal $tracer
		status_of wait $tracer
		is_clean
	done
	(become writes -- sh -c 'dd if=/dev/zero of=1last bs=4321 count=1; kill -INT $PPID; exec sleep 100') \
		>out 2>err || true
	grep 1last out
	fails pidof sleep
}

closed_pipe() {
	(become flood -- sh -c 'while :; do echo >/dev/null; sleep 0.1; done') 2>err | head -n 3 >out
	grep ' vfs_write[: ]' out
}

killed() {
	start calls
	kill -9 $tracer
	status_of wait $tracer
	sleep 1
	fails is_clean
	run writes --duration 0.1
	grep 'removed what an earlier run left' err
}

side_by_side() {
	start calls
	mv out first.out
	mv err first.err
	run calls -- sleep 0.3
	[ "$(count 'do_nanosleep__latency.* ns=')" = 1 ]
	kill $tracer
	status_of wait $tracer
	grep 'do_nanosleep__latency.* ns=' first.out
}

# The shell's pid is the tracer's. A uprobe takes the name of one of its later events.
fails_half_way() {
	fails sh -c 'echo "p:dbgidx_run_$$/sys_unlinkat__latency__in /bin/busybox:0x1000" >>$0/uprobe_events
		exec sh /files/tracing_guest.sh $1 --become calls -- touch ran' $tracing "$mode" 2>err
	: >$tracing/uprobe_events
	grep 'the kernel refused' err
	[ ! -e ran ]
}

# All of examples/ at once. tracing.bash looks at the events.
examples() {
	ip link set lo up
	truncate -s 16M disk
	losetup /dev/loop0 disk
	run examples --system -- /files/workload open exec tcp drop fsync
	losetup -d /dev/loop0
	fails grep 'missed\|dropped\|lost' err
	sed 's/^/event	/' out >>shown
}

# Only `trace` has the rest.
needs_no_cache() {
	mkdir -p /boot
	cp /files/vmlinuz "/boot/vmlinuz-$(uname -r)"
	/files/dbgidx trace --cache absent.db 'vfs_write count if count > 4000' -- \
		dd if=/dev/zero of=/dev/null bs=4321 count=1 >out 2>err
	grep ' dd-[0-9]* vfs_write .* count=4321$' out
	[ ! -e absent.db ]
}

shows_json() {
	run counts --json -- dd if=/dev/zero of=/dev/null bs=4001 count=3
	grep -x '{"event":"vfs_write","histogram":"count","dropped":0,"rows":\[{"key":4001,"count":3}]}' out
	grep '"histogram":"comm".*{"key":"dd","count":3}' out
}

# The driver is a module, whose load address only the kernel knows.
names_functions() {
	/files/dbgidx trace --cache /files/cache.db 'blkdev_get_whole bdev->bd_disk->fops->release' \
		'vfs_write file->f_op->write do hist(write)' -- sh -c 'echo </dev/loop0 >/dev/null' >out 2>err
	grep ' release=lo_release$' out
	grep '^ *write_null  *1 ' out
}

shows_text() {
	run writes -- dd if=/dev/zero of="$(printf '1\033[2J\n"')" bs=4321 count=1
	grep -F 'name="1\x1b[2J\x0a\""' out
}

# refused MESSAGE COMMAND...
refused() {
	message=$1
	shift
	status_of "$@" 2>err
	[ "$status" != 0 ]
	grep "$message" err
}

refuses() {
	set -- /files/dbgidx trace --cache /files/cache.db --duration 0.1
	refused 'module dm_mod is not loaded' "$@" dm_mod:dev_create
	refused 'no_such_function' "$@" vfs_write no_such_function
	refused 'this host runs the build' "$@" -k /files/other-kernel vfs_write
	refused 'pid namespace' unshare -pf "$@" vfs_write -- true
	refused 'tracefs is not mounted' unshare -m sh -c \
		'umount /sys/kernel/tracing; umount -l /sys/kernel/debug; exec "$@"' - "$@" vfs_write
	mkdir -p /etc
	echo 'nobody:x:65534:65534::/:/bin/sh' >/etc/passwd
	chmod a+rx /
	refused 'only root' su nobody -c "$* vfs_write"
}

# It must come last, as nothing undoes it.
locked_down() {
	mount -t securityfs none /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
	refused 'locked down' /files/dbgidx trace vfs_write
	umount /sys/kernel/security
	refused 'locked down' /files/dbgidx trace vfs_write
	refused lockdown sh /files/writes.sh watch
	exit
}

# The script's other actions, which work in the global buffer.
applies() {
	sh /files/calls.sh add
	fails grep '^hist' $tracing/events/probe/*/trigger $tracing/events/synthetic/*/trigger
	sh /files/calls.sh apply
	sleep 0.3
	sh /files/calls.sh apply
	grep 'ns: ~ 2^\(29\|30\) *} hitcount: *1$' $tracing/events/synthetic/do_nanosleep__latency/hist
	grep 'do_nanosleep__latency: retval=0 ns=' $tracing/trace
	[ "$(sh /files/calls.sh status | cut -f 1 | sort -u)" = enabled ]
	sh /files/calls.sh remove
	[ "$(cat $tracing/dynamic_events)" = "$theirs" ]

	echo 'do_nanosleep__latency u64 theirs' >>$tracing/synthetic_events
	fails sh /files/calls.sh apply
	sh /files/calls.sh remove
	echo '!do_nanosleep__latency' >>$tracing/synthetic_events
	[ "$(cat $tracing/dynamic_events)" = "$theirs" ]
	state >before
}

applies_stack() {
	sh /files/writes.sh apply
	sh /files/writes.sh apply
	[ "$(grep -c stacktrace $tracing/events/probe/vfs_write/trigger)" = 1 ]
	write 1a 4321
	write 2b 4321
	cp $tracing/trace out
	sh /files/writes.sh remove
	[ "$(count ' vfs_write[: ]')" = 1 ]
	[ "$(count '^[ =>	]*vfs_write')" = 1 ]
	[ "$(cat $tracing/dynamic_events)" = "$theirs" ]
	state >before
}

theirs='p:probe/theirs do_mount'
case $1 in
--become) shift && become "$@" ;;
--one)
	set -ex
	"$2"
	is_clean
	exit
	;;
esac

[ -d $tracing/events/probe/theirs ] || echo "$theirs" >>$tracing/kprobe_events
echo 1 >$tracing/events/probe/theirs/enable
echo 'their marker' >$tracing/trace_marker
for scenario; do
	rm -f shown out err slow flooded
	state >before
	if timeout -s KILL "${LIMIT:-150}" sh /files/tracing_guest.sh "$mode" --one "$scenario" >log 2>&1; then
		echo "passed $mode $scenario"
		[ ! -f shown ] || cat shown
	else
		tail -n 12 log out err
		exit 1
	fi
done
