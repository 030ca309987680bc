#!/usr/bin/env bats
# `type`, and the expressions that name typedefs and enum constants.
# shellcheck disable=SC2016 # $current is the kernel's.
load ../lib

KERNEL=(-fno-eliminate-unused-debug-types types/kernel.c types/other.c)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel old --release 6.1.0 "${KERNEL[@]}"
	fixture_kernel new --release 7.3.0 --readme newest -DNEWER "${KERNEL[@]}"
	fixture_module tunnel.ko --name tunnel --release 6.1.0 types/module.c
	dbgidx add old new tunnel.ko
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

squeezed() { dbgidx type "$@" | tr -s ' \t' ' ' | sed 's/^ //'; }
types() { dbgidx type --json "${@:2}" | jq -c ".kernels[].types[] | $1"; }
fields() { dbgidx probe -k "$1" "$2" 2>/dev/null | cut -s -d ' ' -f 3-; }

@test "a layout has each member's offset and size, and the holes between them" {
	diff <(squeezed -k 6.1 peer) - <<-'END'
		struct peer {
		u8 state; /* 0 1 */
		unsigned int is_open:1; /* 0: 8 4 */
		unsigned int tries:9; /* 0: 9 4 */
		_Bool is_new:1; /* 2: 2 1 */
		/* XXX 13 bits hole */
		union {
		__be32 address; /* 4 4 */
		struct {
		port_t port; /* 4 2 */
		u8 half; /* 6 1 */
		}; /* 4 4 */
		}; /* 4 4 */
		struct in6_addr address6; /* 8 16 */
		struct {
		enum slot slot; /* 24 4 */
		enum verdict verdict; /* 28 4 */
		} last[2]; /* 24 16 */
		int (*notify)(struct peer *); /* 40 8 */
		long int counts[3]; /* 48 24 */
		void *private; /* 72 8 */
		u8 mark; /* 80 1 */
		char name[]; /* 81 0 */
		/* size: 88, members: 12, bit holes: 1, sum bit holes: 13, padding: 7 */
		};
	END
}

@test "layouts agree with pahole, from gcc and clang, with DWARF 4 and 5" {
	local cc version
	for cc in gcc clang; do
		for version in 4 5; do
			fresh_cache && rm -f "$DBGIDX_CACHE"
			fixture_kernel "$BATS_TEST_TMPDIR/vmlinux" --cc $cc -gdwarf-$version -DNEWER "${KERNEL[@]}"
			dbgidx add "$BATS_TEST_TMPDIR/vmlinux"
			"$ROOT/tests/oracle/compare_pahole.py" "$DBGIDX" "$BATS_TEST_TMPDIR/vmlinux" dwarf
			assert_equal "$(types .value VERDICT_DROP LIMIT_HIGH | xargs)" '-2 0xffffffff00000000'
		done
	done
}

@test "a tag may have its keyword, quoted or not" {
	assert_equal "$(types .size -k 6.1 peer 'struct peer' struct peer 'vmlinux:struct peer' | xargs)" \
		'88 88 88 88'
	run -1 --separate-stderr dbgidx type -k 6.1 union peer
	assert_stderr "without 'union', there is one"
}

@test "enums, constants and typedefs are there though no variable has them" {
	assert_equal "$(types .enumerators -k 6.1 verdict)" \
		'[{"name":"VERDICT_DROP","value":-2},{"name":"VERDICT_PASS","value":0},{"name":"VERDICT_OK","value":0}]'
	assert_equal "$(types .value -k 6.1 LIMIT_LOW LOCAL_STEP | xargs)" '3 7'
	assert_equal "$(squeezed -k 6.1 peer_handle port_t)" \
		$'typedef struct peer *peer_handle; /* size: 8 */\ntypedef __be16 port_t; /* short unsigned int, size: 2 */'
	assert_equal "$(types '[.kind, .size, .members[].name]' -k 6.1 atomic_t)" '["typedef",4,"counter"]'
}

