#!/usr/bin/env bats
# Arguments, on fixtures. gdb replays the probes on a program that passes known values.
load ../lib

EXPECTED=$TESTDATA/values/shapes.expected

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local namesake=values/namesake.c
	gcc -O2 -g -fno-pic -c "$TESTDATA/values/caller.c"
	gcc -O2 -g -fno-pic -c "$TESTDATA/$namesake" -DPADDING=8 -DANCHOR=anchor_a -DFUNCTION=in_a -o a.o
	gcc -O2 -g -fno-pic -c "$TESTDATA/$namesake" -DPADDING=24 -DANCHOR=anchor_b -DFUNCTION=in_b -o b.o
	fixture_kernel new values/{shapes,syscalls,opaque,twins}.c caller.o a.o b.o
	fixture_module driver.ko --name driver -DPADDING=40 -DANCHOR=anchor_m -DFUNCTION=in_module \
		$namesake values/opaque.c
	fixture_kernel old --release 4.4.0 --readme old -DOLD_STYLE values/{shapes,syscalls}.c
	fixture_kernel arm --release 6.6.0 --arch arm64 -fpatchable-function-entry=2 \
		values/{shapes,syscalls}.c
	dbgidx add new driver.ko old arm
}

# replays CC FLAG...: with shapes.c built that way, every value is the one that was passed.
replays() {
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
	"$@" -g -fno-pic -fno-asynchronous-unwind-tables -c "$TESTDATA/values/shapes.c"
	fixture_kernel vmlinux shapes.o "$BATS_FILE_TMPDIR/caller.o"
	gcc -no-pie -o program shapes.o "$BATS_FILE_TMPDIR/caller.o"
	"$ROOT/tests/oracle/expected_values.py" specs "$EXPECTED" >./specs
	dbgidx probe -k ./vmlinux -f specs >definitions
	DEFINITIONS=definitions gdb -nx -batch -x "$ROOT/tests/oracle/replay_probes.py" program >trace
	"$ROOT/tests/oracle/expected_values.py" every "$EXPECTED" <trace
}

# fields KERNEL SPEC: the arguments of each definition.
fields() { dbgidx probe -k "$1" "$2" 2>/dev/null | cut -s -d ' ' -f 3-; }

# reason KERNEL SPEC: why its arguments are unavailable.
reason() { dbgidx probe -k "$1" --json "$2" | jq -r '.. | .unavailable? // empty'; }

@test "values are true with gcc, DWARF 5" { replays gcc -O2 -gdwarf-5; }
@test "values are true with gcc, DWARF 4, after endbr64 and nops" {
	replays gcc -O2 -gdwarf-4 -fcf-protection=branch -fpatchable-function-entry=5
}
@test "values are true with gcc -O0, whose parameters are not stored at the entry" { replays gcc -O0; }
@test "values are true with clang, DWARF 5" { replays clang -O2 -gdwarf-5; }
@test "values are true with clang -O0, DWARF 4" { replays clang -O0 -gdwarf-4; }

@test "the default type follows the source" {
	assert_equal "$(fields 6.12 'scalars $params')" \
		'c=%di:s8 s=%si:u16 i=%dx:s32 l=%cx:u64 b=%r8:u8 e=%r9:u32'
	assert_equal "$(fields 6.12 'members node node->owner node->counts node->name')" \
		'node=%di:x64 owner=+84(%di):u32 counts=+24(%di):s16[3] name=+16(%di):string'
}

@test "arm64 has eight argument registers, and passes a large struct by reference" {
	assert_equal "$(fields 6.6 'many a h i j')" 'a=%x0:s64 h=%x7:s64 i=+0(%sp):s64 j=+8(%sp):s32'
	assert_equal "$(fields 6.6 'aggregates pair.second big.c last')" \
		'second=%x1:s64 c=+16(%x3):s64 last=%x5:s32'
	assert_equal "$(fields 6.6 'returns_big seed')" 'seed=%x0:s32'
	assert_equal "$(fields 6.6 'returns_pair%return $retval.second')" 'second=%x1:s64'
}

