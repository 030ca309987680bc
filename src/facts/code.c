#include "facts/code.h"

/*
 * A code chunk is the unit, a count, a byte for each instruction, then a varint of the rarer flags
 * for each that has some. The byte holds the units since the previous start and the common flags.
 */
enum {
	GAP_MASK = 0x0f,
	COMMON_SHIFT = 4,
	COMMON_FLAGS = INSN_ENTERED | INSN_LEAVES | INSN_PADDING,
	HAS_RARE_FLAGS = 0x80,
	RARE_SHIFT = 3,
	RARE_FLAGS = (INSN_START - 1) & ~COMMON_FLAGS,
};

void code_pack(const uint32_t *flags, size_t count, unsigned unit, struct buffer *out)
{
	uint16_t starts[CODE_CHUNK_SPAN];
	size_t start_count = 0;

	/* Without a branch, which would be mispredicted for every other instruction. */
	for (size_t i = 0; i < count; i++) {
		starts[start_count] = (uint16_t)i;
		start_count += (flags[i] & INSN_START) != 0;
	}
	buffer_put_u8(out, (uint8_t)unit);
	buffer_put_varint(out, start_count);

	size_t bytes = out->size;
	size_t previous = 0;

	buffer_reserve(out, start_count);
	out->size += start_count;
	for (size_t i = 0; i < start_count; i++) {
		unsigned flag = flags[starts[i]];
		unsigned rare = flag & RARE_FLAGS;

		out->data[bytes + i] =
			(uint8_t)((starts[i] - previous) | (flag & COMMON_FLAGS) << COMMON_SHIFT |
		                  (rare ? HAS_RARE_FLAGS : 0));
		if (rare)
			buffer_put_varint(out, rare >> RARE_SHIFT);
		previous = starts[i];
	}
}

void *code_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct code_chunk *chunk = arena_new(arena, struct code_chunk);
	unsigned unit = read_u8(in);
	struct bytes bytes = read_bytes(in, read_count(in));
	size_t offset = 0, step = 0;

	chunk->start = key;
	chunk->instructions.items = arena_array(arena, struct insn_offset, bytes.size);
	for (size_t i = 0; i < bytes.size; i++) {
		unsigned byte = bytes.data[i];
		uint64_t flags = INSN_START | (byte >> COMMON_SHIFT & COMMON_FLAGS);
		size_t gap = (size_t)(byte & GAP_MASK) * unit;

		offset += gap;
		if (offset >= CODE_CHUNK_SPAN || (i && !gap)) {
			reader_fail(in);
			break;
		}
		if (byte & HAS_RARE_FLAGS)
			flags |= read_varint(in) << RARE_SHIFT & RARE_FLAGS;

		struct insn_offset instruction = { (uint16_t)offset, (uint32_t)flags };
		while (step <= offset / CODE_INDEX_STEP)
			chunk->index[step++] = (uint16_t)i;
		chunk->instructions.items[chunk->instructions.count++] = instruction;
		if (flags & INSN_FTRACE)
			vec_push_in(arena, &chunk->ftrace_sites, instruction);
	}
	while (step < ARRAY_SIZE(chunk->index))
		chunk->index[step++] = (uint16_t)chunk->instructions.count;
	return chunk;
}

size_t count_instructions_to(const struct code_chunk *chunk, place_t place)
{
	size_t offset = place - chunk->start;
	size_t count = chunk->index[offset / CODE_INDEX_STEP];

	while (count < chunk->instructions.count &&
	       chunk->instructions.items[count].offset <= offset)
		count++;
	return count;
}

static void put_range(struct buffer *out, struct range range, place_t base)
{
	buffer_put_varint(out, range.start - base);
	buffer_put_varint(out, range.end - range.start);
}

static struct range read_range(struct reader *in, place_t base)
{
	place_t start = base + read_varint(in);

	return (struct range){ start, start + read_varint(in) };
}

void code_ranges_pack(const struct code_ranges *ranges, struct buffer *out)
{
	place_t previous = NOWHERE;

	put_range(out, ranges->text, NOWHERE);
	put_range(out, ranges->init_text, NOWHERE);
	buffer_put_u8(out, ranges->has_ftrace_sites);
	buffer_put_varint(out, ranges->blacklist.count);
	vec_for_each(range, &ranges->blacklist) {
		put_range(out, *range, previous);
		previous = range->end;
	}
}

void *code_ranges_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct code_ranges *ranges = arena_new(arena, struct code_ranges);
	place_t previous = NOWHERE;

	(void)key;
	ranges->text = read_range(in, NOWHERE);
	ranges->init_text = read_range(in, NOWHERE);
	ranges->has_ftrace_sites = read_u8(in);
	for (size_t left = read_count(in); left; left--)
		previous = vec_push_in(arena, &ranges->blacklist, read_range(in, previous))->end;
	return ranges;
}

void split_calls_pack(const struct split_call *calls, size_t count, struct buffer *out)
{
	buffer_put_varint(out, count);
	for (size_t i = 0; i < count; i++) {
		buffer_put_varint(out, calls[i].callee - calls[i ? i - 1 : 0].callee);
		buffer_put_zigzag(out, (int64_t)(calls[i].caller - calls[i].callee));
	}
}

void *split_calls_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	split_call_vec *calls = arena_new(arena, split_call_vec);
	place_t callee = key;

	for (size_t left = read_count(in); left; left--) {
		callee += read_varint(in);
		vec_push_in(arena, calls,
		            (struct split_call){ callee, callee + (uint64_t)read_zigzag(in) });
	}
	return calls;
}
