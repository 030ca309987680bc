#include "values/syscall.h"

#include "base/banner.h"
#include "base/str.h"
#include "query/btf_functions.h"
#include "target/debug.h"
#include "values/location.h"
#include "values/variable_location.h"

/* The function that takes a system call's arguments out of struct pt_regs. */
struct wrapper {
	const char *entry; /* sys_NAME or compat_sys_NAME; NULL if the site is in no wrapper */
	const uint16_t *argument_offsets;
	uint8_t argument_size;
	bool keeps_regs; /* a native one, probed by a name that is not the call's */
};

/* What follows `prefix` in the name of a wrapper, or NULL. */
static const char *wrapped_entry(const char *name, const char *prefix)
{
	if (!prefix || !starts_with(name, prefix) || strchr(name, '.'))
		return NULL;
	name += strlen(prefix);
	return starts_with(name, "sys_") || starts_with(name, "compat_sys_") ? name : NULL;
}

static bool takes_only_pt_regs(const struct probe_context *context)
{
	size_t count = 0;
	bool is_pt_regs = false;

	vec_for_each(local, &context->locals) {
		if (!local->variable->is_parameter)
			continue;
		count++;
		is_pt_regs = c_type_bare(local->type)->kind == TYPE_POINTER &&
		             streq(c_type_bare(c_type_target(local->type))->name, "pt_regs");
	}
	return count == 1 && is_pt_regs;
}

static struct wrapper wrapper_at(const struct probe_context *context)
{
	const struct arch *arch = context->arch;
	const struct site *site = context->site;
	struct wrapper own = { NULL, arch->syscall_argument_offsets, arch->pointer_size, false };

	if (release_version(site->at.image->identity.release) < arch->direct_wrappers_until &&
	    !takes_only_pt_regs(context))
		return own;
	if (site->syscall) {
		own.entry = arena_concat(context->arena, "sys_", site->syscall);
		return own;
	}
	if (!site_is_out_of_line(site))
		return own;
	for (const struct syscall_abi *abi = arch->syscalls.other_abis; abi && abi->prefix; abi++) {
		const char *entry = wrapped_entry(site_name(site), abi->prefix);

		if (entry)
			return (struct wrapper){ entry, abi->argument_offsets, abi->argument_size,
				                 false };
	}
	if (arch->has_unprefixed_wrappers && takes_only_pt_regs(context)) {
		own.entry = wrapped_entry(site->function, "");
		return own;
	}
	own.entry = wrapped_entry(site_name(site), arch->syscall_prefix);
	own.keeps_regs = own.entry && starts_with(own.entry, "sys_");
	return own;
}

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
	return folded.count == 1
	               ? folded.items[0]
	               : (struct prototype){ btf_syscall_prototype(image, name), NO_UNIT };
}

/* The wrapper's one parameter, which points at the registers that user space had. */
static struct operand saved_registers(const struct probe_context *context, const char *entry)
{
	uint16_t first = context->arch->convention->argument_registers[0];

	if (context->kind != PROBE_KRETPROBE)
		return register_operand(context, first);
	if (strstr(entry, "sys_execve") || ends_with(entry, "sigreturn"))
		return operand_unavailable("this system call replaces the registers that held it");
	return operand_of_register(CHAIN_ENTRY_REGISTER, first);
}

/* A parameter that is smaller than a register is in the low-order bytes of its saved copy. */
static operand_vec wrapped_argument(const struct probe_context *context,
                                    const struct wrapper *wrapper, size_t index, struct c_type type)
{
	const struct arch *arch = context->arch;
	struct operand slot = operand_follow(arch, saved_registers(context, wrapper->entry), false,
	                                     context->arena);
	struct bit_range saved = { wrapper->argument_offsets[index] * UINT64_C(8),
		                   arch->pointer_size * UINT64_C(8) };
	uint64_t size;

	if (c_type_size(type, &size) && size < arch->pointer_size)
		saved = low_order_bits(arch, saved, size * 8);
	chain_add(&slot.chain, (int64_t)(saved.offset / 8));
	return one_operand(slot, context->arena);
}

static operand_vec direct_argument(const struct probe_context *context, const char *name)
{
	vec_for_each(local, &context->locals)
		if (local->variable->is_parameter && streq(local->variable->name, name))
			return locate_variable(context, local);
	return one_operand(operand_unavailable("optimized out"), context->arena);
}

static struct prototype source_prototype(const struct probe_context *context, const char *entry)
{
	const struct site *site = context->site;

	if (entry) {
		struct prototype typed = find_prototype(context, "__do_", entry);

		return typed.scope ? typed : find_prototype(context, "__se_", entry);
	}
	if (!site->body)
		return (struct prototype){ 0 };

	const char *function = site_function(site)->name;
	if (starts_with(function, "SyS_"))
		return find_prototype(context, "SYSC_", function + strlen("SyS_"));
	if (starts_with(function, "__se_sys_"))
		return find_prototype(context, "__do_sys_", function + strlen("__se_sys_"));
	return (struct prototype){ 0 };
}

/* gcc calls it "long int". */
static bool is_long(struct c_type type)
{
	const struct type *bare = c_type_bare(type);

	return bare->kind == TYPE_INTEGER &&
	       (streq(bare->name, "long") || streq(bare->name, "long int"));
}

bool syscall_arguments(const struct probe_context *context, named_value_vec *arguments)
{
	const struct arch *arch = context->arch;
	struct wrapper wrapper = wrapper_at(context);
	struct prototype prototype = source_prototype(context, wrapper.entry);
	bool replaces_parameters = !wrapper.keeps_regs;

	if (!arch->convention)
		return false;
	/*
	 * SYSCALL_DEFINE0 puts the code in the wrapper, and calls its pt_regs `__unused`. BTF may
	 * have that name from the weak stub of any system call.
	 */
	if (!prototype.scope)
		return wrapper.entry && replaces_parameters && context->unit != NO_UNIT &&
		       context->locals.count &&
		       streq(context->locals.items[0].variable->name, "__unused");

	vec_for_each(parameter, &prototype.scope->variables) {
		if (!parameter->is_parameter || streq(parameter->name, "__unused") ||
		    arguments->count == ARRAY_SIZE(arch->syscall_argument_offsets))
			break;

		struct c_type type = { context->site->at.image, prototype.unit, parameter->type };
		struct value value =
			value_of(type, wrapper.entry ? wrapped_argument(context, &wrapper,
		                                                        arguments->count, type)
		                                     : direct_argument(context, parameter->name));

		value.points_to_user = true;
		if (wrapper.argument_size < arch->pointer_size) {
			/* __SC_COMPAT_CAST extends the sign of a `long`, and of nothing else. */
			value.extended_size = wrapper.argument_size;
			value.is_sign_extended = is_long(type);
		}
		vec_push_in(context->arena, arguments,
		            (struct named_value){ parameter->name, value, true, NULL });
	}
	return replaces_parameters;
}
