#include "plan/surprises.h"

#include <ctype.h>

#include "base/str.h"
#include "plan/call_sites.h"
#include "query/function_symbols.h"
#include "query/symbolize.h"
#include "query/syscalls.h"
#include "values/names.h"

/* Whether a symbol of this name is another function than the one at the site. */
static bool is_other_function(const struct site *site, const char *name)
{
	struct image *image = site->at.image;
	symbol_hit_vec hits = target_symbols(image->target, image, MATCH_EXACT, name);

	return hits.count && hits.items[0].symbol.binding != BINDING_WEAK;
}

/* The name that leads to the function sys_NAME itself, or NULL if there is none. */
static const char *displaced_function(const struct site *site, const char *name,
                                      struct arena *arena)
{
	const char *call = name + strlen("sys_");
	const char *const prefixes[] = { site->at.image->arch->syscall_prefix ?: "__se_", "__se_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (is_other_function(site, arena_concat(arena, prefixes[i], name)))
			return arena_concat(arena, prefixes[i], name);

	const char *old_name = arena_concat(arena, "SyS_", call);
	return is_other_function(site, old_name) ? old_name : NULL;
}

static void note_syscall(struct planned_spec *planned, const struct site *site, struct arena *arena)
{
	const char *name = planned->function;
	const struct arch *arch = site->at.image->arch;
	const struct symbol_hit *entry = renamed_syscall_entry(site->at.image->target, name);
	const char *other = entry ? displaced_function(site, name, arena) : NULL;

	if (other)
		vec_push_in(arena, &planned->remarks,
		            arena_printf(arena,
		                         "took %s, which serves %s(2); for the other, probe %s",
		                         entry->symbol.name, name + strlen("sys_"), other));
	if (!entry && site->syscall && syscall_is_unlisted(arch, site->syscall))
		vec_push_in(arena, &planned->notes,
		            arena_printf(arena,
		                         "warning: %s has no system call %s, so no 64-bit program "
		                         "gets there; strace shows what they call",
		                         arch->name, site->syscall));
}

/* NAME_noprof is the macro's own function. One with other underscores may have more callers. */
static void note_allocator(struct planned_spec *planned, const struct site *site,
                           struct arena *arena)
{
	const char *name = planned->function, *found = site_name(site);

	if (ends_with(found, PROFILED_SUFFIX) && !starts_with(found, name))
		vec_push_in(
			arena, &planned->remarks,
			arena_printf(arena, "took %s, as %s is not a function here", found, name));
}

/* The position of the first argument register that a raw fetch reads, from 0; or -1. */
static int argument_read_by(const struct arch *arch, const char *fetch, struct arena *arena)
{
	const char *mark = strchr(fetch, '%');
	size_t length = 0;

	if (!mark || !arch->convention || strchr(fetch, '"'))
		return -1;
	while (isalnum((unsigned char)mark[length + 1]))
		length++;

	const struct arch_register *reg =
		arch_register_by_name(arch, arena_strndup(arena, mark + 1, length));
	return reg && reg->dwarf_number >= 0
	               ? abi_argument_index(arch->convention, (unsigned)reg->dwarf_number)
	               : -1;
}

static bool reads_stack_slot(const char *fetch)
{
	return strstr(fetch, "($stack)") || strstr(fetch, "(%sp)") ||
	       (strstr(fetch, "$stack") && isdigit((unsigned char)strstr(fetch, "$stack")[6]));
}

/* The compiler owes the calling convention only to calls that others can make. */
static bool ignores_convention(const struct planned_site *site)
{
	const struct site *callee = site->site.callee;

	if (callee)
		return clone_may_change_parameters(
			symbol_offset_at(callee->at.image, callee->at.place).symbol);
	return site_is_inlined(&site->site) || clone_may_change_parameters(site->symbol);
}

static const char *parameter_advice(const struct planned_site *site, int index, struct arena *arena)
{
	struct names names = names_at(&site->site, site->place, PROBE_KPROBE, arena);
	named_value_vec parameters = names_locals(&names, true);
	bool is_known = index >= 0 && (size_t)index < parameters.count;

	/* A struct that is passed by value may take two registers, or none. */
	for (int i = 0; is_known && i <= index; i++)
		is_known = !type_has_members(c_type_bare(parameters.items[i].value.type));
	return is_known ? arena_printf(arena, "write %s instead", parameters.items[index].name)
	                : "name the variable instead";
}

/* A call may push its return address, and a tail call never does. */
static void note_raw_stack(struct planned_spec *planned, const struct argument_spec *spec,
                           struct arena *arena)
{
	const struct calling_convention *convention =
		planned->sites.items[0].site.at.image->arch->convention;

	if (planned->spec->point == POINT_CALL && convention && convention->return_address_size &&
	    reads_stack_slot(spec->raw_fetch))
		vec_push_in(arena, &planned->notes,
		            arena_printf(arena,
		                         "warning: %s is one slot further at a call than at a tail "
		                         "call or an entry: name the variable instead",
		                         spec->raw_fetch));
}

static void note_raw_argument(struct planned_spec *planned, const struct argument_spec *spec,
                              struct arena *arena)
{
	const struct arch *arch = planned->sites.items[0].site.at.image->arch;
	int index = argument_read_by(arch, spec->raw_fetch, arena);
	const struct planned_site *first = NULL;
	size_t count = 0;

	if (index < 0 && !reads_stack_slot(spec->raw_fetch))
		return;
	vec_for_each(site, &planned->sites) {
		if (!site->is_printed || !ignores_convention(site))
			continue;
		first = first ?: site;
		count++;
	}
	if (!first)
		note_raw_stack(planned, spec, arena);
	else
		vec_push_in(
			arena, &planned->notes,
			arena_printf(arena,
		                     "warning: %s may hold something else at %zu of %zu site%s, "
		                     "which are inlined or cloned: %s",
		                     spec->raw_fetch, count, planned->printed_count,
		                     plural(planned->printed_count),
		                     is_glob(planned->function)
		                             ? "name the variable instead"
		                             : parameter_advice(first, index, arena)));
}

void note_surprises(const struct plan *plan, struct planned_spec *planned)
{
	struct arena *arena = target_arena(plan->kernel->target);
	const struct spec *spec = planned->spec;

	if (!planned->printed_count || !planned->function)
		return;
	if (!is_glob(planned->function)) {
		const struct site *first = &planned->sites.items[0].site;

		note_syscall(planned, first->callee ?: first, arena);
		note_allocator(planned, first, arena);
	}
	if (spec->point == POINT_CALL)
		note_unseen_calls(planned, arena);
	if (spec->point == POINT_ENTRY || spec->point == POINT_CALL)
		vec_for_each(argument, &spec->arguments)
			if ((*argument)->kind == ARGUMENT_RAW)
				note_raw_argument(planned, *argument, arena);
}
