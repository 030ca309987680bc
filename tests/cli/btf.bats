#!/usr/bin/env bats
# Kernels and modules that have BTF but no DWARF. The same file's DWARF is the oracle.
# shellcheck disable=SC2016 # $params and $retval are for dbgidx.
load ../lib

# with_btf KIND FILE OPTION...: builds FILE.debug, and FILE without DWARF. $BASE is a kernel's file.
with_btf() {
	"fixture_$1" "$2.debug" --readme btf "${@:3}"
	pahole -J ${BASE:+--btf_base "$BASE"} "$2.debug"
	llvm-objcopy --strip-debug "$2.debug" "$2"
}

# The functions stay in the order of the source.
KERNEL=(-fno-toplevel-reorder btf/first.c btf/second.c)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	with_btf kernel x86_64 "${KERNEL[@]}"
	with_btf kernel arm64 --arch arm64 "${KERNEL[@]}"
	with_btf kernel other -DOTHER_BUILD "${KERNEL[@]}"
	BASE=x86_64 with_btf module net.ko --name net btf/module.c
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	fresh_cache
}

add() { dbgidx add "$@" >/dev/null 2>&1; }
fields() { dbgidx probe --no-inlines "$@" 2>/dev/null | cut -s -d ' ' -f 3-; }

IN_MODULE='connect_file peer->port peer->file->inode->number file->cloned count'
MODULE_FIELDS='port=+8(%di):u16 number=+8(+8(+16(%di))):u64 cloned=+16(%si):b1@3/8 count=%dx:u64'

@test "parameters, members, bitfields and results are read as by DWARF" {
	local arch spec expected
	for arch in x86_64 arm64; do
		add "$arch"
		dbgidx add --cache "$BATS_TEST_TMPDIR/$arch.db" "$arch.debug"
		for spec in 'read_file $params' 'open_file $params' 'copy_out $params' \
			'read_file file->inode->mode file->kind file->cloned file->name file->state' \
			'read_file file->name[2] ((struct inode *)buffer)->number' 'local count' \
			'alias_of_read count' 'read_file%return $retval count' \
			'open_file%return $retval->inode->number'; do
			expected=$(fields --cache "$BATS_TEST_TMPDIR/$arch.db" "$spec")
			assert_contains "$expected" =
			assert_equal "$(fields -k "./$arch" "$spec")" "$expected"
		done
	done
	assert_equal "$(fields -k ./x86_64 'open_file length' 'copy_out first last')" \
		$'length=%cx:u32\nfirst=%si:s32 last=+32(%sp):s32'
}

@test "one note says that inlined calls are not seen" {
	add x86_64 net.ko
	run --separate-stderr -0 dbgidx probe 'read_file count' 'connect_file count'
	assert_equal "$stderr" 'dbgidx: 6.12.0 has BTF but no DWARF, so inlined calls are not seen'
	assert_contains "$(dbgidx list --json | jq -c '..|.parts?|arrays')" '"btf"'
}

@test "a FUNC that may be another function's gives no argument" {
	add x86_64
	assert_contains "$(pfunct -F btf -P x86_64)" 'may_create(long int map, struct inode * dir)'
	run --separate-stderr dbgidx probe 'may_create dir' 'cloned pair' 'read_file+1 count' --force
	refute_contains "$output" =
	assert_stderr "BTF may describe another file's function of this name"
	assert_stderr "BTF does not tell how the compiler changed this clone's parameters"
	assert_stderr "BTF tells where parameters are only at a function's entry"
	run --separate-stderr -1 dbgidx vars cloned
	assert_stderr "this clone's parameters"
	refute_contains "$(fields 'shared $params' | tail -n 1)" =
}

# units FILE NUMBER...: a kernel of those units of ends.c, linked in that order, and second.c.
units() {
	local unit
	local -a objects=()
	for unit in "${@:2}"; do
		gcc -O2 -g -fno-pic -fno-toplevel-reorder "-I$TESTDATA" "-DUNIT=$unit" \
			-c "$TESTDATA/btf/ends.c" -o "unit$unit.o"
		objects+=("unit$unit.o")
	done
	with_btf kernel "$1" -fno-toplevel-reorder "${objects[@]}" btf/second.c
}

@test "a unit's last static function has arguments only if a call ties it to that unit" {
	cd "$BATS_TEST_TMPDIR" || return
	units vmlinux 1 2 3
	assert_equal "$(fields -k ./vmlinux 'last_with_call tied')" 'tied=%si:s64'
	assert_contains "$(pfunct -F btf -P vmlinux)" 'first_of_next(long int wrong, long int other)'
	run --separate-stderr dbgidx probe -k ./vmlinux 'first_of_next other'
	refute_contains "$output" =
	assert_stderr "BTF may describe another file's function of this name"
}

@test "the units of a BTF may be in any order, as after pahole -j" {
	cd "$BATS_TEST_TMPDIR" || return
	units shuffled 4 2 3 1
	units vmlinux 1 4 2 3
	llvm-objcopy --dump-section .BTF=btf shuffled copy
	llvm-objcopy --update-section .BTF=btf vmlinux
	assert_equal "$(fields -k ./vmlinux 'alone only' 'last_with_call tied' 'exported_2 value')" \
		$'only=%si:s64\ntied=%si:s64\nvalue=%di:s64'
	assert_equal "$(fields -k ./vmlinux 'first_of_next $params')" ''
}

