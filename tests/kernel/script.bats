#!/usr/bin/env bats
# One script for three kernels, in booted guests. script_guest.sh is what runs there.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	dbgidx add "$(real_cache 6.1 cloud-amd64)" "$(real_cache 6.12 cloud-amd64)" \
		"$(real_cache 6.12 cloud-arm64)"
	cat >probes.txt <<-'END'
		vfs_write count file->f_path.dentry->d_name.name:string
		vfs_write%return $retval
		?by_path=vfs_write path=$arg1:%pD
		getname_flags
		dm_mod:dev_create
		?no_such_function
	END
	dbgidx probe --all-kernels -f probes.txt --format script >probes.sh
	dbgidx probe --all-kernels --before-load loop:loop_init loop:loop_add --format script >early.sh
	dbgidx probe -k '6.12*amd64' --no-inlines 'vfs_[a-l]*' --format script >many.sh
	dbgidx probe --all-kernels hrtimer_nanosleep%return --format script >sleep.sh
	dbgidx probe --all-kernels hrtimer_nanosleep%return --maxactive 25 --format script >sleep25.sh
}

# guest SERIES FLAVOUR SCENARIO...: sets $output to what the scenarios print.
guest() {
	local kernel
	kernel=$(real_kernel "$1" "$2")
	shift 2
	cd "$BATS_FILE_TMPDIR" || return
	for module in dm-mod loop; do
		shipped=$(find "$kernel/root/lib/modules" -name "$module.ko*")
		xz -dcf "$shipped" >"$BATS_TEST_TMPDIR/$module.ko"
	done
	run "$ROOT/scripts/boot-check" "$kernel/vmlinuz" /dev/null --file probes.sh --file early.sh \
		--file many.sh --file sleep.sh --file sleep25.sh \
		--file "$BATS_TEST_TMPDIR/dm-mod.ko" --file "$BATS_TEST_TMPDIR/loop.ko" \
		--file "$BATS_TEST_DIRNAME/script_guest.sh" --run "sh /files/script_guest.sh $*"
	assert_status 0
	for scenario; do
		assert_line $'run\t'"passed $scenario"
	done
}

@test "6.12 amd64: true values, foreign probes, rollback, modules, debugfs" {
	guest 6.12 cloud-amd64 records_values twice leaves_disabled foreign_in_group foreign_same_name \
		foreign_added_later rolls_back interrupted late_module before_load under_debugfs missed_returns
}

@test "6.1 amd64: true values, foreign probes, rollback" {
	guest 6.1 cloud-amd64 records_values twice foreign_added_later rolls_back late_module
}

@test "6.12 arm64: true values" { guest 6.12 cloud-arm64 records_values late_module; }

@test "6.1 arm64, which the script was not made for, is left alone" {
	guest 6.1 cloud-arm64 refuses
}
