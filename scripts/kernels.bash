# shellcheck shell=bash
# What the get-* scripts and build-clang-kernel share: their folder, and a private apt.
set -euo pipefail
shopt -s inherit_errexit

home=$(realpath -m "${KERNELS:-$HOME/.cache/kernels}")

# Prints the comment at the top of the script.
usage() {
	sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
	exit 2
}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# lock NAME: waits for any other script that holds it, and keeps it until this one exits.
lock() {
	mkdir -p "$home"
	exec 9>"$home/.$1.lock"
	flock 9
}

# create_folder NAME COMMAND...: runs the command in an empty folder, which becomes $home/NAME only
# if the command succeeds.
create_folder() {
	work=$(mktemp -d "$home/.part-XXXXXX")
	trap 'rm -rf "$work"' EXIT
	(
		cd "$work"
		"${@:2}"
	) >&2
	chmod 755 "$work"
	mv -T "$work" "$home/$1"
}

# suite_of SERIES|RELEASE [FLAVOUR]: the Debian suite that has it; empty for the host's own.
suite_of() {
	local suite=
	case "$*" in
	5.10*) suite=bullseye ;;
	7.*) suite=trixie-backports ;;
	*+deb13* | *riscv64 | 6.12*s390x) suite=trixie ;;
	esac
	echo "${SUITE:-$suite}"
}

# update_apt ARCH SUITE: sets $apt to the options for an apt with package lists of its own, which
# needs no root and sees any architecture and suite. Call it with the lock apt-ARCH-SUITE held.
update_apt() {
	local state=$home/.apt-$1${2:+-$2} keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	local mirror suite
	mkdir -p "$state/lists/partial" "$state/cache"
	apt=(-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache"
		-o Dir::State::status=/dev/null -o "APT::Architecture=$1" -o "APT::Architectures=$1"
		-o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3)
	if [[ $2 ]]; then
		# shellcheck disable=SC2016 # apt expands this.
		mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
			grep -E '/debian/?$' | sed -n 1p) || die "apt's sources name no Debian mirror"
		# busybox comes from trixie, because bullseye's lacks base64 and backports has none.
		for suite in trixie "$2"; do
			echo "deb [signed-by=$keyring] $mirror $suite main"
		done | sort -u >"$state/sources.list"
		apt+=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
	fi
	apt-get "${apt[@]}" -qq update >&2
}

# has_package NAME[=VERSION]
has_package() { apt-cache "${apt[@]}" show "$1" 2>/dev/null | grep '^Package:' >/dev/null; }

download() { apt-get "${apt[@]}" -qq download "$@"; }
