#include "query/named.h"

#include "base/map.h"
#include "base/str.h"
#include "query/symbol_name.h"
#include "target/debug.h"
#include "target/symbols.h"

#define SYSCALL_PREFIX "sys_"

struct search {
	struct target *target;
	struct image *only;
	struct arena *arena;
	const char *name;
	enum match match;
	named_function_vec *found;
	struct entry_misses *misses;
	struct map seen; /* what is in `found`, to its index plus one */
};

const char *instance_name(struct image *image, const struct instance *instance)
{
	return image_function(image, instance->function)->name;
}

bool symbol_belongs_to(const struct symbol *symbol, const char *name)
{
	size_t length = source_name_length(symbol->name);

	return strncmp(symbol->name, name, length) == 0 && !name[length];
}

/* What tells one result from another in its image. Ids are below every place. */
static uint64_t identity_of(const struct named_function *named)
{
	return named->function ? named->function->row.id : named->symbol->place;
}

/* The slot that holds the index of this result plus one, or that is to. */
static union map_value *seen_slot(struct search *search, struct image *image, uint64_t identity)
{
	for (uint64_t key = (uintptr_t)image * 0x9e3779b97f4a7c15 + identity;; key++) {
		union map_value *slot = map_slot(&search->seen, key);
		if (!slot->number)
			return slot;

		const struct named_function *other = &search->found->items[slot->number - 1];
		if (other->image == image && identity_of(other) == identity)
			return slot;
	}
}

/* A function keeps the first name that it is found by. */
static void add(struct search *search, struct named_function named)
{
	union map_value *slot = seen_slot(search, named.image, identity_of(&named));

	if (slot->number)
		return;
	vec_push(search->found, named);
	slot->number = search->found->count;
}

/* Adds the function of a body under another name. */
static void add_aliased(struct search *search, struct named_function named, uint32_t id)
{
	if (seen_slot(search, named.image, id)->number)
		return;

	const char *name = image_function(named.image, id)->name;
	function_hit_vec hits = target_functions(search->target, named.image, MATCH_EXACT, name);
	vec_for_each(hit, &hits) {
		named.function = hit;
		if (hit->row.id == id)
			add(search, named);
	}
}

/*
 * The other direction: debug info can know inlined copies by the name of an alias. C defines an
 * alias in the same file as its function.
 */
static void add_other_names(struct search *search, struct named_function named,
                            const struct body *body)
{
	const struct instance *root = &body->instances.items[0];
	const struct function *function = image_function(named.image, root->function);
	struct symbol_group group = image_symbols_at(named.image, root->entry);

	for (size_t i = 0; i < group.count; i++) {
		const char *name = group.symbols[i].name;
		if (streq(name, function->name) || symbol_role(name) != ROLE_PLAIN)
			continue;

		function_hit_vec hits =
			target_functions(search->target, named.image, MATCH_EXACT, name);
		vec_for_each(hit, &hits) {
			named.function = hit;
			if (hit->row.function.file == function->file)
				add(search, named);
		}
	}
}

static void add_symbol(struct search *search, struct named_function named)
{
	const struct body *body = body_starting_at(named.image, named.symbol->place);

	if (!body || named.is_full_name) {
		add(search, named);
		return;
	}

	const struct instance *root = &body->instances.items[0];
	if (symbol_role(named.symbol->name) == ROLE_PLAIN) {
		add_aliased(search, named, root->function);
		add_other_names(search, named, body);
	} else if (symbol_belongs_to(named.symbol, instance_name(named.image, root))) {
		add_aliased(search, named, root->function);
	} else {
		/* A clone that was folded with another function's is no alias of that function. */
		add(search, named);
	}
}

/* COND_SYSCALL defines a weak wrapper; the older cond_syscall, a weak alias of sys_ni_syscall. */
static bool is_syscall_stub(const struct symbol_hit *hit, bool is_wrapper)
{
	if (hit->symbol.binding != BINDING_WEAK)
		return false;
	if (is_wrapper)
		return true;

	struct symbol_group group = image_symbols_at(hit->image, hit->symbol.place);
	for (size_t i = 0; i < group.count; i++)
		if (streq(group.symbols[i].name, "sys_ni_syscall") &&
		    group.symbols[i].binding != BINDING_WEAK)
			return true;
	return false;
}