@test "a struct that is passed by reference is read where the convention puts its address" {
	cd "$BATS_TEST_TMPDIR" || return
	fixture_kernel vmlinux --arch arm64 values/untracked.c
	# gcc gives, for the whole function, the register that the address is moved to.
	assert_matches "$(llvm-dwarfdump -n by_reference -c vmlinux)" 'DW_AT_location.\(DW_OP_breg[12][0-9] '
	assert_equal "$(fields ./vmlinux 'by_reference first big.c')" 'first=%x0:s64 c=+16(%x1):s64'
	assert_equal "$(fields ./vmlinux 'packed position.inode last')" 'inode=+12(%x0):u64 last=%x1:s32'
	assert_contains "$(reason ./vmlinux 'by_reference+4 big.c')" 'did not track'
}

@test "where gcc tracked no variables, registers are read only at the entry, by the convention" {
	local switches
	cd "$BATS_TEST_TMPDIR" || return
	# Without the recorded option, it looks like a function that gcc gave up on.
	for switches in -grecord-gcc-switches -gno-record-gcc-switches; do
		fixture_kernel vmlinux -fno-var-tracking "$switches" values/untracked.c
		assert_equal "$(fields ./vmlinux 'moves $params')" 'kept=%di:s64 second=%si:s64 third=%dx:s64'
		assert_equal "$(fields ./vmlinux 'moves:4 kept second third')" ''
		assert_contains "$(reason ./vmlinux 'moves:4 second')" 'did not track'
	done
	fixture_kernel vmlinux -fno-var-tracking-assignments values/untracked.c
	assert_equal "$(fields ./vmlinux 'moves:4 kept')" 'kept=%bx:s64'
}

@test "a cast reaches a struct that only a module defines, and works on an old kernel" {
	assert_equal "$(fields 4.4 'members ((struct pair *)node)->second (pair,second)node->first')" \
		'second=+8(%di):s64 first=-8(%di):s64'
	fixture_module "$BATS_TEST_TMPDIR/bank.ko" --name bank adding/bank.c
	cp "$DBGIDX_CACHE" "$BATS_TEST_TMPDIR/cache.db" && fresh_cache
	dbgidx add "$BATS_TEST_TMPDIR/bank.ko"
	offset=$(gdb -nx -batch -ex 'p/d &((struct account *)0)->owner' "$BATS_TEST_TMPDIR/bank.ko")
	assert_contains "$(fields 6.12 'members (account)node->owner')" "owner=+${offset##* }(%di):"
}

@test "a cast that C would refuse is an error with its cause" {
	refused() {
		run -1 --separate-stderr dbgidx probe -k 6.12 "members $1"
		assert_stderr "$2"
	}
	refused '(u32)node->cookie' 'write :u32'
	refused '(struct nosuch *)node' "defines a struct named 'nosuch'"
	refused '(pair)(node->colour)->first' 'is not a pointer, an array or an address'
	refused '*node->cookie' 'is not a pointer'
	refused '*(void *)node' 'points at void'
	refused 'container_of(node, struct node, pair)' "does not point at that member's type, struct pair"
	refused 'container_of(node, struct node, nosuch)' "has no member 'nosuch'"
	refused '(node,next.label)node' 'is a pointer, so what follows is not a member'
	refused '(node,tag)node' 'is a bitfield'
}

@test "a constant is an immediate where the kernel has them" {
	assert_equal "$(fields 6.12 'takes_constant constant text:string')" \
		'constant=\-7:s32 text=@greeting:string'
	assert_contains "$(reason 4.4 'takes_constant constant')" 'no immediates'
}

@test "a pointer that is a register plus an offset can be followed, not recorded" {
	assert_matches "$(fields 6.12 'takes_inner inner inner->second')" '^second=\+72\(%[a-z0-9]+\):s64$'
	assert_contains "$(reason 6.12 'takes_inner inner')" 'plus a constant'
}

@test "a clone's parameters are not guessed from the prototype" {
	assert_equal "$(fields 6.12 'loses_argument dropped kept')" 'kept=%di:s32'
}

@test "a function that gcc folded has its parameters from the prototype" {
	refute_contains "$(llvm-dwarfdump --name second_twin "$BATS_FILE_TMPDIR/new")" DW_AT_low_pc
	assert_equal "$(fields 6.12 'second_twin $params')" 'start=%di:s64 stride=%si:s32'
	assert_equal "$(fields 6.12 'second_twin%return $retval')" 'retval=$retval:s64'
}

@test "a signed bitfield is unavailable, unless its bits are asked for" {
	assert_contains "$(reason 6.12 'members node->flags.delta')" 'sign'
	assert_equal "$(fields 6.12 'members node->flags.delta:u')" 'delta=+56(%di):b4@16/32'
}

