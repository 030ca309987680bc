/* Decodes all code as the kernel does, starting again at each symbol, and finds branch targets. */
#include "base/hash.h"
#include "base/str.h"
#include "facts/clone_suffix.h"
#include "index/code/map.h"

struct scan {
	struct code_map *map;
	struct code_section *section;
	struct range symbol;
	place_t fentry;
};

static bool calls_fentry(const struct scan *scan, place_t place, struct instruction call,
                         place_t target)
{
	if (target)
		return target == scan->fentry;

	const struct relocation *relocation = code_relocation(scan->map, place, call);
	return relocation && streq(relocation->symbol, "__fentry__");
}

/* Flags a direct branch's target, and returns the flags of the branch itself. */
static unsigned follow_branch(struct scan *scan, place_t place, struct instruction branch)
{
	place_t target = code_branch_target(scan->map, place, branch);

	if (branch.classes & CLASS_CALL && calls_fentry(scan, place, branch, target))
		return INSN_START | INSN_PADDING;

	uint32_t *flags = code_flags_at(scan->map, target);
	if (flags) {
		if (*flags & INSN_PART_ENTRY && !range_holds(scan->symbol, target))
			vec_push(&scan->map->split_calls, (struct split_call){ target, place });
		*flags |= INSN_ENTERED;
		if (*flags & INSN_LOCAL_ENTRY)
			record_same_file(scan->map, scan->symbol.start, target);
	}
	return flags_of_classes(branch.classes);
}

/* Half of an x86 kernel's instructions are one-byte padding, so flag a whole run at once. */
static place_t skip_filler(struct scan *scan, place_t place, unsigned flags)
{
	const uint8_t *code = scan->section->data.bytes.data;
	size_t offset = place_offset(place);
	size_t end = place_offset(scan->symbol.end);

	for (uint8_t filler = code[offset - 1]; offset < end && code[offset] == filler; offset++)
		scan->section->flags[offset] |= flags;
	return scan->section->start + offset;
}

/* What the earlier instructions of a symbol mean for the next. */
struct history {
	size_t previous; /* the offset of the last one */
	bool has_popped_frame;
	unsigned flags; /* for all that follow */
};

static void apply_history(const struct scan *scan, struct history *history, size_t offset,
                          struct instruction *instruction)
{
	const struct code_rules *rules = scan->map->rules;

	if (rules->decode_pair)
		rules->decode_pair(
			(struct bytes){ scan->section->data.bytes.data + history->previous,
		                        offset + instruction->length - history->previous },
			instruction);
	if (history->has_popped_frame)
		instruction->classes &= ~CLASS_COMPUTED_JUMP;
	history->has_popped_frame = instruction->classes & CLASS_POPS_FRAME;
	if (instruction->classes & CLASS_ENDS_DECODING)
		history->flags = INSN_UNSTEPPABLE;
}

/* can_probe and is_probed_address_atomic: neither looks back past the symbol's start. */
static void scan_symbol(struct scan *scan)
{
	const struct code_rules *rules = scan->map->rules;
	struct bytes code = scan->section->data.bytes;
	unsigned unit_shift = (unsigned)__builtin_ctz(rules->unit);
	struct history history = { .previous = place_offset(scan->symbol.start) };

	for (place_t place = scan->symbol.start; place < scan->symbol.end;) {
		size_t offset = place_offset(place);
		struct instruction instruction =
			scan->map->decode(code.data + offset, code.size - offset);

		if (instruction.classes & (CLASS_LEAVES | CLASS_POPS_FRAME | CLASS_ENDS_DECODING))
			apply_history(scan, &history, offset, &instruction);

		unsigned flags = instruction.classes & CLASS_DIRECT
		                         ? follow_branch(scan, place, instruction)
		                         : flags_of_classes(instruction.classes);

		if (instruction.classes & (CLASS_LOAD_EXCLUSIVE | CLASS_LOAD_ACQUIRE))
			mark_atomic_sequence(scan->map, (struct range){ place, scan->symbol.end });
		if (instruction.classes & CLASS_COMPUTED_JUMP)
			vec_push(&scan->map->computed_jumps, place);
		if (instruction.classes & CLASS_LEAVES)
			record_jump(scan->map, scan->symbol, place, instruction);
		if (instruction.classes & (CLASS_CALL | CLASS_DIRECT))
			record_call(scan->map, scan->symbol, place, instruction);
		scan->section->flags[offset >> unit_shift] |= flags | history.flags;
		history.previous = offset;
		place += instruction.length;
		if (instruction.length == 1 &&
		    instruction.classes & (CLASS_NOP | CLASS_UNSTEPPABLE))
			place = skip_filler(scan, place, flags);
	}
}

