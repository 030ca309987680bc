#include "values/names.h"

#include "base/str.h"
#include "values/convention.h"
#include "values/syscall.h"
#include "values/variable_location.h"

struct names names_at(struct kernel *kernel, const struct site *site, place_t place, bool is_return,
                      struct arena *arena)
{
	struct names names = { .context = probe_context_at(kernel, site, place, is_return, arena) };

	names.is_syscall = syscall_arguments(&names.context, &names.syscall_arguments);
	return names;
}

struct named_value names_value_of(const struct names *names,
                                  const struct visible_variable *variable)
{
	return (struct named_value){
		.name = variable->variable->name,
		.value = { .type = variable->type,
		           .parts = locate_variable(&names->context, variable) },
		.is_parameter = variable->variable->is_parameter,
		.variable = variable->variable,
	};
}

static struct problem find_result(const struct probe_context *context, struct value *value)
{
	const struct site *site = context->site;

	if (!context->is_return)
		return mistake("$retval needs a return probe: add %return to the function");
	if (!context->function || !arch_has_registers(context->kernel->arch))
		return gap("the result's type is not known without debug info");

	struct c_type type = { site->at.image, context->unit, context->function->result };
	if (c_type_bare(type)->kind == TYPE_VOID)
		return mistake(arena_printf(context->arena, "%s returns nothing", site->function));
	*value = (struct value){ .type = type, .parts = convention_result(context, type) };
	return gap(NULL);
}

struct problem names_find(const struct names *names, const char *name, struct value *value)
{
	const struct probe_context *context = &names->context;
	struct visible_variable global;

	if (streq(name, RESULT_NAME))
		return find_result(context, value);
	vec_for_each(argument, &names->syscall_arguments) {
		if (streq(argument->name, name)) {
			*value = argument->value;
			return gap(NULL);
		}
	}
	vec_for_each(local, &context->locals) {
		if (streq(local->variable->name, name)) {
			*value = names_value_of(names, local).value;
			return gap(NULL);
		}
	}
	if (find_global(context->site, name, &global) ||
	    (names->with_module_statics && find_module_static(context->site, name, &global))) {
		*value = names_value_of(names, &global).value;
		return gap(NULL);
	}
	if (!context->function)
		return gap("there is no debug info for this function");

	struct problem problem =
		mistake(arena_printf(context->arena, "no variable '%s' is in scope", name));
	problem.lacks_variable = true;
	return problem;
}

named_value_vec names_locals(const struct names *names, bool parameters_only)
{
	struct arena *arena = names->context.arena;
	named_value_vec values = { 0 };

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
