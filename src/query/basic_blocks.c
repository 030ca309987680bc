#include "query/basic_blocks.h"

#include "query/statements.h"
#include "target/calls.h"
#include "target/code.h"
#include "target/jumps.h"

#define NO_BLOCK UINT32_MAX

/* One body's code. */
struct body_code {
	const struct site *copy;
	VEC(struct insn) instructions;
	jump_vec jumps;
	call_vec calls;
	/* The places that start a block; once that is made, its index plus one. */
	struct map leaders;
	/* The index takes every instruction for a target if there is a computed jump. */
	bool has_switch;
	uint32_t first, end; /* of its blocks */
};

struct builder {
	struct arena *arena;
	struct arena scratch;
	VEC(struct body_code) bodies;
	basic_block_vec blocks;
};

static void builder_free(struct builder *builder)
{
	vec_for_each(code, &builder->bodies)
		map_free(&code->leaders);
	arena_free(&builder->scratch);
}

static int compare_jumps(const void *a, const void *b)
{
	return COMPARE(((const struct jump *)a)->place, ((const struct jump *)b)->place);
}

static int compare_calls(const void *a, const void *b)
{
	return COMPARE(((const struct call *)a)->place, ((const struct call *)b)->place);
}

static void read_range(struct body_code *code, struct range range, struct arena *arena)
{
	struct image *image = code->copy->at.image;
	jump_vec jumps = image_jumps_in(image, range, arena);
	call_vec calls = image_calls_in(image, range, arena);

	map_add(&code->leaders, range.start);
	for (struct insn at = image_instruction_at(image, range.start);
	     at.flags && range_holds(range, at.place);
	     at = image_instruction_after(image, at.place))
		vec_push_in(arena, &code->instructions, at);
	vec_for_each(jump, &jumps)
		vec_push_in(arena, &code->jumps, *jump);
	vec_for_each(call, &calls)
		vec_push_in(arena, &code->calls, *call);
}

static void read_code(struct body_code *code, struct arena *arena)
{
	const struct instance *whole = code->copy->body->instances.items;

	for (uint32_t i = 0; i < whole->range_count; i++)
		read_range(code, whole->ranges[i], arena);
	vec_sort(&code->jumps, compare_jumps);
	vec_sort(&code->calls, compare_calls);
	code->has_switch = true;
	vec_for_each(at, &code->instructions)
		code->has_switch &= !!(at->flags & (INSN_ENTERED | INSN_PADDING));
}

static const struct call *call_at(const struct body_code *code, place_t place)
{
	size_t count = vec_upper_bound(&code->calls, place, place);

	return count && code->calls.items[count - 1].place == place ? &code->calls.items[count - 1]
	                                                            : NULL;
}

static jump_vec jumps_at(const struct body_code *code, place_t place)
{
	size_t first = vec_upper_bound(&code->jumps, place, place - 1);
	size_t end = vec_upper_bound(&code->jumps, place, place);

	return first < end ? (jump_vec){ code->jumps.items + first, end - first, 0 }
	                   : (jump_vec){ 0 };
}

static const struct body_code *called_part(const struct builder *builder,
                                           const struct body_code *code, const struct call *call)
{
	vec_for_each(other, &builder->bodies)
		if (call && !other->copy->is_entry &&
		    other->copy->at.image == code->copy->at.image &&
		    other->copy->at.place == call->callee)
			return other;
	return NULL;
}

static bool ends_block(const struct builder *builder, const struct body_code *code, struct insn at)
{
	const struct call *call = call_at(code, at.place);

	if (call && !(call->flags & CALL_IS_TAIL) && !jumps_at(code, at.place).count)
		return called_part(builder, code, call);
	return at.flags & INSN_LEAVES;
}