@test "a gap keeps the site, is counted, and fails --strict" {
	run --separate-stderr dbgidx probe -k 6.12 'takes_inner inner'
	assert_status 0
	assert_contains "$output" 'hosts_inlines+'
	assert_stderr 'inner'
	run dbgidx probe -k 6.12 --strict 'takes_inner inner'
	assert_status 1
}

@test "a mistyped variable or member is an error that lists those that exist" {
	run --separate-stderr dbgidx probe -k 6.12 'address_taken slut'
	assert_status 1
	assert_output ''
	assert_stderr 'slot, other, local'
	run --separate-stderr dbgidx probe -k 6.12 'members node->pair.third'
	assert_status 1
	assert_stderr "struct pair has no member 'third'"
	assert_stderr 'first, second'
}

@test "what C would not compile is an error" {
	local spec complaint
	while read -r spec complaint; do
		run --separate-stderr dbgidx probe -k 6.12 "members $spec"
		assert_status 1
		assert_stderr "$complaint"
	done <<-'EOF'
		node.next needs '->'
		node->pair->first needs '.'
		node->cookie.x has no members
		node->counts[3] has no element 3
		node->colour:string is not a string
		node->counts:u16[4] is smaller than the cast
		$retval needs a return probe
		%nonesuch register
	EOF
}

@test "an inlined function does not see its caller's variables" {
	run --separate-stderr dbgidx probe -k 6.12 'takes_constant scale'
	assert_status 1
	assert_stderr "no variable 'scale'"
}

@test "a variable that only some sites have is a gap at the others" {
	assert_equal "$(fields 6.12 'returns_* seed' | sort)" $'\n\nseed=%di:s32\nseed=%si:s32'
}

@test "field names are distinct and legal" {
	assert_equal "$(fields 6.12 'members node->cookie node->next->cookie %di $stack0:u8')" \
		'cookie=+48(%di):s64 cookie_1=+48(+0(%di)):s64 arg3=%di arg4=$stack0:u8'
	assert_equal "$(fields 6.12 'returns_nothing used:x $params')" 'used=%si:x32 unused=%di:s32'
	run dbgidx probe -k 6.12 'members n=node n=node->next'
	assert_status 1
}

@test "the kernel's limits make gaps, not refused lines" {
	local chain=node arrays=() i
	for i in {1..14}; do chain+='->next'; done
	assert_contains "$(reason 6.12 "members $chain->cookie")" '63 characters'
	for i in {1..7}; do arrays+=("a$i=node:x64[64]"); done
	assert_equal "$(reason 6.12 "members ${arrays[*]}")" 'the definition has no room for more arguments'
}

@test "structs of one name stay apart" {
	assert_equal "$(fields 6.12 'in_a state->id')" 'id=+8(%di):s32'
	assert_equal "$(fields 6.12 'in_b state->id')" 'id=+24(%di):s32'
	assert_equal "$(fields 6.12 'in_module state->id')" 'id=+40(%di):s32'
}

@test "a declared struct is followed only to a definition that is certain" {
	assert_equal "$(fields 6.12 'vmlinux:passes_on hidden->secret')" 'secret=+8(%si):s32'
	assert_contains "$(reason 6.12 'vmlinux:passes_on state->id')" 'definitions differ'
	assert_equal "$(fields 6.12 'driver:passes_on state->id hidden->secret')" \
		'id=+40(%di):s32 secret=+8(%si):s32'
	assert_contains "$(reason 6.12 'passes_on nowhere->id')" 'only declared'
}

@test "a static with a common name is read from a unique neighbour" {
	local module=$BATS_FILE_TMPDIR/driver.ko
	local distance=$(($(symbol_address "$module" major) - $(symbol_address "$module" anchor_m)))
	assert_equal "$(fields 6.12 'in_module major shared_counter')" \
		"major=@anchor_m$(printf %+d $distance):s32 shared_counter=@shared_counter:s32"
	assert_equal "$(fields 6.12 'driver:passes_on major')" "$(fields 6.12 'in_module major')"
}

@test "per-CPU variables and init data are no plain globals" {
	assert_contains "$(reason 6.12 'members per_cpu_counter')" 'per-CPU'
	assert_contains "$(reason 6.12 'members boot_option')" 'freed'
}

