# shellcheck shell=bash
# Helpers for the tests that run --format bpftrace and --format c in booted guests.
# shellcheck disable=SC2154 # bats sets $output.
load ../tracing

KNOWN=$TESTDATA/values/kernel.expected
KNOWN_TO_BPF=$TESTDATA/bpf/kernel.expected
EXAMPLES_WORKLOAD='/files/workload open exec tcp drop fsync'
# shellcheck disable=SC2016 # The guest expands it.
PREPARE_EXAMPLES='cd /tmp; ip link set lo up; truncate -s 16M disk; losetup /dev/loop0 disk'

# cache_of 'SERIES FLAVOUR'...: makes the test's cache of those kernels.
cache_of() {
	local kernel
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
	for kernel; do
		# shellcheck disable=SC2086 # Two words.
		dbgidx add "$(SMALL_CACHES=1 real_cache $kernel)" >/dev/null || return
	done
}

# compiler_for FLAVOUR: sets $cc, which links statically with libbpf.
compiler_for() {
	local root
	cc=(gcc)
	[[ $1 == *arm64 ]] || return 0
	root=$("$ROOT/scripts/get-packages" arm64 bookworm libbpf-dev) || return
	mkdir -p cross
	cp -r "$root"/usr/include/bpf "$root"/usr/lib/aarch64-linux-gnu/lib{bpf,elf,z}.a cross
	cc=(aarch64-linux-gnu-gcc "-I$PWD/cross" "-L$PWD/cross")
}

