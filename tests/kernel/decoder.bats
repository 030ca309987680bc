#!/usr/bin/env bats
# The x86 length decoder, against objdump.
load ../lib

# agrees_with_objdump AT_LEAST OBJDUMP_ARGUMENT...
agrees_with_objdump() {
	local report
	report=$(objdump --insn-width=15 -M intel64 "${@:2}" | "$ORACLES/x86_lengths")
	assert_matches "$(head -n 20 <<<"$report")" '^[0-9]+$'
	((report >= $1)) || fail "only $report instructions were compared"
}

@test "every instruction of 6.1 has objdump's length" {
	agrees_with_objdump 2000000 -d "$(real_kernel 6.1 cloud-amd64)/vmlinux"
}

@test "every instruction of 6.12 and of its KVM and vector modules has objdump's length" {
	kernel=$(real_kernel 6.12 cloud-amd64)
	mapfile -t modules < <(find "$kernel/root/usr/lib/debug" -path '*/arch/x86/*.ko')
	agrees_with_objdump 2000000 -d "$kernel/vmlinux" "${modules[@]}"
}

@test "every instruction in random bytes has objdump's length" {
	python3 -c 'import random, sys; sys.stdout.buffer.write(random.Random(1).randbytes(600000))' \
		>"$BATS_TEST_TMPDIR/bytes"
	agrees_with_objdump 150000 -D -b binary -m i386:x86-64 "$BATS_TEST_TMPDIR/bytes"
}
