#!/usr/bin/env bats
# FUNC%path: its probes, and how `decode` folds their hits. tests/kernel/calls.bats has real ones.
load ../lib

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	fixture_kernel vmlinux sites/paths.c sites/split.c
	dbgidx add vmlinux
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

line_of() { grep -n -F "/* $1 */" "$TESTDATA/sites/paths.c" | cut -d : -f 1; }

use_spec() {
	SPEC=$1
	dbgidx probe --json "$SPEC" 2>/dev/null | jq '.kernels[0].probes[0].sites' >sites.json
}

# hit TASK FRAME WHICH [FIELDS]: a line of the trace. TASK is PID or PID/CPU. WHICH is entry, return,
# or the comment on a line of the block, or a condition on the site.
hit() {
	local cpu=0 condition=$3
	[[ $1 != */* ]] || cpu=${1#*/}
	case $3 in
	entry | return) condition=".path.role == \"$3\"" ;;
	[a-z]*) condition=".path.role == \"block\" and (.path.lines | index($(line_of "$3")))" ;;
	esac
	jq -r "first(.[] | select($condition)) |
		\"\(.event | sub(\".*/\"; \"\")) \(.symbol) \(.offset) \(.path.frame_offset) \(.path.role)\"" sites.json | {
		read -r event symbol offset frame_offset role || return
		size=$(dbgidx where --json "$symbol" | jq '.kernels[0].places[0].size')
		printf -v place '%s+0x%x/0x%x' "$symbol" "$offset" "$size"
		[[ $role != return ]] || place="caller+0x1/0x2 <- $symbol"
		printf 'task-%d [%03d] ..... 1.000000: %s: (%s) __frame=0x%x%s\n' "${1%/*}" "$cpu" "$event" \
			"$place" $(($2 - frame_offset)) "${4:+ $4}"
	}
}

decoded() { dbgidx decode -e "$SPEC" "$@" | cut -d ' ' -f 2-; }

# The lines of each way through validate.
ways() {
	FIRST="sites/paths.c:$(line_of first)"
	SECOND="$FIRST $(line_of second)"
	ACCEPTED="$SECOND $(line_of accepted) $(($(line_of accepted) + 1))"
}

@test "a path has probes on the entry, the blocks and the return, and they pass check" {
	run -0 dbgidx probe --strict 'validate%path number'
	assert_equal "$(cut -d ' ' -f 1,3- <<<"$output" | sed 's/^r[0-9]*/r/' | uniq)" \
		'p:probe/validate__path_entry __frame=%sp:x64 number=%di:s32
p:probe/validate__path_block __frame=%sp:x64
r:probe/validate__path __frame=%sp:x64 retval=$retval:s32'
	echo "$output" >definitions
	assert_lines_pass_check definitions
	assert_contains "$(dbgidx probe e=spin%path)" 'p:probe/e_block '
}

@test "blocks that only repeat the line of an inlined call get no probe" {
	(($(dbgidx probe host%path | grep -c _block) <= 1))
}

@test "each call is one line, with its result, its lines and its fields" {
	use_spec 'validate%path number'
	ways
	{
		hit 7 0x8000 entry number=1 && hit 7 0x8000 return retval=-22
		hit 7 0x8000 entry number=2 && hit 7 0x8000 second && hit 7 0x8000 return retval=-13
	} >trace
	assert_equal "$(decoded trace)" "task-7 validate = -EINVAL: $FIRST number=1
task-7 validate = -EACCES: $SECOND number=2"
	assert_equal "$(dbgidx decode --json -e "$SPEC" trace | tail -n 1 | jq -c '[.function, .result, .lines, .fields]')" \
		"[\"validate\",\"-EACCES\",[$(line_of first),$(line_of second)],{\"number\":2,\"retval\":\"-EACCES\"}]"
}

@test "recursion, other tasks and the idle tasks of two CPUs each keep their own lines" {
	use_spec validate%path
	ways
	{
		hit 7 0x8000 entry && hit 7 0x8000 second && hit 7 0x7f00 entry
		hit 0/0 0x9000 entry && hit 0/1 0xa000 entry && hit 8 0xb000 entry && hit 0/0 0x9000 second
		hit 7/1 0x7f00 return retval=1 && hit 7/1 0x8000 accepted && hit 0/1 0xa000 return retval=2
		hit 0/0 0x9000 return retval=3 && hit 7 0x8000 return retval=4 && hit 8 0xb000 return retval=5
	} >trace
	assert_equal "$(decoded trace)" "task-7 validate = 1: $FIRST
task-0 validate = 2: $FIRST
task-0 validate = 3: $SECOND
task-7 validate = 4: $ACCEPTED
task-8 validate = 5: $FIRST"
}