/* Whether a name, or a glob up to its first wildcard, agrees with "sys_". */
static bool may_name_syscall(const char *name)
{
	size_t length = MIN(strcspn(name, "*?["), strlen(SYSCALL_PREFIX));

	return length && strncmp(name, SYSCALL_PREFIX, length) == 0;
}

static void find_wrappers(struct search *search)
{
	const struct arch *arch = target_arch(search->target);

	if (!arch->syscall_prefix || !may_name_syscall(search->name))
		return;

	const char *pattern =
		arena_printf(search->arena, "%s%s", arch->syscall_prefix, search->name);
	symbol_hit_vec hits = target_symbols(search->target, search->only, search->match, pattern);
	vec_for_each(hit, &hits) {
		const char *syscall = syscall_of_wrapper(arch, hit->symbol.name);
		if (!syscall || !symbol_is_entry(hit->image, &hit->symbol))
			continue;
		if (is_syscall_stub(hit, true)) {
			search->misses->not_built_in++;
			continue;
		}
		add_symbol(search,
		           (struct named_function){
				   .image = hit->image,
				   .found_as = hit->symbol.name + strlen(arch->syscall_prefix),
				   .syscall = syscall,
				   .symbol = &hit->symbol,
			   });
	}
}

static void find_functions(struct search *search)
{
	function_hit_vec hits =
		target_functions(search->target, search->only, search->match, search->name);

	/* The assembler describes every symbol as a function, padding and pieces too. */
	vec_for_each(hit, &hits)
		if (symbol_role(hit->row.function.name) == ROLE_PLAIN)
			add(search, (struct named_function){ .image = hit->image,
			                                     .found_as = hit->row.function.name,
			                                     .function = hit });
}

static bool name_matches(const struct search *search, const char *name)
{
	return search->match == MATCH_GLOB ? glob_matches(search->name, name)
	                                   : streq(search->name, name);
}

static void find_symbols(struct search *search, enum match match, const char *pattern)
{
	symbol_hit_vec hits = target_symbols(search->target, search->only, match, pattern);

	vec_for_each(hit, &hits) {
		struct named_function named = {
			.image = hit->image,
			.found_as = source_name(hit->symbol.name, search->arena),
			.symbol = &hit->symbol,
		};

		if (named.found_as != hit->symbol.name && !name_matches(search, named.found_as)) {
			/* A suffix is matched only by a name that spells a dot. */
			if (!strchr(search->name, '.'))
				continue;
			named.found_as = hit->symbol.name;
			named.is_full_name = true;
		}
		if (!symbol_is_entry(hit->image, &hit->symbol))
			search->misses->not_functions++;
		else if (is_syscall_stub(hit, false))
			search->misses->not_built_in++;
		else
			add_symbol(search, named);
	}
}

static void find_suffixed_symbols(struct search *search)
{
	if (strchr(search->name, '.') || ends_with(search->name, "*"))
		return;
	if (search->match == MATCH_GLOB)
		find_symbols(search, MATCH_GLOB, arena_printf(search->arena, "%s.*", search->name));
	else
		find_symbols(search, MATCH_PREFIX,
		             arena_printf(search->arena, "%s.", search->name));
}

static void run_search(struct search *search)
{
	find_wrappers(search);
	find_functions(search);
	find_symbols(search, search->match, search->name);
	find_suffixed_symbols(search);
}

void find_named(struct target *target, struct image *only, const char *name,
                named_function_vec *found, struct entry_misses *misses)
{
	struct search search = {
		.target = target,
		.only = only,
		.arena = target_arena(target),
		.name = name,
		.match = is_glob(name) ? MATCH_GLOB : MATCH_EXACT,
		.found = found,
		.misses = misses,
	};
	size_t before = found->count;

	run_search(&search);
	search.name = found->count == before ? profiled_name(name, search.arena) : NULL;
	if (search.name)
		run_search(&search);
	map_free(&search.seen);
}