/* A case of a switch starts a statement, so those stand in for the targets of its table. */
static void find_leaders(const struct builder *builder, struct body_code *code,
                         const site_vec *statements)
{
	vec_for_each(jump, &code->jumps)
		if (jump->target)
			map_add(&code->leaders, jump->target);
	vec_for_each(statement, statements)
		if (code->has_switch && statement->body == code->copy->body)
			map_add(&code->leaders, statement->at.place);
	map_add(&code->leaders, code->copy->body->instances.items->entry);
	vec_for_each(at, &code->instructions) {
		if (at->flags & INSN_ENTERED && !code->has_switch)
			map_add(&code->leaders, at->place);
		if (at != vec_last(&code->instructions) && ends_block(builder, code, *at))
			map_add(&code->leaders, at[1].place);
	}
}

static place_t end_of_range_at(const struct body *body, place_t place)
{
	const struct instance *whole = body->instances.items;

	for (uint32_t i = 0; i < whole->range_count; i++)
		if (range_holds(whole->ranges[i], place))
			return whole->ranges[i].end;
	return place + 1;
}

static void make_blocks(struct builder *builder, struct body_code *code)
{
	const struct body *body = code->copy->body;
	struct map starts = { 0 };

	code->first = (uint32_t)builder->blocks.count;
	vec_for_each(at, &code->instructions) {
		if (at != code->instructions.items && !map_get(&code->leaders, at->place).number)
			continue;
		if (builder->blocks.count > code->first &&
		    range_holds(vec_last(&builder->blocks)->range, at->place))
			vec_last(&builder->blocks)->range.end = at->place;
		vec_push_in(&builder->scratch, &builder->blocks,
		            { .copy = code->copy,
		              .range = { at->place, end_of_range_at(body, at->place) },
		              .starts_body = at->place == body->instances.items->entry,
		              .is_in_part = !code->copy->is_entry });
		map_slot(&starts, at->place)->number = builder->blocks.count;
	}
	code->end = (uint32_t)builder->blocks.count;
	map_free(&code->leaders);
	code->leaders = starts;
}

static uint32_t block_at(const struct body_code *code, place_t place)
{
	return (uint32_t)map_get(&code->leaders, place).number - 1;
}

static void link_blocks(struct builder *builder, struct basic_block *from, uint32_t to)
{
	if (to != NO_BLOCK)
		vec_push_in(&builder->scratch, &from->successors, to);
}

static void link_to_all_targets(struct builder *builder, const struct body_code *code,
                                struct basic_block *from)
{
	for (uint32_t i = code->first; i < code->end; i++) {
		const struct basic_block *to = &builder->blocks.items[i];

		if (!to->starts_body &&
		    image_instruction_at(code->copy->at.image, to->range.start).flags &
		            INSN_ENTERED)
			link_blocks(builder, from, i);
	}
}

/* Sets `falls_through`. True if the block may also go where no jump tells. */
static bool follow_jumps(struct builder *builder, const struct body_code *code,
                         struct basic_block *block, place_t last)
{
	jump_vec jumps = jumps_at(code, last);
	const struct call *call = call_at(code, last);
	bool is_unknown = false;

	vec_for_each(jump, &jumps) {
		uint32_t target = block_at(code, jump->target);

		link_blocks(builder, block, target);
		block->falls_through |= jump->falls_through;
		block->may_return |= !jump->target;
		is_unknown |= jump->target ? target == NO_BLOCK : code->has_switch && !call;
	}
	block->may_tail_call = block->may_return && (call || code->has_switch);
	block->branch = block->falls_through ? last : NOWHERE;
	return is_unknown;
}

static void find_successors(struct builder *builder, const struct body_code *code,
                            struct basic_block *block)
{
	struct insn last = image_instruction_at(code->copy->at.image, block->range.end - 1);
	const struct body_code *part = called_part(builder, code, call_at(code, last.place));
	bool is_unknown;

	if (jumps_at(code, last.place).count) {
		is_unknown = follow_jumps(builder, code, block, last.place);
	} else {
		/* Boot-time patching can put a branch where the file has a nop. */
		block->falls_through = !part;
		block->is_straight = !ends_block(builder, code, last);
		is_unknown = !part && !block->is_straight && !(last.flags & (INSN_BUG | INSN_TRAP));
	}
	if (part) {
		block->calls_part = true;
		link_blocks(builder, block,
		            block_at(part, part->copy->body->instances.items->entry));
	}
	if (block->falls_through)
		link_blocks(builder, block, block_at(code, block->range.end));
	if (is_unknown)
		link_to_all_targets(builder, code, block);
}

