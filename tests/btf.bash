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
