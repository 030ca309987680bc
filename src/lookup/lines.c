#include "lookup/lines.h"

#include "query/entries.h"
#include "query/search_scope.h"
#include "query/source_path.h"
#include "query/statements.h"

enum {
	MAX_LINES_TO_BRACE = 12
};

static void add_line(struct line_listing *listing, uint32_t line, struct arena *arena)
{
	if (line && listing->first <= line && line <= listing->last)
		vec_push_in(arena, &listing->lines, line);
}

static void add_function_lines(struct line_listing *listing, const struct source_function *function,
                               struct arena *arena)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct statements statements = function_statements(function, &scratch);

	vec_for_each(copy, &function->copies)
		if (copy->is_entry)
			add_line(listing, function->line, arena);
	vec_for_each(site, &statements.sites)
		if (site->line > function->line && site->line >= statements.opening_line)
			add_line(listing, site->line, arena);
}

static void add_if_not_empty(struct line_listing *listing, struct arena *arena,
                             line_listing_vec *listings)
{
	u32_vec *lines = &listing->lines;
	size_t count = 0;

	vec_sort(lines, compare_u32);
	vec_for_each(line, lines)
		if (!count || lines->items[count - 1] != *line)
			lines->items[count++] = *line;
	lines->count = count;
	if (count)
		vec_push_in(arena, listings, *listing);
}

static uint32_t line_after(uint32_t base, uint32_t count)
{
	return (uint32_t)MIN((uint64_t)base + count, UINT32_MAX);
}

static struct error *list_function(struct target *target, const struct line_range *range,
                                   struct image *only, line_listing_vec *listings)
{
	struct arena *arena = target_arena(target);
	struct entry_query query = { .name = range->function,
		                     .file = range->file,
		                     .image = only,
		                     .with_split_parts = true };
	struct entry_misses misses = { 0 };
	site_vec entries = { 0 };
	source_function_vec functions;

	find_entries(target, &query, arena, &entries, &misses);
	if (!entries.count)
		return no_entries_error(target, &query, &misses);
	TRY(functions_of_entries(&entries, arena, &functions));
	vec_for_each(function, &functions) {
		struct line_listing listing = { .function = function->name,
			                        .image = function->copies.items->at.image,
			                        .file = function->file,
			                        .base = function->line,
			                        .first = line_after(function->line, range->first),
			                        .last = line_after(function->line, range->last) };

		add_function_lines(&listing, function, arena);
		add_if_not_empty(&listing, arena, listings);
	}
	return NULL;
}

static struct error *list_file(struct target *target, const struct line_range *range,
                               const image_vec *scope, line_listing_vec *listings)
{
	struct arena *arena = target_arena(target);
	struct line_set lines = { MAX(range->first, 1), range->last, NULL };
	file_hit_vec hits = find_source_files(target, scope, range->file, arena);
	struct file_copies file;

	TRY(choose_file(&hits, range->file, arena, &file));

	struct line_listing listing = {
		.image = file.image, .file = file.file, .first = lines.first, .last = lines.last
	};
	source_function_vec functions = functions_of_file(&file, lines, 0, arena);
	site_vec outside = statements_outside_functions(&file, lines, arena);
	vec_for_each(function, &functions)
		add_function_lines(&listing, function, arena);
	vec_for_each(site, &outside)
		add_line(&listing, site->line, arena);
	add_if_not_empty(&listing, arena, listings);
	return NULL;
}

struct error *list_lines(struct target *target, const struct line_range *range,
                         line_listing_vec *listings)
{
	image_vec scope;

	*listings = (line_listing_vec){ 0 };
	TRY(search_scope(target, range->module, &scope));
	if (range->function)
		TRY(list_function(target, range, range->module ? scope.items[0] : NULL, listings));
	else
		TRY(list_file(target, range, &scope, listings));
	return listings->count ? NULL : error_new("none of these lines has code");
}

/* The debug info has no last line: take the first brace in column 0 after the last statement. */
static uint32_t function_end(const struct line_listing *listing)
{
	uint32_t last_statement = *vec_last(&listing->lines);
	uint64_t limit = MIN((uint64_t)last_statement + MAX_LINES_TO_BRACE, listing->text.count);

	for (uint64_t line = last_statement; line <= limit; line++) {
		char first = listing->text.items[line - 1][0];

		if (first == '}')
			return (uint32_t)line;
		if (first == '{' && line > last_statement)
			break;
	}
	return last_statement;
}

struct error *line_listing_read_source(struct line_listing *listing, const struct sources *sources,
                                       struct arena *arena)
{
	string_vec text;

	TRY(source_read(sources, listing->image, listing->file, arena, &text));
	if (*vec_last(&listing->lines) > text.count)
		return error_hint(
			error_new(
				"the %s in the -s folder has only %zu lines, but line %u has code",
				listing->file->path, text.count, *vec_last(&listing->lines)),
			"give -s the source that this kernel was built from");
	listing->text = text;
	listing->last = MIN(listing->last,
	                    listing->function ? function_end(listing) : (uint32_t)text.count);
	return NULL;
}
