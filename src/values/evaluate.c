#include "values/evaluate.h"

#include "base/str.h"
#include "values/read_value.h"
#include "values/walk.h"

struct evaluation evaluate_value(const struct probe_context *context, struct value value,
                                 struct cast cast)
{
	struct evaluation result = { .type = value.type };

	result.problem = read_value(value, cast, context->arena, &result.read);
	if (result.problem.reason)
		return result;

	/* read_value follows a pointer, or an address in an integer, to a string or to elements. */
	const struct type *bare = c_type_bare(value.type);
	if ((read_is_string(&result.read) || result.read.count) && bare->kind != TYPE_ARRAY &&
	    !type_has_members(bare))
		result.pointee = c_type_with_id(value.type, VOID_TYPE);
	else if (result.read.in_memory)
		result.pointee = value.pointee;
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
                                  struct value *value);

/* A name that no variable has is left for value_walk, which takes it for an enum constant. */
static struct problem read_index(const struct names *names, struct step *step)
{
	struct arena *arena = names->context.arena;
	struct read *read = arena_new(arena, struct read);
	struct value index = { 0 };
	struct problem problem = follow_path(names, step->index_path, false, &index);

	if (problem.reason)
		return step->index_path->count == 1 ? NO_PROBLEM : problem;

	const struct type *bare = c_type_bare(index.type);
	if (bare->kind != TYPE_INTEGER && !type_is_enum(bare))
		return invalid("the index is not a number");
	problem = read_value(index, (struct cast){ 0 }, arena, read);
	if (problem.reason)
		problem.reason = arena_concat(arena, "its index: ", problem.reason);
	step->index_read = read;
	return problem;
}

/* Replaces `path` with a copy in which each variable index has its read. */
static struct problem read_indexes(const struct names *names, step_vec *path)
{
	const struct step *shared = path->items;
	struct problem problem = NO_PROBLEM;

	for (size_t i = 0; i < path->count && !problem.reason; i++) {
		if (!shared[i].index_path)
			continue;
		if (path->items == shared)
			path->items = arena_copy(names->context.arena, shared,
			                         path->count * sizeof(*shared));
		problem = read_index(names, &path->items[i]);
	}
	return problem;
}

static struct problem follow_path(const struct names *names, const step_vec *path, bool is_user,
                                  struct value *value)
{
	struct problem problem = names_find(names, path->items[0].name, value);
	step_vec steps = *path;

	if (!problem.reason)
		problem = read_indexes(names, &steps);
	if (problem.reason)
		return problem;
	value->points_to_user |= is_user;

	struct c_type scope = { names->context.site->at.image, names->context.unit, VOID_TYPE };
	return value_walk(value, &steps, scope, names->context.arena);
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
