#!/usr/bin/env bats
# callers, callees and FUNC%call.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	for arch in x86_64 arm64; do
		local release=6.12.0-$arch
		fixture_kernel $arch/vmlinux --arch $arch --release $release sites/calls.c
		fixture_module $arch/user.ko --name user --arch $arch --release $release sites/calls_module.c
		fixture_module $arch/loner.ko --name loner --arch $arch --release $release -DOWN_LEAF \
			sites/calls_module.c
		dbgidx add $arch
	done
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

line_of() { grep -n -F "/* $1 */" "$TESTDATA/sites/calls.c" | cut -d : -f 1; }

# rows COMMAND ARCH WORD...: without their offsets.
rows() { dbgidx "$1" -k "6.12.0-$2" "${@:3}" | sed -E 's/\+0x\w+//; s/ +/ /g' | LC_ALL=C sort; }

# fields ARCH WORD...: each site's symbol and arguments.
fields() {
	dbgidx probe -k "6.12.0-$1" "${@:2}" 2>/dev/null | cut -d ' ' -f 2- | sed -E 's/\+[0-9]+( |$)/\1/' |
		LC_ALL=C sort
}

@test "callers lists calls, tail calls and calls from modules, with their lines" {
	for arch in x86_64 arm64; do
		assert_equal "$(rows callers $arch vmlinux:leaf | sed -E 's/(module.c):[0-9]+/\1/')" \
			"by_call call leaf sites/calls.c:$(line_of 'the call')
by_helper call leaf sites/calls.c:$(line_of 'the call in inlined code') in helper
by_tail_call tail-call leaf sites/calls.c:$(line_of 'the tail call')
user:from_module call leaf sites/calls_module.c
user:offered call leaf sites/calls_module.c"
		assert_equal "$(rows callers $arch helper)" \
			"by_helper inlined helper sites/calls.c:$(line_of 'the inlined call')"
	done
}

@test "callers and callees agree with objdump" {
	for arch in x86_64 arm64; do
		export DBGIDX_CACHE=$BATS_TEST_TMPDIR/$arch.db
		dbgidx add $arch/vmlinux $arch/user.ko
		"$ROOT/tests/oracle/compare_calls.py" "$DBGIDX" $arch/vmlinux $arch/user.ko
	done
}

@test "a module's own function is not its namesake, and one module can call another" {
	assert_equal "$(rows callers x86_64 loner:leaf | cut -d ' ' -f 1)" loner:from_module
	assert_equal "$(rows callers x86_64 --no-inlines offered | cut -d ' ' -f 1)" loner:from_module
}

@test "-m, --within and the MOD: of an imported function choose the callers" {
	assert_equal "$(rows callers x86_64 -m user leaf | cut -d : -f 1)" $'user\nuser'
	assert_equal "$(rows callers x86_64 user:leaf)" "$(rows callers x86_64 -m user leaf)"
	assert_equal "$(rows callers x86_64 -m vmlinux leaf | wc -l)" 3
	assert_equal "$(rows callers x86_64 --within helper leaf | cut -d ' ' -f 1)" by_helper
	assert_equal "$(fields x86_64 --within 'by_*call' leaf%call)" $'by_call\nby_tail_call'
}

@test "callees lists what a function calls and inlines, and counts calls through pointers" {
	for arch in x86_64 arm64; do
		assert_equal "$(rows callees $arch by_helper | cut -d ' ' -f 2,3 | grep -v sink)" \
			$'call leaf\ninlined helper'
		run -0 --separate-stderr dbgidx callees -k 6.12.0-$arch by_pointer
		assert_output ''
		assert_stderr '1 call through a pointer'
	done
}

@test "--json gives each call's place, kind and both ends" {
	run -0 dbgidx callees --json -k 6.12.0-x86_64 loner:from_module
	assert_equal "$(jq -c '.kernels[0].calls[] | [.kind, .module, .symbol, .callee, .callee_module]' \
		<<<"$output")" '["call","loner","from_module","offered","user"]
["call","loner","from_module","leaf","loner"]'
}

@test "a function that nothing calls gets a note, and a missing one an error" {
	run -0 --separate-stderr dbgidx callers -k 6.12.0-x86_64 never_called
	assert_stderr 'through a pointer'
	run -1 --separate-stderr dbgidx probe -k 6.12.0-x86_64 never_called%call
	assert_stderr 'no direct call'
	run -1 --separate-stderr dbgidx callers -k 6.12.0-x86_64 leaff
	assert_stderr 'leaf'
	run -1 dbgidx callees -k 6.12.0-x86_64 @
	run -2 dbgidx callers
}

@test "%call has the parameters at each call, and says that pointers are not seen" {
	run -0 --separate-stderr dbgidx probe -k 6.12.0-x86_64 --strict 'vmlinux:leaf%call number name:string'
	assert_equal "$(cut -d ' ' -f 1,3- <<<"$output" | uniq -c | tr -s ' ')" \
		' 5 p:probe/leaf__call number=%di:s32 name=+0(%si):string'
	assert_stderr 'calls through a pointer are not seen'
	echo "$output" >definitions
	assert_lines_pass_check definitions -k 6.12.0-x86_64
}

