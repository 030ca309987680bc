#!/usr/bin/env bats
# probe's JSON and matrix, and hostile text in every format.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux-old --release 6.1.0 upgrade.c
	fixture_kernel vmlinux-new --release 6.12.0 -DUPGRADED upgrade.c
	dbgidx add vmlinux-old vmlinux-new
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "a glob beside a spec for every line gives what each gives alone" {
	name=$(dbgidx funcs -k 6.12 -m vmlinux 2>/dev/null | awk 'END { print $1 }')
	assert_equal "$(dbgidx probe -q -k 6.12 '* $vars' "each=$name:* \$vars" "one=$name")" \
		"$(for spec in '* $vars' "each=$name:* \$vars" "one=$name"; do dbgidx probe -q -k 6.12 "$spec"; done)"
}

@test "JSON has an entry for each spec on each kernel, with refused sites" {
	run --separate-stderr dbgidx probe --all-kernels --json 'only_shifts task->priority' \
		becomes_init_code disappears
	assert_status 1
	assert_equal "$(jq -c '[.kernels[] | [.release, .probes[].status]]' <<<"$output")" \
		'[["6.1.0","ok","ok","ok"],["6.12.0","ok","refused","missing"]]'
	new() { jq -c ".kernels[1]$1" <<<"$output"; }
	assert_equal "$(new .build_id)" "\"$(build_id "$BATS_FILE_TMPDIR/vmlinux-new")\""
	assert_equal "$(new '.probes[0].sites[0] | [.event, .refused, .module, .symbol, .offset, .inlined]')" \
		'["probe/only_shifts",null,null,"only_shifts",0,false]'
	assert_equal "$(new '.probes[0].sites[0].args | del(.[].read)')" \
		'[{"name":"priority","fetch":"+24(%di)","type":"s32","c_type":"int"}]'
	assert_equal "$(new '.probes[1].sites[0] | [.refused, .definition]')" \
		'["init-code","p:probe/becomes_init_code becomes_init_code+0"]'
}

@test "JSON gives each site as perf_event_open takes it, and each argument as a read" {
	site() { dbgidx probe -k 6.12 --json "$1" | jq -c ".kernels[0].probes[0].sites[0]$2"; }
	assert_equal "$(site only_shifts .attach)" '{"symbol":"only_shifts","offset":0,"return":false}'
	assert_equal "$(site only_shifts%return .attach.return)" true
	assert_equal "$(site 'only_shifts task->priority' '.args[0].read')" \
		'{"base":"register","register":"di","loads":[],"offset":24,"user":false,"memory":true,"format":"signed","size":4,"signed":true}'
	assert_equal "$(site 'only_shifts +8(%di)' '.args[0].read')" '{"base":"raw"}'
}

@test "on a terminal, several kernels give a matrix" {
	run script -qec "NO_COLOR=1 '$DBGIDX' probe --all-kernels caller disappears '?arrives' \
		becomes_init_code 2>/dev/null" /dev/null
	assert_equal "${output//$'\r'/}" "\
spec               6.1.0  6.12.0
caller             ok 1   ok 1
disappears         ok 1   missing
?arrives           -      ok 1
becomes_init_code  ok 1   refused"
}

# shellcheck disable=SC2016 # the point is that nothing expands it
@test "hostile text in a release, module, symbol, path or spec stays text" {
	fresh_cache
	local release=$'6.12.0-\'"$(>pwned)`>pwned`;\e[2J' folder=$'a\nEND_OF_TABLE\n>pwned \xff'
	mkdir "$folder"
	cp "$TESTDATA/upgrade.c" "$folder"
	printf '%s\n' '.text' '.type "odd;$(>pwned)`>pwned`", @function' '"odd;$(>pwned)`>pwned`": nop' \
		'ret' '.size "odd;$(>pwned)`>pwned`", 2' >odd.S
	fixture_kernel vmlinux --release "$release" "$folder/upgrade.c" odd.S
	fixture_module odd.ko --name 'm$(>pwned)' --release "$release" upgrade_module.c
	dbgidx add vmlinux odd.ko
	local -a specs=('caller text=\"$(>pwned)`>pwned`"' 'odd*' '?submit' $'?gone\e[2J$(>pwned)')

	for format in json script bootconfig; do
		dbgidx probe --format $format "${specs[@]}" >"out.$format" 2>>messages || (($? == 1))
	done
	dbgidx probe "${specs[@]}" >out.kprobe 2>>messages || (($? == 1))
	dbgidx check out.kprobe >out.check
	dbgidx diff ./vmlinux ./vmlinux "${specs[@]}" --json >out.diff 2>>messages || (($? == 1))
	run grep -l $'\e' out.* messages
	assert_output ''

	assert_equal "$(jq -r '.kernels[0].release' out.json)" "$release"
	assert_contains "$(jq -r '.kernels[0].probes[0].sites[0].file' out.json)" $'>pwned \\xff/upgrade.c'
	mkdir -p sys/kernel
	objcopy -O binary --only-section='.note*' vmlinux sys/kernel/notes
	run --separate-stderr env DBGIDX_SYSFS=sys busybox sh out.script print
	assert_output "$(<out.kprobe)"
	assert_contains "$output" 'text=\"$(>pwned)`>pwned`"'
	DBGIDX_SYSFS=nowhere dash out.script 2>/dev/null || (($? == 1))
	[[ ! -e pwned ]]
}
