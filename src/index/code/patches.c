/*
 * Flags the code that the kernel rewrites at boot or module load, depending on the CPU:
 * alternatives, paravirt calls and retpolines. A probe is safe only at a place that starts a
 * steppable instruction in every version of the code.
 *
 * Return thunks, lock prefixes, call depth tracking and sealed endbr64 need nothing here: each
 * leaves one steppable instruction at the same start, and at most int3 after it.
 */
#include "index/code/patches.h"

#include "index/code/table.h"

enum {
	MAX_PATCH = 256, /* lengths are stored in a byte */
	PARAVIRT_LENGTH_OFFSET = 9,
	REFUSING_FLAGS = INSN_UNSTEPPABLE | INSN_TRAP,
};

/* What the versions of one patch site have at each byte. */
struct versions {
	struct code_map *map;
	place_t site;
	size_t length;
	unsigned count;
	unsigned accepting[MAX_PATCH]; /* how many are sure to accept a probe here */
	uint32_t flags[MAX_PATCH];     /* the union of all versions' flags */
	bool may_accept[MAX_PATCH];
	bool leaves;
};

static void follow_replacement(struct versions *versions, place_t place, size_t offset,
                               struct instruction instruction)
{
	place_t patched = versions->site + offset;

	if (instruction.classes & CLASS_COMPUTED_JUMP)
		vec_push(&versions->map->computed_jumps, patched);
	/* The scan marked targets elsewhere; one inside the replacement moves with it. */
	if (instruction.classes & CLASS_DIRECT) {
		place_t target = code_branch_target(versions->map, place, instruction);
		uint64_t moved = target - (place - offset);

		if (moved <= versions->length)
			code_set_flags(versions->map, versions->site + moved, INSN_ENTERED);
	}
}

/* Counts a version of `size` bytes from `source`, and nops after them. */
static void add_version(struct versions *versions, place_t source, size_t size)
{
	const struct code_rules *rules = versions->map->rules;
	struct instruction nop = { .length = rules->unit, .classes = CLASS_NOP };
	bool follows_nop = false;

	versions->count++;
	for (size_t offset = 0; offset < versions->length;) {
		struct instruction instruction =
			offset < size ? code_decode(versions->map, source + offset) : nop;
		unsigned flags = flags_of_classes(instruction.classes);
		bool is_nop = instruction.classes & CLASS_NOP;
		bool is_merged = rules->merges_nops && is_nop && follows_nop;

		if (!instruction.length)
			break;
		if (offset < size && source != versions->site)
			follow_replacement(versions, source + offset, offset, instruction);
		if (!is_merged)
			versions->flags[offset] |= flags;
		if (!is_merged && !(flags & REFUSING_FLAGS)) {
			versions->accepting[offset]++;
			versions->may_accept[offset] = true;
		}
		versions->leaves |= (flags & INSN_LEAVES) != 0;
		follows_nop = is_nop;
		offset += instruction.length;
	}
}

/* paravirt_patch: a direct call or nops, so only the start is the same everywhere. */
static void add_paravirt_version(struct versions *versions)
{
	enum {
		CALL_LENGTH = 5
	};

	versions->count++;
	versions->accepting[0]++;
	versions->may_accept[0] = true;
	versions->may_accept[CALL_LENGTH] = true;
	versions->leaves = true;
}

static void apply_versions(const struct versions *versions)
{
	struct code_map *map = versions->map;

	for (size_t offset = 0; offset < versions->length; offset += map->rules->unit) {
		uint32_t *slot = code_flags_at(map, versions->site + offset);

		if (!slot)
			break;

		unsigned flags =
			*slot & ~(unsigned)(REFUSING_FLAGS | INSN_PADDING | INSN_NEEDS_TRAP_FLAG);
		if (versions->accepting[offset] == versions->count)
			flags |= INSN_START;
		else if (versions->may_accept[offset] || !versions->flags[offset])
			flags |= INSN_PATCHED | (versions->may_accept[offset] ? INSN_START : 0);
		else
			flags |= versions->flags[offset] & (REFUSING_FLAGS | INSN_START);
		*slot = flags | (versions->leaves ? INSN_LEAVES : 0);
	}
}

/* apply_alternatives, for the entries of one site. */
static void mark_site(struct code_map *map, const struct alternative *entries, size_t count)
{
	struct versions versions = { .map = map, .site = entries->site };
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		versions.length = MAX(versions.length, entries[i].length);
		if (entries[i].is_always_applied)
			first = i;
	}
	if (!entries[first].is_always_applied)
		add_version(&versions, versions.site, versions.length);
	for (size_t i = first; i < count; i++) {
		if (entries[i].is_always_applied && !entries[i].replacement)
			add_paravirt_version(&versions);
		else
			add_version(&versions, entries[i].replacement,
			            entries[i].replacement_length);
	}
	apply_versions(&versions);
}