@test "one member counts from the outermost struct, through arrays and anonymous members" {
	assert_equal "$(types '[.offset, .size, .c_type]' -k 6.1 peer.half 'peer.last[1].verdict' \
		'peer.counts[SLOT_LAST]' 'peer.added|mark' | xargs)" \
		'[6,1,u8] [36,4,enum verdict] [64,8,long int] [80,1,u8]'
	assert_equal "$(types '[.offset, .bit_offset, .bit_size]' -k 6.1 peer.tries)" '[0,9,9]'
	assert_equal "$(types '[.members[] | select(.name == "port" or .name == "last") | .offset]' \
		-k 6.1 peer)" '[4,24]'
}

@test "each meaning of a name is shown, with a file that has it" {
	assert_equal "$(types '[.size, .file]' -k 6.1 namesake private_t | sed 's,".*/,",' | sort | xargs)" \
		'[16,other.c] [4,kernel.c] [4,kernel.c] [8,other.c]'
	assert_equal "$(types .value -k 6.1 Opt_size | sort | xargs)" '1 2'
	assert_equal "$(types .offset -k 6.1 namesake.second)" 12
}

@test "a module's types are found without naming it" {
	assert_equal "$(types .module -k 6.1 tunnel_t tunnel_mode TUNNEL_SEALED peer tunnel:peer | xargs)" \
		'tunnel tunnel tunnel null tunnel'
	run -1 dbgidx type -k 7.3 tunnel_t
}

@test "several kernels stand side by side" {
	diff <(squeezed --all-kernels slot peer.mark SLOT_LAST) - <<-'END'
		enum slot 6.1.0 7.3.0
		(size) 4 4
		SLOT_FIRST 0 0
		SLOT_SECOND 1 1
		SLOT_ADDED - 2
		SLOT_LAST 2 3
		SLOT_COUNT 3 4

		peer.mark
		6.1.0 80 1 u8
		7.3.0 104 1 u8

		SLOT_LAST
		6.1.0 2
		7.3.0 3
	END
	run -1 --separate-stderr dbgidx type --all-kernels peer.added
	assert_contains "$output" 7.3.0
	assert_stderr "6.1.0: peer.added: struct peer has no member 'added'"
}

@test "globs and --names list types and members" {
	assert_equal "$(dbgidx type -k 6.1 --names 'p*' | xargs)" 'peer peer_handle port_t private_t'
	assert_equal "$(dbgidx type -k 6.1 --names 'peer.add*' 'peer.last[0].s*' | xargs)" \
		'peer.address peer.address6 peer.last[0].slot'
	assert_equal "$(types .name -k 6.1 'enum *' | xargs)" 'slot verdict'
}

@test "what is not a type or a member is an error that says why" {
	local operand expected
	while IFS='|' read -r operand expected; do
		run -1 --separate-stderr dbgidx type -k 6.1 "$operand"
		assert_stderr "$expected"
	done <<-'END'
		pere|did you mean peer?
		peer.stat|did you mean state?
		peer.private.x|is a pointer
		peer.last->slot|only '.' and '['
		peer.counts[3]|has no element 3
		peer.counts[ABSENT]|enum constant 'ABSENT'
		peer.|expected a member
		.state|name is missing
		zz*|no type matches
		absent:peer|absent
	END
	assert_equal "$(types .query -k 6.1 pere 2>/dev/null)" '"pere"'
	run -2 dbgidx type -k 6.1
}

@test "BTF gives the same answers, for a module too" {
	local operands=(peer slot verdict atomic_t SLOT_LAST peer.half tunnel_t TUNNEL_SEALED notify)
	local expected
	expected=$(squeezed -k 6.1 "${operands[@]}")
	cp old tunnel.ko "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR"
	pahole -J old
	pahole -J --btf_base old tunnel.ko
	llvm-objcopy --strip-debug old
	llvm-objcopy --strip-debug tunnel.ko
	fresh_cache
	dbgidx add old tunnel.ko
	diff <(echo "$expected") <(squeezed "${operands[@]}")
}

