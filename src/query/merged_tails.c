/*
 * A jump to a merged tail is one that the source cannot have: it enters a block from outside, or
 * goes back to an earlier line without a loop, where there is no label. The debug info has no
 * blocks for this, so they are inferred from which lines have code. A label, a closing brace, and a
 * `goto` or `break` that became a plain jump each take a line that has none.
 */
#include "query/merged_tails.h"

#include "base/str.h"
#include "base/string_list.h"
#include "query/statement_flow.h"
#include "query/statements.h"
#include "target/code.h"

enum {
	MAX_LISTED = 3,
	MAX_FOR_LINES = 3,     /* a loop goes from the last line of its `for` back to the first */
	MIN_BLOCK_LINES = 3,   /* a statement, the jump out of the block, and the closing brace */
	MAX_THREADED_LINES = 4 /* a condition, and the statements that only set it up */
};

/* A statement, and those that can run just before and after it. */
struct node {
	uint32_t line;
	uint32_t last_next_line; /* the greatest line in `next`, or END_OF_FUNCTION */
	VEC(struct node *) previous;
	VEC(struct node *) next;
	unsigned visit;
};
typedef VEC(struct node *) node_refs;

struct graph {
	struct arena *arena;
	struct image *image;
	flow_step_vec steps;
	VEC(struct insn) dead_ends; /* calls and traps that may not return, by place */
	struct node *nodes;         /* one for each step */
	u32_vec lines;              /* of the statements, ascending */
	unsigned visit;
};

static bool has_code(const struct graph *graph, uint32_t line)
{
	return u32_vec_has(&graph->lines, line);
}

static int compare_instructions(const void *a, const void *b)
{
	return COMPARE(((const struct insn *)a)->place, ((const struct insn *)b)->place);
}

static bool has_jump_at(const flow_step_vec *steps, place_t place)
{
	size_t after = vec_upper_bound(steps, place, place);

	return after && steps->items[after - 1].place == place &&
	       !steps->items[after - 1].statement;
}

/*
 * The jumps do not say which calls and traps never return. What follows one of those belongs to
 * another path, so something jumps there.
 */
static void find_dead_ends(struct graph *graph)
{
	vec_for_each(step, &graph->steps) {
		if (step->target == NOWHERE)
			continue;

		struct insn before = image_instruction_at(graph->image, step->target - 1);
		if (before.flags & (INSN_LEAVES | INSN_BUG | INSN_TRAP) &&
		    !has_jump_at(&graph->steps, before.place))
			vec_push_in(graph->arena, &graph->dead_ends, before);
	}
	vec_sort(&graph->dead_ends, compare_instructions);
}

typedef VEC(size_t) index_vec;

/* Adds the step at `index`, unless the code from `start` up to it may have a dead end. */
static void go_on(const struct graph *graph, place_t start, size_t index, index_vec *pending)
{
	if (index < graph->steps.count) {
		size_t next = vec_upper_bound(&graph->dead_ends, place, start - 1);

		if (next < graph->dead_ends.count &&
		    graph->dead_ends.items[next].place < graph->steps.items[index].place)
			return;
	}
	vec_push(pending, index);
}

static void link_statement(struct graph *graph, size_t start)
{
	AUTO_VEC index_vec pending = { 0 };
	struct node *from = &graph->nodes[start];

	graph->visit++;
	go_on(graph, graph->steps.items[start].place, start + 1, &pending);
	while (pending.count) {
		size_t index = pending.items[--pending.count];

		if (index >= graph->steps.count) {
			from->last_next_line = END_OF_FUNCTION;
			continue;
		}

		const struct flow_step *step = &graph->steps.items[index];
		struct node *to = &graph->nodes[index];
		if (to->visit == graph->visit)
			continue;
		to->visit = graph->visit;
		if (step->kind == FLOW_STATEMENT) {
			vec_push_in(graph->arena, &from->next, to);
			vec_push_in(graph->arena, &to->previous, from);
			from->last_next_line = MAX(from->last_next_line, to->line);
			continue;
		}
		go_on(graph, step->target, first_step_at(&graph->steps, step->target), &pending);
		if (step->kind == FLOW_BRANCH)
			go_on(graph, step->place, index + 1, &pending);
	}
}