@test "one system call spec serves both architectures and old kernels" {
	local spec='sys_wait fd name:ustring timeout->nanoseconds flags'
	assert_equal "$(fields 6.12 "$spec")" \
		'fd=+112(%di):s32 name=+0(+104(%di)):ustring nanoseconds=+u8(+96(%di)):s64 flags=+56(%di):u32'
	assert_equal "$(fields 6.6 "$spec")" \
		'fd=+0(%x0):s32 name=+0(+8(%x0)):ustring nanoseconds=+u8(+16(%x0)):s64 flags=+24(%x0):u32'
	assert_equal "$(fields 4.4 "$spec")" \
		'fd=%di:s32 name=+0(%si):string nanoseconds=+8(%dx):s64 flags=%cx:u32'
}

@test "@user reads through every pointer of the path from user memory" {
	assert_equal "$(fields 6.12 'members node->next->cookie@user')" 'cookie=+u48(+u0(%di)):s64'
}

@test "an old kernel gets the types that it knows" {
	assert_equal "$(fields 4.4 'members node node->callback:symbol c=node->name[0]:char node->counts')" \
		'node=%di:u64 callback=+96(%di):u64 c=+16(%di):u8'
	assert_contains "$(reason 4.4 'shadows%return level')" 'return probes cannot read'
}

@test "vars lists what can be read, with C types" {
	run dbgidx vars -k 6.12 takes_inner members
	assert_status 0
	assert_matches "$output" 'hosts_inlines\+[0-9]+: inlined takes_inner at [^ ]*shapes.c'
	assert_matches "$output" 'struct pair \*inner +through'
	assert_matches "$output" 'struct node \*node +%di:x64'
	refute_contains "$(dbgidx vars -k 6.12 address_taken)" 'local'
	assert_matches "$(dbgidx vars -k 6.12 --all address_taken)" 'struct pair local +unavailable: '
}

@test "vars --externs adds the unit's globals" {
	run dbgidx vars -k 6.12 --externs members
	assert_matches "$output" 'const char greeting\[6\] +@greeting:string'
	assert_matches "$output" 'volatile int file_counter +@file_counter:s32'
}

@test "vars --range agrees with llvm-dwarfdump" {
	local kernel=$BATS_FILE_TMPDIR/new start end
	start=$(symbol_address "$kernel" returns_nothing)
	end=$(llvm-dwarfdump --name used "$kernel" | sed -n 's/.*, \(0x[0-9a-f]*\)): DW_OP_reg.*/\1/p' | tail -n 1)
	assert_equal "$(dbgidx vars -k 6.12 --range --json returns_nothing |
		jq -c '.. | select(.name? == "used") | [.kind, .c_type, .ranges]')" \
		'["parameter","int",[{"symbol":"returns_nothing","start":0,"end":'$((end - start))'}]]'
}

@test "types are spelled as C declares them" {
	assert_equal "$(dbgidx probe -k 6.12 --json 'members node->callback node->aliases' |
		jq -r '.. | .c_type? // empty')" $'int (*)(struct node *, ...)\nconst char *[2]'
}

@test "a struct that only a module defines is found from the kernel" {
	cd "$BATS_TEST_TMPDIR"
	fresh_cache
	echo 'struct late; void *hands_on(struct late *late) { return late; }' >user.c
	echo 'struct late { long first; int second; } late_one;' >owner.c
	fixture_kernel vmlinux user.c
	fixture_module owner.ko --name owner owner.c
	dbgidx add vmlinux
	assert_contains "$(reason 6.12 'hands_on late->second')" 'only declared'
	dbgidx add owner.ko
	assert_equal "$(fields 6.12 'hands_on late->second')" 'second=+8(%di):s32'
}

@test "a __percpu pointer is recorded but not followed, with clang's type tags and with gcc's" {
	cd "$BATS_TEST_TMPDIR" || return
	fresh_cache
	gcc -c "$TESTDATA/values/percpu_gnu.S"
	fixture_kernel vmlinux --cc clang values/percpu.c percpu_gnu.o
	local path
	for path in 'dev->lstats->packets' 'dev->counters[1]' 'dev->counters:s64[2]' \
		'dev->table[0]->packets' 'tagged[0]'; do
		assert_contains "$(reason ./vmlinux "receive $path")" __percpu
	done
	assert_equal "$(fields ./vmlinux 'receive dev->lstats dev->shared->packets dev->table[0] plain[0]')" \
		'lstats=+0(%di):x64 packets=+0(+8(%di)):s64 table=+0(+24(%di)):x64 plain=+0(@plain):s64'
}
