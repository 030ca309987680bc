#include "query/named.h"

#include "base/map.h"
#include "base/str.h"
#include "query/function_symbols.h"
#include "query/match.h"
#include "query/syscalls.h"
#include "target/debug.h"
#include "target/symbols.h"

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
	/* The function sys_stat is an obsolete call, and the name belongs to sys_newstat. */
	if (!named.is_renamed && !is_module(named.image) &&
	    renamed_syscall_entry(search->target, named.found_as))
		return;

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

/*
 * Whether a function's symbol has a prefix that DWARF does not know, from objcopy --prefix-symbols.
 * Such code, like arm64's __kvm_nvhe_ functions, is built apart from the kernel's own copy.
 */
static bool has_only_prefixed_symbol(struct image *image, const struct body *body, place_t place)
{
	const char *function = instance_function(image, body, 0)->name;
	struct symbol_group group = image_symbols_at(image, place);
	bool has_prefixed = false;

	for (size_t i = 0; i < group.count; i++) {
		const char *name = group.symbols[i].name;

		if (symbol_belongs_to(&group.symbols[i], function))
			return false;
		has_prefixed |= starts_with(name, "__") &&
		                ends_with(source_name(name, target_arena(image->target)), function);
	}
	return has_prefixed;
}

static void add_symbol(struct search *search, struct named_function named)
{
	const struct body *body = body_starting_at(named.image, named.symbol->place);

	named.is_prefixed =
		body && has_only_prefixed_symbol(named.image, body, named.symbol->place);
	if (!body || named.is_full_name || named.is_prefixed) {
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
	if (is_wrapper ||
	    (hit->image->arch->has_unprefixed_wrappers && starts_with(hit->symbol.name, "sys_")))
		return true;

	struct symbol_group group = image_symbols_at(hit->image, hit->symbol.place);
	for (size_t i = 0; i < group.count; i++)
		if (streq(group.symbols[i].name, "sys_ni_syscall") &&
		    group.symbols[i].binding != BINDING_WEAK)
			return true;
	return false;
}

static void add_syscalls(struct search *search, syscall_hit_vec calls, bool are_renamed)
{
	vec_for_each(call, &calls) {
		const struct symbol_hit *hit = call->entry;
		const char *wrapped = syscall_of_wrapper(hit->image->arch, hit->symbol.name);

		if (call->is_renamed != are_renamed || !symbol_is_entry(hit->image, &hit->symbol))
			continue;
		if (is_syscall_stub(hit, wrapped)) {
			search->misses->not_built_in++;
			continue;
		}
		add_symbol(search, (struct named_function){ .image = hit->image,
		                                            .found_as = call->name,
		                                            .syscall = wrapped,
		                                            .symbol = &hit->symbol,
		                                            .is_renamed = are_renamed });
	}
}

/* Where wrappers have no prefix, the debug info has a stub under the call's own name. */
static bool is_stub_function(const struct search *search, const struct function_hit *hit)
{
	const char *name = hit->row.function.name;

	if (!hit->image->arch->has_unprefixed_wrappers || !starts_with(name, "sys_"))
		return false;

	symbol_hit_vec symbols = target_symbols(search->target, hit->image, MATCH_EXACT, name);
	return symbols.count == 1 && is_syscall_stub(symbols.items, false);
}

static void add_functions(struct search *search, function_hit_vec hits)
{
	/*
	 * The assembler emits a DW_TAG_subprogram for every symbol, even padding and .cold parts.
	 */
	vec_for_each(hit, &hits)
		if (symbol_role(hit->row.function.name) == ROLE_PLAIN &&
		    !is_stub_function(search, hit))
			add(search, (struct named_function){ .image = hit->image,
			                                     .found_as = hit->row.function.name,
			                                     .function = hit });
}

static void add_symbols(struct search *search, symbol_hit_vec hits)
{
	vec_for_each(hit, &hits) {
		struct named_function named = {
			.image = hit->image,
			.found_as = source_name(hit->symbol.name, search->arena),
			.symbol = &hit->symbol,
		};

		if (named.found_as != hit->symbol.name &&
		    !name_matches(search->match, search->name, named.found_as)) {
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
	if (strchr(search->name, '.') || ends_with(search->name, "*"))
		return (symbol_hit_vec){ 0 };
	if (search->match != MATCH_GLOB)
		return target_suffixed_symbols(search->target, search->only, search->name);
	return target_symbols(search->target, search->only, MATCH_GLOB,
	                      arena_concat(search->arena, search->name, ".*"));
}

static void add_rows(struct search *search, const struct name_rows *rows)
{
	/* A glob such as "*read" finds a wrapper by its own name. */
	syscall_hit_vec calls = *search->name == 's' ? find_syscalls(search->target, search->only,
	                                                             search->match, search->name)
	                                             : (syscall_hit_vec){ 0 };

	add_syscalls(search, calls, false);
	add_functions(search, rows->functions);
	add_symbols(search, rows->symbols);
	add_symbols(search, rows->suffixed_symbols);
	/* Last, so that a glob that matches both names of a call keeps the entry point's. */
	add_syscalls(search, calls, true);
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
		.match = match_for(name),
		.found = found,
		.misses = misses,
	};
	size_t before = found->count;

	run_search(&search);
	if (found->count == before) {
		string_vec others = profiled_names(name, search.arena);

		for (size_t i = 0; i < others.count && found->count == before; i++) {
			search.name = others.items[i];
			run_search(&search);
		}
	}
	map_free(&search.seen);
}