/* A linker's veneer leaves the function, and comes back to the next instruction. */
static void link_detours(struct builder *builder, const struct body_code *code)
{
	CLEANUP(map_free) struct map known = { 0 };

	for (uint32_t i = code->first; i < code->end; i++)
		vec_for_each(next, &builder->blocks.items[i].successors)
			map_add(&known, *next);
	for (uint32_t i = code->first + 1; i < code->end; i++) {
		struct basic_block *block = &builder->blocks.items[i];

		if (block[-1].may_return && block[-1].range.end == block->range.start &&
		    !map_get(&known, i).number &&
		    image_instruction_at(code->copy->at.image, block->range.start).flags &
		            INSN_ENTERED)
			link_blocks(builder, block - 1, i);
	}
}

/* A part may return to the instruction after any call of one. */
static void link_returns(struct builder *builder, const struct body_code *code)
{
	for (uint32_t i = code->first; i < code->end; i++) {
		const struct basic_block *call = &builder->blocks.items[i];

		if (!call->calls_part || call->may_return)
			continue;
		vec_for_each(block, &builder->blocks)
			if (block->is_in_part && block->may_return)
				link_blocks(builder, block, block_at(code, call->range.end));
	}
}

/* Leaves out padding, and parts that nothing calls. */
static basic_block_vec reachable_blocks(struct builder *builder)
{
	uint32_t *numbers = arena_array(&builder->scratch, uint32_t, builder->blocks.count);
	AUTO_VEC u32_vec pending = { 0 };
	basic_block_vec kept = { 0 };

	for (uint32_t i = 0; i < builder->blocks.count; i++)
		if (builder->blocks.items[i].starts_body && !builder->blocks.items[i].is_in_part)
			vec_push(&pending, i);
	while (pending.count) {
		uint32_t index = pending.items[--pending.count];

		if (!numbers[index]++)
			vec_for_each(next, &builder->blocks.items[index].successors)
				vec_push(&pending, *next);
	}
	for (uint32_t i = 0; i < builder->blocks.count; i++) {
		if (numbers[i])
			vec_push_in(builder->arena, &kept, builder->blocks.items[i]);
		numbers[i] = (uint32_t)kept.count - 1;
	}
	for (uint32_t i = 0; i < kept.count; i++) {
		u32_vec old = kept.items[i].successors;

		kept.items[i].successors = (u32_vec){ 0 };
		vec_sort_unique(&old, compare_u32);
		vec_for_each(next, &old) {
			vec_push_in(builder->arena, &kept.items[i].successors, numbers[*next]);
			vec_push_in(builder->arena, &kept.items[numbers[*next]].predecessors, i);
		}
	}
	return kept;
}

basic_block_vec function_blocks(const struct source_function *function, struct arena *arena)
{
	CLEANUP(builder_free) struct builder builder = { .arena = arena };
	site_vec statements = function_statements(function, &builder.scratch).sites;

	vec_for_each(copy, &function->copies)
		read_code(vec_push_in(&builder.scratch, &builder.bodies, { .copy = copy }),
		          &builder.scratch);
	vec_for_each(code, &builder.bodies) {
		find_leaders(&builder, code, &statements);
		make_blocks(&builder, code);
	}
	vec_for_each(code, &builder.bodies)
		for (uint32_t i = code->first; i < code->end; i++)
			find_successors(&builder, code, &builder.blocks.items[i]);
	vec_for_each(code, &builder.bodies) {
		link_detours(&builder, code);
		link_returns(&builder, code);
	}

	basic_block_vec blocks = reachable_blocks(&builder);
	name_blocks(function, &blocks, arena);
	return blocks;
}