@test "a stack argument is one slot nearer at a call than at a tail call, on x86-64 alone" {
	assert_equal "$(fields x86_64 'many last')" 'many last=+24(%sp):s64'
	assert_equal "$(fields x86_64 'many%call last')" \
		$'calls_many last=+16(%sp):s64\ntail_calls_many last=+24(%sp):s64'
	assert_equal "$(fields arm64 'many%call last')" \
		$'calls_many last=+0(%sp):s64\ntail_calls_many last=+0(%sp):s64'
	run -1 --separate-stderr dbgidx probe -k 6.12.0-x86_64 --strict 'many%call $stack1'
	assert_stderr 'name the variable instead'
}

@test "the call of a clone has the clone's parameters" {
	assert_contains "$(rows callers x86_64 cloned)" 'call cloned.constprop.0'
	assert_equal "$(fields x86_64 'cloned%call number mode' | uniq)" \
		'calls_clone number=%di:s32 mode=\7:s32'
	run -1 --separate-stderr dbgidx probe -k 6.12.0-x86_64 --strict 'cloned%call %si'
	assert_stderr 'write number instead'
}

@test "a call that a condition or patching decides is listed, but not probed" {
	for arch in x86_64 arm64; do
		assert_equal "$(rows callers $arch sometimes | sed -E 's/ sites\S+//')" \
			'by_certain_call call sometimes
by_condition tail-call sometimes (conditional)
by_patching call sometimes (patched at boot)'
		assert_equal "$(fields $arch sometimes%call)" by_certain_call
		run -1 --separate-stderr dbgidx probe -k 6.12.0-$arch --strict sometimes%call
		assert_stderr '2 calls left out'
	done
}

@test "an inline wrapper of the same name does not make one call two hits" {
	cd "$BATS_TEST_TMPDIR"
	echo 'int measure(const char *s) { return *s; }' >real.c
	cat >user.c <<-'END'
		extern int real_measure(const char *s) asm("measure");
		extern inline __attribute__((always_inline, gnu_inline)) int measure(const char *p)
		{
			return real_measure(p + 1) * 3;
		}
		int user(const char *text) { return measure(text) + 1; }
	END
	fixture_kernel vmlinux real.c user.c
	assert_equal "$(dbgidx callers -k ./vmlinux measure | awk '{ print $2 }' | sort)" $'call\ninlined'
	run -0 --separate-stderr dbgidx probe -k ./vmlinux 'measure%call s'
	assert_matches "$output" '^p:probe/measure__call user\+[0-9]+ s=%di:x64$'
}

@test "a refusal suggests %call only if a call can be probed" {
	cd "$BATS_TEST_TMPDIR"
	cat >traced.c <<-'END'
		#define NOTRACE __attribute__((noipa, no_instrument_function))
		NOTRACE int inner(int n) { return n + 1; }
		NOTRACE int outer(int n) { return inner(n) + 1; }
		int within_notrace_func(void) { return 1; }
		int traced(int n) { return outer(n) + 1; }
	END
	fixture_kernel vmlinux -pg -mfentry -mrecord-mcount traced.c
	run -1 --separate-stderr dbgidx probe -k ./vmlinux outer
	assert_stderr "probe its calls with 'outer%call'"
	run -1 --separate-stderr dbgidx probe -k ./vmlinux inner
	refute_contains "$stderr" %call
	run -0 --separate-stderr dbgidx probe -k ./vmlinux outer%call
	assert_matches "$output" '^p:probe/outer__call traced\+[0-9]+$'
}

@test "calls are known without DWARF, and unknown without code" {
	fresh_cache
	cd "$BATS_TEST_TMPDIR"
	x86_64-linux-gnu-objcopy --strip-debug "$BATS_FILE_TMPDIR/x86_64/vmlinux" vmlinux
	x86_64-linux-gnu-objcopy --only-keep-debug "$BATS_FILE_TMPDIR/x86_64/user.ko" user.ko.debug
	x86_64-linux-gnu-objcopy --only-keep-debug "$BATS_FILE_TMPDIR/x86_64/vmlinux" vmlinux.debug
	run -1 --separate-stderr dbgidx callers -k ./vmlinux.debug leaf
	assert_stderr 'has its calls'
	dbgidx add vmlinux user.ko.debug
	run -0 --separate-stderr dbgidx callers leaf
	assert_equal "$(wc -l <<<"$output")" 3
	assert_stderr 'no inlined copies'
	assert_stderr 'the calls in user, and perhaps in other modules, are unknown'
	run -1 dbgidx probe --strict leaf%call
}

@test "an entry of format 1 asks to be added again" {
	fresh_cache
	sqlite3 "$DBGIDX_CACHE" <"$TESTDATA/cache/format-1.sql"
	run -1 --separate-stderr dbgidx callees -m vmlinux '*'
	assert_stderr 'add it again'
}
