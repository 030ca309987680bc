#include "values/evaluate.h"

#include "base/str.h"
#include "values/read_value.h"

struct evaluation evaluate_value(const struct probe_context *context, struct value value,
                                 struct cast cast)
{
	struct evaluation result = { .type = value.type };

	result.problem = read_value(value, cast, context->arena, &result.read);
	return result;
}

static bool is_plain_retval(const step_vec *path)
{
	return path->count == 1 && streq(path->items[0].name, RETVAL_NAME);
}

/* Without debug info, a plain $retval still names a register. */
static bool is_untyped_retval(const struct probe_context *context, const step_vec *path)
{
	return context->kind == PROBE_KRETPROBE &&
	       (!context->function || !context->arch->convention) && is_plain_retval(path);
}

static struct problem follow_path(const struct names *names, const step_vec *path, bool is_user,
                                  struct value *value)
{
	struct problem problem = names_find(names, path->items[0].name, value);

	if (problem.reason)
		return problem;
	value->points_to_user |= is_user;

	struct c_type scope = { names->context.site->at.image, names->context.unit, VOID_TYPE };
	return value_walk(value, path, scope, names->context.arena);
}

struct evaluation evaluate_argument(const struct names *names, const struct expression *expression)
{
	const struct probe_context *context = &names->context;
	struct problem error = NO_PROBLEM;

	if (is_untyped_retval(context, &expression->paths.items[0]))
		return (struct evaluation){ .read = read_untyped_retval(context->arch,
			                                                expression->cast) };

	/* The first alternative that the source has is the one, whether or not it can be read. */
	vec_for_each(path, &expression->paths) {
		struct value value = { 0 };
		struct problem problem = follow_path(names, path, expression->is_user, &value);

		if (!problem.reason) {
			struct evaluation result = evaluate_value(context, value, expression->cast);

			result.is_result = is_plain_retval(path);
			return result;
		}
		if (!is_user_error(problem))
			return (struct evaluation){ .problem = problem };
		error = more_telling_error(error, problem);
	}
	return (struct evaluation){ .problem = error };
}
