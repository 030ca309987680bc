/*
 * name_blocks of query/basic_blocks.h. A block runs the statements that begin in it, and the line
 * of the condition that it ends with. The lines of its other instructions do not count, as the
 * compiler moves those freely.
 */
#include "query/basic_blocks.h"
#include "query/merged_tails.h"
#include "query/statements.h"

/* One body. */
struct namer {
	const struct site *copy;
	struct arena *arena;
	site_vec statements; /* by place, then view */
	u32_vec lines;       /* theirs, ascending */
};

static void add_line(const struct namer *namer, struct basic_block *block, struct block_line line)
{
	if (line.line && (!block->lines.count || vec_last(&block->lines)->line != line.line))
		vec_push_in(namer->arena, &block->lines, line);
}

/* The line of an instruction, or of the call that it was inlined at; 0 if it is not known. */
static uint32_t own_line_at(const struct namer *namer, place_t place)
{
	struct image *image = namer->copy->at.image;
	const struct body *body = namer->copy->body;
	struct line_row row = { .file = NO_FILE };

	image_line_at(image, place, &row);
	for (uint32_t i = innermost_instance(body, place); !same_definition(image, body, i, 0);
	     i = body->instances.items[i].parent) {
		row.file = body->instances.items[i].call_file;
		row.line = body->instances.items[i].call_line;
	}
	if (row.file != site_function(namer->copy)->file || !namer->lines.count ||
	    row.line < namer->lines.items[0] || row.line > *vec_last(&namer->lines))
		return 0;
	return row.line;
}

static bool has_code_in(const struct namer *namer, const struct basic_block *block, uint32_t line)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	line_vec rows = image_lines_in(namer->copy->at.image, block->range, &scratch);
	uint32_t end = next_statement_line(&namer->lines, line);

	vec_for_each(row, &rows) {
		uint32_t own = own_line_at(namer, row->place);

		if (own >= line && own < end)
			return true;
	}
	return false;
}

/*
 * A statement without code has its row on the next instruction. If other paths join there, the
 * table does not say whether it lies before the join or after.
 */
static bool may_precede(const struct namer *namer, const struct basic_block *block,
                        const struct site *statement)
{
	return statement->at.place == block->range.start && block->predecessors.count > 1 &&
	       !has_code_in(namer, block, statement->line);
}

/* `before` is the block that falls into this one, or NULL. */
static void name_block(const struct namer *namer, struct basic_block *block,
                       struct basic_block *before)
{
	const site_vec *statements = &namer->statements;
	bool is_certain = true, is_past_join = !before;

	for (size_t i = vec_upper_bound(statements, at.place, block->range.start - 1);
	     i < statements->count && statements->items[i].at.place < block->range.end; i++) {
		const struct site *statement = &statements->items[i];

		is_past_join = is_past_join || !may_precede(namer, block, statement);
		is_certain &= !statement->merged_tails;

		struct block_line line = { statement->line, is_certain };
		if (is_past_join)
			add_line(namer, block, line);
		else if (before->is_straight)
			add_line(namer, before, line);
	}
	if (block->branch)
		add_line(namer, block,
		         (struct block_line){ own_line_at(namer, block->branch), is_certain });
}

static struct namer namer_of(const struct site *copy, const struct statements *all,
                             struct arena *scratch)
{
	struct namer namer = { .copy = copy };
	uint32_t last_entry_line = MAX(site_function(copy)->line, all->opening_line);

	vec_for_each(statement, &all->sites) {
		if (statement->body != copy->body || statement->line <= last_entry_line)
			continue;
		vec_push_in(scratch, &namer.statements, *statement);
		vec_push_in(scratch, &namer.lines, statement->line);
	}
	vec_sort(&namer.lines, compare_u32);
	if (namer.statements.count)
		find_merged_tails(&namer.statements, &namer.statements, scratch);
	return namer;
}

void name_blocks(const struct source_function *function, basic_block_vec *blocks,
                 struct arena *arena)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct statements statements = function_statements(function, &scratch);
	struct namer namer = { 0 };

	vec_for_each(block, blocks) {
		bool is_first = !namer.copy || block->copy != namer.copy;
		bool follows = !is_first && block[-1].falls_through &&
		               block[-1].range.end == block->range.start;

		if (is_first)
			namer = namer_of(block->copy, &statements, &scratch);
		namer.arena = arena;
		name_block(&namer, block, follows ? block - 1 : NULL);
	}
}
