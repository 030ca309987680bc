#!/usr/bin/env bats
# Names to sites: a name means the source function, wherever it went.
load ../lib

SOURCES=(sites/copies.c sites/twin.c sites/split.c sites/syscalls.c sites/entry.S)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux "${SOURCES[@]}"
	fixture_kernel vmlinux-old --release 4.7.0+ --readme old sites/old_syscalls.c
	fixture_module e1000e.ko --name e1000e sites/driver.c
	fixture_module e1000.ko --name e1000 sites/twin.c
	dbgidx add vmlinux vmlinux-old e1000e.ko e1000.ko
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

probe() { dbgidx probe -k 6.12 "$@"; }
# The places, or the symbols alone, of the lines on standard input: sorted, on one line.
places() { cut -d' ' -f2 | LC_ALL=C sort | xargs; }
symbols() { cut -d' ' -f2 | cut -d+ -f1 | LC_ALL=C sort | xargs; }
clone_of() { nm "$1" | awk -v name="$2" 'index($3, name ".") == 1 { print $3 }'; }

# address_of FILE SYM+OFF
address_of() { printf '0x%x\n' $(($(symbol_address "$1" "${2%+*}") + ${2#*+})); }

@test "an alias gives the sites of its function, inlined ones included" {
	run --separate-stderr dbgidx probe --kernel 4.7.0 sys_epoll_wait
	assert_status 0
	assert_matches "$(symbols <<<"$output")" '^(SyS_epoll_pwait (SyS|sys)_epoll_wait)$'
	assert_equal "$(places <<<"$output")" "$(dbgidx probe -k 4.7.0 SyS_epoll_wait | places)"
	assert_contains "$output" 'p:probe/sys_epoll_wait '
}

@test "a glob that matches a function and its alias counts each call once" {
	assert_equal "$(dbgidx probe -k 4.7.0 '*_epoll_wait' | places)" \
		"$(dbgidx probe -k 4.7.0 SyS_epoll_wait | places)"
}

@test "sys_NAME is the native wrapper, and an ordinary function is itself" {
	run probe 'sys_*'
	assert_equal "$(sort <<<"$output")" "p:probe/sys_close __x64_sys_close+0
p:probe/sys_fillrect sys_fillrect+0
p:probe/sys_getpid __x64_sys_getpid+0"
	assert_equal "$(probe sys_getpid)" 'p:probe/sys_getpid __x64_sys_getpid+0'
}

@test "a weak stub is not built in, on old and new kernels" {
	for kernel in 4.7.0 6.12; do
		run dbgidx probe -k $kernel sys_quotactl
		assert_status 1
		assert_contains "$output" 'not built in'
	done
}

@test "each site of an inlined function is in that function, as addr2line sees it" {
	for compiler in gcc clang; do
		for flag in -gdwarf-4 -gdwarf-5; do
			fixture_kernel vmlinux-variant --cc $compiler $flag -gz sites/copies.c
			places=$(dbgidx probe -k vmlinux-variant --force partly_inlined@copies.c 2>/dev/null)
			assert_equal "$(symbols <<<"$places")" 'first_caller late_setup partly_inlined second_caller'
			for place in $(places <<<"$places"); do
				assert_contains "$(addr2line -fie vmlinux-variant "$(address_of vmlinux-variant "$place")")" \
					partly_inlined
			done
		done
	done
}

@test "on arm64, a function starts at its symbol though DWARF starts it after its nops" {
	fixture_kernel vmlinux-arm64 --arch arm64 -fpatchable-function-entry=4,2 sites/split.c
	run dbgidx probe -k vmlinux-arm64 --force lookup 'open_file%return'
	assert_equal "$(grep probe/ <<<"$output" | symbols)" 'lookup open_file open_file stat_file'
	assert_line 'p:probe/lookup lookup+0'
	assert_line 'r:probe/open_file__return open_file+0'
	assert_contains "$(dbgidx where -k vmlinux-arm64 lookup+0)" 'lookup at sites/split.c:'
}

@test "a clone is found by its source name, or alone by its full name" {
	clone=$(clone_of vmlinux cloned)
	assert_equal "$(probe cloned)" "p:probe/cloned $clone+0"
	assert_equal "$(probe "$clone")" "p:probe/${clone//./_} $clone+0"
	assert_equal "$(probe -m e1000e driver_clone)" \
		"p:probe/driver_clone e1000e:$(clone_of e1000e.ko driver_clone)+0"
}

@test "a static function that thin LTO renamed is found by its source name" {
	fixture_kernel vmlinux-lto --cc clang -flto=thin sites/lto_helper.c sites/lto_user.c \
		-Wl,-u -Wl,lto_user -Wl,-u -Wl,api
	clone=$(clone_of vmlinux-lto hidden_helper)
	assert_contains "$clone" .llvm.
	assert_equal "$(dbgidx probe -k vmlinux-lto hidden_helper)" "p:probe/hidden_helper $clone+0"
}

@test ".cold parts, padding and labels are not entries" {
	assert_equal "$(clone_of vmlinux has_cold_piece)" has_cold_piece.cold
	assert_equal "$(probe 'has_cold*' | places)" has_cold_piece+0
	assert_equal "$(probe '*asm_*' | places)" 'asm_copy+0 asm_stub+0'
	run probe __pfx_asm_copy 'has_cold_piece.cold%return'
	assert_status 1
	refute_contains "$output" probe/
	assert_equal "$(probe has_cold_piece.cold | places)" has_cold_piece.cold+0
}

@test "a split function is probed at its headers, not at its .part" {
	assert_equal "$(clone_of vmlinux lookup)" lookup.part.0
	assert_equal "$(probe lookup | symbols)" 'lookup open_file stat_file'
	# gcc copies some of the three headers. Each copy starts with the header's one comparison.
	assert_equal "$(probe static_lookup | places)" "$(
		objdump --prefix-addresses --disassemble=static_users vmlinux |
			sed -n 's/.*<static_users+\(0x[0-9a-f]*\)> cmp  *$0x1,%eax$/\1/p' |
			xargs printf 'static_users+%d\n' | LC_ALL=C sort | xargs
	)"
	assert_equal "$(probe lookup.part.0 | places)" lookup.part.0+0
}

@test "with --no-inlines, a .part is a site only if no out-of-line header calls it" {
	assert_equal "$(probe --no-inlines lookup | places)" lookup+0
	assert_equal "$(probe --no-inlines static_lookup | places)" static_lookup.part.0+0
}

@test "without DWARF, calls that reach a .part without its header are still counted once" {
	fresh_cache
	objcopy --strip-debug vmlinux vmlinux-stripped
	run --separate-stderr dbgidx probe -k vmlinux-stripped lookup
	assert_stderr 'no debug info'
	assert_equal "$(symbols <<<"$output")" 'lookup open_file stat_file'
	for place in $(grep -v ' lookup+0' <<<"$output" | places); do
		address=$(address_of vmlinux "$place")
		assert_matches "$(objdump -d vmlinux | grep "^${address#0x}:")" 'call.*<lookup.part.0>'
	done
	assert_equal "$(dbgidx probe -k vmlinux-stripped static_lookup | places)" static_lookup.part.0+0
}

@test "a .part that is inlined back is not a site, but recursion is" {
	assert_contains "$(llvm-dwarfdump --name=rejoined -p vmlinux)" DW_TAG_inlined_subroutine
	assert_equal "$(probe rejoined | wc -l)" 1
	assert_equal "$(probe recursive | symbols)" 'recursive recursive'
}

@test "a weak function that was overridden is not a site, nor is what it inlines" {
	assert_equal "$(probe vmlinux:arch_setup --json | jq -r '.. | .file? // empty')" sites/twin.c
	assert_equal "$(probe only_inlined | symbols)" \
		'first_caller partly_inlined second_caller second_caller'
}

@test "functions that share a name each get an anchor that leads to that copy" {
	run probe -m vmlinux type_show
	assert_equal "$(symbols <<<"$output")" '_text _text'
	assert_equal "$(for place in $(places <<<"$output"); do address_of vmlinux "$place"; done | sort)" \
		"$(nm vmlinux | awk '$3 == "type_show" { print "0x" $1 }' | sort)"
	assert_equal "$(probe vmlinux:type_show@twin.c | wc -l)" 1
	run probe vmlinux:type_show@win.c
	assert_status 1
	assert_contains "$output" 'it is in sites/copies.c, sites/twin.c'
}

@test "in a module, the anchor is a neighbour, and a copy that has none is refused" {
	fresh_cache
	fixture_module twins.ko --name twins -fno-toplevel-reorder sites/twin.c sites/driver.c
	run --separate-stderr dbgidx probe -m ./twins.ko type_show
	assert_equal "$(symbols <<<"$output")" twins:e1000e_up
	assert_equal "$(address_of twins.ko "${output##*:}")" \
		"$(printf '0x%x' "0x$(nm -n twins.ko | awk '$3 == "type_show" { last = $1 } END { print last }')")"
	assert_stderr '1 of 2 sites left out'
	assert_contains "$(dbgidx probe -m ./twins.ko --json type_show)" '"refused": "no-anchor"'
}

@test "an old kernel takes no return probe from an anchor" {
	fixture_kernel vmlinux-twins --release 4.7.1 --readme old sites/copies.c sites/twin.c
	run --separate-stderr dbgidx probe -k vmlinux-twins 'type_show%return' 'seldom%return'
	assert_status 1
	assert_output 'r:probe/seldom__return seldom+0'
}

@test "a name that the kernel's parser would misread is not used as an anchor" {
	fresh_cache
	objcopy --redefine-sym seldom=sel-dom --redefine-sym first_caller=first_caller.lto_priv.0 \
		vmlinux vmlinux-renamed
	assert_equal "$(dbgidx probe -k vmlinux-renamed seldom first_caller | symbols)" \
		'_text first_caller.lto_priv.0'
}

@test "a module's data symbol makes a kernel function's name ambiguous" {
	assert_equal "$(probe rejoined | symbols)" _text
}

@test "so does a symbol of a module's other build, which a host may load instead" {
	fresh_cache
	fixture_module tree/kernel/m.ko --name m sites/driver.c
	fixture_module tree/updates/m.ko --name m sites/names.c
	dbgidx add vmlinux tree
	assert_equal "$(probe type_show_1 | places)" m:type_show_1+0
	assert_equal "$(probe rejoined | symbols)" _text
}

@test "a module is chosen by its whole name" {
	assert_equal "$(probe -m e1000e e1000e_up)" 'p:probe/e1000e_up e1000e:e1000e_up+0'
	assert_equal "$(probe e1000e:e1000e_up)" 'p:probe/e1000e_up e1000e:e1000e_up+0'
	run probe -m e1000 e1000e_up
	assert_status 1
	assert_matches "$output" "no function 'e1000e_up' in e1000.*it is in .*e1000e"
}

@test "a module's other sections have their own symbols, and init code needs --before-load" {
	assert_equal "$(probe driver_seldom | places)" e1000e:driver_seldom+0
	run probe driver_init
	assert_status 1
	assert_contains "$output" --before-load
	assert_equal "$(probe --before-load driver_init | places)" e1000e:driver_init+0
}

@test "a module by path needs no cache, and follows a rebuild" {
	fresh_cache
	fixture_module mymodule.ko --name first sites/driver.c
	assert_equal "$(dbgidx probe -m ./mymodule.ko e1000e_up | places)" first:e1000e_up+0
	fixture_module rebuilt.ko --name other sites/driver.c
	touch -r mymodule.ko rebuilt.ko
	mv rebuilt.ko mymodule.ko
	assert_equal "$(dbgidx probe -m ./mymodule.ko e1000e_up | places)" other:e1000e_up+0
	strip -g mymodule.ko
	run --separate-stderr dbgidx probe -m ./mymodule.ko driver_clone
	assert_output "p:probe/driver_clone other:$(clone_of mymodule.ko driver_clone)+0"
	assert_stderr 'no debug info'
}

@test "--within keeps to copies inlined at any depth" {
	assert_equal "$(probe --within 'first_*' only_inlined | symbols)" first_caller
	assert_equal "$(probe --within partly_inlined only_inlined | symbols)" \
		'first_caller partly_inlined second_caller'
	assert_equal "$(probe --within sys_close __do_sys_close | symbols)" __x64_sys_close
	run probe --within seldom only_inlined
	assert_status 1
	assert_contains "$output" "not inlined into 'seldom'"
}

@test "%return is an error when only inlined, and counts the calls that it misses" {
	run probe 'only_inlined%return'
	assert_status 1
	assert_contains "$output" 'only inlined'
	run --separate-stderr probe 'partly_inlined%return'
	assert_status 0
	assert_output 'r:probe/partly_inlined__return partly_inlined+0'
	assert_stderr 'miss 3 inlined calls'
	run probe --strict 'partly_inlined%return'
	assert_status 1
}

@test "+OFF is one instruction of the function" {
	assert_equal "$(probe asm_copy+3)" 'p:probe/asm_copy asm_copy+3'
	run probe asm_copy+1 asm_copy+4 only_inlined+1
	assert_status 1
	refute_contains "$output" probe/
	assert_contains "$output" "offset 4 is outside 'asm_copy', which has 4 bytes"
}

@test "A|B takes the first that is there, and is named after A" {
	assert_equal "$(probe 'renamed|seldom|asm_copy')" 'p:probe/renamed seldom+0'
}

@test "each call is one hit, with its own argument, where gcc duplicated an inlined entry" {
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
	gcc -O2 -g -fno-pic -fno-asynchronous-unwind-tables -c "$TESTDATA/sites/duplicated.c"
	fixture_kernel vmlinux duplicated.o
	gcc -no-pie -o program duplicated.o
	dbgidx probe -k ./vmlinux 'finish tag' 'finish_in_macro tag' >definitions
	assert_equal "$(wc -l <definitions)" 7
	assert_contains "$(dbgidx sym -k ./vmlinux finish)" '2 times'
	DEFINITIONS=definitions gdb -nx -batch -x "$ROOT/tests/oracle/replay_probes.py" program >trace
	assert_equal "$(sed -n 's/.*\bfinish: .*tag=//p' trace | xargs)" '1 2 3 4 5'
	assert_equal "$(sed -n 's/.*\bfinish_in_macro: .*tag=//p' trace | xargs)" '1 2'
}
