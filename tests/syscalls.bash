# shellcheck shell=bash
# sys_NAME against the system call table in a kernel's own source.

# syscall_table SERIES FLAVOUR: prints "NUMBER NAME ENTRY" for each call of the native ABI.
syscall_table() {
	local source abis
	source=$("$ROOT/scripts/get-source" "$@") || return
	if [[ $2 == *amd64 ]]; then
		awk '/^[0-9]/ && $2 != "x32" && $4 { print $1, $3, $4 }' \
			"$source/arch/x86/entry/syscalls/syscall_64.tbl"
		return
	fi
	if [[ -f $source/scripts/syscall.tbl ]]; then
		abis=$(sed -n 's/^syscall_abis_64 *+= *//p' "$source/arch/arm64/kernel/Makefile.syscalls")
		awk -v abis=" common 64 $abis " '/^[0-9]/ && index(abis, " " $2 " ") { print $1, $3, $4 }' \
			"$source/scripts/syscall.tbl"
	else
		generic_syscall_table "$source"
	fi | sed "$(sed -n 's/^#define __arm64_\(sys_\w*\)\s*__arm64_\(\w*\)/s, \1$, \2,/p' \
		"$source/arch/arm64/kernel/sys.c")"
}

# Before 6.11, arm64's table is a header, which gives names and entry points by number.
generic_syscall_table() {
	local -a cpp=(aarch64-linux-gnu-gcc -E -P "-I$1/arch/arm64/include/uapi" "-I$1/include/uapi"
		-include asm/unistd.h)
	{
		"${cpp[@]}" -dM - </dev/null | sed -n 's/^#define __NR_\(\w*\) .*/name __NR_\1 \1/p' |
			"${cpp[@]}" '-D__SYSCALL(number, entry)=entry_point number entry' -
	} | awk '$1 == "entry_point" { entry[$2] = $3 }
		$1 == "name" && $2 in entry && $3 != "arch_specific_syscall" { print $2, $3, entry[$2] }'
}

# Each call's line is on its entry point, and every other wrapper gets a warning or has lost its name.
assert_syscalls_match_table() {
	local prefix=__x64_
	[[ $2 == *amd64 ]] || prefix=__arm64_
	use_kernel "$@"
	syscall_table "$@" | grep -v ' sys_ni_syscall$' >table
	(($(wc -l <table) > 280))
	nm -p "$KERNEL/vmlinux" | awk -v prefix=$prefix \
		'$2 == "T" && index($3, prefix "sys_") == 1 { print substr($3, length(prefix) + 1) }' >built

	awk '{ print "?sys_" $2 }' table | dbgidx probe -m vmlinux --force -f - >lines 2>notes
	awk -v prefix=$prefix 'NR == FNR { built[$1]; next }
		$3 in built { print "p:probe/sys_" $2, prefix $3 "+0" }' built table | sort >expected
	diff expected <(sort lines)
	refute_contains "$(<notes)" 'has no system call'
	assert_equal "$(dbgidx funcs --all -m vmlinux 'sys_*' | sort |
		comm -13 - <(sed 's/.*\/\(\S*\) .*/\1/' expected | sort))" ''

	awk '{ print "sys_" $2; print $3 }' table | sort -u | comm -13 - <(sort built) |
		grep -vx sys_ni_syscall >others
	(($(wc -l <others) > 50))
	dbgidx probe -m vmlinux --force -f others >/dev/null 2>notes
	diff others <(sed -n 's/.*warning: .* has no system call \(\w*\),.*/sys_\1/p' notes)
}
