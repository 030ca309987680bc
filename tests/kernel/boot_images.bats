#!/usr/bin/env bats
# Debian's shipped kernels, without their debug packages. tests/slow/ has all eight.
load ../lib
load ../boot

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "6.12 amd64: the shipped package has the symbols and verdicts of the debug one" {
	shipped_kernel_agrees 6.12 cloud-amd64 20000
}

# Its kallsyms has no table's bounds.
@test "6.1 arm64: the shipped package has the symbols and verdicts of the debug one" {
	shipped_kernel_agrees 6.1 cloud-arm64 20000
}

@test "a guest with only its vmlinuz and the static binary probes itself" {
	KERNEL=$(real_kernel 6.12 cloud-amd64)
	cp -L "$KERNEL/vmlinuz" "$DBGIDX-static" .
	cat >guest.sh <<-'END'
		mkdir -p /boot && mv /files/vmlinuz "/boot/vmlinuz-$(uname -r)"
		chmod +x /files/*-static && cd /sys/kernel/tracing || exit
		/files/*-static probe -k running 'vfs_read count file->f_inode->i_ino' >/lines
		cat /lines >>kprobe_events && echo 1 >events/probe/vfs_read/enable
		dd if=/files/guest.sh of=/dev/null bs=4321 count=1
		echo 0 >events/probe/vfs_read/enable
		grep -c "count=4321 i_ino=$(stat -c %i /files/guest.sh)\$" trace | sed 's/^/hits: /'
	END
	run -0 "$ROOT/scripts/boot-check" "$KERNEL/vmlinuz" /dev/null --file vmlinuz --file ./*-static \
		--file guest.sh --run 'sh /files/guest.sh'
	assert_line $'run\thits: 1'
}
