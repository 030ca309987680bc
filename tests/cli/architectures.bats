#!/usr/bin/env bats
# s390x, ppc64le and riscv64, on fixtures. tests/slow/architectures.bats boots them.
load ../lib
load ../verdicts

setup_file() {
	local arch
	cd "$BATS_FILE_TMPDIR" || return
	for arch in s390x ppc64le riscv64; do
		fixture_kernel $arch --arch $arch -g0 refusals/$arch.S
		fixture_module $arch.ko --name rules --arch $arch -g0 refusals/$arch.S
		fixture_kernel $arch-c --arch $arch values/{shapes,syscalls,caller}.c
		fixture_module $arch-c.ko --name shapes --arch $arch values/{shapes,caller}.c
	done
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	fresh_cache
}

# fields ARCH SPEC: the arguments of each definition.
fields() { dbgidx probe -k "./$1-c" "$2" 2>/dev/null | cut -s -d ' ' -f 3-; }

# places FILE SPEC...: the place of each definition.
places() { dbgidx probe -k "./$1" "${@:2}" 2>/dev/null | cut -d ' ' -f 2 | xargs; }

@test "s390x: verdicts" {
	for file in s390x s390x.ko; do
		verdicts $file <<-END
			plain ok
			plain%return ok
			plain+2 mid-instruction
			untraceable untraceable
			unsteppable+6 ok
			unsteppable+10 unsteppable
			unsteppable+14 unsteppable
			unsteppable+18 unsteppable
			unsteppable+24 ok
			with_data+6 ok
			with_data+10 unsteppable
			with_tables+6 jump-label
			with_tables+12 bug-site
			with_tables+16 ok
			patched+6 ok
			patched+8 patched-at-boot
		END
	done
	reasons s390x <<<'interrupt blacklisted'
	fixture_kernel s390x-new --arch s390x --release 7.3.0 -g0 refusals/s390x.S
	reasons s390x-new <<<'with_tables+16 exception-table'
}

@test "s390x: more probes than an older kernel has slots for get a warning" {
	fixture_kernel s390x-old --arch s390x -g0 -DFEW_SLOTS refusals/s390x.S
	seq -f 'many_places+%g' 0 2 1368 | grep -v '+[24]$' >./specs
	run -0 --separate-stderr dbgidx probe -k ./s390x-old -f specs
	refute_contains "$stderr" ENOMEM
	run -0 --separate-stderr dbgidx probe -k ./s390x-old -f specs many_places+1370
	assert_stderr '683 probes are within functions of vmlinux, and this kernel holds only 682'
}

@test "s390x: a probe moves in a function that returns through another register than r14" {
	cat >moves.c <<-'END'
		static inline void disable(char *flags) { asm volatile("stnsm %0, 0xfc" : "=Q"(*flags)); }
		void returns(char *flags) { asm volatile("lr %r1, %r1"); disable(flags); asm volatile("lmg %r6, %r15, 48(%r15); br %r4"); }
		void switches(char *flags) { asm volatile("lr %r1, %r1"); disable(flags); asm volatile("br %r4"); }
	END
	fixture_kernel s390x-moves --arch s390x moves.c
	assert_equal "$(places s390x-moves disable)" returns+0
}

@test "ppc64le: verdicts, with the entry at the ftrace site or the local entry" {
	for file in ppc64le ppc64le.ko; do
		verdicts $file <<-END
			plain +12
			plain%return +12
			without_toc +4
			unsteppable+16 unsteppable
			unsteppable+20 unsteppable
			unsteppable+24 unsteppable
			unsteppable+28 ok
			unsteppable+32 mid-instruction
			unsteppable+36 ok
		END
	done
	verdicts ppc64le <<<'untraced +8'
}

@test "ppc64le: only SYM+0 moves, so any other name for an entry has the whole offset" {
	echo 'int other(void); static __attribute__((used)) int plain(void) { return other() + 1; }' >twin.c
	fixture_kernel ppc64le-twins --arch ppc64le refusals/ppc64le.S twin.c
	dbgidx probe -k ./ppc64le-twins plain >lines
	assert_equal "$(dbgidx check -k ./ppc64le-twins lines | cut -f 3 | sort | xargs)" 'plain+0x8 plain+0xc'
	offset=$(($(symbol_address ppc64le plain) - $(symbol_address ppc64le _text)))
	assert_equal "$(dbgidx check -k ./ppc64le - <<<"p:e _text+$offset" | cut -f 3)" plain+0x0
}

