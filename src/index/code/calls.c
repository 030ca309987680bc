/* Records the calls and tail calls that the scan meets. */
#include "base/str.h"
#include "facts/clone_suffix.h"
#include "index/code/patches.h"

/* What a branch to a symbol of this name is. */
static enum branch_role role_of_name(const struct code_rules *rules, const char *name)
{
	for (const struct thunk *thunk = rules->thunks; thunk && thunk->prefix; thunk++)
		if (name[0] == thunk->prefix[0] && starts_with(name, thunk->prefix))
			return thunk->role;
	return BRANCH_TO_FUNCTION;
}

void mark_callees(struct code_map *map)
{
	vec_for_each(symbol, map->symbols) {
		if (symbol->name[0] == '$' || !code_flags_at(map, symbol->place))
			continue;

		enum symbol_role role = symbol_role(symbol->name);
		if (role == ROLE_COLD || role == ROLE_PADDING)
			continue;

		union map_value *slot = map_slot(&map->callees, symbol->place);
		slot->number = MAX(slot->number, role_of_name(map->rules, symbol->name));
	}
}

/* Sets the callee of a CLASS_DIRECT instruction. */
static enum branch_role follow_call(const struct code_map *map, struct instruction branch,
                                    struct call *call)
{
	call->callee = code_branch_target(map, call->place, branch);
	if (call->callee)
		return (enum branch_role)map_get(&map->callees, call->callee).number;

	const struct relocation *relocation = code_relocation(map, call->place, branch);
	if (!relocation || !*relocation->symbol)
		return BRANCH_TO_LABEL;
	call->import = relocation->symbol;
	return role_of_name(map->rules, call->import);
}

void record_call(struct code_map *map, struct range symbol, place_t place,
                 struct instruction instruction)
{
	struct call call = { .place = place };
	enum branch_role role = BRANCH_THROUGH_POINTER;

	if (instruction.classes & CLASS_DIRECT)
		role = follow_call(map, instruction, &call);
	if (!(instruction.classes & CLASS_CALL)) {
		if (range_holds(symbol, call.callee))
			return;
		call.flags = CALL_IS_TAIL |
		             (instruction.classes & CLASS_ALWAYS_JUMPS ? 0 : CALL_IS_CONDITIONAL);
	}
	/* A jump to a thunk is a computed jump, which only x86 lists in a table. */
	if (role == BRANCH_THROUGH_POINTER && call.flags && !map->rules->retpoline_splits)
		vec_push(&map->computed_jumps, place);
	if (role == BRANCH_TO_FUNCTION)
		vec_push(&map->calls, call);
	else if (role == BRANCH_THROUGH_POINTER)
		vec_push(&map->calls, { .place = place, .flags = call.flags });
}

static int compare_calls(const void *left, const void *right)
{
	const struct call *a = left, *b = right;

	return COMPARE(a->place, b->place) ?: COMPARE(a->callee, b->callee) ?:
	       strcmp(a->import ?: "", b->import ?: "") ?: COMPARE(a->flags, b->flags);
}

static call_vec calls_in(const call_vec *calls, place_t start, size_t length)
{
	size_t first = start ? vec_upper_bound(calls, place, start - 1) : 0;
	size_t end = start ? vec_upper_bound(calls, place, start + length - 1) : 0;

	return end > first ? (call_vec){ calls->items + first, end - first, 0 } : (call_vec){ 0 };
}

/* A call in a replacement runs at the patched site, so that becomes its place. */
void mark_patched_calls(struct code_map *map, const alternative_vec *alternatives)
{
	enum {
		WAS_MOVED = 1 << 30
	};
	AUTO_VEC call_vec moved = { 0 };
	call_vec all = { 0 };

	vec_for_each(entry, alternatives) {
		call_vec original = calls_in(&map->calls, entry->site, entry->length);
		call_vec added =
			calls_in(&map->calls, entry->replacement, entry->replacement_length);

		if (!code_flags_at(map, entry->site))
			continue;
		vec_for_each(call, &original)
			call->flags |= CALL_IS_PATCHED;
		vec_for_each(call, &added) {
			vec_push(&moved,
			         { entry->site + (call->place - entry->replacement), call->callee,
			           call->import,
			           (call->flags & ~(unsigned)WAS_MOVED) | CALL_IS_PATCHED });
			call->flags |= WAS_MOVED;
		}
	}
	vec_sort(&moved, compare_calls);
	vec_reserve(&all, map->calls.count + moved.count);
	for (size_t i = 0, j = 0; i < map->calls.count || j < moved.count;) {
		bool takes_moved = i == map->calls.count ||
		                   (j < moved.count &&
		                    compare_calls(&moved.items[j], &map->calls.items[i]) < 0);
		const struct call *next = takes_moved ? &moved.items[j++] : &map->calls.items[i++];

		if (!(next->flags & WAS_MOVED) &&
		    (!all.count || compare_calls(vec_last(&all), next)))
			vec_push(&all, *next);
	}
	vec_free(&map->calls);
	map->calls = all;
}
