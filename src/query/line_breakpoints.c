#include "query/line_breakpoints.h"

#include "query/statement_flow.h"
#include "query/statements.h"

/* What is known of one step. */
struct mark {
	const struct flow_step *step;
	bool is_wanted; /* a statement of the line that is asked for */
	bool follows_other_line;
	bool follows_same_line;
	bool is_covered; /* a chosen statement precedes it in the same execution of the line */
	bool is_chosen;
	unsigned visit;
};

struct flow {
	flow_step_vec steps;
	VEC(struct mark) marks; /* one for each step */
	VEC(size_t) pending;
	VEC(struct mark *) reached;
	unsigned visit;
	size_t entry;
};

static void flow_free(struct flow *flow)
{
	vec_free(&flow->steps);
	vec_free(&flow->marks);
	vec_free(&flow->pending);
	vec_free(&flow->reached);
}

/*
 * Follows every path from the pending steps, and lists in `reached` the first wanted statement on
 * each. With `stop_at_other_lines`, a statement of another line ends a path.
 */
static void walk(struct flow *flow, bool stop_at_other_lines)
{
	flow->visit++;
	flow->reached.count = 0;
	while (flow->pending.count) {
		for (size_t i = flow->pending.items[--flow->pending.count]; i < flow->marks.count;
		     i++) {
			struct mark *mark = &flow->marks.items[i];

			if (mark->visit == flow->visit)
				break;
			mark->visit = flow->visit;
			if (mark->is_wanted)
				vec_push(&flow->reached, mark);
			if (mark->step->kind != FLOW_STATEMENT)
				vec_push(&flow->pending,
				         first_step_at(&flow->steps, mark->step->target));
			if (mark->is_wanted || mark->step->kind == FLOW_JUMP ||
			    (mark->step->kind == FLOW_STATEMENT && stop_at_other_lines))
				break;
		}
	}
}

static void start_after(struct flow *flow, const struct mark *mark)
{
	vec_push(&flow->pending, (size_t)(mark - flow->marks.items) + 1);
}

static void find_predecessors(struct flow *flow)
{
	vec_push(&flow->pending, flow->entry);
	vec_for_each(mark, &flow->marks)
		if (mark->step->kind == FLOW_STATEMENT && !mark->is_wanted)
			start_after(flow, mark);
	walk(flow, true);
	vec_for_each(reached, &flow->reached)
		(*reached)->follows_other_line = true;

	vec_for_each(mark, &flow->marks) {
		if (!mark->is_wanted)
			continue;
		start_after(flow, mark);
		walk(flow, true);
		vec_for_each(reached, &flow->reached)
			(*reached)->follows_same_line |= *reached != mark;
	}
}

/* Chooses a statement, and covers all that can follow it before another line begins. */
static void choose(struct flow *flow, struct mark *chosen)
{
	chosen->is_chosen = chosen->is_covered = true;
	for (start_after(flow, chosen); flow->pending.count;) {
		walk(flow, true);
		vec_for_each(reached, &flow->reached) {
			if (!(*reached)->is_covered)
				start_after(flow, *reached);
			(*reached)->is_covered = true;
		}
	}
}

/*
 * With statement frontiers, rows are in source order, so an execution of the line begins at a row
 * that follows another line's. A row that can also follow its own line is usually the end of a
 * macro, which gcc moved to where two paths join. It is chosen only if no other row covers it.
 */
static void choose_by_order(struct flow *flow)
{
	find_predecessors(flow);
	vec_for_each(mark, &flow->marks)
		if (mark->follows_other_line && !mark->follows_same_line)
			choose(flow, mark);
	vec_for_each(mark, &flow->marks)
		if (mark->follows_other_line && !mark->is_covered)
			choose(flow, mark);
}

static bool was_reached(const struct flow *flow, const struct mark *mark)
{
	return mark->visit == flow->visit;
}

/* A branch of an earlier line that runs after this line is the test of an unrolled loop. */
static void start_at_earlier_branches(struct flow *flow, uint32_t line)
{
	bool is_earlier = false;

	for (size_t i = 0; i < flow->marks.count; i++) {
		const struct mark *mark = &flow->marks.items[i];

		if (mark->step->kind == FLOW_STATEMENT)
			is_earlier = mark->step->statement->line < line;
		else if (mark->step->kind == FLOW_BRANCH && is_earlier)
			vec_push(&flow->pending, i);
	}
}

/*
 * Without statement frontiers, lines are interleaved. A row is needed only if it can be reached
 * without passing another row of its line: from the entry, from itself, or from a branch of an
 * earlier line.
 */
static void choose_by_dominance(struct flow *flow)
{
	for (size_t i = flow->marks.count; i--;) {
		struct mark *mark = &flow->marks.items[i];

		if (!mark->is_wanted)
			continue;
		vec_push(&flow->pending, flow->entry);
		start_after(flow, mark);
		start_at_earlier_branches(flow, mark->step->statement->line);
		walk(flow, false);
		mark->is_chosen = mark->is_wanted = was_reached(flow, mark);
	}
}

static bool has_several_places(const site_vec *statements, const struct site *first)
{
	vec_for_each(statement, statements)
		if (statement->line == first->line && statement->at.place != first->at.place)
			return true;
	return false;
}

static size_t add_chosen(const site_vec *statements, uint32_t line, struct arena *arena,
                         site_vec *sites)
{
	CLEANUP(flow_free) struct flow flow = { 0 };
	const struct site *any = statements->items;
	size_t before = sites->count;

	flow.steps = statement_flow(statements);
	vec_for_each(step, &flow.steps)
		vec_push(&flow.marks,
		         { .step = step,
		           .is_wanted = step->statement && step->statement->line == line });
	flow.entry = first_step_at(&flow.steps, any->body->instances.items[0].entry);
	if (has_statement_frontiers(any->at.image, any->body))
		choose_by_order(&flow);
	else
		choose_by_dominance(&flow);
	vec_for_each(mark, &flow.marks)
		if (mark->is_chosen)
			vec_push_in(arena, sites, *mark->step->statement);
	return sites->count - before;
}

void add_line_breakpoints(const site_vec *statements, uint32_t line, struct arena *arena,
                          site_vec *sites)
{
	vec_for_each(first, statements) {
		if (first->line != line)
			continue;
		/* add_chosen finds none if only a jump table leads to the line. */
		if (!first->body || !has_several_places(statements, first) ||
		    !add_chosen(statements, line, arena, sites))
			vec_push_in(arena, sites, *first);
		return;
	}
}
