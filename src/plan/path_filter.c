#include "plan/path_filter.h"

#include "base/str.h"

static bool has_field(const struct planned_spec *planned, const char *name)
{
	vec_for_each(site, &planned->sites)
		vec_for_each(argument, &site->arguments)
			if (streq(argument->name, name))
				return true;
	return false;
}

static bool reads_field_of(const struct filter_spec *filter, const struct planned_spec *planned)
{
	if (!filter)
		return false;
	return filter->field ? has_field(planned, filter->field)
	                     : reads_field_of(filter->left, planned) ||
	                               reads_field_of(filter->right, planned);
}

/* A task keeps these throughout a call, but it may change its CPU. */
static bool reads_only_task(const struct filter_spec *filter)
{
	if (!filter)
		return true;
	if (!filter->field)
		return reads_only_task(filter->left) && reads_only_task(filter->right);

	const char *name =
		filter->field + (starts_with(filter->field, "common_") ? strlen("common_") : 0);
	return streq(name, "pid") || streq(name, "comm");
}

static bool is_tested_by(const struct filter_spec *filter, enum path_role role,
                         const struct planned_spec *planned)
{
	if (reads_field_of(filter, &planned[PATH_RETURN]))
		return role == PATH_RETURN;
	return role == PATH_ENTRY ||
	       (reads_only_task(filter) && !reads_field_of(filter, &planned[PATH_ENTRY]));
}

struct error *check_path_filter(const struct filter_spec *filter,
                                const struct planned_spec *planned)
{
	if (filter && !filter->field && filter->op == FILTER_AND)
		return check_path_filter(filter->left, planned)
		               ?: check_path_filter(filter->right, planned);
	if (reads_field_of(filter, &planned[PATH_ENTRY]) &&
	    reads_field_of(filter, &planned[PATH_RETURN]))
		return error_hint(
			error_new("filter: no probe of a path sees both the entry and the return"),
			"join tests of their fields with && alone");
	return NULL;
}

const struct filter_spec *path_filter(const struct filter_spec *filter, enum path_role role,
                                      const struct planned_spec *planned, struct arena *arena)
{
	if (!filter || filter->field || filter->op != FILTER_AND)
		return filter && is_tested_by(filter, role, planned) ? filter : NULL;

	struct filter_spec both = { .op = FILTER_AND,
		                    .left = path_filter(filter->left, role, planned, arena),
		                    .right = path_filter(filter->right, role, planned, arena) };
	if (both.left && both.right)
		return arena_copy(arena, &both, sizeof(both));
	return both.left ?: both.right;
}
