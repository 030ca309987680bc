# For the tests of real kernels that have only their shipped files cached. Load lib first.

# shipped_script_records_values KERNEL_FOLDER ARCH: a script from the current cache, in a guest.
shipped_script_records_values() {
	local expected=$TESTDATA/btf/kernel.expected
	# Debian's modules have BTF only from 6.1 on.
	if ! grep -q CONFIG_DEBUG_INFO_BTF_MODULES=y "$1/config"; then
		grep -v ^dm_mod: "$expected" >without-modules
		expected=without-modules
	fi
	"$2-linux-gnu-gcc" -O1 -static -o workload "$TESTDATA/values/workload.c"
	"$ROOT/tests/oracle/expected_values.py" specs "$expected" >./specs
	dbgidx probe -f specs --format script >probes.sh
	"$ROOT/scripts/boot-check" "$1/vmlinuz" /dev/null --module dm_mod --file workload \
		--file probes.sh --run 'sh /files/probes.sh && /files/workload' >report
	assert_contains "$(grep ^run report)" 'workload done'
	"$ROOT/tests/oracle/expected_values.py" some "$expected" <report
}

# compare_with_dwarf DWARF_CACHE OPTION...: of the current cache.
compare_with_dwarf() { "$ROOT/tests/oracle/compare_btf.py" "$DBGIDX" "$1" "$DBGIDX_CACHE" "${@:2}"; }

# named_arguments_as_in_guest KERNEL_FOLDER COUNT: for that many functions, `check` and a guest take
# and refuse the same lines with the kernel's own named arguments.
named_arguments_as_in_guest() {
	"$ROOT/tests/oracle/named_arguments.py" "$DBGIDX" "$1/vmlinux" "$2" >named
	dbgidx check named 2>/dev/null | cut -f 1,2 >ours
	"$ROOT/scripts/boot-check" "$1/vmlinuz" named | cut -f 1,2 >theirs
	echo "# named arguments: $(grep -c ^ok theirs) taken, $(grep -c ^refused theirs) refused" >&3
	(($(grep -c ^ok theirs) > $2 / 2 && $(grep -c ^refused theirs) > $2 / 4)) || fail "$(head theirs)" ||
		return
	assert_equal "$(diff ours theirs)" ''
}
