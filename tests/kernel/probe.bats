#!/usr/bin/env bats
# `probe` on Debian's kernels. NAMES and MODULE_NAMES set the size of the booted samples.
load ../lib

setup() { cd "$BATS_TEST_TMPDIR" || return; }

places() { cut -d' ' -f2; }
sites() { dbgidx probe --json "$@" 2>/dev/null | jq -c '.kernels[0].probes[].sites[]'; }
shipped() { find "$KERNEL/root" -path '*/debug' -prune -o \( -name "$1.ko" -o -name "$1.ko.xz" \) -print; }

# sample COUNT: seeded, from standard input.
sample() { sort -u | shuf -n "$1" --random-source=<(tail -c "+$((${SEED:-1} * 65536))" "$KERNEL/vmlinuz"); }

# Prints what the booted kernel should say of each line: the line, and its place.
expected_rows() {
	sites "$@" | jq -r 'select(.refused == null) | [.definition, .symbol, .offset, .module // ""] | @tsv' |
		awk -F'\t' '{ printf "ok\t%s\t%s+0x%x%s\n", $1, $2, $3, $4 ? " " $4 : "" }'
}

lands_where_it_says() {
	use_kernel "$1"
	dbgidx funcs --all -m vmlinux | cut -f1 | sample "${NAMES:-60}" | sed 's/^/?vmlinux:/' >specs
	dbgidx funcs --all -m dm_mod | cut -f1 | sample "${MODULE_NAMES:-15}" | sed 's/^/?dm_mod:/' >>specs
	printf '%s\n' vmlinux:type_show load_elf_phdrs sys_epoll_wait >>specs
	# Checking a line takes 10 ms, and a few names have thousands.
	expected_rows --max-sites "${MAX_SITES:-20}" -f specs >expected
	cut -f2 expected >lines
	(($(wc -l <lines) > ${NAMES:-60} / 2))
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" lines --module "$(shipped dm-mod)" --run true >booted
	diff expected <(grep -vE '^(run|trace)' booted | cut -f1-3)
}

@test "6.12: random names land where dbgidx says, alone and together" { lands_where_it_says 6.12; }
@test "6.1: random names land where dbgidx says, alone and together" { lands_where_it_says 6.1; }

hits() { grep -cE "^trace.* $1: " booted; }

@test "one call is one hit: whole, partly inlined, cloned and split functions" {
	use_kernel 6.12
	assert_equal "$(sites do_sys_open | jq .inlined | sort -u | xargs)" 'false true'
	assert_contains "$(sites do_execveat_common | jq .symbol)" .isra.
	assert_contains "$(nm "$KERNEL/vmlinux" | grep ' getname_flags')" .part.
	dbgidx probe sys_mkdir do_mkdirat sys_open sys_openat do_sys_open sys_execve \
		do_execveat_common 'getname_flags filename:ustring' >lines
	"$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" lines --run '
		for i in 1 2 3; do /bin/mkdir /made; /bin/rmdir /gone; /bin/cat /read; /bin/stat /seen; done' >booted
	assert_equal "$(hits sys_mkdir) $(hits do_mkdirat)" '3 3'
	assert_equal "$(hits do_sys_open)" "$(hits 'sys_open(at)?')"
	assert_equal "$(hits do_execveat_common)" "$(hits sys_execve)"
	(($(hits sys_execve) >= 12 && $(hits do_sys_open) >= 3))
	for path in made gone read seen; do
		assert_equal "$path $(grep -c "getname_flags: .*=\"/$path\"" booted)" "$path 3"
	done
}

@test "the .part and .cold parts of a split function are not probed" {
	use_kernel 6.12
	headers=$(sites getname_flags)
	refute_contains "$headers" .part.
	assert_equal "$(jq .inlined <<<"$headers" | grep -c false)" 1
	(($(wc -l <<<"$headers") > 4))
	refute_contains "$(sites dm_mod:dm_set_target_max_io_len | jq -r 'select(.inlined) | .symbol')" \
		dm_set_target_max_io_len
	use_kernel 6.1
	assert_contains "$(nm "$KERNEL/vmlinux" | grep vfs_get_tree)" .cold
	assert_equal "$(dbgidx probe 'vfs_get_tree*')" 'p:probe/vfs_get_tree vfs_get_tree+0'
}

@test "functions whose .part functions were merged by ICF keep their own calls" {
	use_kernel 6.12
	assert_equal "$(nm "$KERNEL/vmlinux" | grep -E ' do(_compat)?_epoll_pwait.part' | uniq -dw16 | wc -l)" 1
	refute_contains "$(dbgidx probe do_epoll_pwait)" compat
	assert_equal "$(dbgidx probe do_compat_epoll_pwait | wc -l)" 2
	# kprobes_open has an inlined .part that DWARF names kprobe_blacklist_open.
	assert_equal "$(dbgidx probe --force kprobe_blacklist_open | places)" kprobe_blacklist_open+0
}

@test "an instance with only ranges lands inside its caller" {
	for series in 6.1 6.12; do
		use_kernel $series
		assert_contains "$(dbgidx probe __amd_put_nb_event_constraints)" ' amd_put_event_constraints+'
	done
}

@test "system calls, clones and modules are found by their plain names" {
	for series in 6.1 6.12; do
		use_kernel $series
		assert_equal "$(dbgidx probe sys_epoll_wait)" 'p:probe/sys_epoll_wait __x64_sys_epoll_wait+0'
		assert_matches "$(dbgidx probe finish_task_switch)" \
			'^p:probe/finish_task_switch finish_task_switch.isra.[0-9]+\+0$'
		assert_equal "$(dbgidx probe -m dm-mod dev_create | places)" dm_mod:dev_create+0
		assert_equal "$(dbgidx probe -m dm_mod dev_create | places)" dm_mod:dev_create+0
	done
}

@test "names that several share are placed from anchors, or with their module" {
	use_kernel 6.12
	assert_equal "$(dbgidx probe load_elf_phdrs | places | cut -d+ -f1 | xargs)" '_text _text'
	run --separate-stderr dbgidx probe setup
	assert_line 'p:probe/setup vfat:setup+0'
	assert_line 'p:probe/setup msdos:setup+0'
	refute_contains "$output" ' setup+0'
}

@test "there is no cap on the number of sites" {
	use_kernel 6.12
	for spec in kmalloc list_add 'tcp_*'; do
		(($(dbgidx probe "$spec" 2>/dev/null | wc -l) > 128))
	done
}

@test "long names give distinct events of at most 63 characters" {
	use_kernel 6.12
	run dbgidx probe --split 'mlx5_ib:mlx5_ib_handler_MLX5_IB_METHOD_FLOW_ACTION_CREATE_*'
	assert_status 0
	((${#lines[@]} >= 2))
	assert_equal "$(grep -oE '^p:probe/\w{1,63} ' <<<"$output" | sort -u | wc -l)" "${#lines[@]}"
}

@test "a module of another kernel is an error that names both releases" {
	use_kernel 6.1
	run dbgidx probe -k 6.1 -m "$(real_module 6.12 cloud-amd64 dm-mod.ko)" dev_create
	((status != 0))
	assert_contains "$output" 6.1.0-
	assert_contains "$output" 6.12.
}
