#!/usr/bin/env bats
# s390x, ppc64le and riscv64, against booted kernels and objdump.
load ../lib
load ../boot
load ../values

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# Every struct is returned in memory, and the first member of one in a register is its high half.
# A cast or a union meets other bytes than on a little-endian machine.
@test "s390x: each kind of argument has the value that was passed" {
	ADAPT='/^returns_pair%/s/ \(first\|second\)=/ ?\1=/g
		s/ low=/ ?low=/; s/0x4fffffffd/0xfffffffd00000004/
		s/=> first=-1 /=> first=0 /; s/=> b=77 /=> b=0 /; s/tag=1 state=11/tag=0 state=0/
		$a members node->cookie:u8 node->pair.second:s16 node->owner.val:u16 => cookie=45 second=20 val=1000'
	shows_passed_values s390x 6.1 s390x -O2
	shows_passed_values s390x 6.1 s390x -O0
}

@test "ppc64le: each kind of argument has the value that was passed" {
	shows_passed_values ppc64le 6.12 powerpc64le -O2
	shows_passed_values ppc64le 6.12 powerpc64le -O0
}

@test "riscv64: each kind of argument has the value that was passed" {
	shows_passed_values riscv64 6.12 riscv64 -O2
	shows_passed_values riscv64 6.12 riscv64 -O0
}

# known_values ARCH SERIES FLAVOUR SED_SCRIPT: the script adapts what is expected to that kernel.
known_values() {
	sed "$4" "$EXPECTED" >expected
	EXPECTED=expected shows_known_values "$(triple_of "$1")-gcc" "$2" "$3"
}

# Kernel addresses are low, mmap takes a struct, and this kernel lacks CONFIG_KALLSYMS_ALL.
@test "s390x: a workload's known values show" {
	known_values s390x 6.1 s390x 's/=0xffff\*/=0x?????*/g
		/^sys_mmap /s/.*/sys_mmap arg->len arg->fd arg->offset => len=20480 fd=77 offset=8192/
		/^dm_mod:dm_create /s/ \([a-z_]\+=\)/ ?\1/g'
}

# Under QEMU 7.2, this guest hangs with probes on inode_lock, even without arguments.
@test "s390x: a workload's known values show at the function entries of 6.12" {
	known_values s390x 6.12 s390x 's/=0xffff\*/=0x?????*/g; /^# Inlined/,/^$/d
		/^sys_mmap /s/.*/sys_mmap arg->len arg->fd arg->offset => len=20480 fd=77 offset=8192/'
}

@test "ppc64le: a workload's known values show" {
	known_values ppc64le 6.12 powerpc64le 's/=0xffff\*/=0xc00*/g; s/\boff\b/offset/g'
}

# 6.12 records no hit of a kprobe.
@test "riscv64: a workload's known values show" {
	known_values riscv64 7.2 riscv64 's/=0xffff\*/=0xff*/g; s/\boff\b/offset/g'
}

@test "a sample of sites satisfies the invariants" {
	local kernel
	for kernel in 6.12/powerpc64le 7.2/riscv64; do
		use_kernel "${kernel%/*}" "${kernel#*/}"
		"$ROOT/scripts/check-values" "$KERNEL/vmlinuz" --sample 600
	done
	# Under QEMU 7.2, this guest crashes when it steps some instructions. Entries need no step.
	use_kernel 6.1 s390x
	"$ROOT/scripts/check-values" "$KERNEL/vmlinuz" --sample 600 --no-inlines
}

full_trial() {
	"$ROOT/bench/measure-refusals" --modules 12 --names 3000 --sites 2000 --offsets 2000 --perf 5 "$1"
}

@test "s390x: a fresh sample gets the kernel's verdicts" { full_trial '6.1 s390x'; }
@test "s390x: a fresh sample of 6.12 gets the kernel's verdicts" { full_trial '6.12 s390x'; }
@test "ppc64le: a fresh sample gets the kernel's verdicts" { full_trial '6.12 powerpc64le'; }
@test "riscv64: a fresh sample gets the kernel's verdicts" { full_trial '6.12 riscv64'; }

# agrees_with_objdump ARCH SERIES FLAVOUR
agrees_with_objdump() {
	run -0 "$ORACLES/instructions" "$1" < <("$(triple_of "$1")-objdump" -d -z --insn-width=8 \
		"$(real_kernel "$2" "$3")/vmlinux")
	assert_matches "$(head -n 20 <<<"$output")" '^[0-9]{7,}$'
}

@test "every instruction of each kernel has objdump's length and branch target" {
	agrees_with_objdump s390x 6.1 s390x
	agrees_with_objdump ppc64le 6.12 powerpc64le
	agrees_with_objdump riscv64 6.12 riscv64
}

