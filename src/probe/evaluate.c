#include "probe/evaluate.h"

#include "base/text.h"
#include "kernel/fetch.h"
#include "kernel/verdict.h"
#include "probe/reading.h"

static struct problem settle(struct argument *argument, struct problem problem)
{
	if (problem.reason)
		*argument = (struct argument){ .name = argument->name,
			                       .unavailable = problem.reason,
			                       .c_type = argument->c_type };
	return problem;
}

/* kprobe_on_func_entry, which is also what a return probe has to pass. */
static bool is_kernel_entry(const struct vantage *vantage)
{
	struct probe_point point = { vantage->site->image, vantage->place, true, AT_BOOT_TIME };

	return (vantage->site->is_entry && !site_is_inlined(vantage->site) &&
	        vantage->place == vantage->site->place) ||
	       kernel_verdict(vantage->kernel, point).refusal == ACCEPTED;
}

/* NULL if the kernel accepts it. */
static const char *why_refused(const struct vantage *vantage, const struct argument *argument)
{
	struct fetch_context context = { .kernel = vantage->kernel,
		                         .is_return = vantage->is_return,
		                         .is_entry = strstr(argument->fetch, "$arg") &&
		                                     is_kernel_entry(vantage) };
	const char *text = argument->type ? arena_printf(vantage->arena, "%s:%s", argument->fetch,
	                                                 argument->type)
	                                  : argument->fetch;
	const char *why = NULL;

	if (strlen(text) > MAX_ARGUMENT_TEXT)
		return "its fetch is longer than the kernel's 63 characters";
	return kernel_check_fetch(context, text, &why) == ACCEPTED ? NULL : why;
}

struct problem evaluate_value(const struct vantage *vantage, struct value value, struct cast cast,
                              struct argument *argument)
{
	struct problem problem =
		value_read(&vantage->kernel->features, value, cast, vantage->arena, argument);

	argument->c_type = c_type_declaration(value.type, "", vantage->arena);
	return settle(argument, problem.reason ? problem : gap(why_refused(vantage, argument)));
}

static struct problem evaluate_raw(const struct vantage *vantage, const char *fetch,
                                   const char *type, struct argument *argument)
{
	argument->fetch = fetch;
	argument->type = argument->field_type = type;

	const char *why = why_refused(vantage, argument);
	return settle(argument, why ? mistake(why) : gap(NULL));
}

/* Without debug info a plain $retval is still the kernel's own word for a register. */
static bool is_untyped_result(const struct vantage *vantage, const struct argument_spec *spec)
{
	const step_vec *path = &spec->paths.items[0];

	return vantage->is_return && (!vantage->function || !vantage->kernel->arch->is_supported) &&
	       path->count == 1 && text_equal(path->items[0].name, RESULT_NAME);
}

static struct problem evaluate_untyped_result(const struct vantage *vantage, struct cast cast,
                                              struct argument *argument)
{
	bool is_indirect = cast.kind == CAST_STRING || cast.count;
	const char *type = cast.text;

	if (cast.kind == CAST_NUMBER && !cast.bits)
		type = arena_printf(vantage->arena, "%s%u", type,
		                    vantage->kernel->arch->pointer_size * 8);
	if (cast.count)
		type = arena_printf(vantage->arena, "%s[%u]", type, cast.count);
	return evaluate_raw(vantage, is_indirect ? "+0(" RESULT_NAME ")" : RESULT_NAME, type,
	                    argument);
}

static struct problem follow_path(const struct names *names, const struct argument_spec *spec,
                                  const step_vec *path, struct value *value)
{
	struct problem problem = names_find(names, path->items[0].name, value);

	if (problem.reason)
		return problem;
	value->points_to_user |= spec->is_user;
	return value_walk(value, path, names->vantage.arena);
}

struct problem evaluate_spec(const struct names *names, const struct argument_spec *spec,
                             struct argument *argument)
{
	const struct vantage *vantage = &names->vantage;
	struct problem first = { 0 };

	if (spec->kind == ARGUMENT_RAW)
		return evaluate_raw(vantage, spec->raw_fetch, spec->raw_type, argument);
	if (is_untyped_result(vantage, spec))
		return evaluate_untyped_result(vantage, spec->cast, argument);

	/* The first alternative that the source has is the one, whether or not it can be read. */
	vec_for_each(path, &spec->paths) {
		struct value value = { 0 };
		struct problem problem = follow_path(names, spec, path, &value);

		if (!problem.reason)
			return evaluate_value(vantage, value, spec->cast, argument);
		if (!problem.is_mistake)
			return settle(argument, problem);
		if (!first.reason || first.lacks_variable > problem.lacks_variable)
			first = problem;
	}
	return settle(argument, first);
}
