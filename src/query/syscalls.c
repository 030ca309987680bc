#include "query/syscalls.h"

#include "base/str.h"
#include "query/match.h"

#define SYSCALL_PREFIX "sys_"

const char *syscall_of_wrapper(const struct arch *arch, const char *symbol)
{
	if (!arch->syscall_prefix || !starts_with(symbol, arch->syscall_prefix))
		return NULL;
	symbol += strlen(arch->syscall_prefix);
	return starts_with(symbol, SYSCALL_PREFIX) && !strchr(symbol, '.')
	               ? symbol + strlen(SYSCALL_PREFIX)
	               : NULL;
}

/* Its wrapper or, in a kernel that has no wrappers, the function itself. */
static const struct symbol_hit *entry_point(struct target *target, const char *entry)
{
	struct image *kernel = target_kernel(target);
	const char *prefix = target_arch(target)->syscall_prefix;
	symbol_hit_vec hits = { 0 };

	if (kernel && prefix)
		hits = target_symbols(target, kernel, MATCH_EXACT,
		                      arena_concat(target_arena(target), prefix, entry));
	if (kernel && !hits.count)
		hits = target_symbols(target, kernel, MATCH_EXACT, entry);
	return hits.count ? hits.items : NULL;
}

const struct symbol_hit *renamed_syscall_entry(struct target *target, const char *name)
{
	if (!starts_with(name, SYSCALL_PREFIX))
		return NULL;
	for (const struct renamed_syscall *row = target_arch(target)->syscalls.renamed;
	     row && row->name; row++)
		if (streq(row->name, name))
			return entry_point(target, row->entry);
	return NULL;
}

static void add_wrappers(struct target *target, struct image *only, enum match match,
                         const char *name, syscall_hit_vec *found)
{
	const struct arch *arch = target_arch(target);
	struct arena *arena = target_arena(target);
	symbol_hit_vec hits = target_symbols(target, only, match,
	                                     arena_concat(arena, arch->syscall_prefix, name));

	vec_for_each(hit, &hits) {
		const char *own_name = hit->symbol.name + strlen(arch->syscall_prefix);

		if (syscall_of_wrapper(arch, hit->symbol.name) &&
		    !renamed_syscall_entry(target, own_name))
			vec_push_in(arena, found, { own_name, hit, false });
	}
}

syscall_hit_vec find_syscalls(struct target *target, struct image *only, enum match match,
                              const char *name)
{
	size_t literal = MIN(strcspn(name, "*?["), strlen(SYSCALL_PREFIX));
	syscall_hit_vec found = { 0 };

	if (strncmp(name, SYSCALL_PREFIX, literal) != 0)
		return found;
	if (target_arch(target)->syscall_prefix)
		add_wrappers(target, only, match, name, &found);
	if (only && is_module(only))
		return found;
	for (const struct renamed_syscall *row = target_arch(target)->syscalls.renamed;
	     row && row->name; row++) {
		const struct symbol_hit *entry = name_matches(match, name, row->name)
		                                         ? entry_point(target, row->entry)
		                                         : NULL;

		if (entry)
			vec_push_in(target_arena(target), &found, { row->name, entry, true });
	}
	return found;
}

bool syscall_matches(struct target *target, const char *glob, const char *symbol)
{
	const struct arch *arch = target_arch(target);

	if (!syscall_of_wrapper(arch, symbol))
		return false;

	const char *own_name = symbol + strlen(arch->syscall_prefix);
	for (const struct renamed_syscall *row = arch->syscalls.renamed; row && row->name; row++)
		if (streq(row->entry, own_name) && glob_matches(glob, row->name))
			return true;
	return glob_matches(glob, own_name) && !renamed_syscall_entry(target, own_name);
}

bool syscall_is_unlisted(const struct arch *arch, const char *call)
{
	for (const char *const *glob = arch->syscalls.unlisted; glob && *glob; glob++)
		if (glob_matches(*glob, call))
			return true;
	return false;
}
