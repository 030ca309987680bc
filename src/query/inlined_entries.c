#include "query/inlined_entries.h"

#include "base/map.h"
#include "target/code.h"
#include "target/jumps.h"

/* The control flow of the function that a copy is inlined into. */
struct host {
	struct image *image;
	const struct instance *whole;
	struct arena arena;
};

/* A search for a jump to `join`, along paths that begin no statement but those in `rows`. */
struct walk {
	struct host *host;
	place_t join;
	line_vec rows; /* if there are none, any path will do */
	u64_vec pending;
	struct map seen;
};

static bool has_line(const line_vec *rows, const struct line_row *wanted)
{
	vec_for_each(row, rows)
		if (row->line == wanted->line && row->file == wanted->file)
			return true;
	return false;
}

/* The code from a place to the next jump, or to the join. Empty outside the host. */
static struct range block_from(const struct walk *walk, place_t place, jump_vec *jumps)
{
	struct host *host = walk->host;
	struct range block = { place, place };

	for (uint32_t i = 0; i < host->whole->range_count; i++)
		if (range_holds(host->whole->ranges[i], place))
			block.end = host->whole->ranges[i].end;
	if (place < walk->join)
		block.end = MIN(block.end, walk->join);
	*jumps = image_jumps_in(host->image, block, &host->arena);
	if (jumps->count) {
		block.end = jumps->items[0].place + 1;
		jumps->count = vec_upper_bound(jumps, place, jumps->items[0].place);
	}
	return block;
}

/* Whether the block ends in a jump to the join. Adds its other successors to `pending`. */
static bool walk_block(struct walk *walk, place_t place, uint32_t first_view)
{
	jump_vec jumps;
	struct range block = block_from(walk, place, &jumps);

	if (!jumps.count)
		return false;

	line_vec rows = walk->rows.count
	                        ? image_lines_in(walk->host->image, block, &walk->host->arena)
	                        : walk->rows;
	vec_for_each(row, &rows)
		if (row->is_statement && (row->place > place || row->view >= first_view) &&
		    !has_line(&walk->rows, row))
			return false;
	vec_for_each(jump, &jumps) {
		place_t next = image_instruction_after(walk->host->image, jump->place).place;

		if (jump->target == walk->join)
			return true;
		if (jump->target != NOWHERE && map_add(&walk->seen, jump->target))
			vec_push_in(&walk->host->arena, &walk->pending, jump->target);
		if (jump->falls_through && next != walk->join && map_add(&walk->seen, next))
			vec_push_in(&walk->host->arena, &walk->pending, next);
	}
	return false;
}

static bool arrives(struct walk walk, const struct site *from)
{
	bool found = walk_block(&walk, from->at.place, from->view);

	while (!found && walk.pending.count)
		found = walk_block(&walk, walk.pending.items[--walk.pending.count], 0);
	map_free(&walk.seen);
	return found;
}

/*
 * Whether a call that starts at one entry jumps to the address of another. Both paths are copies of
 * the same source, so that call passes just the statements that have no code at the second entry.
 * A path with any other statement on it leads to the next call, as in an unrolled loop.
 */
static bool jumps_to(struct host *host, const struct site *from, const struct site *to)
{
	struct walk walk = { host, .join = to->at.place };

	/* The line table costs more to read than the jumps, which mostly settle it. */
	if (!arrives(walk, from))
		return false;
	walk.rows = image_lines_in(host->image, (struct range){ walk.join, walk.join + 1 },
	                           &host->arena);
	while (walk.rows.count > 1 && walk.rows.items[1].view <= to->view) {
		walk.rows.items++;
		walk.rows.count--;
	}
	return walk.rows.count && arrives(walk, from);
}

/*
 * The instruction before a jump target, if it may be in the entry's basic block; else NOWHERE. A
 * block has at least one instruction, and ends at a jump or before the padding that aligns the
 * next.
 */
static place_t end_of_previous_block(struct host *host, place_t entry)
{
	if (!(image_instruction_at(host->image, entry).flags & INSN_ENTERED) ||
	    !instance_holds(host->whole, entry - 1))
		return NOWHERE;

	struct insn previous = image_instruction_at(host->image, entry - 1);
	bool is_jump =
		previous.flags & (INSN_LEAVES | INSN_JUMP_LABEL) &&
		image_jumps_in(host->image, (struct range){ previous.place, entry }, &host->arena)
			.count;
	return is_jump || previous.flags & (INSN_PADDING | INSN_TRAP) ? NOWHERE : previous.place;
}

static bool shares_address(struct host *host, const site_vec *entries, const struct site *entry)
{
	vec_for_each(other, entries)
		if (other != entry && jumps_to(host, other, entry))
			return !jumps_to(host, entry, entry); /* else it is the head of a loop */
	return false;
}

void add_duplicated_entries(const struct site *named, site_vec *entries)
{
	struct host host = { named->at.image, .whole = named->body->instances.items };
	duplicated_entry_vec duplicates =
		image_duplicated_entries(host.image, named->body, named->instance, &host.arena);
	site_vec found = { 0 };

	if (!duplicates.count)
		return;
	vec_push_in(&host.arena, &found, *named);
	vec_for_each(duplicate, &duplicates) {
		struct site *site = vec_push_in(&host.arena, &found, *named);

		site->at.place = duplicate->place;
		site->view = duplicate->view;
		site->is_duplicate = true;
		site->lacks_locations = duplicate->is_ambiguous;
	}
	vec_for_each(entry, &found) {
		place_t before = end_of_previous_block(&host, entry->at.place);
		struct site *site = vec_push(entries, *entry);

		if (before != NOWHERE && shares_address(&host, &found, entry)) {
			site->at.place = before;
			site->lacks_locations = true;
		}
	}
	arena_free(&host.arena);
}

static bool is_nop(struct insn instruction)
{
	return (instruction.flags & ~(unsigned)INSN_ENTERED) == (INSN_START | INSN_PADDING);
}

place_t entry_past_alignment(const struct site *named)
{
	struct image *image = named->at.image;
	place_t entry = named->at.place;

	if (!image_is_from_clang(image) || !is_nop(image_instruction_at(image, entry)))
		return entry;

	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct instance *whole = named->body->instances.items;
	const struct instance *copy = &whole[named->instance];
	place_t previous = image_instruction_at(image, entry - 1).place;
	struct insn after_nops = image_instruction_after(image, entry);
	place_t block = NOWHERE;
	bool is_bypassed = false;

	while (is_nop(after_nops))
		after_nops = image_instruction_after(image, after_nops.place);
	for (uint32_t i = 0; i < whole->range_count; i++) {
		jump_vec jumps = image_jumps_in(image, whole->ranges[i], &arena);

		vec_for_each(jump, &jumps) {
			is_bypassed |= jump->place == previous && !jump->falls_through;
			if (jump->target < entry || jump->target > after_nops.place)
				continue;
			block = block == NOWHERE ? jump->target : MIN(block, jump->target);
			/* A jump from within the copy is its own loop, and so no new call. */
			is_bypassed |= !instance_holds(copy, jump->place);
		}
	}
	return is_bypassed && block != NOWHERE ? block : entry;
}