# prepare_files FLAVOUR: the workloads in `files`, and the specs known.txt and examples.txt.
prepare_files() {
	mkdir -p files
	compiler_for "$1" || return
	"${cc[@]}" -O1 -static -pthread "$TESTDATA/tracing/workload.c" -o files/workload
	"${cc[@]}" -O1 -static "$TESTDATA/values/workload.c" -o files/known
	echo '/files/known; cat /proc/self/mounts >/dev/null' >files/known.sh
	cat "$KNOWN" "$KNOWN_TO_BPF" | sed 's/"workload"/"known"/' >known.expected
	"$ROOT/tests/oracle/expected_values.py" specs known.expected >known.txt
	cat "$ROOT"/examples/*.txt >examples.txt
}

# build_recorder NAME: files/NAME.recorder and files/NAME.o, for NAME.txt on every cached kernel.
build_recorder() {
	mkdir -p "$1.build"
	grep -v ' do ' "$1.txt" | dbgidx probe --all-kernels -f - --format c >"$1.build/probes.h" 2>notes ||
		fail "$(<notes)" || return
	set -- "$1" -Wall -Wextra -Werror "-I$ROOT/include" "-I$1.build"
	clang -target bpf -O2 -g "${@:2}" -idirafter "/usr/include/$(gcc -print-multiarch)" \
		-c "$TESTDATA/bpf/recorder.bpf.c" -o "files/$1.o" &&
		"${cc[@]}" -O1 -static "${@:2}" "$TESTDATA/bpf/recorder.c" -o "files/$1.recorder" -lbpf -lelf -lz
}

build_example_agent() {
	cp -r "$ROOT/examples/agent" agent
	CPPFLAGS="-I$ROOT/include" make -s -C agent "DBGIDX=$DBGIDX" "CC=${cc[*]}" 2>notes || fail "$(<notes)"
	cp agent/agent files
}

# in_guest SERIES FLAVOUR SHELL [OPTION...]: what it prints is in the file `printed`.
in_guest() {
	local file
	local -a files=()
	for file in files/*; do files+=(--file "$file"); done
	"$ROOT/scripts/boot-check" "$(real_kernel "$1" "$2")/vmlinuz" "${DEFINITIONS:-/dev/null}" \
		"${files[@]}" --run "$3" "${@:4}" >report || fail "$(head -n 50 report)" || return
	sed -n 's/^run\t//p' report >printed
}

# section NAME: the lines of `printed` after "== NAME".
section() { awk -v name="== $1" '/^== / { shown = $0 == name; next } shown' printed; }

assert_known_values() {
	"$ROOT/tests/oracle/expected_values.py" some known.expected <"$1" || fail "$(head -n 20 "$1")"
}

# build_agents FLAVOUR: all that agents_record needs, for the cached kernels.
build_agents() {
	prepare_files "$1" && build_recorder known && build_recorder examples && build_example_agent
}

# agents_record SERIES FLAVOUR
agents_record() {
	# shellcheck disable=SC2016 # The guest expands it.
	in_guest "$1" "$2" "$PREPARE_EXAMPLES
		echo == examples; /files/examples.recorder /files/examples.o decoded 1000 '$EXAMPLES_WORKLOAD'
		echo == known; /files/known.recorder /files/known.o raw 200 'sh /files/known.sh'"'
		/files/agent >out 2>err &
		until grep -q attached err; do kill -0 $! && sleep 0.2 || break; done
		echo >"known file"; cat /no/such/file 2>/dev/null; sleep 1; kill $!
		echo == agent; stat -c "inode %i" known*; cat err out' --module loop --module dm_mod || return
	section examples >decoded && assert_examples decoded || return
	section known >recorded && assert_known_values recorded || return
	# fat has inlined copies too, and is not loaded.
	assert_matches "$(head -n 1 recorded)" '^attached [0-9]{3}, skipped [1-9]' || return
	section agent >shown
	assert_contains "$(<shown)" ' open "known file" ok' || return
	assert_contains "$(<shown)" ' open "/no/such/file" No such file or directory' || return
	assert_matches "$(<shown)" " lock \"(rootfs|tmpfs)\" $(head -n 1 shown)"$'\n'
}

# copy_libraries FOLDER PROGRAM: all that it needs from that tree, into `files`.
copy_libraries() {
	local name
	for name in $(readelf -d "$2" | sed -n 's/.*Shared library: \[\(.*\)\]/\1/p'); do
		[[ -e files/$name ]] && continue
		ln -s "$(find "$1"/usr/lib/*-linux-gnu/ -name "$name" -print -quit)" "files/$name"
		copy_libraries "$1" "files/$name"
	done
}

# add_bpftrace SUITE FLAVOUR: Debian's, from bookworm or trixie. It runs after $PREPARE_BPFTRACE.
add_bpftrace() {
	local root
	root=$("$ROOT/scripts/get-packages" "${2##*-}" "$1" bpftrace) || return
	mkdir -p files
	ln -s "$root/usr/bin/bpftrace" files
	copy_libraries "$root" files/bpftrace
}
PREPARE_BPFTRACE='ln -s files /lib; ln -s files /lib64; export LD_LIBRARY_PATH=/files'

# make_program NAME [OPTION...]: files/NAME.bt from NAME.txt.
make_program() {
	dbgidx probe -f "$1.txt" --format bpftrace "${@:2}" >"files/$1.bt" 2>notes || fail "$(<notes)"
}

# run_programs SUITE SERIES FLAVOUR 'NAME COMMAND'...: runs files/NAME.bt around each command.
run_programs() {
	local each script="$PREPARE_EXAMPLES; $PREPARE_BPFTRACE"
	add_bpftrace "$1" "$3" || return
	for each in "${@:4}"; do
		script+=$'\n'"echo == ${each%% *}; /files/bpftrace /files/${each%% *}.bt -c '${each#* }' 2>&1"
	done
	in_guest "$2" "$3" "$script" --module loop --module dm_mod --timeout 1500
}

# For run_programs and assert_programs_ran. The last two are for builds that differ in one digit.
PROGRAMS=("examples $EXAMPLES_WORKLOAD" {writes,other-kernel,other-module}' /bin/sh /files/writes.sh')

make_programs() {
	cache_of "$1 $2" && prepare_files "$2" || return
	# shellcheck disable=SC2016 # The guest expands it.
	echo 'for f in 1a:4321 1b:3999 2c:4321; do dd if=/dev/zero of=${f%:*} bs=${f#*:} count=1; done' >files/writes.sh
	cat "$TESTDATA"/tracing/{writes,counts}.txt >writes.txt
	echo dm_mod:dev_create >>writes.txt
	make_program examples && make_program writes || return
	perl -0pe 's/(id \+ 0\) == 0x)(.)/$1 . ($2 eq "1" ? 2 : 1)/e' files/writes.bt >files/other-kernel.bt
	perl -0pe 's/(.*id \+ 0\) == 0x)(.)/$1 . ($2 eq "1" ? 2 : 1)/es' files/writes.bt >files/other-module.bt
}

assert_programs_ran() {
	local name
	section examples >decoded && assert_examples decoded || return
	assert_matches "$(<decoded)" '@drops_reason\[SKB_DROP_REASON_NO_SOCKET, [0-9]+\]: [12]' || return
	refute_contains "$(<decoded)" WARNING || return
	assert_matches "$(section writes)" $' vfs_write[^\n]* count=4321 name="1a"\n[ \t]*vfs_write' || return
	assert_equal "$(section writes | grep -c ' count=')" 1 || return
	assert_matches "$(section writes)" '_count\[4321\]: 2' || return
	for name in other-kernel other-module; do
		assert_contains "$(section $name)" 'is for another build' || return
		assert_equal "$(section $name | grep -c '=\|^@')" 0 || return
	done
}
