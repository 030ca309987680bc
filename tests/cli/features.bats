#!/usr/bin/env bats
# What a kernel can do is read from its image, and from its release only where the image is silent.
load ../lib

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# verdict KERNEL ARGUMENT: "ok", or the reason's code.
verdict() {
	dbgidx check -k "./$1" - <<<"p:e plain $2" 2>/dev/null |
		awk -F '\t' '{ sub(/:.*/, "", $3); print $1 == "ok" ? "ok" : $3 }'
}

@test "the README wins over the release, as with a backport" {
	fixture_kernel backported --release 3.10.0 refusals/x86_64.S
	fixture_kernel held-back --release 6.12.0 --readme old refusals/x86_64.S
	assert_equal "$(verdict backported 'x=\1')" ok
	assert_equal "$(verdict held-back 'x=\1')" missing-feature
}

@test "without a README the release decides, and kprobe events are assumed" {
	for release in 5.3.0 5.4.0; do
		fixture_kernel whole --release $release refusals/x86_64.S
		sed 's/tracing mini-HOWTO/something else..../' whole >renamed
		objcopy --strip-symbol readme_msg renamed "$release"
	done
	assert_equal "$(verdict 5.3.0 'x=%di')" ok
	assert_equal "$(verdict 5.3.0 'x=\1')" missing-feature
	assert_equal "$(verdict 5.4.0 'x=\1')" ok
}

@test "the messages of error_log show a limit that was backported, or is not there" {
	echo 'const char *texts[] = { "Dereference is too much nested", TEXT };' >texts.c
	fixture_kernel limited '-DTEXT="Too many nested typecasts/dereferences"' refusals/x86_64.S texts.c
	fixture_kernel free --release 7.3.0 -DTEXT=0 refusals/x86_64.S texts.c
	deep='+0(+0(+0(+0(+0(+0(+0(+0(+0(%di)))))))))'
	assert_equal "$(verdict limited "$deep")" too-long
	assert_equal "$(verdict free "$deep")" ok
}

@test "an old README does not mention the kprobe events that the symbols show" {
	echo 'void kprobe_dispatcher(void) {}' >events.c
	fixture_kernel old --release 4.7.0 --readme none refusals/x86_64.S events.c
	assert_equal "$(verdict old 'x=%di:u32')" ok
	assert_equal "$(verdict old 'x=%di:x32')" missing-feature
}

@test "a check that was inlined is found in the DWARF" {
	echo 'static int within_notrace_func(int *p) { return *p; }
		int register_probe(int *p) { return within_notrace_func(p) + 1; }' >inlined.c
	fixture_kernel strict -DALLOW_NOTRACE refusals/x86_64.S inlined.c
	refute_contains "$(nm strict)" within_notrace_func
	run dbgidx check -k ./strict - <<<"p:e untraceable"
	assert_contains "$output" $'\tuntraceable: '
}

@test "a module without its kernel says what was not checked" {
	fixture_module rules.ko --name rules refusals/x86_64.S
	run --separate-stderr dbgidx probe -m ./rules.ko plain
	assert_output "p:probe/plain rules:plain+0"
	assert_stderr "its kernel is not cached"
}

@test "another architecture gets its probes, with a note" {
	echo 'int plain(int x) { return x + 1; }' >plain.c
	for target in i386 powerpc64; do
		clang "--target=$target-linux-gnu" -c plain.c
		clang "--target=$target-linux-gnu" -c -DNAME='"other"' -DRELEASE='"6.12.0"' \
			"$TESTDATA/skeleton/module.c"
		ld.lld -r --build-id=sha1 -o other.ko plain.o module.o
		run --separate-stderr dbgidx probe -m ./other.ko plain
		assert_output "p:probe/plain other:plain+0"
		assert_stderr "unchecked"
	done
}

@test "a function descriptor is one site, and no neighbour is its anchor" {
	echo 'const char linux_banner[] = "Linux version 6.12.0 (a@b) (clang) #1";
		static inline __attribute__((always_inline)) int inner(int x) { return x + 1; }
		int plain(int x) { return inner(x); }' >first.c
	echo '__attribute__((used)) static int twin(int x) { return x - 1; }' | tee -a first.c >second.c
	clang --target=powerpc64-linux-gnu -g -c first.c second.c
	ld.lld --build-id=sha1 -e plain -o vmlinux-ppc first.o second.o
	run -0 --separate-stderr dbgidx probe -k vmlinux-ppc --strict plain
	assert_output "p:probe/plain plain+0"
	run -1 --separate-stderr dbgidx probe -k vmlinux-ppc twin
	assert_output ""
	assert_stderr "2 of 2 sites left out"
	run --separate-stderr dbgidx probe -k vmlinux-ppc --json inner
	assert_equal "$(jq '.kernels[0].probes[0].sites | length' <<<"$output")" 1
}

@test "what only DWARF shows is not taken as absent in a kernel without it" {
	echo 'static int is_exception_insn(int *p) { return *p; }
		int can_probe(int *p) { return is_exception_insn(p) + 1; }' >inlined.c
	echo 'void trap(void) { asm("nop; int $0x80"); }' >trap.c
	fixture_kernel whole --release 6.12.0 -DALLOW_NOTRACE inlined.c trap.c
	objcopy --strip-debug whole stripped
	offset=$(($(objdump -d whole | awk '/int +\$0x80/ { print "0x" substr($1, 1, 16) }') -
		$(symbol_address whole trap)))

	run -1 --separate-stderr dbgidx check -k ./whole - <<<"p:e trap+$offset"
	expected=$output
	refute_contains "$stderr" unknown
	run -1 --separate-stderr dbgidx check -k ./stripped - <<<"p:e trap+$offset"
	assert_output "$expected"
	assert_stderr 'it is unknown whether 6.12.0 refuses probes on trap instructions'
	assert_stderr "add the debug file with build-id $(build_id whole)"
}