static void scan_section(struct scan *scan)
{
	const symbol_vec *symbols = scan->map->symbols;
	place_t end = scan->section->start + scan->section->unit_count * scan->map->rules->unit;

	scan->symbol.start = scan->section->start;
	for (size_t i = vec_upper_bound(symbols, place, scan->section->start);
	     i < symbols->count && symbols->items[i].place < end; i++) {
		const struct symbol *symbol = &symbols->items[i];

		if (!symbol->in_kallsyms || !code_flags_at(scan->map, symbol->place))
			continue;
		scan->symbol.end = symbol->place;
		scan_symbol(scan);
		scan->symbol.start = symbol->place;
	}
	scan->symbol.end = end;
	scan_symbol(scan);
}

static void mark_global_entry(struct code_map *map, place_t function)
{
	unsigned size = map->rules->local_entry_offset(code_bytes(map, function));

	for (unsigned offset = 0; offset < size; offset += map->rules->unit)
		code_set_flags(map, function + offset, INSN_BEFORE_LOCAL_ENTRY | INSN_PADDING);
}

void scan_instructions(struct code_map *map)
{
	struct scan scan = { .map = map, .fentry = code_linker_symbol(map, "__fentry__") };

	vec_for_each(symbol, map->symbols) {
		if (symbol->name[0] == '$') /* a mapping symbol */
			continue;
		code_set_flags(
			map, symbol->place,
			INSN_ENTERED |
				(has_clone_suffix(symbol->name, "part") ? INSN_PART_ENTRY : 0));
		if (map->rules->local_entry_offset)
			mark_global_entry(map, symbol->place);
	}
	for (size_t i = 0; i < map->section_count; i++) {
		scan.section = &map->sections[i];
		if (scan.section->flags)
			scan_section(&scan);
	}
}

/* All but the padding at the function's entry. */
static void mark_all_entered(struct code_map *map, struct range function)
{
	bool is_in_body = false;

	for (place_t place = function.start; place < function.end; place += map->rules->unit) {
		uint32_t *flags = code_flags_at(map, place);

		if (!flags || !(*flags & INSN_START))
			continue;
		is_in_body |= !(*flags & INSN_PADDING) || *flags & INSN_LEAVES;
		if (is_in_body)
			*flags |= INSN_ENTERED;
	}
}

/* A hash that is the same for a function, its clones, and its .part and .cold symbols. */
static uint64_t source_name_hash(const char *name)
{
	return hash_bytes(name, source_name_length(name), 0);
}

/*
 * The layout of a switch's jump table differs by compiler and architecture. So every instruction of
 * a function with a computed jump, and of its .cold symbol, is treated as a target.
 */
void mark_switch_targets(struct code_map *map)
{
	CLEANUP(map_free) struct map functions = { 0 };
	struct range function = { 0 };

	vec_sort(&map->computed_jumps, compare_u64);
	vec_for_each(jump, &map->computed_jumps) {
		if (range_holds(function, *jump))
			continue;
		function = code_symbol_extent(map, *jump);
		mark_all_entered(map, function);
		for (size_t i = vec_upper_bound(map->symbols, place, function.start);
		     i && map->symbols->items[i - 1].place == function.start; i--)
			map_add(&functions, source_name_hash(map->symbols->items[i - 1].name));
	}
	function = (struct range){ 0 };
	vec_for_each(symbol, map->symbols) {
		if (range_holds(function, symbol->place) ||
		    !has_clone_suffix(symbol->name, "cold") ||
		    !map_get(&functions, source_name_hash(symbol->name)).number ||
		    !code_flags_at(map, symbol->place))
			continue;
		function = code_symbol_extent(map, symbol->place);
		mark_all_entered(map, function);
	}
}