@test "an inner call without its entry or its return leaves the outer one true" {
	use_spec validate%path
	ways
	{
		hit 7 0x8000 entry
		hit 7 0x7f00 second && hit 7 0x7f00 return retval=1
		hit 7 0x7f00 entry && hit 7 0x7f00 second
		hit 7 0x8000 return retval=2
		hit 7 0x7f00 entry && hit 7 0x7f00 return retval=3
	} >trace
	assert_equal "$(decoded trace)" "task-7 validate = 2: $FIRST
task-7 validate = 3: $FIRST"
}

@test "a hit that is missing, or lost events, leave a gap" {
	use_spec validate%path
	ways
	{ hit 7 0x8000 entry && hit 7 0x8000 accepted && hit 7 0x8000 return retval=0; } >trace
	assert_contains "$(decoded trace)" "$FIRST ... $(line_of accepted)"
	{ hit 7 0x8000 entry && echo 'CPU:0 [LOST 3 EVENTS]' && hit 7 0x8000 return retval=0; } >trace
	assert_equal "$(decoded trace 2>/dev/null | tail -n 1)" "task-7 validate = 0: $FIRST ..."
}

@test "a long path keeps its start and its end, and unfinished calls take bounded memory" {
	use_spec spin%path
	round=$(hit 7 0x8000 body && hit 7 0x8000 loop)
	{ hit 7 0x8000 entry && yes "$round" | head -n 20000 && hit 7 0x8000 return; } >trace
	run -0 decoded trace
	assert_matches "$output" "^task-7 spin: sites/paths.c:.* \.\.\. .*$(line_of body) $(line_of loop)"
	(($(wc -w <<<"$output") < 1100))

	entry=$(hit 7 0x8000 entry)
	seq 400000 | sed "s|.*|task-& ${entry#* }|" >trace
	/usr/bin/time -o peak -f %M "$DBGIDX" decode -e "$SPEC" trace
	[[ $DBGIDX == *san* ]] || (($(<peak) < 30000))
}

@test "a block that cannot be probed is told of, and marked where it may have run" {
	run -1 --separate-stderr dbgidx probe --strict warns%path
	assert_stderr "a path has '?' after line $(line_of warning)"
	use_spec warns%path
	{
		hit 7 0x8000 entry
		hit 7 0x8000 ".path.lines | index($(($(line_of warning) + 2)))"
		hit 7 0x8000 return retval=2
	} >trace
	assert_contains "$(decoded trace)" " $(line_of warning)? "
}

@test "the lines of a .part belong to the call that went there" {
	use_spec lookup%path
	local in_part='.symbol == "lookup.part.0"'
	[[ $(jq "[.[] | select($in_part)] | length" sites.json) -ge 1 ]]
	first=$(jq "first(.[] | select($in_part)) | .path.lines[0]" sites.json)
	{
		hit 8 0x9000 "$in_part"
		hit 7 0x8000 entry && hit 7 0x8000 '.symbol == "lookup" and .path.role == "block"'
		hit 7 0x8000 "$in_part" && hit 7 0x8000 return retval=0
	} >trace
	run -0 decoded trace
	assert_matches "$output" "^task-7 lookup = 0: [^ ]+ .*\b$first\b"
}

@test "a filter is divided among the probes that have its fields" {
	dbgidx probe --json 'validate%path number if number == 3 && retval < 0 && comm == "a" && cpu == 1' >plan
	filter_of() {
		jq -r "first(.kernels[0].probes[0].sites[] | select(.path.role == \"$1\")) | tostring" plan |
			grep -oE '(number|retval|comm|cpu|CPU|COMM) (==|<)' | cut -d ' ' -f 1 | tr '[:upper:]' '[:lower:]' | sort -u | xargs
	}
	assert_equal "$(filter_of entry)" 'comm cpu number'
	assert_equal "$(filter_of block)" comm
	assert_equal "$(filter_of return)" 'comm retval'
	run -1 --separate-stderr dbgidx probe --json 'validate%path number if number == 3 || retval < 0'
	assert_stderr 'both the entry and the return'
}

@test "what has no path is an error that says what to do" {
	run -1 --separate-stderr dbgidx probe only_inlined%path
	assert_stderr 'take the path of a caller'
	run -1 --separate-stderr dbgidx probe --json 'validate%path do stack'
	assert_stderr "takes no 'do'"
	run -1 --separate-stderr dbgidx probe 'validate%path __frame=number'
	assert_stderr 'of its own'
	x86_64-linux-gnu-objcopy --strip-debug "$BATS_FILE_TMPDIR/vmlinux" stripped
	fresh_cache
	run -1 --separate-stderr dbgidx probe -k ./stripped validate%path
	assert_stderr 'no debug info'
}
