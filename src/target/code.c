#include "target/code.h"

#include "target/rows.h"

/* The chunk whose span holds a place, or NULL. */
static const struct code_chunk *chunk_at(struct image *image, place_t place)
{
	const struct code_chunk *chunk = image_chunk(image, CHUNK_CODE, place);

	return chunk && place - chunk->start < CODE_CHUNK_SPAN ? chunk : NULL;
}

static struct insn nth_instruction(const struct code_chunk *chunk, size_t index)
{
	if (!chunk || index >= chunk->instructions.count)
		return (struct insn){ 0 };

	struct insn_offset instruction = chunk->instructions.items[index];
	return (struct insn){ chunk->start + instruction.offset, instruction.flags };
}

struct insn image_instruction_at(struct image *image, place_t place)
{
	const struct code_chunk *chunk = chunk_at(image, place);

	if (!chunk)
		return (struct insn){ 0 };

	size_t count = count_instructions_to(chunk, place);
	if (!count && place_offset(chunk->start)) {
		chunk = chunk_at(image, chunk->start - 1);
		count = chunk ? chunk->instructions.count : 0;
	}
	return nth_instruction(chunk, count - 1);
}

struct insn image_instruction_after(struct image *image, place_t place)
{
	const struct code_chunk *chunk = chunk_at(image, place);

	if (!chunk)
		return (struct insn){ 0 };

	size_t index = count_instructions_to(chunk, place);
	if (index < chunk->instructions.count)
		return nth_instruction(chunk, index);
	return nth_instruction(chunk_at(image, chunk->start + CODE_CHUNK_SPAN), 0);
}

bool image_has_ftrace_site(struct image *image, struct range range)
{
	const struct code_chunk *chunk;

	for (place_t place = range.start; place < range.end && (chunk = chunk_at(image, place));
	     place = chunk->start + CODE_CHUNK_SPAN) {
		size_t count =
			vec_upper_bound(&chunk->ftrace_sites, offset, range.end - 1 - chunk->start);

		if (count && chunk->start + chunk->ftrace_sites.items[count - 1].offset >= place)
			return true;
	}
	return false;
}

const struct code_ranges *image_code_ranges(struct image *image)
{
	static const struct code_ranges none;
	const struct code_ranges *ranges = image_chunk(image, CHUNK_CODE_RANGES, 0);

	return ranges ? ranges : &none;
}

u64_vec image_split_callers(struct image *image, place_t callee)
{
	const split_call_vec *calls = image_chunk(image, CHUNK_SPLIT_CALLS, callee);
	u64_vec callers = { 0 };

	if (!calls)
		return callers;
	for (size_t i = vec_upper_bound(calls, callee, callee - 1);
	     i < calls->count && calls->items[i].callee == callee; i++)
		vec_push_in(target_arena(image->target), &callers, calls->items[i].caller);
	return callers;
}

place_t image_earlier_in_file(struct image *image, place_t function)
{
	table rows = image_rows_with_key(image, CHUNK_SAME_FILE, function);

	return rows.count && rows.items[0].first <= place_offset(function)
	               ? function - rows.items[0].first
	               : NOWHERE;
}

struct feature_flags image_feature_flags(struct image *image)
{
	const struct feature_flags *flags = image_chunk(image, CHUNK_FEATURES, 0);

	return flags ? *flags : (struct feature_flags){ 0 };
}

place_t image_entry_padding_end(struct image *image, place_t entry)
{
	struct insn at = image_instruction_at(image, entry);

	if (at.place != entry)
		return entry;
	while (at.flags & INSN_PADDING) {
		struct insn next = image_instruction_after(image, at.place);

		if (!next.flags || at.flags & INSN_LEAVES)
			break;
		at = next;
		/* A loop may come back to it with other values. */
		if (at.flags & INSN_ENTERED)
			break;
	}
	return at.place;
}
