/* Finds trace events by the symbols that TRACE_EVENT names after each event and its group. */
#include "kernel/tracepoint.h"

#include "base/file_name.h"
#include "base/str.h"
#include "query/site.h"
#include "target/debug.h"

static symbol_hit_vec find(struct kernel *kernel, struct image *only, const char *prefix,
                           const char *name)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	return target_symbols(kernel->target, only, MATCH_EXACT,
	                      arena_concat(&arena, prefix, name));
}

/* TRACE_SYSTEM_STRING, in which TRACE_SYSTEM_VAR spells '-' as '_'. */
static char *group_symbol(const char *group, struct arena *arena)
{
	return dashes_to_underscores(arena_concat(arena, "str__", group, "__trace_system_name"));
}

static bool unit_defines(struct image *image, uint32_t unit, const char *name)
{
	variable_vec globals = image_globals(image, unit);

	vec_for_each(global, &globals)
		if (streq(global->name, name))
			return true;
	return false;
}

/*
 * The unit that defines a tracepoint also defines its group's name. If it defines several, the
 * right one is named after the header that declares the tracepoint. Without DWARF, any group of the
 * image is assumed to match.
 */
static bool is_in_group(struct kernel *kernel, struct image *image, const char *group,
                        const char *event)
{
	symbol_hit_vec iterators = find(kernel, image, "__traceiter_", event);
	const struct body *body =
		iterators.count ? body_starting_at(image, iterators.items[0].symbol.place) : NULL;

	if (!body)
		return true;

	const struct function *iterator = instance_function(image, body, 0);
	CLEANUP(arena_free) struct arena arena = { 0 };
	char *header =
		arena_strdup(&arena, last_component(image_file(image, iterator->file)->path));
	*strchrnul(header, '.') = '\0';

	const char *own_group = group_symbol(header, &arena);
	return unit_defines(image, body->unit, own_group) ? streq(own_group, group)
	                                                  : unit_defines(image, body->unit, group);
}

/* SYSCALL_METADATA calls sys_enter_read's event __event_enter__read. */
static bool is_syscall_event(struct kernel *kernel, const char *event)
{
	if (starts_with(event, "sys_enter_"))
		return find(kernel, NULL, "__event_enter__", event + strlen("sys_enter_")).count;
	return starts_with(event, "sys_exit_") &&
	       find(kernel, NULL, "__event_exit__", event + strlen("sys_exit_")).count;
}

bool kernel_has_static_event(struct kernel *kernel, const char *group, const char *event)
{
	if (streq(group, "syscalls"))
		return is_syscall_event(kernel, event);
	if (streq(group, "ftrace"))
		return find(kernel, NULL, "event_class_ftrace_", event).count;

	CLEANUP(arena_free) struct arena arena = { 0 };
	const char *name = group_symbol(group, &arena);
	symbol_hit_vec groups = target_symbols(kernel->target, NULL, MATCH_EXACT, name);
	vec_for_each(hit, &groups)
		if (find(kernel, hit->image, "__event_", event).count &&
		    find(kernel, hit->image, "__tracepoint_", event).count &&
		    is_in_group(kernel, hit->image, name, event))
			return true;
	return false;
}
