#!/usr/bin/env bats
# What tests/kernel/bpf.bats does, on the other kernels and with both versions of bpftrace.
load ../lib
load ../bpf

@test "one agent records the known values on 6.1, 6.12 and 7.3 amd64, and refuses 5.10" {
	cache_of {6.1,6.12,7.3}' cloud-amd64'
	build_agents cloud-amd64
	for series in 6.1 6.12 7.3; do agents_record $series cloud-amd64; done
	in_guest 5.10 cloud-amd64 '/files/agent; echo status $?'
	assert_matches "$(<printed)" $'^agent: there are no probes for this kernel: 5.10[^\n]*\nstatus 1$'
}

@test "the same source does on 6.1 and 6.12 arm64" {
	cache_of {6.1,6.12}' cloud-arm64'
	build_agents cloud-arm64
	agents_record 6.12 cloud-arm64
	# This one lacks CONFIG_KALLSYMS_ALL, so nothing gives the address of a module's global.
	sed -i '/^dm_mod:dm_create /s/ \(_\?major=\)/ ?\1/g' known.expected
	agents_record 6.1 cloud-arm64
}

# bpftrace_shows SUITE SERIES FLAVOUR
bpftrace_shows() {
	make_programs "$2" "$3"
	# Each copy of these is a program to compile, and the other inlined function has few.
	sed -i '/^inode_lock /d; /^fdget /d' known.expected
	"$ROOT/tests/oracle/expected_values.py" specs known.expected >known.txt
	make_program known -m vmlinux -m dm_mod
	cp "$TESTDATA/bpf/limits.txt" .
	make_program limits
	run_programs "$@" "${PROGRAMS[@]}" 'known /bin/sh /files/known.sh' \
		'limits /bin/dd if=/dev/zero of=/dev/null bs=7 count=1'
	assert_programs_ran
	section known | sed 's/retval=-ENOTSOCK/retval=-88/' >recorded
	assert_known_values recorded
	assert_equal "$(section limits | awk '$2 ~ /^dd-/ { sub(/_1$/, "", $3); print $3 }' | sort -u)" \
		"$(grep -o '^[a-z]*' limits.txt | sort)"
}

@test "6.1 amd64: bpftrace 0.17" { bpftrace_shows bookworm 6.1 cloud-amd64; }
@test "7.3 amd64: bpftrace 0.23" { bpftrace_shows trixie 7.3 cloud-amd64; }
@test "6.12 arm64: bpftrace 0.17" { bpftrace_shows bookworm 6.12 cloud-arm64; }

@test "BPF and kprobe_events record the same values at 500 random sites, and all attach" {
	local tracing=/sys/kernel/tracing
	cache_of '6.12 cloud-amd64'
	prepare_files cloud-amd64
	in_guest 6.12 cloud-amd64 "cd $tracing; echo function >current_tracer
		sh -c 'echo \$\$ >set_ftrace_pid; : >trace; exec /files/known'; echo 0 >tracing_on
		awk '/<-/ && !seen[\$(NF - 1)]++ { print \$(NF - 1) }' trace; echo nop >current_tracer" --module dm_mod
	"$ROOT/tests/oracle/compare_bpf.py" specs "$DBGIDX" 1100 <printed >./specs
	dbgidx probe -f specs >definitions 2>notes
	sed 's/$/ if comm == "known"/' specs >sample.txt
	build_recorder sample
	DEFINITIONS=definitions in_guest 6.12 cloud-amd64 "cd $tracing; echo 0 >events/enable
		echo 'comm == \"known\"' >events/probe/filter; echo 0 >options/overwrite
		/files/sample.recorder /files/sample.o raw 5 ': >trace; echo 1 >events/probe/enable; /files/known'" \
		--skip-alone --module dm_mod --timeout 2400
	assert_contains "$(<printed)" 'attached 1100, skipped 0'
	run -0 "$ROOT/tests/oracle/compare_bpf.py" values 500 <report
	echo "# $output" >&3
}