static void build_graph(struct graph *graph, const site_vec *statements)
{
	graph->steps = statement_flow(statements);
	graph->nodes = arena_array(graph->arena, struct node, graph->steps.count);
	for (size_t i = 0; i < graph->steps.count; i++)
		if (graph->steps.items[i].statement)
			graph->nodes[i].line = graph->steps.items[i].statement->line;

	find_dead_ends(graph);
	for (size_t i = 0; i < graph->steps.count; i++)
		if (graph->steps.items[i].statement)
			link_statement(graph, i);
}

/* A heap vector of `end` and what leads to it through lines `first` and later, in source order. */
static node_refs statements_before(struct graph *graph, struct node *end, uint32_t first)
{
	node_refs found = { 0 };

	end->visit = ++graph->visit;
	vec_push(&found, end);
	for (size_t i = 0; i < found.count; i++) {
		const struct node *node = found.items[i];

		vec_for_each(previous, &node->previous) {
			if ((*previous)->visit != graph->visit && (*previous)->line >= first &&
			    (*previous)->line <= node->line) {
				(*previous)->visit = graph->visit;
				vec_push(&found, *previous);
			}
		}
	}
	return found;
}

/*
 * Whether `entry` and `last_line` are in the block of a condition that comes after line `outside`:
 * one that goes either to its next line or past them.
 */
static bool is_in_later_block(struct graph *graph, struct node *entry, uint32_t last_line,
                              uint32_t outside)
{
	AUTO_VEC node_refs before = statements_before(graph, entry, outside + 1);

	vec_for_each(node, &before) {
		if ((*node)->line == entry->line || (*node)->last_next_line <= last_line)
			continue;
		vec_for_each(next, &(*node)->next)
			if ((*next)->line == (*node)->line + 1)
				return true;
	}
	return false;
}

/* Whether a statement of `line` leads to `end` through no line more than `above` before it. */
static bool line_leads_to(struct graph *graph, uint32_t line, struct node *end, uint32_t above)
{
	AUTO_VEC node_refs pending = { 0 };

	graph->visit++;
	for (vec_push(&pending, end); pending.count;) {
		const struct node *node = pending.items[--pending.count];

		if (node->line == line)
			return true;
		vec_for_each(previous, &node->previous) {
			if ((*previous)->visit != graph->visit &&
			    (*previous)->line + above >= line) {
				(*previous)->visit = graph->visit;
				vec_push(&pending, *previous);
			}
		}
	}
	return false;
}

/* The condition on the line above, if it can skip the statement; else NULL. */
static const struct node *condition_of(const struct node *node)
{
	vec_for_each(previous, &node->previous)
		if ((*previous)->line + 1 == node->line && (*previous)->last_next_line > node->line)
			return *previous;
	return NULL;
}

/* Whether the condition's block goes on to the code after it, with no `goto` or `return`. */
static bool falls_out_of_block(struct graph *graph, const struct node *condition)
{
	vec_for_each(next, &condition->next)
		if ((*next)->line > condition->line + 1 &&
		    line_leads_to(graph, condition->line + 1, *next, 0))
			return true;
	return false;
}

/*
 * gcc also jumps into a block where it knows that the block's condition holds (jump threading), and
 * then the block's lines do run. Such a jump goes to the start of a block, or takes the place of
 * the way to the next line. A whole block that was merged ends in a jump, and the lines without
 * code have room for its twin.
 */
static bool may_be_threaded(struct graph *graph, const struct node *from, const struct node *entry)
{
	const struct node *condition = condition_of(entry);
	uint32_t next_line = next_statement_line(&graph->lines, from->line);

	if (condition &&
	    (next_line - from->line <= MIN_BLOCK_LINES || falls_out_of_block(graph, condition)))
		return true;
	if (from->next.count == 1 && from->last_next_line == entry->line)
		return entry->line - next_line < MAX_THREADED_LINES;
	vec_for_each(next, &from->next)
		if ((*next)->line == next_line)
			return false;
	return true;
}

