/*
 * Candidates come from the name index, never from a full scan. They are the names that share the
 * longest prefixes with the missing one, and those that differ by one typo in the first letters.
 */
#include "query/suggestions.h"

#include <ctype.h>

#include "base/spelling.h"
#include "base/str.h"
#include "base/string_list.h"
#include "query/function_symbols.h"
#include "query/sections.h"
#include "query/syscalls.h"

enum {
	MAX_SEARCHES = 20,
	MAX_NAME = MAX_SPELLED_NAME,
	MAX_SUGGESTIONS = 5,
	MAX_OWNERS = 3,
	SHORTEST_PREFIX = 3,
	ENOUGH_CANDIDATES = 300,
	EARLY_LETTERS = 6,
};

struct candidate {
	const char *name;
	unsigned distance;
};

struct search {
	struct target *target;
	struct image *only;
	const char *name;
	bool with_data;
	unsigned limit;
	VEC(struct candidate) found;
};

static void consider(struct search *search, const char *candidate)
{
	const char *name = search->name;
	unsigned distance = edit_distance(name, candidate, search->limit);

	/*
	 * Names that differ only in leading underscores, or that the name is a prefix of, always
	 * count.
	 */
	if (streq(name + strspn(name, "_"), candidate + strspn(candidate, "_")))
		distance = 1;
	else if (distance > search->limit && !starts_with(candidate, name))
		return;
	if (!streq(name, candidate))
		vec_push(&search->found, { candidate, distance });
}

/* A system call is asked for as sys_NAME, though its symbol has a prefix. */
static void look_up_wrappers(struct search *search, enum match match, const char *text)
{
	if (!starts_with(text, "sys_"))
		return;

	syscall_hit_vec calls = find_syscalls(search->target, search->only, match, text);
	vec_for_each(call, &calls)
		consider(search, call->name);
}

/* Returns the number of names that it saw. */
static size_t look_up(struct search *search, enum match match, const char *text)
{
	function_hit_vec functions = target_functions(search->target, search->only, match, text);
	symbol_hit_vec symbols = target_symbols(search->target, search->only, match, text);

	vec_for_each(hit, &functions)
		consider(search, hit->row.function.name);
	vec_for_each(hit, &symbols) {
		const struct section *section = section_at(hit->image, hit->symbol.place);

		if (search->with_data ||
		    (is_code_section(section) && !strchr(hit->symbol.name, '.')))
			consider(search, hit->symbol.name);
	}
	look_up_wrappers(search, match, text);
	return functions.count + symbols.count;
}

static bool has_close_match(const struct search *search)
{
	vec_for_each(candidate, &search->found)
		if (candidate->distance <= 1)
			return true;
	return false;
}

/* Returns the length of the shortest prefix that it tried. */
static size_t try_prefixes(struct search *search)
{
	char prefix[MAX_NAME + 1];
	size_t length = strlen(search->name);

	memcpy(prefix, search->name, length + 1);
	while (look_up(search, MATCH_PREFIX, prefix) < ENOUGH_CANDIDATES &&
	       length > SHORTEST_PREFIX && !has_close_match(search))
		prefix[--length] = '\0';
	return length;
}

/* Looks for the name with `removed` letters at `position` replaced by `added` ones. */
static void try_edit(struct search *search, size_t position, size_t removed, const char *letters,
                     size_t added)
{
	char edited[MAX_NAME + 3];
	const char *rest = search->name + position + removed;

	memcpy(edited, search->name, position);
	memcpy(edited + position, letters, added);
	memcpy(edited + position + added, rest, strlen(rest) + 1);
	look_up(search, MATCH_EXACT, edited);
}

static void try_typos_at(struct search *search, size_t position)
{
	const char *here = search->name + position;

	try_edit(search, position, 1, "", 0);
	if (here[1])
		try_edit(search, position, 2, (char[]){ here[1], here[0] }, 2);
	for (const char *letter = "abcdefghijklmnopqrstuvwxyz0123456789_"; *letter; letter++) {
		try_edit(search, position, 0, letter, 1);
		try_edit(search, position, 1, letter, 1);
	}
}

