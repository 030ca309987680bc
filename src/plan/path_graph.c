#include "plan/path_graph.h"

#include "target/code.h"

enum {
	NO_BLOCK = FUNCTION_RETURN - 1
};

/* Where a call can get from one block before it passes another probe. */
struct reach {
	u32_vec passed;  /* blocks without a probe, nearest first */
	struct map ends; /* probed blocks, and FUNCTION_RETURN */
};

static void reach_free(struct reach *reach)
{
	vec_free(&reach->passed);
	map_free(&reach->ends);
}

static void explore(const struct path_graph *graph, uint32_t from, uint32_t avoided,
                    struct reach *reach)
{
	CLEANUP(map_free) struct map seen = { 0 };

	for (size_t done = 0;; from = reach->passed.items[done++]) {
		const struct basic_block *block = &graph->blocks.items[from];

		if (block->may_return)
			map_add(&reach->ends, FUNCTION_RETURN);
		vec_for_each(next, &block->successors) {
			if (graph->probes[*next] == BLOCK_PROBED)
				map_add(&reach->ends, *next);
			else if (*next != avoided && map_add(&seen, *next))
				vec_push(&reach->passed, *next);
		}
		if (done == reach->passed.count)
			return;
	}
}

static bool leads_to(const struct path_graph *graph, uint32_t from, uint32_t to, uint32_t avoided)
{
	CLEANUP(reach_free) struct reach reach = { 0 };

	explore(graph, from, avoided, &reach);
	return map_get(&reach.ends, to).number;
}

struct route find_route(const struct path_graph *graph, uint32_t from, uint32_t to,
                        struct arena *arena)
{
	CLEANUP(reach_free) struct reach reach = { 0 };

	explore(graph, from, NO_BLOCK, &reach);

	struct route route = { .exists = map_get(&reach.ends, to).number };
	vec_for_each(index, &reach.passed) {
		if (graph->probes[*index] == BLOCK_SILENT || !leads_to(graph, *index, to, NO_BLOCK))
			continue;

		bool is_certain = !leads_to(graph, from, to, *index);
		vec_for_each(line, &graph->blocks.items[*index].lines)
			vec_push_in(arena, &route.lines,
			            { line->line, line->is_certain && is_certain });
	}
	return route;
}

/* Whether some probe can follow `from` both through the block and past it. */
static bool is_in_doubt(const struct path_graph *graph, uint32_t from, uint32_t block)
{
	CLEANUP(reach_free) struct reach through = { 0 };
	CLEANUP(reach_free) struct reach past = { 0 };

	explore(graph, block, NO_BLOCK, &through);
	explore(graph, from, block, &past);
	for (size_t i = 0; i < through.ends.capacity; i++)
		if (through.ends.entries[i].value.number &&
		    map_get(&past.ends, through.ends.entries[i].key).number)
			return true;
	return false;
}

static void find_doubtful_blocks(struct path_graph *graph)
{
	for (uint32_t from = 0; from < graph->blocks.count; from++) {
		CLEANUP(reach_free) struct reach reach = { 0 };

		if (graph->probes[from] == BLOCK_PROBED)
			explore(graph, from, NO_BLOCK, &reach);
		vec_for_each(index, &reach.passed)
			if (graph->probes[*index] == BLOCK_INFERRED &&
			    is_in_doubt(graph, from, *index))
				graph->probes[*index] = BLOCK_REFUSED;
	}
}

/* The first instruction that the kernel accepts, or NOWHERE. */
static place_t accepted_place(struct kernel *kernel, enum probe_time time,
                              const struct basic_block *block)
{
	struct image *image = block->copy->at.image;

	for (struct insn at = image_instruction_at(image, block->range.start);
	     at.flags && at.place < block->range.end; at = image_instruction_after(image, at.place))
		if (!kernel_verdict(kernel,
		                    (struct probe_point){ { image, at.place }, PROBE_KPROBE, time })
		             .refusal)
			return at.place;
	return NOWHERE;
}

enum {
	ANY_LINE = 0, /* nothing is known yet */
	SEVERAL_LINES = UINT32_MAX
};

static uint32_t incoming_line(const struct basic_block *block, const uint32_t *last_lines)
{
	uint32_t line = block->starts_body ? SEVERAL_LINES : ANY_LINE;

	vec_for_each(before, &block->predecessors)
		if (last_lines[*before] != ANY_LINE)
			line = line == ANY_LINE || line == last_lines[*before] ? last_lines[*before]
			                                                       : SEVERAL_LINES;
	return line;
}

/* For each block, the line that every path has last named when it leaves. */
static uint32_t *find_last_lines(const basic_block_vec *blocks, struct arena *arena)
{
	uint32_t *last_lines = arena_array(arena, uint32_t, blocks->count);

	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		for (size_t i = 0; i < blocks->count; i++) {
			const struct basic_block *block = &blocks->items[i];
			uint32_t line = block->lines.count ? vec_last(&block->lines)->line
			                                   : incoming_line(block, last_lines);

			has_changed |= line != last_lines[i];
			last_lines[i] = line;
		}
	}
	return last_lines;
}

/* Most of an inlined function's blocks only repeat the line of its call. */
static bool adds_no_line(const struct basic_block *block, const uint32_t *last_lines)
{
	return !block->lines.count ||
	       (block->lines.count == 1 &&
	        block->lines.items->line == incoming_line(block, last_lines));
}

/* These tell which call a later hit belongs to. */
static bool changes_frame(const struct basic_block *block)
{
	return block->starts_body || block->calls_part || block->may_tail_call;
}

static void probe_if_accepted(struct path_graph *graph, const u32_vec *indexes)
{
	vec_for_each(index, indexes)
		if (graph->places[*index])
			graph->probes[*index] = BLOCK_PROBED;
}

const struct path_graph *path_graph_of(struct kernel *kernel, enum probe_time time,
                                       const struct source_function *function)
{
	struct arena *arena = target_arena(kernel->target);
	struct path_graph *graph = arena_new(arena, struct path_graph);

	graph->function = *function;
	graph->blocks = function_blocks(&graph->function, arena);
	graph->probes = arena_array(arena, enum block_probe, graph->blocks.count);
	graph->places = arena_array(arena, place_t, graph->blocks.count);

	const uint32_t *last_lines = find_last_lines(&graph->blocks, arena);
	for (size_t i = 0; i < graph->blocks.count; i++) {
		const struct basic_block *block = &graph->blocks.items[i];
		bool is_entry = block->starts_body && !block->is_in_part;
		bool is_silent = adds_no_line(block, last_lines);

		graph->places[i] =
			is_entry ? block->copy->at.place : accepted_place(kernel, time, block);
		if (!graph->places[i])
			graph->probes[i] = is_silent ? BLOCK_SILENT : BLOCK_INFERRED;
		else if (is_silent && !changes_frame(block))
			graph->probes[i] = BLOCK_SILENT;
	}
	/* Probes on both sides of a refused block often show whether it ran. */
	for (size_t i = 0; i < graph->blocks.count; i++) {
		if (graph->probes[i] != BLOCK_INFERRED)
			continue;
		probe_if_accepted(graph, &graph->blocks.items[i].predecessors);
		probe_if_accepted(graph, &graph->blocks.items[i].successors);
	}
	find_doubtful_blocks(graph);
	return graph;
}