@test "a system call's wrapper takes regs, though its FUNC is the weak stub's" {
	cd "$BATS_TEST_TMPDIR" || return
	units vmlinux 1 2 3
	assert_contains "$(pfunct -F btf -P vmlinux | grep sys_open)" __unused
	assert_equal "$(fields -k ./vmlinux '__x64_sys_open $params')" 'regs=%di:x64'
	# The kernel's own named arguments go by the FUNC.
	dbgidx check -k ./vmlinux - <<<'p __x64_sys_open __unused'
}

@test "clang's static functions get no argument" {
	with_btf kernel clang --cc clang -w btf/first.c
	run --separate-stderr dbgidx probe -k ./clang 'local count' 'read_file count'
	assert_equal "$(grep -o '[a-z]*=.*' <<<"$output")" count=%dx:u64
	assert_stderr 'clang may have removed parameters of this static function'
	assert_stderr 'clang may pass any value for a parameter that is never used'
}

@test "a system call has the names and types of its metadata" {
	add x86_64
	assert_equal "$(fields 'sys_open filename:string inode->number mode flags')" \
		'filename=+u0(+112(%di)):string number=+u8(+104(%di)):u64 mode=+96(%di):u16 flags=+56(%di):u64'
	run dbgidx vars sys_open
	assert_contains "$output" 'const char *filename'
}

@test "what needs DWARF says so, and names the package" {
	local spec
	add x86_64
	for spec in read_file:2 first.c:48 read_file@first.c only_inlined; do
		run --separate-stderr -1 dbgidx probe "$spec"
		assert_stderr linux-image-6.12.0-dbg
	done
	run --separate-stderr dbgidx probe 'read_file sum'
	assert_stderr 'it is not a parameter, and other variables need DWARF, which is in linux-image-6.12.0-dbg'
	run --separate-stderr dbgidx probe --force 'read_file+1 count'
	assert_stderr 'DWARF is in linux-image-6.12.0-dbg'
	run --separate-stderr -1 dbgidx probe --within read_file local
	assert_stderr "it is not known whether 'local' is inlined into 'read_file'"
	assert_stderr linux-image-6.12.0-dbg
}

@test "a per-CPU variable is known as one" {
	add x86_64
	run --separate-stderr dbgidx probe 'read_file runqueues.running'
	assert_stderr per-CPU
}

@test "a module's split BTF is read in whichever order it and its kernel are added" {
	local files file
	for files in 'net.ko x86_64' 'x86_64 net.ko' 'x86_64.debug net.ko' 'net.ko x86_64.debug' \
		'x86_64 x86_64.debug net.ko'; do
		rm -f "$DBGIDX_CACHE"
		for file in $files; do
			cp "$file" "$BATS_TEST_TMPDIR" && add "$BATS_TEST_TMPDIR/$file"
			rm "$BATS_TEST_TMPDIR/$file"
		done
		assert_equal "$(fields "$IN_MODULE" 'read_file file->connection->port')" \
			"$MODULE_FIELDS"$'\nport=+8(+40(%di)):u16'
		dbgidx verify
	done
	dbgidx export "$BATS_TEST_TMPDIR/copy.db"
	assert_equal "$(fields --cache "$BATS_TEST_TMPDIR/copy.db" "$IN_MODULE")" "$MODULE_FIELDS"
}

@test "split BTF is never read without its kernel, or against another build" {
	add net.ko
	run --separate-stderr dbgidx probe 'connect_file count'
	refute_contains "$output" =
	assert_stderr "its BTF needs its kernel's"
	add other
	run --separate-stderr dbgidx probe 'connect_file count'
	refute_contains "$output" =
	assert_stderr 'its BTF was made for another build of the kernel'
}

@test "a module with .BTF.base finds the types of any build by name" {
	llvm-objcopy --dump-section .BTF=base x86_64 copy
	llvm-objcopy --add-section .BTF.base=base net.ko distilled.ko
	add other distilled.ko
	assert_equal "$(fields "$IN_MODULE")" "$MODULE_FIELDS"
}

@test "check judges named arguments by the BTF, even beside DWARF" {
	local kernel
	fixture_module plain.ko --name plain values/caller.c btf/module.c
	for kernel in x86_64 x86_64.debug; do
		rm -f "$DBGIDX_CACHE"
		add "$kernel" plain.ko
		run dbgidx check - <<-'END'
			p read_file file->inode->number file->cloned
			p may_create map
			p may_create class
			p read_file file->nothing
			p connect_file count
		END
		assert_equal "$(grep -oE '^(ok|refused)' <<<"$output" | xargs)" 'ok ok refused refused refused'
	done
}

@test "BTF that is corrupt costs only the arguments" {
	llvm-objcopy --dump-section .BTF=whole x86_64 copy
	head -c 100 whole >truncated
	llvm-objcopy --update-section .BTF=truncated x86_64 broken
	run --separate-stderr -0 dbgidx add broken
	assert_stderr 'broken: its BTF is not used: it is truncated'
	run --separate-stderr dbgidx probe 'open_file level'
	assert_matches "$output" ' open_file\+0$'
}

@test "diff takes no lack of DWARF for a change" {
	local -a specs=('read_file count sum' may_create 'may_create dir' 'cloned pair' read_file:2 '*_file')
	with_btf kernel newer --release 6.13.0 "${KERNEL[@]}"
	add x86_64.debug newer
	run --separate-stderr -0 dbgidx diff 6.12 6.13 "${specs[@]}"
	assert_equal "$(cut -f 3 <<<"$output" | sort -u)" unknown
	run --separate-stderr -0 dbgidx diff 6.13 6.12 "${specs[@]}"
	assert_equal "$(cut -f 3 <<<"$output" | sort -u)" unknown
	run -0 dbgidx probe --all-kernels --format matrix 'read_file count'
	run -0 dbgidx probe --all-kernels --format script 'read_file count'
}
