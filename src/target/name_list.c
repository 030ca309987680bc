#include "target/name_list.h"

#include "base/str.h"
#include "base/string_list.h"
#include "target/target_state.h"

/* Each name ends in a NUL, and one comes before the first. */
static struct buffer read_names(struct cache *cache, struct name_query query)
{
	CLEANUP(name_cursor_free)
	struct name_cursor cursor = { cache, .query = { query.table, "", .is_prefix = true,
		                                        .release_id = query.release_id } };
	struct buffer names = { 0 };
	size_t last = 0;

	buffer_put_u8(&names, '\0');
	while (name_cursor_next(&cursor)) {
		const char *name = name_cursor_name(&cursor);

		if (streq(name, (const char *)names.data + last))
			continue;
		last = names.size;
		buffer_append(&names, name, strlen(name) + 1);
	}
	return names;
}

static const struct buffer *names_of(struct target *target, struct cache *cache,
                                     struct name_query query)
{
	vec_for_each(list, &target->name_lists)
		if (list->cache == cache && list->table == query.table &&
		    list->release_id == query.release_id)
			return &list->names;
	return &vec_push_in(target_arena(target), &target->name_lists,
	                    { cache, query.table, query.release_id, read_names(cache, query) })
	                ->names;
}

/* The longest text that every match must hold, from before the first bracket or escape. */
static struct bytes longest_literal(const char *glob)
{
	struct bytes longest = { (const uint8_t *)glob, 0 };

	for (;; glob++) {
		size_t length = strcspn(glob, "*?[\\");

		if (length > longest.size)
			longest = (struct bytes){ (const uint8_t *)glob, length };
		glob += length;
		if (*glob != '*' && *glob != '?')
			return longest;
	}
}

string_vec names_matching(struct target *target, struct cache *cache, struct name_query query)
{
	const struct buffer *names = names_of(target, cache, query);
	const char *next = (const char *)names->data + 1, *end = next + names->size - 1;
	struct bytes literal = longest_literal(query.glob);
	string_vec matches = { 0 };

	while (next < end &&
	       (next = memmem(next, (size_t)(end - next), literal.data, literal.size))) {
		while (next[-1])
			next--;
		if (glob_matches(query.glob, next))
			vec_push(&matches, next);
		next += strlen(next) + 1;
	}
	sort_unique_strings(&matches);
	return matches;
}
