#include "values/evaluate.h"

#include "base/str.h"
#include "kernel/fetch.h"
#include "kernel/verdict.h"
#include "values/reading.h"

static struct problem settle(struct argument *argument, struct problem problem)
{
	if (problem.reason)
		*argument = (struct argument){ .name = argument->name,
			                       .unavailable = problem.reason,
			                       .c_type = argument->c_type };
	return problem;
}

/* kprobe_on_func_entry, which is also what a return probe has to pass. */
static bool is_kernel_entry(const struct probe_context *context)
{
	struct probe_point point = { { context->site->at.image, context->place },
		                     PROBE_KRETPROBE,
		                     AT_BOOT_TIME };

	return (context->site->is_entry && !site_is_inlined(context->site) &&
	        context->place == context->site->at.place) ||
	       kernel_verdict(context->kernel, point).refusal == ACCEPTED;
}

/* NULL if the kernel accepts it. */
static const char *why_refused(const struct probe_context *context, const struct argument *argument)
{
	struct fetch_context fetch = { .kernel = context->kernel,
		                       .is_return = context->is_return,
		                       .is_entry = strstr(argument->fetch, "$arg") &&
		                                   is_kernel_entry(context) };
	const char *text = argument->type ? arena_printf(context->arena, "%s:%s", argument->fetch,
	                                                 argument->type)
	                                  : argument->fetch;
	const char *why = NULL;

	if (strlen(text) > MAX_ARGUMENT_TEXT)
		return "its fetch is longer than the kernel's 63 characters";
	return kernel_check_fetch(fetch, text, &why) == ACCEPTED ? NULL : why;
}

struct problem evaluate_value(const struct probe_context *context, struct value value,
                              struct cast cast, struct argument *argument)
{
	struct problem problem =
		value_read(&context->kernel->features, value, cast, context->arena, argument);

	argument->c_type = c_type_declaration(value.type, "", context->arena);
	return settle(argument, problem.reason ? problem : gap(why_refused(context, argument)));
}

static struct problem evaluate_raw(const struct probe_context *context, const char *fetch,
                                   const char *type, struct argument *argument)
{
	argument->fetch = fetch;
	argument->type = argument->field_type = type;

	const char *why = why_refused(context, argument);
	return settle(argument, why ? mistake(why) : gap(NULL));
}

/* Without debug info a plain $retval is still the kernel's own word for a register. */
static bool is_untyped_result(const struct probe_context *context, const struct argument_spec *spec)
{
	const step_vec *path = &spec->paths.items[0];

	return context->is_return &&
	       (!context->function || !arch_has_registers(context->kernel->arch)) &&
	       path->count == 1 && streq(path->items[0].name, RESULT_NAME);
}

static struct problem evaluate_untyped_result(const struct probe_context *context, struct cast cast,
                                              struct argument *argument)
{
	bool is_indirect = cast.kind == CAST_STRING || cast.count;
	const char *type = cast.text;

	if (cast.kind == CAST_NUMBER && !cast.bits)
		type = arena_printf(context->arena, "%s%u", type,
		                    context->kernel->arch->pointer_size * 8);
	if (cast.count)
		type = arena_printf(context->arena, "%s[%u]", type, cast.count);
	return evaluate_raw(context, is_indirect ? "+0(" RESULT_NAME ")" : RESULT_NAME, type,
	                    argument);
}

static struct problem follow_path(const struct names *names, const struct argument_spec *spec,
                                  const step_vec *path, struct value *value)
{
	struct problem problem = names_find(names, path->items[0].name, value);

	if (problem.reason)
		return problem;
	value->points_to_user |= spec->is_user;
	return value_walk(value, path, names->context.arena);
}

struct problem evaluate_spec(const struct names *names, const struct argument_spec *spec,
                             struct argument *argument)
{
	const struct probe_context *context = &names->context;
	struct problem first = { 0 };

	if (spec->kind == ARGUMENT_RAW)
		return evaluate_raw(context, spec->raw_fetch, spec->raw_type, argument);
	if (is_untyped_result(context, spec))
		return evaluate_untyped_result(context, spec->cast, argument);

	/* The first alternative that the source has is the one, whether or not it can be read. */
	vec_for_each(path, &spec->paths) {
		struct value value = { 0 };
		struct problem problem = follow_path(names, spec, path, &value);

		if (!problem.reason)
			return evaluate_value(context, value, spec->cast, argument);
		if (!problem.is_mistake)
			return settle(argument, problem);
		if (!first.reason || first.lacks_variable > problem.lacks_variable)
			first = problem;
	}
	return settle(argument, first);
}