static void try_other_spellings(struct search *search)
{
	char lower[MAX_NAME + 1] = "";

	for (size_t underscores = 0; underscores <= 2; underscores++)
		try_edit(search, 0, strspn(search->name, "_"), "__", underscores);
	for (size_t i = 0; search->name[i]; i++)
		lower[i] = (char)tolower((uint8_t)search->name[i]);
	look_up(search, MATCH_EXACT, lower);
}

/* An allocator macro may call a more general function: kvmalloc calls __kvmalloc_node_noprof. */
static void try_allocators(struct search *search)
{
	struct arena *arena = target_arena(search->target);
	const char *stem = search->name + strspn(search->name, "_");

	for (int underscores = 0; underscores <= 2; underscores++) {
		function_hit_vec hits =
			target_functions(search->target, search->only, MATCH_PREFIX,
		                         arena_printf(arena, "%.*s%s_", underscores, "__", stem));

		vec_for_each(hit, &hits)
			if (ends_with(hit->row.function.name, PROFILED_SUFFIX))
				vec_push(&search->found, { hit->row.function.name, 0 });
	}
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	return COMPARE(x->distance, y->distance) ?: strcmp(x->name, y->name);
}

static void append_similar(struct buffer *hint, struct search *search)
{
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	size_t shortest_prefix = try_prefixes(search);
	size_t shown = 0;

	try_other_spellings(search);
	try_allocators(search);
	for (size_t i = 0; i < MIN(shortest_prefix, EARLY_LETTERS) && !has_close_match(search); i++)
		try_typos_at(search, i);
	vec_sort(&search->found, compare_candidates);
	vec_for_each(candidate, &search->found) {
		if (string_map_slot(&seen, candidate->name)->number++)
			continue;
		if (shown == MAX_SUGGESTIONS)
			break;
		if (!shown++)
			buffer_append_string(hint,
			                     hint->size ? "\ndid you mean " : "did you mean ");
		else
			buffer_append_string(hint, ", ");
		buffer_append_string(hint, candidate->name);
	}
	if (shown)
		buffer_put_u8(hint, '?');
	vec_free(&search->found);
}

static void add_owner(string_vec *owners, const struct image *image, const struct image *only)
{
	vec_for_each(owner, owners)
		if (streq(*owner, image->identity.name))
			return;
	if (image != only)
		vec_push(owners, image->identity.name);
}

/* The images of this kernel that the search left out, then other kernels. */
static void append_elsewhere(struct buffer *hint, struct target *target, struct image *only,
                             const char *name)
{
	AUTO_VEC string_vec owners = { 0 };
	string_vec others = target_name_elsewhere(target, name);

	if (only || target_selection(target).count) {
		function_hit_vec functions = target_functions(target, NULL, MATCH_EXACT, name);
		symbol_hit_vec symbols = target_symbols(target, NULL, MATCH_EXACT, name);

		vec_for_each(hit, &functions)
			add_owner(&owners, hit->image, only);
		vec_for_each(hit, &symbols)
			add_owner(&owners, hit->image, only);
	}
	vec_for_each(other, &others)
		vec_push(&owners, *other);

	if (owners.count)
		buffer_append_string(hint, "it is in ");
	append_string_list(hint, &owners, MAX_OWNERS);
}

const char *suggest_names(struct suggester *suggester, struct target *target, struct image *only,
                          const char *name)
{
	CLEANUP(buffer_free) struct buffer hint = { 0 };
	size_t length = strlen(name);

	if (suggester->is_off || !length || is_glob(name))
		return NULL;
	append_elsewhere(&hint, target, only, name);
	if (length <= MAX_NAME && suggester->misses++ < MAX_SEARCHES)
		append_similar(&hint, &(struct search){ .target = target,
		                                        .only = only,
		                                        .name = name,
		                                        .with_data = suggester->with_data,
		                                        .limit = typo_limit(name) });
	return hint.size ? arena_strdup(target_arena(target), buffer_string(&hint)) : NULL;
}
