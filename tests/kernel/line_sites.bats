#!/usr/bin/env bats
# Probes on source lines, judged by gdb, perf and the booted kernel.
load ../lib

# Prints "LINE HITS" for each line of passes.c that says how often it runs, as gdb counts the hits
# of breakpoints on the sites that dbgidx gives.
count_in_gdb() {
	local program=$1 line place
	local -a commands=()
	while read -r line; do
		commands+=(-ex "set \$hits$line = 0")
		for place in $(dbgidx probe -k "$program" --force "passes.c:$line" | cut -d' ' -f2); do
			commands+=(-ex "break *'${place%+*}'+${place#*+} if \$hits$line++ < 0")
		done
	done < <(expected_hits | cut -d' ' -f1)
	commands+=(-ex continue)
	while read -r line; do
		commands+=(-ex "printf \"hits $line %d\\n\", \$hits$line")
	done < <(expected_hits | cut -d' ' -f1)
	gdb -nx -batch -ex starti -ex "set \$pc = start" "${commands[@]}" "$program" |
		sed -n 's/^hits //p'
}

expected_hits() { awk '/\/\* runs [0-9]/ { print NR, $(NF - 1) }' "$TESTDATA/lookup/passes.c"; }

@test "each execution of a line is one hit, whatever the optimizer did" {
	local program=$BATS_TEST_TMPDIR/vmlinux flags
	for flags in -O0 -Os -O2 -O3 "-O2 -gdwarf-4" "--cc clang -O0" "--cc clang -O2"; do
		echo "with $flags"
		# shellcheck disable=SC2086 # Several words.
		fixture_kernel "$program" $flags -Wl,--defsym=fixture_base=0x400000 lookup/passes.c
		diff <(expected_hits) <(count_in_gdb "$program")
	done
}

# Functions without loops, which a write to tmpfs passes through.
STRAIGHT=(vfs_write ksys_write rw_verify_area new_sync_write shmem_file_write_iter
	generic_write_checks generic_write_check_limits file_update_time)

perf_probe() {
	TRACEFS_PATH=$BATS_TEST_TMPDIR DEBUGFS_PATH=$BATS_TEST_TMPDIR \
		perf probe -k "$(real_kernel 6.12 cloud-amd64)/vmlinux" "$@"
}

numbers_of() { dbgidx lines -m vmlinux "$1" | awk '!/^</ { print $1 }'; }

@test "lines lists all that perf -L does" {
	use_kernel 6.12 cloud-amd64
	local function file
	for function in vfs_read do_sys_openat2 tcp_sendmsg_locked; do
		# perf shows no numbers without a source file, but any text will do.
		file=$BATS_TEST_TMPDIR/$(dbgidx sym --json "$function" | jq -r '.kernels[0].symbols[0].file')
		mkdir -p "${file%/*}"
		yes text | head -n 9999 >"$file"
		perf_probe -s "$BATS_TEST_TMPDIR" -L "$function" | awk '$1 ~ /^[0-9]+$/ { print $1 }' |
			sort >"$BATS_TEST_TMPDIR/theirs"
		(($(wc -l <"$BATS_TEST_TMPDIR/theirs") > 5))
		assert_equal "$(numbers_of "$function" | sort | comm -13 - "$BATS_TEST_TMPDIR/theirs")" ""
	done
}

@test "a line's sites are among those of perf -D, which has one for every is_stmt row" {
	use_kernel 6.12 cloud-amd64
	local kernel line start ours theirs
	local -a specs=()
	kernel=$(real_kernel 6.12 cloud-amd64)/vmlinux
	# Lines 0 and 1 are the entry, where perf goes past the prologue.
	for line in $(numbers_of vfs_read | tail -n +3 | head -n 8); do
		specs+=("vfs_read:$line")
	done
	start=$(($(symbol_address "$kernel" vfs_read) - $(symbol_address "$kernel" _text)))
	theirs=$(perf_probe "${specs[@]/#/-D}" |
		awk -F'[ +]' -v start="$start" '{ print $2 == "_text" ? $3 - start : $3 }' | sort -u)
	ours=$(dbgidx probe --json "${specs[@]}" |
		jq '.kernels[0].probes[].sites[] | .moved_from // .offset' | sort -u)
	(($(wc -l <<<"$ours") >= 6))
	assert_equal "$(comm -23 <(echo "$ours") <(echo "$theirs"))" ""
}

