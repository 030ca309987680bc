# shellcheck shell=bash
# Helpers for the bats tests, which start with `load ../lib`.
#
#   $DBGIDX        the binary under test
#   $DBGIDX_CACHE  a cache that only this test file uses
#   $ORACLES       the programs built from tests/oracle/*.c, by `make oracles`
#   $TESTDATA      fixture sources
# shellcheck disable=SC2154 # bats sets $status, $output and $stderr.
bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
TESTDATA=$ROOT/testdata
DBGIDX=$(realpath -m "${DBGIDX:-$ROOT/build/dbgidx}")
ORACLES=${DBGIDX%/*}/tests/oracle
export ROOT TESTDATA DBGIDX ORACLES DBGIDX_CACHE=$BATS_FILE_TMPDIR/cache.db

dbgidx() { "$DBGIDX" "$@"; }

# Gives the current test an empty cache of its own.
fresh_cache() { export DBGIDX_CACHE=$BATS_TEST_TMPDIR/cache.db; }

# in_chroot FOLDER COMMAND...: without root, it uses a user namespace.
in_chroot() {
	if ((EUID == 0)); then chroot "$@"; else unshare --map-root-user --root="$1" "${@:2}"; fi
}

# --- Fixtures -----------------------------------------------------------------------------------
#
#   fixture_kernel OUT [OPTION...] [FLAG...] SOURCE...
#   fixture_module OUT --name NAME [OPTION...] [FLAG...] SOURCE...
#
#   --release R    default 6.12.0
#   --arch A       x86_64 (default), arm64, s390x, ppc64le or riscv64
#   --cc CC        gcc (default) or clang
#   --readme KIND  the kprobe features in tracefs' README: new (default), old, none,
#                  btf, which is new with arguments by name, or newest, with $current and this_cpu
#
# A FLAG is one word, for the compiler, and overrides "-O2 -g"; -Wl,X goes to the linker. A SOURCE
# (.c, .S or .o) is looked for in the current folder, then in testdata/. Undefined symbols are fine.

fixture_kernel() { build_fixture kernel "$@"; }
fixture_module() { build_fixture module "$@"; }

build_fixture() {
	local kind=$1 out=$2 release=6.12.0 arch=x86_64 cc=gcc name=fixture word work
	local -a flags=() sources=() objects=() link=() compiler linker skeleton=()
	shift 2
	while (($#)); do
		case $1 in
		--release) release=$2 && shift ;;
		--arch) arch=$2 && shift ;;
		--cc) cc=$2 && shift ;;
		--name) name=$2 && shift ;;
		--readme)
			[[ $2 != old ]] || skeleton+=(-DOLD_KPROBE_EVENTS)
			[[ $2 != btf ]] || skeleton+=(-DBTF_ARGUMENTS)
			[[ $2 != newest ]] || skeleton+=(-DPER_CPU_ARGUMENTS)
			[[ $2 != none ]] || skeleton+=(-DNO_KPROBE_EVENTS)
			shift
			;;
		-Wl,*) link+=("${1#-Wl,}") ;;
		-*) flags+=("$1") ;;
		*) sources+=("$1") ;;
		esac
		shift
	done
	choose_tools
	work=$(mktemp -d "$BATS_FILE_TMPDIR/objects.XXXXXX")
	for word in "${sources[@]}"; do
		compile_source "$word" "$work/${#objects[@]}.o" || return
	done
	"${compiler[@]}" "${skeleton[@]}" "-DRELEASE=$(c_string "$release")" \
		"-DNAME=$(c_string "$name")" -c "$TESTDATA/skeleton/$kind.c" -o "$work/skeleton.o" ||
		return
	if [[ $kind == kernel ]]; then
		link+=(-T "$TESTDATA/skeleton/vmlinux.lds" -e _text --unresolved-symbols=ignore-all
			--noinhibit-exec -z max-page-size=4096)
	else
		link=(-r "${link[@]}")
	fi
	mkdir -p "$(dirname "$out")"
	"${linker[@]}" --build-id=sha1 "${link[@]}" -o "$out" "${objects[@]}" "$work/skeleton.o" \
		2>"$work/errors" || { cat "$work/errors" >&2 && return 1; }
}

# triple_of ARCH: the prefix of its compiler and binutils.
triple_of() {
	case $1 in
	arm64) echo aarch64-linux-gnu ;;
	ppc64le) echo powerpc64le-linux-gnu ;;
	*) echo "$1-linux-gnu" ;;
	esac
}

# Sets build_fixture's $compiler and $linker.
choose_tools() {
	local triple base=
	local -a model=()
	triple=$(triple_of "$arch")
	case $arch in
	x86_64) model=(-mcmodel=kernel -mno-red-zone -fcf-protection=none) ;;
	arm64 | aarch64) model=(-mno-outline-atomics) base=0xffff800080000000 ;;
	s390x) model=(-march=z13) base=0x100000 ;;
	ppc64le) base=0xc000000000000000 ;;
	riscv64) model=(-mcmodel=medany) ;;
	esac
	[[ $kind == module || -z $base ]] || link+=("--defsym=fixture_base=$base")
	case $cc in
	gcc) compiler=("$triple-gcc") ;;
	clang*) compiler=("$cc" "--target=$triple") ;;
	*) compiler=("$cc") ;;
	esac
	compiler+=("${model[@]}" -ffreestanding -fno-pic -fno-pie -fno-stack-protector -fno-common
		-fno-asynchronous-unwind-tables -fno-unwind-tables)
	linker=("$triple-ld")
	[[ $cc != clang* || ${flags[*]} != *-flto* ]] || linker=(ld.lld)
}

# compile_source SOURCE OBJECT: adds to build_fixture's $objects.
compile_source() {
	local folder=.
	if [[ $1 == *.o ]]; then
		objects+=("$1")
		return
	fi
	[[ -e $1 ]] || folder=$TESTDATA
	objects+=("$2")
	(cd "$folder" && "${compiler[@]}" -O2 -g "-I$TESTDATA" "${flags[@]}" -c "$1" -o "$2")
}

c_string() {
	local text=${1//\\/\\\\}
	text=${text//\"/\\\"}
	printf '"%s"' "${text//$'\n'/\\n}"
}

# build_id FILE, as readelf sees it.
build_id() { readelf -n "$1" 2>/dev/null | sed -n 's/.*Build ID: //p' | head -n 1; }

# symbol_address FILE SYMBOL: in hex, with 0x.
symbol_address() { nm "$1" | awk -v name="$2" '$3 == name { print "0x" $1; exit }'; }

# --- Real kernels -------------------------------------------------------------------------------

# real_kernel SERIES FLAVOUR: prints the kernel's folder.
real_kernel() { "$ROOT/scripts/get-kernel" "$@"; }

# real_module SERIES FLAVOUR FILE: prints the path of a debug module, such as dm-mod.ko.
real_module() { find "$(real_kernel "$1" "$2")/root/usr/lib/debug" -name "$3" | grep .; }

# real_cache SERIES FLAVOUR: prints a read-only cache of that kernel's debug tree, which is made
# once for each binary. With SMALL_CACHES=1 it has vmlinux and a few modules only.
real_cache() {
	local kernel folder cache
	local -a inputs
	kernel=$(real_kernel "$@") || return
	folder=${DBGIDX%/*}/test-caches
	cache=$folder/${DBGIDX##*/}-${kernel##*/}${SMALL_CACHES:+-small}.db
	inputs=("$kernel/root/usr/lib/debug")
	if [[ ${SMALL_CACHES:-} ]]; then
		mapfile -t inputs < <(find "${inputs[0]}" -type f -regextype egrep -regex \
			'.*/(vmlinux(-[^/]*)?|(dm-mod|v?fat|msdos|mlx5_ib|loop)\.ko)')
	fi
	mkdir -p "$folder"
	(
		flock 9
		[[ $cache -nt $DBGIDX ]] && exit
		rm -f "$cache.new"
		"$DBGIDX" add --cache "$cache.new" "${inputs[@]}" >&2 &&
			chmod a-w "$cache.new" && mv -f "$cache.new" "$cache"
	) 9>"$cache.lock" && echo "$cache"
}

