/* find_callers of query/calls.h. */
#include "base/str.h"
#include "query/calls.h"
#include "query/function_symbols.h"
#include "query/imports.h"
#include "query/inline_filter.h"
#include "query/match.h"
#include "query/symbolize.h"
#include "target/calls.h"

struct search {
	struct target *target;
	struct arena *arena;
	struct image *only; /* where the calls must be; NULL: in the images that -m chose, or any */
	struct entry_query caller_query;
	struct inline_filter filter;
	struct entry_misses *misses;
	bool is_importable;
	site_vec found;
};

static void search_free(struct search *search)
{
	inline_filter_free(&search->filter);
	vec_free(&search->found);
}

static bool is_wanted_image(const struct search *search, const struct image *image)
{
	return search->only ? image == search->only : target_selects(search->target, image);
}

static void add_site(struct search *search, const struct site *site)
{
	if (inline_filter_wants(&search->filter, site, search->misses))
		vec_push(&search->found, *site);
}

static void add_call(struct search *search, struct image *image, const struct call *call,
                     const struct site *callee)
{
	struct site site = call_site(image, call, callee);

	/* From a .cold part, a loop can go back to the function's first instruction. */
	if (call->flags & CALL_IS_TAIL && callee->body && image == callee->at.image &&
	    image_body_at(image, call->place) == callee->body)
		return;
	add_site(search, &site);
}

static void add_calls_from_modules(struct search *search, const char *name,
                                   const struct site *callee)
{
	image_vec modules = target_modules_calling(search->target, name);

	search->is_importable = true;
	vec_for_each(module, &modules) {
		if (!is_wanted_image(search, *module))
			continue;

		call_vec calls = image_calls_of_import(*module, name, search->arena);
		vec_for_each(call, &calls)
			add_call(search, *module, call, callee);
	}
}

static struct error *add_calls_of(struct search *search, const struct site *entry)
{
	const struct site *callee = arena_copy(search->arena, entry, sizeof(*entry));
	struct image *image = entry->at.image;
	string_vec names = importable_names(entry->at, search->arena);

	if (is_wanted_image(search, image)) {
		call_vec calls = image_calls_to(image, entry->at.place, search->arena);

		TRY(image_require(image, FACT_CALLS));
		vec_for_each(call, &calls)
			add_call(search, image, call, callee);
	}
	vec_for_each(name, &names)
		add_calls_from_modules(search, *name, callee);
	return NULL;
}

/* Where code calls a .part without its header, find_entries gives that call for the entry. */
static struct error *add_call_of_part(struct search *search, const struct site *found)
{
	struct image *image = found->at.image;
	call_vec calls = image_calls_in(
		image, (struct range){ found->at.place, found->at.place + 1 }, search->arena);

	TRY(image_require(image, FACT_CALLS));
	vec_for_each(call, &calls) {
		struct site *part = arena_copy(search->arena, found, sizeof(*found));

		part->at.place = call->callee;
		part->body = body_starting_at(image, call->callee);
		part->view = part->body ? part->body->instances.items[0].entry_view : 0;
		part->is_entry = true;
		add_call(search, image, call, part);
	}
	return NULL;
}

static bool has_out_of_line(const site_vec *entries)
{
	vec_for_each(entry, entries)
		if (site_is_out_of_line(entry))
			return true;
	return false;
}

/* Adds the bodies of this name that a module could import, from any image. */
static void add_imported_entries(struct search *search, const struct entry_query *wanted,
                                 const char *name, site_vec *entries)
{
	struct entry_query query = { .name = name, .file = wanted->file, .no_inlines = true };
	symbol_hit_vec hits = target_symbols(search->target, NULL, match_for(name), name);

	vec_for_each(hit, &hits) {
		if (hit->symbol.binding == BINDING_LOCAL || hit->image == query.image)
			continue;
		query.image = hit->image;
		find_entries(search->target, &query, search->arena, entries, NULL);
	}
}

static site_vec find_called_entries(struct search *search, const struct entry_query *wanted)
{
	struct entry_query query = *wanted;
	site_vec entries = { 0 };

	query.within = NULL;
	find_entries(search->target, &query, search->arena, &entries, search->misses);
	if (has_out_of_line(&entries) || (!query.image && !target_selection(search->target).count))
		return entries;

	string_vec others = profiled_names(query.name, search->arena);
	search->only = query.image;
	add_imported_entries(search, &query, query.name, &entries);
	for (size_t i = 0; i < others.count && !entries.count; i++)
		add_imported_entries(search, &query, others.items[i], &entries);
	return entries;
}

static struct error *check_modules(const struct search *search, string_vec *notes)
{
	image_vec selection = target_selection(search->target);

	if (search->only)
		return image_require(search->only, FACT_CALLS);
	vec_for_each(image, &selection)
		if (image_has(*image, FACT_SYMBOLS))
			TRY(image_require(*image, FACT_CALLS));

	struct image *unknown =
		selection.count ? NULL : target_module_lacking(search->target, FACT_CALLS);
	if (unknown)
		vec_push_in(
			search->arena, notes,
			arena_printf(search->arena,
		                     "the calls in %s, and perhaps in other modules, are unknown: "
		                     "add it again, from a file that has its code",
		                     unknown->identity.name));
	return NULL;
}

struct error *find_callers(struct target *target, const struct entry_query *query,
                           struct arena *arena, site_vec *sites, struct entry_misses *misses,
                           string_vec *notes)
{
	struct entry_misses ignored = { 0 };
	CLEANUP(search_free)
	struct search search = { .target = target,
		                 .arena = arena,
		                 .caller_query.within = query->within,
		                 .misses = misses ?: &ignored };
	site_vec entries = find_called_entries(&search, query);

	search.filter = inline_filter_new(target, &search.caller_query);
	vec_for_each(entry, &entries) {
		if (site_is_inlined(entry))
			add_site(&search, entry);
		else
			TRY(entry->is_entry ? add_calls_of(&search, entry)
			                    : add_call_of_part(&search, entry));
		search.misses->uncalled += site_is_out_of_line(entry);
	}
	if (search.is_importable)
		TRY(check_modules(&search, notes));
	vec_sort_unique(&search.found, compare_sites);
	vec_for_each(site, &search.found)
		vec_push_in(arena, sites, *site);
	return NULL;
}

struct error *no_callers_error(struct target *target, const struct entry_query *query,
                               const struct entry_misses *misses)
{
	if (misses->outside)
		return error_hint(
			error_new("'%s' does not call '%s' directly", query->within, query->name),
			"leave out --within for all of its callers");
	if (misses->uncalled && !misses->inlined)
		return error_hint(
			error_new("no direct call of '%s' is found", query->name),
			"it may be called through a pointer, or by a module that is not %s",
			target_selection(target).count ? "chosen" : "cached");
	return no_entries_error(target, query, misses);
}