# count_passes SERIES FLAVOUR
count_passes() {
	use_kernel "$@"
	local function line counts
	for function in "${STRAIGHT[@]}"; do
		for line in $(numbers_of "$function"); do
			echo "?${function}__$line=$function:$line"
		done
	done | dbgidx probe -m vmlinux -f - >"$BATS_TEST_TMPDIR/definitions"
	run -0 "$ROOT/scripts/boot-check" "$(real_kernel "$@")/vmlinuz" "$BATS_TEST_TMPDIR/definitions" \
		--skip-alone --run 'cp /bin/busybox /tmp/dd; /tmp/dd if=/dev/zero of=/tmp/x count=37 2>&-'
	counts=$(sed -En 's/^trace\tdd-[0-9]+ .*: (\w+)__([0-9]+): \(.*/\1 \2/p' <<<"$output" |
		sort -k1,1 -k2n | uniq -c)
	echo "$counts"
	# No line runs more often than its function, and every one that each call passes as often.
	awk '$3 == 0 { calls[$2] = $1 } $1 > calls[$2] { exit 1 }' <<<"$counts"
	assert_equal "$(awk '$2 ~ /^shmem/ { print $1 }' <<<"$counts" | sort -u)" 37
	(($(grep -c ' 37 ' <<<"$counts") >= 20))
}

@test "in a booted amd64 kernel, each execution is one hit" { count_passes 6.12 cloud-amd64; }
@test "in a booted arm64 kernel, each execution is one hit" { count_passes 6.12 cloud-arm64; }

@test "where reads the hits and backtraces of a booted kernel, and only of that build" {
	use_kernel 6.12 cloud-amd64
	local trace=$BATS_TEST_TMPDIR/trace refs
	dbgidx probe dm_mod:dm_open 'vfs_open%return' >"$BATS_TEST_TMPDIR/definitions"
	"$ROOT/scripts/boot-check" "$(real_kernel 6.12 cloud-amd64)/vmlinuz" \
		"$BATS_TEST_TMPDIR/definitions" --module dm_mod --skip-alone --run '
		cd /sys/kernel/tracing; echo 1 >options/sym-offset; echo stacktrace >events/probe/dm_open/trigger
		: </dev/mapper/control; echo l >/proc/sysrq-trigger; dmesg' >"$trace"
	refs=$(grep -oE '\+0x[0-9a-f]+/0x|<- \w+\)' "$trace" | wc -l)
	run -0 --separate-stderr dbgidx where --json -f "$trace"
	assert_equal "$(jq '.kernels[0].places | length' <<<"$output")" "$refs"
	assert_equal "$(jq -c 'first(.kernels[0].places[] | select(.module)) | [.module, .function, .file]' \
		<<<"$output")" '["dm_mod","dm_open","drivers/md/dm-ioctl.c"]'
	jq -e 'any(.kernels[0].places[]; .return_address and .symbol == "chrdev_open")' <<<"$output"

	run -1 --separate-stderr dbgidx where -k "$(real_kernel 6.1 cloud-amd64)/vmlinux" -f "$trace"
	assert_stderr "is from another build"
	assert_stderr "the report is from another build: 6.12"
}

@test "lines marks as refused the very lines that probe refuses" {
	use_kernel 6.12 cloud-amd64
	local listed=$BATS_TEST_TMPDIR/listed
	run -0 --separate-stderr dbgidx lines -m vmlinux do_trap
	assert_stderr "none of these lines can be probed: on the kprobe blacklist"
	dbgidx lines -m vmlinux --json do_trap do_trap_no_signal kernel/exit.c arch/x86/kernel/traps.c |
		jq -r '.kernels[0].listings[] | .file as $file | .lines[] |
			"\($file):\(.line) \(.refused != null)"' | sort -u >"$listed"
	grep -q true "$listed"
	grep -q false "$listed"
	cut -d' ' -f1 "$listed" | dbgidx probe -m vmlinux --json -f - 2>/dev/null |
		jq -r '.kernels[0].probes[] | "\(.spec) \(.status == "refused")"' | diff "$listed" -
}

@test "a site that fires for a merged line in a booted kernel is the one with the warning" {
	use_kernel 6.12 cloud-amd64
	local list=$BATS_TEST_TMPDIR/specs warned hit
	numbers_of __inet_bind | sed 's/^/?__inet_bind:/' >"$list"
	dbgidx probe -m vmlinux -f "$list" >"$BATS_TEST_TMPDIR/definitions" 2>"$list.notes"
	warned=$(sed -En 's/.*the code of line ([0-9]+) is also reached.*/\1/p' "$list.notes" | xargs)
	# The second server gets EADDRINUSE from get_port(), and so runs nothing of the BPF hook's block.
	run -0 "$ROOT/scripts/boot-check" "$(real_kernel 6.12 cloud-amd64)/vmlinuz" \
		"$BATS_TEST_TMPDIR/definitions" --skip-alone --run '
		httpd -p 0.0.0.0:8081; echo >/sys/kernel/tracing/trace; httpd -p 0.0.0.0:8081; true'
	assert_contains "$output" "Address already in use"
	hit=$(sed -En 's/^trace.*__inet_bind_L([0-9]+):.*/\1/p' <<<"$output" | sort -nu | xargs)
	echo "hit: $hit; warned: $warned"
	[[ $warned ]]
	# Between the failed test and the label that it goes to, exactly those lines were hit.
	assert_matches " $hit " " $(grep -om1 'after line [0-9]*' "$list.notes" | tr -dc 0-9) $warned( [0-9]+){1,3} \$"
}
