#include "plan/action_spec.h"

#include "values/scanner.h"

static struct error *parse_action(struct scanner *in, struct action_spec *action)
{
	skip_inner_blanks(in);

	struct scanner start = *in;
	const char *name = accept_identifier(in) ?: "";

	if (streq(name, "stack")) {
		action->kind = ACTION_STACK;
		return NULL;
	}
	if (!streq(name, "hist") || !accept(in, "("))
		return expected(&start, "'stack' or 'hist(FIELD)'");
	action->kind = ACTION_HISTOGRAM;
	action->field = accept_identifier(in);
	if (!action->field)
		return expected(in, "a field's name");
	return accept(in, ")") ? NULL : expected(in, "')'");
}

struct error *actions_parse(const char **text, struct arena *arena, action_spec_vec *actions)
{
	/* At a depth, the scanner skips blanks. */
	struct scanner in = { .next = *text, .arena = arena, .depth = 1 };

	do {
		struct action_spec action = { 0 };

		TRY(error_wrap(parse_action(&in, &action), "do"));
		vec_for_each(known, actions)
			if (known->kind == action.kind &&
			    (!action.field || streq(known->field, action.field)))
				return error_new("an action is given twice");
		vec_push_in(arena, actions, action);
	} while (accept(&in, ","));
	*text = in.next;
	return NULL;
}
