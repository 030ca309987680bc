#!/usr/bin/env bats
# Each kernel's shipped packages against its debug package, and in a guest.
load ../lib
load ../btf

# shipped_packages_suffice SERIES FLAVOUR ARCH [OPTION...]
shipped_packages_suffice() {
	local kernel
	local -a packages
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
	kernel=$(real_kernel "$1" "$2")
	mapfile -t packages < <(find "$kernel/debs" -name '*.deb' ! -name '*-dbg_*' ! -name 'linux-base-*')
	dbgidx add "${packages[@]}" >/dev/null
	shipped_script_records_values "$kernel" "$3"
	compare_with_dwarf "$(real_cache "$1" "$2")" --members "$kernel/vmlinux" "${@:4}" | sed 's/^/# /' >&3
	((PIPESTATUS[0] == 0))
}

# Modules have no BTF before Linux 5.11.
@test "5.10 amd64, whose modules have no BTF" {
	shipped_packages_suffice 5.10 cloud-amd64 x86_64 --vmlinux-share-only
}

@test "5.10 arm64, whose BTF has only vmlinux's global functions" {
	local vmlinux
	vmlinux=$(real_kernel 5.10 cloud-arm64)/vmlinux
	cd "$BATS_TEST_TMPDIR" || return
	pfunct -F btf "$vmlinux" | sort -u >described
	llvm-nm "$vmlinux" | awk '$2 == "t" { print $3 }' | sort -u >static
	echo "# BTF has $(comm -12 described static | wc -l) of $(wc -l <static) static names" >&3
	(($(comm -12 described static | wc -l) * 50 < $(wc -l <static)))
	shipped_packages_suffice 5.10 cloud-arm64 aarch64 --vmlinux-share-only --statics-apart "$vmlinux"
}

@test "6.1 amd64" { shipped_packages_suffice 6.1 cloud-amd64 x86_64; }
@test "6.1 arm64" { shipped_packages_suffice 6.1 cloud-arm64 aarch64; }
@test "6.12 amd64" { shipped_packages_suffice 6.12 cloud-amd64 x86_64; }
@test "6.12 arm64" { shipped_packages_suffice 6.12 cloud-arm64 aarch64; }
@test "7.3 amd64" { shipped_packages_suffice 7.3 cloud-amd64 x86_64; }
@test "7.3 arm64" { shipped_packages_suffice 7.3 cloud-arm64 aarch64; }

# The kernel has named arguments from Linux 6.5 on.
named_arguments_agree() {
	local kernel
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
	kernel=$(real_kernel "$1" "$2")
	dbgidx add "$kernel/vmlinuz" >/dev/null
	named_arguments_as_in_guest "$kernel" 200
}

@test "named arguments on 6.12 amd64" { named_arguments_agree 6.12 cloud-amd64; }
@test "named arguments on 6.12 arm64" { named_arguments_agree 6.12 cloud-arm64; }
@test "named arguments on 7.3 amd64" { named_arguments_agree 7.3 cloud-amd64; }
@test "named arguments on 7.3 arm64" { named_arguments_agree 7.3 cloud-arm64; }
