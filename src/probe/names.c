#include "probe/names.h"

#include "base/text.h"
#include "probe/convention.h"
#include "probe/locate.h"
#include "probe/syscall.h"

struct names names_at(struct kernel *kernel, const struct site *site, place_t place, bool is_return,
                      struct arena *arena)
{
	struct names names = { .vantage = vantage_at(kernel, site, place, is_return, arena) };

	names.is_syscall = syscall_arguments(&names.vantage, &names.syscall_arguments);
	return names;
}

struct named_value names_value_of(const struct names *names,
                                  const struct visible_variable *variable)
{
	return (struct named_value){
		.name = variable->variable->name,
		.value = { .type = variable->type,
		           .parts = locate_variable(&names->vantage, variable) },
		.is_parameter = variable->variable->is_parameter,
		.variable = variable->variable,
	};
}

static struct problem find_result(const struct vantage *vantage, struct value *value)
{
	const struct site *site = vantage->site;

	if (!vantage->is_return)
		return mistake("$retval needs a return probe: add %return to the function");
	if (!vantage->function || !vantage->kernel->arch->is_supported)
		return gap("the result's type is not known without debug info");

	struct c_type type = { site->image, vantage->unit, vantage->function->result };
	if (c_type_bare(type)->kind == TYPE_VOID)
		return mistake(arena_printf(vantage->arena, "%s returns nothing", site->function));
	*value = (struct value){ .type = type, .parts = convention_result(vantage, type) };
	return gap(NULL);
}

struct problem names_find(const struct names *names, const char *name, struct value *value)
{
	const struct vantage *vantage = &names->vantage;
	struct visible_variable global;

	if (text_equal(name, RESULT_NAME))
		return find_result(vantage, value);
	vec_for_each(argument, &names->syscall_arguments) {
		if (text_equal(argument->name, name)) {
			*value = argument->value;
			return gap(NULL);
		}
	}
	vec_for_each(local, &vantage->locals) {
		if (text_equal(local->variable->name, name)) {
			*value = names_value_of(names, local).value;
			return gap(NULL);
		}
	}
	if (find_global(vantage->site, name, &global) ||
	    (names->with_module_statics && find_module_static(vantage->site, name, &global))) {
		*value = names_value_of(names, &global).value;
		return gap(NULL);
	}
	if (!vantage->function)
		return gap("there is no debug info for this function");

	struct problem problem =
		mistake(arena_printf(vantage->arena, "no variable '%s' is in scope", name));
	problem.lacks_variable = true;
	return problem;
}

named_value_vec names_locals(const struct names *names, bool parameters_only)
{
	struct arena *arena = names->vantage.arena;
	named_value_vec values = { 0 };

	vec_for_each(argument, &names->syscall_arguments)
		vec_push_in(arena, &values, *argument);
	vec_for_each(local, &names->vantage.locals)
		if (local->variable->is_parameter
		            ? !names->is_syscall
		            : !parameters_only && !local->variable->is_declaration &&
		                      !local->may_have_ended)
			vec_push_in(arena, &values, names_value_of(names, local));
	return values;
}
