#include "values/names.h"

#include "base/str.h"
#include "query/btf_functions.h"
#include "values/convention.h"
#include "values/syscall.h"
#include "values/variable_location.h"

struct names names_at(const struct site *site, place_t place, enum probe_kind kind,
                      struct arena *arena)
{
	struct names names = { .context = probe_context_at(site, place, kind, arena) };

	names.is_syscall = syscall_arguments(&names.context, &names.syscall_arguments);
	return names;
}

struct named_value names_value_of(const struct names *names,
                                  const struct visible_variable *variable)
{
	return (struct named_value){
		.name = variable->variable->name,
		.value = value_of(variable->type, locate_variable(&names->context, variable)),
		.is_parameter = variable->variable->is_parameter,
		.variable = variable->variable,
	};
}

const char *why_no_variables(const struct probe_context *context)
{
	return site_btf_prototype(context->site).why_not
	               ?: "there is no debug info for this function";
}

static struct problem find_result(const struct probe_context *context, struct value *value)
{
	const struct site *site = context->site;

	if (context->kind != PROBE_KRETPROBE)
		return invalid("$retval needs a return probe: add %return to the function");
	if (!context->function || !context->arch->convention)
		return unavailable("the result's type is not known without debug info");

	struct c_type type = { site->at.image, context->unit, context->function->result };
	if (c_type_bare(type)->kind == TYPE_VOID)
		return invalid(arena_printf(context->arena, "%s returns nothing", site->function));
	*value = value_of(type, convention_result(context, type));
	return NO_PROBLEM;
}

/* In the source it is a macro, which the debug info does not have. */
static struct value current_task(const struct probe_context *context)
{
	struct c_type scope = { context->site->at.image, context->unit, VOID_TYPE };
	struct c_type type = c_type_pointer_to(c_type_of_struct(scope, "task_struct"));

	return value_of(type, one_operand(operand_of_register(CHAIN_CURRENT, 0), context->arena));
}

struct problem names_find(const struct names *names, const char *name, struct value *value)
{
	const struct probe_context *context = &names->context;
	struct visible_variable global;

	if (streq(name, RETVAL_NAME))
		return find_result(context, value);
	vec_for_each(argument, &names->syscall_arguments) {
		if (streq(argument->name, name)) {
			*value = argument->value;
			return NO_PROBLEM;
		}
	}
	vec_for_each(local, &context->locals) {
		if (streq(local->variable->name, name)) {
			*value = names_value_of(names, local).value;
			return NO_PROBLEM;
		}
	}
	if (find_global(context->site, name, &global) ||
	    (names->with_module_statics && find_module_static(context->site, name, &global))) {
		*value = names_value_of(names, &global).value;
		return NO_PROBLEM;
	}
	if (streq(name, "current")) {
		*value = current_task(context);
		return NO_PROBLEM;
	}
	if (!context->function)
		return unavailable(why_no_variables(context));
	if (context->unit == NO_UNIT)
		return unavailable(arena_printf(
			context->arena,
			"it is not a parameter, and other variables need DWARF, which is in %s",
			image_debug_package(context->site->at.image)));
	return (struct problem){ .reason = arena_printf(context->arena,
		                                        "no variable '%s' is in scope", name),
		                 .kind = PROBLEM_NO_VARIABLE };
}

named_value_vec names_locals(const struct names *names, bool parameters_only)
{
	struct arena *arena = names->context.arena;
	named_value_vec values = { 0 };

	if (names->is_syscall)
		vec_for_each(argument, &names->syscall_arguments)
			vec_push_in(arena, &values, *argument);
	vec_for_each(local, &names->context.locals)
		if (local->variable->is_parameter
		            ? !names->is_syscall
		            : !parameters_only && !local->variable->is_declaration &&
		                      !local->may_have_ended)
			vec_push_in(arena, &values, names_value_of(names, local));
	return values;
}