@test "an older entry's typedefs and constants are unknown, not absent" {
	fresh_cache
	sqlite3 "$DBGIDX_CACHE" <"$TESTDATA/cache/format-1.sql"
	run -1 --separate-stderr dbgidx type ANY_CONSTANT
	assert_stderr 'add it again'
}

@test "removing a kernel keeps the types that another's names lead to" {
	cp "$DBGIDX_CACHE" "$BATS_TEST_TMPDIR/cache.db"
	fresh_cache
	dbgidx rm 7.3.0
	dbgidx export "$BATS_TEST_TMPDIR/copy.db"
	dbgidx verify "$BATS_TEST_TMPDIR/copy.db"
	assert_equal "$(types .size --cache "$BATS_TEST_TMPDIR/copy.db" peer_handle LIMIT_LOW | xargs)" '8 8'
}

@test "an index may be an enum constant, as this kernel and the site's source file have it" {
	assert_equal "$(fields 6.1 'send_to peer->counts[SLOT_LAST]')" 'counts=+64(%di):s64'
	assert_equal "$(fields 7.3 'send_to peer->counts[SLOT_LAST]')" 'counts=+88(%di):s64'
	assert_equal "$(fields 6.1 'send_to peer->counts[Opt_size]')" 'counts=+56(%di):s64'
	assert_equal "$(fields 6.1 'count_of peer->counts[Opt_size]')" 'counts=+64(%di):s64'
	run -1 --separate-stderr dbgidx probe -k 6.1 'open_tunnel peer->counts[Opt_size]'
	assert_stderr "'Opt_size' is ambiguous"
}

@test "a cast may name a typedef or an enum, of a module too" {
	assert_equal "$(fields 6.1 'send_to ((atomic_t *)peer->private)->counter (tunnel_t)label->mode')" \
		'counter=+0(+72(%di)):s32 mode=+8(%dx):u32'
	assert_equal "$(fields 6.1 'send_to *(private_t *)note v=*(enum verdict *)note')" \
		'note=+0(%cx):s32 v=+0(%cx):s32'
	assert_equal "$(fields 6.1 'count_of *(private_t *)peer')" 'peer=+0(%di):s64'
	run -1 --separate-stderr dbgidx probe -k 6.1 'open_tunnel *(private_t *)peer'
	assert_stderr "'private_t' is ambiguous"
	run -1 --separate-stderr dbgidx probe -k 6.1 'send_to (port_t)label'
	assert_stderr 'write :u32'
	run -1 --separate-stderr dbgidx probe -k 6.1 'send_to (peer_handle)label->state'
	assert_stderr 'write (struct peer *)'
}

@test "current and per-CPU data are read where the kernel can, and are unavailable elsewhere" {
	local spec='send_to current->pid queues.length *this_cpu(queues.counter) this_cpu(peer)->state'
	run -1 --separate-stderr dbgidx probe -k 7.3 "$spec"
	assert_stderr "means this CPU's copy already"
	spec='send_to current->pid queues.length *queues.counter this_cpu(peer)->added this_cpu(peer->private)'
	assert_equal "$(fields 7.3 "$spec")" "$(printf '%s ' 'pid=+8($current):s32' \
		'length=+0(this_cpu_ptr(@queues)):s32' 'counter=+0(+0(this_cpu_ptr(@queues+8))):s64' \
		'added=+8(this_cpu_ptr(%di)):s64')private=this_cpu_ptr(+96(%di)):x64"
	run -0 --separate-stderr dbgidx probe -k 7.3 'send_to *this_cpu(global_counter)'
	assert_stderr 'cannot take a pointer from a global'
	run -0 --separate-stderr dbgidx probe -k 6.1 'send_to current->pid queues.length'
	refute_contains "$output" =
	assert_stderr 'cannot find the current task'
	assert_stderr 'per-CPU data'
}