@test "ppc64le: where moves only a definition of SYM+0, and names no x86 instruction" {
	offset=$(($(symbol_address ppc64le plain) - $(symbol_address ppc64le _text)))
	run -0 --separate-stderr dbgidx where -k ./ppc64le --json "p:e _text+$offset"
	assert_equal "$(jq -c '.kernels[0].places[0] | [.symbol, .offset, .past_endbr]' <<<"$output")" '["plain",0,null]'
	run -0 --separate-stderr dbgidx where -k ./ppc64le --json 'p:e plain' 'p:f untraced'
	assert_equal "$(jq -c '.kernels[0].places[0] | [.symbol, .offset, .past_endbr]' <<<"$output")" '["plain",12,true]'
	assert_stderr 'plain: the kernel moves a probe here past the global entry, to plain+0xc'
	assert_stderr 'the kernel moves 1 more probe past the global entry'
}

@test "ppc64le: the entry of a function is exact where SYM+0 could land in the next one" {
	assert_equal "$(places ppc64le tiny after_tiny)" 'tiny+4 after_tiny+0'
	run -0 --separate-stderr dbgidx check -k ./ppc64le - <<<'p:e tiny'
	assert_stderr 'may get its probe put in the next one'
}

@test "ppc64le: a return probe may be 16 bytes in, and since 6.13 no further than the ftrace site" {
	returns() { seq -f 'r plain+%g' 8 4 20 | dbgidx check -k "./$1" - | cut -f 1 | xargs; }
	fixture_kernel ppc64le-new --arch ppc64le --release 6.13.0 -g0 refusals/ppc64le.S
	assert_equal "$(returns ppc64le)" 'ok ok ok refused'
	assert_equal "$(returns ppc64le-new)" 'ok ok refused refused'
}

@test "riscv64: verdicts" {
	for file in riscv64 riscv64.ko; do
		verdicts $file <<-END
			plain+0 ftrace-site
			plain%return ftrace-site
			plain+2 mid-instruction
			plain+4 ok
			untraceable untraceable
			unsteppable+8 unsteppable
			unsteppable+12 unsteppable
			unsteppable+16 unsteppable
			unsteppable+18 ok
			unsteppable+20 mid-instruction
			with_tables+8 jump-label
			with_tables+12 bug-site
			patched+8 patched-at-boot
		END
	done
	reasons riscv64 <<<'interrupt blacklisted'
}

@test "riscv64: an entry is past ftrace's call, unless the kernel takes it at +0" {
	fixture_kernel riscv64-old --arch riscv64 --release 6.1.0 -g0 -DKPROBES_ON_FTRACE refusals/riscv64.S
	fixture_kernel riscv64-new --arch riscv64 --release 6.18.0 -g0 refusals/riscv64.S
	assert_equal "$(places riscv64 plain)" plain+8
	assert_equal "$(places riscv64-old plain plain%return)" 'plain+0 plain+0'
	assert_equal "$(places riscv64-new plain plain%return)" 'plain+0 plain+0'
	reasons riscv64-new <<<'plain+4 ftrace-site'
	assert_contains "$(dbgidx probe -k ./riscv64 plain 2>&1)" 'records none in the trace'
	refute_contains "$(dbgidx probe -k ./riscv64-new plain 2>&1)" 'records none in the trace'
}

@test "riscv64: older kernels cannot step a compressed branch, or c.addiw" {
	verdicts_of() { seq -f "p $1compressed+%g" 8 2 14 | dbgidx check "${@:2}" - | cut -f 1 | xargs; }
	fixture_kernel riscv64-old --arch riscv64 --release 6.1.0 -g0 -DKPROBES_ON_FTRACE refusals/riscv64.S
	fixture_module old.ko --name rules --arch riscv64 --release 6.1.0 -g0 refusals/riscv64.S
	assert_equal "$(verdicts_of '' -k ./riscv64)" 'ok ok ok ok'
	assert_equal "$(verdicts_of '' -k ./riscv64-old)" 'refused refused ok refused'
	assert_equal "$(verdicts_of rules: -m ./old.ko)" 'refused refused ok refused'
}

