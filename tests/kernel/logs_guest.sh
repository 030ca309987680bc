#!/bin/sh
# Runs in the guest of logs.bats, and prints stacks in the kernel's own formats.
cd /sys/kernel/tracing || exit
for option in stacktrace sym-offset sym-addr; do echo 1 >options/$option; done
: >trace
head -c 1 /proc/version >/dev/null
echo 0 >events/enable
# The timer interrupts dd while it is in the kernel.
echo 1 >events/timer/hrtimer_expire_entry/enable
dd if=/dev/zero of=/dev/null bs=4M count=50 2>/dev/null
echo 0 >tracing_on
grep -v '^#' trace | head -n 500
cat /proc/1/stack
dmesg -c >/dev/null
echo l >/proc/sysrq-trigger
dmesg
grep -m 1 ' _stext$' /proc/kallsyms