/* Whether the jump from `from` to `entry`, which leads on to `line`, replaces a merged tail. */
static bool is_merged_tail(struct graph *graph, struct node *from, struct node *entry,
                           uint32_t line)
{
	if (has_code(graph, from->line + 1))
		return false;
	if (from->line > line)
		return from->line > line + 1 &&
		       !line_leads_to(graph, entry->line, from, MAX_FOR_LINES - 1);
	return from->line < entry->line && !may_be_threaded(graph, from, entry) &&
	       is_in_later_block(graph, entry, line, from->line);
}

static void add_tail(const struct graph *graph, struct site *site, uint32_t first,
                     struct arena *arena)
{
	struct merged_tail tail = { first, first, site->merged_tails };
	uint32_t next_line = next_statement_line(&graph->lines, first);

	for (const struct merged_tail *known = tail.next; known; known = known->next)
		if (known->first == first)
			return;
	if (next_line != END_OF_FUNCTION)
		tail.last = next_line - 1;
	site->merged_tails = arena_copy(arena, &tail, sizeof(tail));
}

static struct node *node_of(const struct graph *graph, const struct site *site)
{
	size_t index = first_step_at(&graph->steps, site->at.place);

	for (; index < graph->steps.count && graph->steps.items[index].statement; index++)
		if (!compare_site_views(graph->steps.items[index].statement, site))
			return &graph->nodes[index];
	return NULL;
}

/* The tail may begin on an earlier line, as long as no label or brace can stand in between. */
static void find_tails_of(struct graph *graph, struct site *site, struct arena *arena)
{
	struct node *node = node_of(graph, site);
	uint32_t first = site->line;

	if (!node || !has_code(graph, first - 1))
		return;
	while (first > 2 && has_code(graph, first - 2))
		first--;

	AUTO_VEC node_refs entries = statements_before(graph, node, first);
	vec_for_each(entry, &entries)
		vec_for_each(from, &(*entry)->previous)
			if (is_merged_tail(graph, *from, *entry, site->line))
				add_tail(graph, site, (*from)->line + 1, arena);
}

void find_merged_tails(const site_vec *statements, site_vec *sites, struct arena *arena)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	const struct site *any = statements->items;
	struct graph graph = { .arena = &scratch, .image = any->at.image };

	/* clang gives merged code line 0, so no line has a site there. */
	if (!any->body || !image_has_instructions(graph.image) ||
	    !has_statement_frontiers(graph.image, any->body))
		return;
	vec_for_each(statement, statements)
		vec_push_in(&scratch, &graph.lines, statement->line);
	vec_sort(&graph.lines, compare_u32);
	vec_for_each(site, sites) {
		if (!has_code(&graph, site->line - 1))
			continue;
		if (!graph.nodes)
			build_graph(&graph, statements);
		find_tails_of(&graph, site, arena);
	}
	vec_free(&graph.steps);
}

static const char *describe_tail(const struct merged_tail *tail, uint32_t base, struct arena *arena)
{
	uint32_t first = tail->first - base, last = tail->last - base;

	if (first == last)
		return arena_printf(arena, "line %u (after line %u)", first, first - 1);
	return arena_printf(arena, "lines %u-%u (after line %u)", first, last, first - 1);
}

const char *merged_tails_note(const site_vec *sites, bool is_relative, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	AUTO_VEC string_vec lines = { 0 };
	AUTO_VEC string_vec tails = { 0 };

	vec_for_each(site, sites) {
		for (const struct merged_tail *tail = site->merged_tails; tail; tail = tail->next) {
			uint32_t base = is_relative ? site_function(site)->line : 0;

			vec_push(&lines, arena_printf(arena, "%u", site->line - base));
			vec_push(&tails, describe_tail(tail, base, arena));
		}
	}
	if (!lines.count)
		return NULL;
	sort_unique_strings(&lines);
	sort_unique_strings(&tails);
	buffer_printf(&text, "warning: the code of line%s ", plural(lines.count));
	append_string_list(&text, &lines, MAX_LISTED);
	buffer_append_string(&text, " is also reached from ");
	append_string_list(&text, &tails, MAX_LISTED);
	buffer_append_string(&text, ": the compiler merged them, so the probe fires for those too");
	return arena_strdup(arena, buffer_string(&text));
}
