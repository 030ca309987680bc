#include "query/line_breakpoints.h"

#include "query/statements.h"
#include "target/jumps.h"

#define NO_STEP SIZE_MAX

/* A node of the control flow. At one place, the kinds occur in the order of this enum. */
struct step {
	place_t place;
	enum {
		STEP_STATEMENT,
		STEP_BRANCH,
		STEP_JUMP
	} kind;
	const struct site *statement; /* for STEP_STATEMENT */
	place_t target;               /* of a branch or jump; NOWHERE if it leaves the function */
	bool is_wanted;               /* a statement of the line that is asked for */
	bool follows_other_line;
	bool follows_same_line;
	bool is_covered; /* a chosen statement precedes it in the same execution of the line */
	bool is_chosen;
	unsigned visit;
};

struct flow {
	VEC(struct step) steps;
	VEC(size_t) pending;
	VEC(struct step *) reached;
	unsigned visit;
	size_t entry;
};

static void flow_free(struct flow *flow)
{
	vec_free(&flow->steps);
	vec_free(&flow->pending);
	vec_free(&flow->reached);
}

static int compare_steps(const void *a, const void *b)
{
	const struct step *x = a, *y = b;

	return COMPARE(x->place, y->place)                                 ?:
	       COMPARE(x->kind, y->kind)                                   ?:
	       COMPARE((uintptr_t)x->statement, (uintptr_t)y->statement) ?:
	                                                                     COMPARE(x->target, y->target);
}

static size_t first_step_at(const struct flow *flow, place_t place)
{
	return place == NOWHERE ? NO_STEP : vec_upper_bound(&flow->steps, place, place - 1);
}

static void add_jumps(struct flow *flow, const struct site *site)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	const struct instance *whole = site->body->instances.items;

	for (uint32_t i = 0; i < whole->range_count; i++) {
		struct range range = whole->ranges[i];
		jump_vec jumps = image_jumps_in(site->at.image, range, &scratch);

		vec_for_each(jump, &jumps) {
			bool stays = ranges_hold(whole->ranges, whole->range_count, jump->target);

			vec_push(&flow->steps,
			         { .place = jump->place,
			           .kind = jump->falls_through ? STEP_BRANCH : STEP_JUMP,
			           .target = stays ? jump->target : NOWHERE });
		}
		if (range.start < range.end)
			vec_push(&flow->steps, { .place = range.end - 1, .kind = STEP_JUMP });
	}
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
		for (size_t i = flow->pending.items[--flow->pending.count]; i < flow->steps.count;
		     i++) {
			struct step *step = &flow->steps.items[i];

			if (step->visit == flow->visit)
				break;
			step->visit = flow->visit;
			if (step->is_wanted)
				vec_push(&flow->reached, step);
			if (step->kind != STEP_STATEMENT)
				vec_push(&flow->pending, first_step_at(flow, step->target));
			if (step->is_wanted || step->kind == STEP_JUMP ||
			    (step->kind == STEP_STATEMENT && stop_at_other_lines))
				break;
		}
	}
}

static void start_after(struct flow *flow, const struct step *step)
{
	vec_push(&flow->pending, (size_t)(step - flow->steps.items) + 1);
}

static void find_predecessors(struct flow *flow)
{
	vec_push(&flow->pending, flow->entry);
	vec_for_each(step, &flow->steps)
		if (step->kind == STEP_STATEMENT && !step->is_wanted)
			start_after(flow, step);
	walk(flow, true);
	vec_for_each(reached, &flow->reached)
		(*reached)->follows_other_line = true;

	vec_for_each(step, &flow->steps) {
		if (!step->is_wanted)
			continue;
		start_after(flow, step);
		walk(flow, true);
		vec_for_each(reached, &flow->reached)
			(*reached)->follows_same_line |= *reached != step;
	}
}

/* Chooses a statement, and covers all that can follow it before another line begins. */
static void choose(struct flow *flow, struct step *chosen)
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
	vec_for_each(step, &flow->steps)
		if (step->follows_other_line && !step->follows_same_line)
			choose(flow, step);
	vec_for_each(step, &flow->steps)
		if (step->follows_other_line && !step->is_covered)
			choose(flow, step);
}

static bool was_reached(const struct flow *flow, const struct step *step)
{
	return step->visit == flow->visit;
}

/* A branch of an earlier line that runs after this line is the test of an unrolled loop. */
static void start_at_earlier_branches(struct flow *flow, uint32_t line)
{
	bool is_earlier = false;

	for (size_t i = 0; i < flow->steps.count; i++) {
		const struct step *step = &flow->steps.items[i];

		if (step->kind == STEP_STATEMENT)
			is_earlier = step->statement->line < line;
		else if (step->kind == STEP_BRANCH && is_earlier)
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
	for (size_t i = flow->steps.count; i--;) {
		struct step *step = &flow->steps.items[i];

		if (!step->is_wanted)
			continue;
		vec_push(&flow->pending, flow->entry);
		start_after(flow, step);
		start_at_earlier_branches(flow, step->statement->line);
		walk(flow, false);
		step->is_chosen = step->is_wanted = was_reached(flow, step);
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

	vec_for_each(statement, statements)
		vec_push(&flow.steps, { .place = statement->at.place,
		                        .kind = STEP_STATEMENT,
		                        .statement = statement,
		                        .is_wanted = statement->line == line });
	add_jumps(&flow, any);
	vec_sort(&flow.steps, compare_steps);
	flow.entry = first_step_at(&flow, any->body->instances.items[0].entry);
	if (has_statement_frontiers(any->at.image, any->body))
		choose_by_order(&flow);
	else
		choose_by_dominance(&flow);
	vec_for_each(step, &flow.steps)
		if (step->is_chosen)
			vec_push_in(arena, sites, *step->statement);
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
