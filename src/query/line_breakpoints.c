#include "query/line_breakpoints.h"

#include "query/statements.h"
#include "target/jumps.h"

#define NO_STEP SIZE_MAX

/* What can happen at a place, in the order that it does. */
struct step {
	place_t place;
	enum {
		STEP_MARK,
		STEP_BRANCH,
		STEP_JUMP
	} kind;
	const struct site *statement; /* a mark's */
	place_t target;               /* a branch's or jump's; NOWHERE leaves the function */
	bool is_wanted;               /* a mark of the line that is asked for */
	bool follows_other_line;
	bool follows_same_line;
	bool is_covered; /* a chosen mark comes before it in its pass */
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
 * Goes every way from the pending steps, and lists in `reached` the wanted marks that come first.
 * Marks of other lines end a way if `stop_at_other_lines`.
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
			if (step->kind != STEP_MARK)
				vec_push(&flow->pending, first_step_at(flow, step->target));
			if (step->is_wanted || step->kind == STEP_JUMP ||
			    (step->kind == STEP_MARK && stop_at_other_lines))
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
		if (step->kind == STEP_MARK && !step->is_wanted)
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

/* Chooses a mark, and covers all that can follow it before another line begins. */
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
 * Where marks keep the source's order, a pass begins where another line's mark was the last. A
 * mark that also follows its own line is mostly the tail of a macro, which has slid onto the
 * instruction where paths meet: it is taken only if no other begins that pass.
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

/* Such a branch, if it comes after the line, is the test of a loop that was unrolled. */
static void start_at_branches_above(struct flow *flow, uint32_t line)
{
	bool is_above = false;

	for (size_t i = 0; i < flow->steps.count; i++) {
		const struct step *step = &flow->steps.items[i];

		if (step->kind == STEP_MARK)
			is_above = step->statement->line < line;
		else if (step->kind == STEP_BRANCH && is_above)
			vec_push(&flow->pending, i);
	}
}

/*
 * Where lines are interleaved, a mark is needed only if it can be reached without passing another:
 * from the entry, from itself, or from a branch that the source has above it.
 */
static void choose_by_dominance(struct flow *flow)
{
	for (size_t i = flow->steps.count; i--;) {
		struct step *step = &flow->steps.items[i];

		if (!step->is_wanted)
			continue;
		vec_push(&flow->pending, flow->entry);
		start_after(flow, step);
		start_at_branches_above(flow, step->statement->line);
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
		                        .kind = STEP_MARK,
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

void add_pass_starts(const site_vec *statements, uint32_t line, struct arena *arena,
                     site_vec *sites)
{
	vec_for_each(first, statements) {
		if (first->line != line)
			continue;
		/* None is chosen if only jumps through a table lead to the line. */
		if (!first->body || !has_several_places(statements, first) ||
		    !add_chosen(statements, line, arena, sites))
			vec_push_in(arena, sites, *first);
		return;
	}
}
