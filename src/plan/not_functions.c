#include "plan/not_functions.h"

#include "base/str.h"
#include "kernel/tracepoint.h"
#include "query/locate.h"
#include "query/symbolize.h"

#define GROUP_PREFIX "str__"
#define GROUP_SUFFIX "__trace_system_name"

static const char *tracepoint_group(struct kernel *kernel, const char *event)
{
	struct target *target = kernel->target;
	struct arena *arena = target_arena(target);
	symbol_hit_vec tracepoints = target_symbols(target, NULL, MATCH_EXACT,
	                                            arena_concat(arena, "__tracepoint_", event));

	if (!tracepoints.count)
		return kernel_has_static_event(kernel, "syscalls", event) ? "syscalls" : NULL;

	symbol_hit_vec groups = target_symbols(target, tracepoints.items[0].image, MATCH_GLOB,
	                                       GROUP_PREFIX "*" GROUP_SUFFIX);
	vec_for_each(hit, &groups) {
		const char *name = hit->symbol.name + strlen(GROUP_PREFIX);
		const char *group = arena_strndup(arena, name, strlen(name) - strlen(GROUP_SUFFIX));

		if (kernel_has_static_event(kernel, group, event))
			return group;
	}
	return NULL;
}

static const char *tracepoint_hint(struct kernel *kernel, const char *name)
{
	const char *group = tracepoint_group(kernel, name);

	if (!group)
		return NULL;
	return arena_printf(target_arena(kernel->target),
	                    "it is the tracepoint %s:%s, which needs no probe: enable events/%s/%s",
	                    group, name, group, name);
}

/* It is not probed, as an address of a running kernel can look like another's link-time one. */
static const char *address_hint(struct target *target, const char *name)
{
	struct arena *arena = target_arena(target);
	AUTO_VEC image_place_vec places = { 0 };
	struct symbol_ref ref;

	if (!symbol_ref_parse(name, arena, &ref) || ref.symbol)
		return NULL;

	CLEANUP(error_free_p)
	struct error *error = locate_symbol_ref(target, &(struct suggester){ 0 }, &ref, &places);
	if (error)
		return "a spec takes no address, as KASLR moves them: write SYM+OFF";

	struct image_place at = places.items[0];
	struct symbol_offset shown = symbol_offset_at(at.image, at.place);
	return arena_printf(arena, "as a link-time address, it is the spec '%s%s%s+%#x/%#x'",
	                    is_module(at.image) ? at.image->identity.name : "",
	                    is_module(at.image) ? ":" : "", shown.symbol, shown.offset, shown.size);
}

static const char *bpftrace_hint(const struct spec *spec, struct arena *arena)
{
	const char *name = spec->functions.items[0];

	if (streq(spec->module, "kprobe") || streq(spec->module, "k"))
		return arena_printf(arena, "a kprobe is the spec '%s'", name);
	if (streq(spec->module, "kretprobe") || streq(spec->module, "kr"))
		return arena_printf(arena, "a kretprobe is the spec '%s%%return'", name);
	return NULL;
}

const char *not_a_function_hint(struct kernel *kernel, const struct spec *spec)
{
	struct target *target = kernel->target;

	if (spec->functions.count != 1 || is_glob(spec->functions.items[0]))
		return NULL;

	const char *name = spec->functions.items[0];
	const char *hint = spec->module ? bpftrace_hint(spec, target_arena(target)) : NULL;
	if (hint || target_functions(target, NULL, MATCH_EXACT, name).count)
		return hint;
	return address_hint(target, name) ?: tracepoint_hint(kernel, name);
}