/* apply_paravirt, which runs before the alternatives in the kernels that have it. */
static struct error *read_paravirt_sites(struct code_map *map, alternative_vec *alternatives)
{
	struct table_name name = { "__parainstructions", "__parainstructions_end",
		                   ".parainstructions" };
	struct kernel_table table;

	TRY(table_find(map, name, &table));
	table_try_layout(&table, (struct table_layout){ 16, true });
	for (size_t i = 0; i < table.count; i++)
		vec_push(alternatives, (struct alternative){
					       .site = table_pointer(&table, i, 0),
					       .order = (uint32_t)alternatives->count,
					       .length = (uint8_t)table_number(
						       &table, i, PARAVIRT_LENGTH_OFFSET, 1),
					       .is_always_applied = true,
				       });
	return NULL;
}

static struct alternative read_alternative(const struct kernel_table *table, size_t entry,
                                           const struct alternative_layout *layout)
{
	const struct code_rules *rules = table->map->rules;
	size_t pointers = layout->is_absolute ? 16 : 8, lengths = pointers + layout->feature_size;
	uint32_t feature = (uint32_t)table_number(table, entry, pointers, layout->feature_size);

	return (struct alternative){
		.site = table_pointer(table, entry, 0),
		.replacement = table_pointer(table, entry, 1),
		.length = (uint8_t)table_number(table, entry, lengths, 1),
		.replacement_length =
			(uint8_t)table_number(table, entry, lengths + !layout->has_one_length, 1),
		.is_always_applied = rules->is_always_applied && rules->is_always_applied(feature),
	};
}

static struct error *read_alternatives(struct code_map *map, alternative_vec *alternatives)
{
	static const struct table_name usual = { "__alt_instructions", "__alt_instructions_end",
		                                 ".altinstructions" };
	const struct alternative_layout *best = NULL;
	struct kernel_table table;

	TRY(table_find(map, *(map->rules->alternative_table ?: &usual), &table));
	for (const struct alternative_layout *layout = map->rules->alternative_layouts;
	     layout && layout->size; layout++)
		if (table.data.bytes.size % layout->size == 0 &&
		    table_try_layout(&table,
		                     (struct table_layout){ layout->size, layout->is_absolute }))
			best = layout;
	for (size_t i = 0; best && i < table.count; i++) {
		struct alternative entry = read_alternative(&table, i, best);

		entry.order = (uint32_t)alternatives->count;
		vec_push(alternatives, entry);
	}
	return NULL;
}

static int compare_alternatives(const void *left, const void *right)
{
	const struct alternative *a = left, *b = right;

	return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->order, b->order);
}

/* apply_retpolines. A jump to a thunk is a computed jump. */
static struct error *mark_retpolines(struct code_map *map)
{
	struct table_name name = { "__retpoline_sites", "__retpoline_sites_end",
		                   ".retpoline_sites" };
	struct kernel_table table;

	if (!map->rules->retpoline_splits)
		return NULL;
	TRY(table_find(map, name, &table));
	table_try_layout(&table, (struct table_layout){ 4, false });
	for (size_t i = 0; i < table.count; i++) {
		place_t site = table_pointer(&table, i, 0);
		struct instruction branch = code_decode(map, site);

		if (branch.length && !(branch.classes & CLASS_CALL))
			vec_push(&map->computed_jumps, site);
		for (const uint8_t *split = map->rules->retpoline_splits;
		     *split && *split < branch.length; split++)
			code_set_flags(map, site + *split,
			               INSN_START | INSN_PATCHED | INSN_LEAVES | INSN_ENTERED);
	}
	return NULL;
}

struct error *mark_boot_patches(struct code_map *map)
{
	AUTO_VEC alternative_vec alternatives = { 0 };

	TRY(read_paravirt_sites(map, &alternatives));
	TRY(read_alternatives(map, &alternatives));
	vec_sort(&alternatives, compare_alternatives);
	for (size_t first = 0, end = 0; first < alternatives.count; first = end) {
		const struct alternative *entries = &alternatives.items[first];

		while (end < alternatives.count && alternatives.items[end].site == entries->site)
			end++;
		if (code_flags_at(map, entries->site))
			mark_site(map, entries, end - first);
	}
	if (map->rules->atomic_window)
		mark_patched_atomics(map, &alternatives);
	mark_patched_calls(map, &alternatives);
	return mark_retpolines(map);
}
