#include "query/named.h"

#include "base/map.h"
#include "base/str.h"
#include "query/function_symbols.h"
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

bool symbol_belongs_to(const struct symbol *symbol, const char *name)
{
	size_t length = source_name_length(symbol->name);

	return strncmp(symbol->name, name, length) == 0 && !name[length];
}

/*
 * A result's key within its image. A function's id cannot be mistaken for a place, which is larger.
 */
static uint64_t key_of(const struct named_function *named)
{
	return named->function ? named->function->row.id : named->symbol->place;
}

/* The slot for this result: its index plus one, or 0 if it has not been found yet. */
static union map_value *seen_slot(struct search *search, struct image *image, uint64_t identity)
{
	for (uint64_t key = (uintptr_t)image * 0x9e3779b97f4a7c15 + identity;; key++) {
		union map_value *slot = map_slot(&search->seen, key);
		if (!slot->number)
			return slot;

		const struct named_function *other = &search->found->items[slot->number - 1];
		if (other->image == image && key_of(other) == identity)
			return slot;
	}
}

/* A function keeps the first name that it is found by. */
static void add(struct search *search, struct named_function named)
{
	union map_value *slot = seen_slot(search, named.image, key_of(&named));

	if (slot->number)
		return;
	vec_push(search->found, named);
	slot->number = search->found->count;
}

/* Adds the function with this id, which was found under the name of an alias or a clone. */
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
 * Adds the aliases of a body's function, because DWARF may attribute inlined copies to an alias. C
 * requires an alias to be defined in the same file as its function.
 */
static void add_aliases(struct search *search, struct named_function named, const struct body *body)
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
		add_aliases(search, named, body);
	} else if (symbol_belongs_to(named.symbol, instance_function(named.image, body, 0)->name)) {
		add_aliased(search, named, root->function);
	} else {
		/*
		 * ICF merged this clone with another function's, which does not make it an alias.
		 */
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

static void add_functions(struct search *search, function_hit_vec hits)
{
	/*
	 * The assembler emits a DW_TAG_subprogram for every symbol, even padding and .cold parts.
	 */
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

static void add_symbols(struct search *search, symbol_hit_vec hits)
{
	vec_for_each(hit, &hits) {
		struct named_function named = {
			.image = hit->image,
			.found_as = source_name(hit->symbol.name, search->arena),
			.symbol = &hit->symbol,
		};

		if (named.found_as != hit->symbol.name && !name_matches(search, named.found_as)) {
			/* Only a name or glob with a dot in it can match a suffix. */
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

/* The symbols NAME.SUFFIX, unless a search for the name itself finds them. */
static symbol_hit_vec suffixed_symbols(const struct search *search)
{
	bool is_pattern = search->match == MATCH_GLOB;

	if (strchr(search->name, '.') || ends_with(search->name, "*"))
		return (symbol_hit_vec){ 0 };
	return target_symbols(
		search->target, search->only, is_pattern ? MATCH_GLOB : MATCH_PREFIX,
		arena_printf(search->arena, "%s.%s", search->name, is_pattern ? "*" : ""));
}

static void add_rows(struct search *search, const struct name_rows *rows)
{
	find_wrappers(search);
	add_functions(search, rows->functions);
	add_symbols(search, rows->symbols);
	add_symbols(search, rows->suffixed_symbols);
}

static void run_search(struct search *search)
{
	struct target *target = search->target;
	struct name_rows rows = { 0 };

	rows.functions = target_functions(target, search->only, search->match, search->name);
	rows.symbols = target_symbols(target, search->only, search->match, search->name);
	rows.suffixed_symbols = suffixed_symbols(search);
	add_rows(search, &rows);
}

void find_named_in_rows(const struct name_rows *rows, named_function_vec *found)
{
	struct entry_misses ignored = { 0 };
	struct search search = {
		.target = rows->image->target,
		.only = rows->image,
		.arena = target_arena(rows->image->target),
		.name = rows->name,
		.match = MATCH_EXACT,
		.found = found,
		.misses = &ignored,
	};

	add_rows(&search, rows);
	map_free(&search.seen);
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
