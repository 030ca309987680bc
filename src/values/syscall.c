#include "values/syscall.h"

#include "base/str.h"
#include "target/debug.h"
#include "values/variable_location.h"

static struct prototype prototype_in(struct image *image, const struct body *body,
                                     uint32_t function)
{
	for (uint32_t i = 0; body && i < body->instances.count; i++)
		if (body->instances.items[i].function == function)
			return (struct prototype){ instance_scope(image, body, i), body->unit };
	return (struct prototype){ 0 };
}

/* Any copy of a function lists all of its parameters. The site's own body is already unpacked. */
static struct prototype find_prototype(const struct probe_context *context, const char *prefix,
                                       const char *call)
{
	struct image *image = context->site->at.image;
	const char *name = arena_printf(context->arena, "%s%s", prefix, call);
	function_hit_vec hits = target_functions(image->target, image, MATCH_EXACT, name);

	vec_for_each(hit, &hits) {
		struct prototype found = prototype_in(image, context->site->body, hit->row.id);
		u32_vec bodies = function_bodies(hit);

		for (size_t i = 0; !found.scope && i < bodies.count; i++)
			found = prototype_in(image, image_body(image, bodies.items[i]),
			                     hit->row.id);
		if (found.scope)
			return found;
	}

	prototype_vec folded = image_prototypes(image, name, context->arena);
	return folded.count == 1 ? folded.items[0] : (struct prototype){ 0 };
}

/* The wrapper's one parameter, which points at the registers that user space had. */
static struct operand saved_registers(const struct probe_context *context)
{
	const char *call = context->site->syscall;
	const struct arch *arch = context->kernel->arch;

	if (!context->is_return)
		return register_operand(context, arch->argument_registers[0]);
	if (!context->kernel->features.entry_args_on_return)
		return operand_missing(
			"this kernel's return probes cannot read a function's arguments");
	if (starts_with(call, "execve") || ends_with(call, "sigreturn"))
		return operand_missing("this system call replaces the registers that held it");
	return operand_named("$arg1");
}

static operand_vec wrapped_argument(const struct probe_context *context, size_t index)
{
	const struct arch *arch = context->kernel->arch;
	struct operand slot = operand_follow(saved_registers(context), false);

	operand_add(&slot,
	            arch_register_by_number(arch, arch->syscall_registers[index])->regs_offset);
	return one_part(slot, context->arena);
}

static operand_vec direct_argument(const struct probe_context *context, const char *name)
{
	vec_for_each(local, &context->locals)
		if (local->variable->is_parameter && streq(local->variable->name, name))
			return locate_variable(context, local);
	return one_part(operand_missing("optimized out"), context->arena);
}

static struct prototype source_prototype(const struct probe_context *context)
{
	const struct site *site = context->site;

	if (site->syscall) {
		struct prototype typed = find_prototype(context, "__do_sys_", site->syscall);

		return typed.scope ? typed : find_prototype(context, "__se_sys_", site->syscall);
	}
	if (!site->body)
		return (struct prototype){ 0 };

	uint32_t id = site->body->instances.items[site->instance].function;
	const char *function = image_function(site->at.image, id)->name;
	if (starts_with(function, "SyS_"))
		return find_prototype(context, "SYSC_", function + strlen("SyS_"));
	if (starts_with(function, "__se_sys_"))
		return find_prototype(context, "__do_sys_", function + strlen("__se_sys_"));
	return (struct prototype){ 0 };
}

bool syscall_arguments(const struct probe_context *context, named_value_vec *arguments)
{
	const struct arch *arch = context->kernel->arch;
	bool is_wrapped = context->site->syscall;
	struct prototype prototype = source_prototype(context);

	if (!arch->syscall_prefix)
		return false;
	/* SYSCALL_DEFINE0 puts the code in the wrapper, and calls its pt_regs `__unused`. */
	if (!prototype.scope)
		return is_wrapped && context->locals.count &&
		       streq(context->locals.items[0].variable->name, "__unused");

	vec_for_each(parameter, &prototype.scope->variables) {
		if (!parameter->is_parameter || streq(parameter->name, "__unused") ||
		    arguments->count == ARRAY_SIZE(arch->syscall_registers))
			break;

		struct value value = {
			.type = { context->site->at.image, prototype.unit, parameter->type },
			.parts = is_wrapped ? wrapped_argument(context, arguments->count)
			                    : direct_argument(context, parameter->name),
			.points_to_user = true,
		};
		vec_push_in(context->arena, arguments,
		            (struct named_value){ parameter->name, value, true, NULL });
	}
	return true;
}
