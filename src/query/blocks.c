/*
 * A block's ranges cover its instructions, but gcc puts a statement's line row on whichever
 * instruction comes next. At the edge of a range, the address is therefore not enough, and the line
 * numbers decide.
 */
#include "query/blocks.h"

#include "query/statements.h"
#include "target/debug.h"

static bool is_at_edge(const struct scope *block, place_t place)
{
	for (uint32_t i = 0; i < block->range_count; i++)
		if (block->ranges[i].start == place || block->ranges[i].end == place)
			return true;
	return false;
}

static uint32_t first_declaration(const struct scope *block)
{
	uint32_t line = UINT32_MAX;

	vec_for_each(variable, &block->variables)
		if (variable->line)
			line = MIN(line, variable->line);
	return line;
}

/* The first line of the next function in the file. Rows from there on belong to inlined code. */
static uint32_t next_function_line(const struct site *site, const struct function *own)
{
	uint32_t line = UINT32_MAX;

	vec_for_each(instance, &site->body->instances) {
		const struct function *other = image_function(site->at.image, instance->function);

		if (other->file == own->file && other->line > own->line)
			line = MIN(line, other->line);
	}
	return line;
}

static void add_inlined_calls(struct block_search *search, uint32_t file)
{
	vec_for_each(callee, &search->site->body->instances) {
		if (callee->parent != search->site->instance || callee->call_file != file)
			continue;
		for (uint32_t i = 0; i < callee->range_count; i++)
			if (callee->ranges[i].start < callee->ranges[i].end)
				vec_push_in(search->arena, &search->own_lines,
				            { callee->ranges[i].start, callee->call_line });
	}
}

static void find_own_lines(struct block_search *search)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	const struct site *site = search->site;
	const struct instance *copy = &site->body->instances.items[site->instance];
	const struct function *own = site_function(site);
	uint32_t end_line = next_function_line(site, own);

	for (uint32_t i = 0; i < copy->range_count; i++) {
		line_vec rows = image_lines_in(site->at.image, copy->ranges[i], &scratch);

		vec_for_each(row, &rows)
			if ((row == vec_last(&rows) || row[1].place != row->place) &&
			    row->file == own->file && row->line < end_line)
				vec_push_in(search->arena, &search->own_lines,
				            { row->place, row->line });
	}
	add_inlined_calls(search, own->file);
	search->has_own_lines = true;
}

/* For a line that comes after `first`, the block's first declaration. */
static enum block_containment containment_by_lines(const struct block_search *search,
                                                   const struct scope *block, uint32_t first)
{
	uint32_t line = search->site->line, last_inside = first, last_outside = 0;

	vec_for_each(own, &search->own_lines) {
		if (own->line <= first)
			continue;
		if (ranges_hold(block->ranges, block->range_count, own->place))
			last_inside = MAX(last_inside, own->line);
		else if (own->line <= line)
			last_outside = MAX(last_outside, own->line);
	}
	if (line <= last_inside)
		return INSIDE_BLOCK;
	return last_outside > last_inside ? OUTSIDE_BLOCK : AT_BLOCK_END;
}

enum block_containment block_containment(struct block_search *search, const struct scope *block)
{
	const struct site *site = search->site;

	if (!block->range_count && !site->is_entry &&
	    !has_statement_frontiers(site->at.image, site->body))
		return BLOCK_EXTENT_UNKNOWN;
	if (site->is_entry || !is_at_edge(block, site->at.place) ||
	    site->line <= first_declaration(block) ||
	    !has_statement_frontiers(site->at.image, site->body))
		return ranges_hold(block->ranges, block->range_count, site->at.place)
		               ? INSIDE_BLOCK
		               : OUTSIDE_BLOCK;
	if (!search->has_own_lines)
		find_own_lines(search);
	return containment_by_lines(search, block, first_declaration(block));
}