@test "s390x: arguments, with narrow values at the end of a slot" {
	assert_equal "$(fields s390x 'many a e f g j')" \
		'a=%r2:s64 e=%r6:s64 f=+160(%r15):s64 g=+172(%r15):s32 j=+196(%r15):s32'
	assert_equal "$(fields s390x 'aggregates pair.second halves.high big.c last')" \
		'second=+8(%r2):s64 high=%r3:u32 c=+16(%r4):s64 last=%r6:s32'
	assert_equal "$(fields s390x 'returns_pair seed')" 'seed=%r3:s32'
	assert_equal "$(fields s390x 'members node->tag node->state')" \
		'tag=+48(%r2):b2@6/8 state=+48(%r2):b4@2/8'
	assert_equal "$(fields s390x 'sys_wait fd name flags')" \
		'fd=+156(%r2):s32 name=+48(%r2):x64 flags=+68(%r2):u32'
}

@test "ppc64le: arguments, with a struct of any size in registers" {
	assert_equal "$(fields ppc64le 'many a h i j')" 'a=%r3:s64 h=%r10:s64 i=+96(%r1):s64 j=+104(%r1):s32'
	assert_equal "$(fields ppc64le 'aggregates pair.second big.a big.c last')" \
		'second=%r4:s64 a=%r6:s64 c=%r8:s64 last=%r10:s32'
	assert_equal "$(fields ppc64le 'returns_big seed')" 'seed=%r4:s32'
	assert_equal "$(fields ppc64le 'sys_wait fd flags')" 'fd=+24(%r3):s32 flags=+48(%r3):u32'
}

# shellcheck disable=SC2016
@test "ppc64le: a result is read from r3, as the kernel may negate its own \$retval" {
	assert_equal "$(fields ppc64le 'many%return $retval')" 'retval=%r3:s64'
	assert_equal "$(fields s390x 'many%return $retval')" 'retval=$retval:s64'
}

@test "ppc64le: a system call without a wrapper has its arguments in registers" {
	fixture_kernel plain-c --arch ppc64le -DOLD_STYLE values/syscalls.c
	assert_equal "$(fields plain 'sys_wait fd flags')" 'fd=%r3:s32 flags=%r6:u32'
}

@test "ppc64le: a wrapper without a prefix is found under its call's name, unless it is a stub" {
	cat >calls.c <<-'END'
		struct pt_regs { long gpr[32]; };
		long sys_ni_syscall(void), do_fstat(unsigned fd);
		static inline long __do_sys_newfstat(unsigned fd) { return do_fstat(fd) + 1; }
		long sys_newfstat(const struct pt_regs *regs) { return __do_sys_newfstat(regs->gpr[3]); }
		__attribute__((weak)) long sys_vm86(const struct pt_regs *regs) { return sys_ni_syscall(); }
	END
	fixture_kernel calls-c --arch ppc64le calls.c
	assert_equal "$(fields calls 'sys_fstat fd')" 'fd=+24(%r3):u32'
	assert_equal "$(places calls-c 'sys_*')" sys_newfstat+0
	run -1 dbgidx probe -k ./calls-c sys_vm86
	assert_contains "$output" 'not built'
}

@test "s390x: before 5.12 a system call's wrapper has the arguments in registers" {
	cat >direct.c <<-'END'
		long do_wait(int fd, unsigned flags);
		static inline long __do_sys_wait(int fd, unsigned flags) { return do_wait(fd, flags) + 1; }
		long __se_sys_wait(long fd, long flags) { return __do_sys_wait(fd, flags); }
		long __s390x_sys_wait(int, unsigned) __attribute__((alias("__se_sys_wait")));
	END
	fixture_kernel direct-c --arch s390x --release 5.10.0 direct.c
	assert_equal "$(fields direct 'sys_wait fd flags')" 'fd=%r2:s32 flags=%r3:u32'
	fixture_kernel backport-c --arch s390x --release 4.18.0 values/syscalls.c
	assert_equal "$(fields backport 'sys_wait fd')" 'fd=+156(%r2):s32'
}

