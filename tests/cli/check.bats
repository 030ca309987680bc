#!/usr/bin/env bats
# check, on fixtures. tests/kernel/check.bats holds it to booted kernels.
# shellcheck disable=SC2016 # definitions have $ in them
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux-old --release 4.4.0 --readme old upgrade.c
	fixture_kernel vmlinux-new --release 6.12.0 -DUPGRADED upgrade.c
	fixture_module disk.ko --name disk upgrade_module.c
	dbgidx add vmlinux-old vmlinux-new disk.ko
}

# verdicts KERNEL LINE...: "ok" or the reason's code, for each.
verdicts() {
	printf '%s\n' "${@:2}" | dbgidx check -k "$1" --json - 2>/dev/null |
		jq -r '[.kernels[0].lines[] | .refused // "ok"] | join(" ")'
}

@test "a row has the verdict, the line, and the place or the reason" {
	run dbgidx check -k 6.12 - <<-'END'
		# a comment
		p:a caller	x=%di
		r:b disk:submit
		p:c caller x=%rdi
	END
	assert_status 1
	assert_output $'ok\tp:a caller x=%di\tcaller+0x0
ok\tr:b disk:submit\tsubmit+0x0 disk
refused\tp:c caller x=%rdi\tbad-register: x=%rdi: this architecture has no such register'
}

@test "an old kernel lacks the newer syntax" {
	for line in 'p caller%return' 'r8 caller' 'p:g/ caller' 'p caller $comm' 'p caller $arg1' \
		'p caller \1' 'p caller +u0(%di)' 'p caller %di:x32' 'p caller +0(%di):u8[2]' 'p caller %di:%pd'; do
		assert_equal "$line: $(verdicts 4.4 "$line") $(verdicts 6.12 "$line")" "$line: missing-feature ok"
	done
}

@test "lines clash with earlier ones, until those are removed" {
	assert_equal "$(verdicts 6.12 'p:e caller' 'p:e caller+0' 'r:e arrives' 'p:e arrives x=%di' \
		'p:e arrives' '-:e' 'r:e arrives' '-:f')" 'ok duplicate event-clash event-clash ok ok ok unknown-event'
}

@test "only old kernels take a removal after a blank" {
	assert_equal "$(verdicts 6.12 ' p:e caller' ' -:e' $'\t-:e' '-:e')" 'ok syntax syntax ok'
	assert_equal "$(verdicts 4.4 'p:e caller' ' -:e')" 'ok ok'
}

@test "on an old kernel a line replaces its event's earlier one, with a warning" {
	run --separate-stderr dbgidx check -k 4.4 - <<<$'p:e caller\np:e disappears'
	assert_status 0
	assert_stderr 'line 2: on this kernel it replaces'
}

@test "a module that is not cached leaves its line unchecked" {
	run --separate-stderr dbgidx check -k 6.12 - <<<'p:e other:submit'
	assert_status 1
	assert_output $'ok\tp:e other:submit\t-'
	assert_stderr 'no module other is cached'
}

@test "a module's init code counts before it loads" {
	assert_equal "$(verdicts 6.12 'p disk:module_start')" init-code
	dbgidx check -k 6.12 --before-load - <<<'p disk:module_start'
}

@test "without KASLR an address is a place" {
	run dbgidx check -k 6.12 - <<<"p:e $(symbol_address "$BATS_FILE_TMPDIR/vmlinux-new" caller)"
	assert_matches "$output" $'^ok.*\tcaller\\+0x0$'
}

@test "several kernels each get a heading and their rows" {
	run --separate-stderr dbgidx check --all-kernels - <<<'p:e disappears'
	assert_status 1
	assert_equal "$(awk '{ print $1 == "#" ? $2 : $1 }' <<<"$output" | xargs)" '4.4.0 ok 6.12.0 refused'
}

@test "7.3 has \$current, this_cpu_read and longer fetches, but nests less deeply" {
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
	for release in 6.12.0 7.3.0; do
		fixture_kernel whole --release $release upgrade.c
		sed 's/tracing mini-HOWTO/something else..../' whole >renamed
		objcopy --strip-symbol readme_msg renamed $release
	done
	definitions=('p:a caller $current' 'p:b caller this_cpu_read(%di):s32'
		"p:c caller +$(printf %0100d 0)(%di)" 'p:d caller +0(+0(+0(+0(+0(+0(%di)))))):%pD')
	assert_equal "$(verdicts ./6.12.0 "${definitions[@]}")" 'missing-feature missing-feature too-long ok'
	assert_equal "$(verdicts ./7.3.0 "${definitions[@]}")" 'ok ok ok too-long'
}

@test "a kernel outside the known releases gets one note, from check and from probe" {
	cd "$BATS_TEST_TMPDIR" || return
	for case in '5.9.16 older' '5.10.0 none' '7.3.9 none' '7.4.0 newer'; do
		fixture_kernel vmlinux --release "${case% *}" upgrade.c
		{
			dbgidx check -k ./vmlinux - <<<$'p:a caller\np:b caller'
			dbgidx probe -k ./vmlinux --strict caller caller%return
		} 2>notes
		if [[ $case == *none ]]; then
			assert_equal "$(<notes)" ''
		else
			assert_equal "$(grep -c "${case% *} is ${case#* } than" notes)" 2
		fi
	done
}