# lookups_agree SERIES FLAVOUR: on its vmlinux and on some modules.
lookups_agree() {
	local -a modules
	use_kernel "$1" "$2"
	mapfile -t modules < <(find "$KERNEL/root/usr/lib/debug" -name dm-mod.ko -o -name fat.ko -o -name fuse.ko)
	python3 -B "$ROOT/tests/oracle/compare_dwarf.py" where --count 10000 "$KERNEL/vmlinux"
	python3 -B "$ROOT/tests/oracle/compare_dwarf.py" where --count 500 "${modules[@]}"
	python3 -B "$ROOT/tests/oracle/compare_calls.py" "$DBGIDX" "$KERNEL/vmlinux" "${modules[@]}"
}

@test "s390x: where agrees with llvm-symbolizer, and callers with objdump" { lookups_agree 6.1 s390x; }
@test "ppc64le: where agrees with llvm-symbolizer, and callers with objdump" { lookups_agree 6.12 powerpc64le; }
@test "riscv64: where agrees with llvm-symbolizer, and callers with objdump" { lookups_agree 6.12 riscv64; }

# upgrade FLAVOUR OLD_SERIES NEW_SERIES SPEC...: each row of diff, without its details.
upgrade() {
	fresh_cache
	dbgidx add "$(real_cache "$2" "$1")" "$(real_cache "$3" "$1")" >/dev/null
	dbgidx diff "$2" "$3" "${@:4}" 2>/dev/null | cut -f 1-3 | tr '\t' ' '
}

# 6.12 dropped f_version, and 7.x renamed do_filp_open.
@test "diff shows what an upgrade of s390x or riscv64 loses, and not the offsets that moved" {
	local -a same=('vfs_read count file->f_pos' 'sys_openat dfd flags' 'dm_mod:dev_create param->name')
	assert_equal "$(upgrade s390x 6.1 6.12 "${same[@]}" 'vfs_read file->f_version')" \
		'lost vfs_read file->f_version argument-lost'
	rm "$BATS_TEST_TMPDIR"/cache.db*
	assert_equal "$(upgrade riscv64 6.12 7.2 "${same[@]}" do_filp_open)" 'lost do_filp_open gone'
}

# shipped_image_agrees FILE [SYMBOLS]: with the same modules, it has the symbols and verdicts of the
# vmlinux.
shipped_image_agrees() {
	rm -f shipped.db
	dbgidx add --cache shipped.db "$1" "$KERNEL"/root/usr/lib/debug/lib/modules/*/kernel 2>notes
	refute_contains "$(<notes)" 'not found'
	assert_symbols_as_nm shipped.db "$KERNEL/vmlinux" "${2:-39000}"
	# An Image does not show where riscv64's .init.pi is, so it refuses that code for another reason.
	random_definitions "$KERNEL/vmlinux" 20000 | grep -v ' __pi_' >lines
	differing_verdicts shipped.db "$DBGIDX_CACHE" lines >differing
	assert_equal "$(head differing)" ''
}

# 6.1 is linked with -pie and lacks CONFIG_KALLSYMS_ALL, and 7.x's kallsyms is PC-relative.
@test "s390x: the shipped images give the same symbols and verdicts" {
	local series
	for series in 6.1 6.12 7.2; do
		use_kernel $series s390x
		shipped_image_agrees "$KERNEL/vmlinuz" 34000
	done
}

@test "riscv64: the shipped Image gives the same symbols and verdicts" {
	use_kernel 6.12 riscv64
	shipped_image_agrees "$KERNEL/vmlinuz"
}

@test "ppc64le: the shipped kernel gives the same symbols and verdicts, even once it is stripped" {
	use_kernel 6.12 powerpc64le
	powerpc64le-linux-gnu-strip -o stripped "$KERNEL/vmlinuz"
	shipped_image_agrees "$KERNEL/vmlinuz"
	shipped_image_agrees stripped
}

@test "one script for all three finds its build in each guest, and guards a module's lines" {
	local kernel
	local -a kernels=(6.1/s390x 6.12/powerpc64le 6.12/riscv64)
	fresh_cache
	for kernel in "${kernels[@]}"; do dbgidx add "$(real_cache "${kernel%/*}" "${kernel#*/}")"; done
	dbgidx probe --all-kernels 'vfs_write count' dm_mod:dev_create --format script >probes.sh
	sed 's/^\(kernel\t\)......../\100000000/' probes.sh >other.sh
	for kernel in "${kernels[@]}"; do
		run -0 "$ROOT/scripts/boot-check" "$(real_kernel "${kernel%/*}" "${kernel#*/}")/vmlinuz" \
			/dev/null --module dm_mod --file probes.sh --file other.sh \
			--run 'sh /files/other.sh; sh /files/probes.sh; sh /files/probes.sh status'
		assert_contains "$output" 'unknown kernel build'
		assert_equal "$(grep -c $'^run\tenabled' <<<"$output")" 2
	done
}