@test "riscv64: arguments" {
	assert_equal "$(fields riscv64 'many a h i j')" 'a=%a0:s64 h=%a7:s64 i=+0(%sp):s64 j=+8(%sp):s32'
	assert_equal "$(fields riscv64 'aggregates pair.second big.c last')" \
		'second=%a1:s64 c=+16(%a3):s64 last=%a5:s32'
	assert_equal "$(fields riscv64 'returns_big seed')" 'seed=%a1:s32'
	assert_equal "$(fields riscv64 'sys_wait fd flags')" 'fd=+280(%a0):s32 flags=+104(%a0):u32'
}

@test "a struct may start in the last register and go on in the stack" {
	cat >split.c <<-'END'
		struct pair { long first, second; };
		long split(long a, long b, long c, long d, long e, long f, long g, struct pair pair, int last)
		{ return pair.first + pair.second + last; }
	END
	fixture_kernel split-c --arch ppc64le -O0 split.c
	assert_equal "$(fields split 'split pair.first pair.second last')" \
		'first=%r10:s64 second=+96(%r1):s64 last=+104(%r1):s32'
	fresh_cache
	fixture_kernel other-c --arch riscv64 -O0 split.c
	assert_equal "$(fields other 'split pair.first pair.second last')" \
		'first=%a7:s64 second=+0(%sp):s64 last=+8(%sp):s32'
}

# answers OPTION FILE: what it says about shapes.c, without the offsets that linking changes.
answers() {
	{
		dbgidx probe "$1" "./$2" 'many:3 a j' 'address_taken:5 local.second' 'members node->pair.second'
		dbgidx callees "$1" "./$2" main
		dbgidx callers "$1" "./$2" escape
	} 2>/dev/null | sed 's/shapes://g; s/+\(0x\)\?[0-9a-f]\+ \+/ /; s/  */ /g'
}

@test "a module's relocations give the lines, locations and calls that the linker gives a kernel" {
	for arch in s390x ppc64le riscv64; do
		expected=$(answers -k $arch-c)
		assert_contains "$expected" 'address_taken call escape'
		assert_matches "$expected" 'address_taken second=[-+0-9]+\(%'
		assert_equal "$(answers -m $arch-c.ko)" "$expected"
	done
}

@test "where agrees with llvm-symbolizer, and callers and callees with objdump" {
	for arch in s390x ppc64le riscv64; do
		files=("$PWD/$arch-c" "$PWD/$arch-c.ko") DBGIDX_CACHE=$BATS_TEST_TMPDIR/$arch.db
		dbgidx add "${files[@]}"
		python3 -B "$ROOT/tests/oracle/compare_dwarf.py" where --count 300 "${files[@]}"
		python3 -B "$ROOT/tests/oracle/compare_calls.py" "$DBGIDX" "${files[@]}"
	done
}

@test "diff shows what an upgrade changes, and not the offsets that moved" {
	for arch in s390x ppc64le riscv64; do
		fixture_kernel old --arch $arch upgrade.c
		fixture_kernel new --arch $arch -DUPGRADED upgrade.c
		run -1 --separate-stderr dbgidx diff ./old ./new 'only_shifts task->priority' disappears \
			'only_shifts task->pid' becomes_inlined%return becomes_init_code 'loses_parameter kept dropped'
		assert_equal "$(cut -f 1,3 <<<"$output" | xargs)" \
			'lost gone changed retyped lost inlined lost refused lost argument-lost'
	done
}

@test "every instruction has objdump's length and branch target" {
	for arch in s390x ppc64le riscv64; do
		run -0 "$ORACLES/instructions" $arch < <("$(triple_of $arch)-objdump" -d --insn-width=8 $arch $arch-c)
		assert_matches "$output" '^[0-9]{3,}$'
	done
}

@test "BPF output says that it is not supported there" {
	run --separate-stderr dbgidx probe -k ./s390x-c --format c 'many a'
	assert_stderr 'BPF output is supported on x86-64 and arm64 only'
}