# use_kernel SERIES [FLAVOUR]: sets $KERNEL to its folder, and the cache to its real_cache.
use_kernel() {
	# shellcheck disable=SC2034 # The tests read it.
	KERNEL=$(real_kernel "$1" "${2:-cloud-amd64}")
	DBGIDX_CACHE=$(real_cache "$1" "${2:-cloud-amd64}")
}

# --- Assertions ---------------------------------------------------------------------------------

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# assert_equal ACTUAL EXPECTED
assert_equal() { [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"; }
# assert_contains TEXT PART
assert_contains() { [[ $1 == *"$2"* ]] || fail "missing: $2" "     in: $1"; }
refute_contains() { [[ $1 != *"$2"* ]] || fail "unwanted: $2" "      in: $1"; }
# assert_matches TEXT REGEX
assert_matches() { [[ $1 =~ $2 ]] || fail "no match for: $2" "          in: $1"; }

# These look at the last `run`, or `run --separate-stderr`.
assert_status() { ((status == $1)) || fail "status $status, not $1" "$output" "${stderr:-}"; }
assert_output() { assert_equal "$output" "$1"; }
assert_line() { grep -qxF -- "$1" <<<"$output" || fail "no line: $1" "     in: $output"; }
assert_stderr() { assert_contains "$stderr" "$1"; }

# Root obeys file permissions too, once it has no capabilities.
unprivileged() {
	if ((EUID == 0)); then setpriv --bounding-set=-all --inh-caps=-all "$@"; else "$@"; fi
}

# assert_lines_pass_check FILE [OPTION...]: it has definitions, and `check` accepts them all.
assert_lines_pass_check() {
	[[ -s $1 ]] || fail "$1 has no definitions" || return
	dbgidx check "${@:2}" "$1" >"$1.checked" || fail "$(grep -v -m 5 '^ok' "$1.checked")" || return
	assert_equal "$(grep -c '^ok' "$1.checked")" "$(wc -l <"$1")"
}

# assert_answers_as_cache VMLINUX CACHE WORD...: `probe` says the same of the file without a cache.
assert_answers_as_cache() {
	local uncached cached
	uncached=$(dbgidx probe -k "$1" --cache "$BATS_TEST_TMPDIR/none.db" "${@:3}" 2>&1 || echo "status $?")
	cached=$(dbgidx probe -k "$1" --cache "$2" "${@:3}" 2>&1 || echo "status $?")
	assert_equal "$(grep -v 'for this query alone' <<<"$uncached")" "$cached"
}

# sql STATEMENT...: runs them on the test's cache.
sql() { sqlite3 "$DBGIDX_CACHE" "$@"; }
