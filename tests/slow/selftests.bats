#!/usr/bin/env bats
# `check` against each kernel, on every kprobe definition that its own ftrace selftests write.
load ../lib

# agrees SERIES: the guest loads no modules, so only the vmlinux is cached.
agrees() {
	local kernel
	cd "$BATS_TEST_TMPDIR" || return
	kernel=$(real_kernel "$1" cloud-amd64)
	fresh_cache
	dbgidx add "$kernel/vmlinux"
	tar -cf selftests.tar -C "$("$ROOT/scripts/get-source" "$1")/tools/testing/selftests/ftrace" test.d
	"$ROOT/scripts/boot-check" "$kernel/vmlinuz" /dev/null --file selftests.tar \
		--file "$BATS_TEST_DIRNAME/selftests_guest.sh" --run 'sh /files/selftests_guest.sh' |
		sed -n 's/ *$//; s/^run\t//p' >written

	# Each run of lines that started without probes is one file for check.
	awk -F '\t' '$0 == "empty" { close(file); file = sprintf("lines.%05d", NR); next }
		{ print $2 >file }' written
	for file in lines.*; do
		dbgidx check "$file" 2>/dev/null || (($? == 1))
	done >ours
	diff <(grep -vx empty written) <(cut -f 1,2 ours)
	echo "# $1: $(grep -c ^ok ours) accepted, $(grep -c ^refused ours) refused" >&3
	(($(grep -c ^ok ours) > 100 && $(grep -c ^refused ours) > 50))
}

@test "5.10 agrees with check on its selftests' definitions" { agrees 5.10; }
@test "6.1 agrees with check on its selftests' definitions" { agrees 6.1; }
@test "6.12 agrees with check on its selftests' definitions" { agrees 6.12; }
@test "7.3 agrees with check on its selftests' definitions" { agrees 7.3; }
