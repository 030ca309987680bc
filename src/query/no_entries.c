/* no_entries_error of query/entries.h: why a name has no entries. */
#include "base/str.h"
#include "base/string_list.h"
#include "query/entries.h"
#include "query/search_scope.h"

enum {
	FILES_LISTED = 5
};

static struct error *other_file_error(struct target *target, const struct entry_query *query)
{
	struct entry_query anywhere = { .name = query->name, .image = query->image };
	struct error *error =
		error_new("no function '%s' is defined in %s", query->name, query->file);
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(buffer_free) struct buffer list = { 0 };
	site_vec sites = { 0 };
	string_vec files = { 0 };

	find_entries(target, &anywhere, &arena, &sites, NULL);
	vec_for_each(site, &sites)
		if (site->file)
			vec_push_in(&arena, &files, site->file);
	if (!files.count) {
		struct image *image = sites.count ? sites.items[0].at.image : NULL;

		error = error_hint(error, "it has no debug info, so its file is unknown");
		return image && !image_has(image, FACT_LINES)
		               ? error_hint_debug_package(error, image)
		               : error;
	}
	sort_unique_strings(&files);
	append_string_list(&list, &files, FILES_LISTED);
	return error_hint(error, "it is in %s", buffer_string(&list));
}

static struct error *not_found_error(struct target *target, const struct entry_query *query)
{
	struct image *only = query->image;
	image_vec scope = { .items = &only, .count = 1 };
	struct suggester own = { 0 };

	if (!only && target_selection(target).count)
		scope = target_selection(target);

	struct error *error =
		error_new("no function %s'%s' in %s", is_glob(query->name) ? "matches " : "",
	                  query->name, scope_name(target, &scope));
	struct image *partial = target_image_without_dwarf(target, only);

	error = with_scope_hint(error, target, &scope, query->suggester ?: &own, query->name);
	if (!partial)
		return error;
	error = error_hint(error, "%s has no DWARF, so a function that is only inlined is not seen",
	                   partial->identity.name);
	return error_hint_debug_package(error, partial);
}

struct error *no_entries_error(struct target *target, const struct entry_query *query,
                               const struct entry_misses *misses)
{
	const char *name = query->name;
	struct image *partial = target_image_without_dwarf(target, query->image);

	if (misses->inlined)
		return error_hint(error_new("'%s' is only inlined (%zu cop%s)", name,
		                            misses->inlined, misses->inlined == 1 ? "y" : "ies"),
		                  "leave out --no-inlines to probe the copies");
	if (misses->outside && partial)
		return error_hint_debug_package(error_new("%s has no DWARF, so it is not known "
		                                          "whether '%s' is inlined into '%s'",
		                                          partial->identity.name, name,
		                                          query->within),
		                                partial);
	if (misses->outside)
		return error_hint(error_new("'%s' is not inlined into '%s'", name, query->within),
		                  "leave out --within to probe all of its copies");
	if (misses->other_file)
		return other_file_error(target, query);
	if (misses->not_built_in)
		return error_new("'%s' is not built in: %s has only a stub that returns ENOSYS",
		                 name, target_release(target));
	if (misses->overridden)
		return error_new(
			"'%s' is only in weak functions that were overridden, and never runs",
			name);
	if (misses->not_functions && !is_glob(name))
		return error_hint(
			error_new("'%s' is a symbol, but no function starts at it", name),
			"see 'dbgidx sym %s'; a variable is read as an argument of a probe", name);
	return not_found_error(target, query);
}
