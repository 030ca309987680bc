#include "query/line_sites.h"

#include "base/map.h"
#include "base/str.h"
#include "base/string_list.h"
#include "query/line_breakpoints.h"
#include "query/merged_tails.h"
#include "query/source_text.h"
#include "query/statements.h"

enum {
	MAX_LISTED_LINES = 6
};

/* The lines with code that are closest to one that has none; 0 where there is none. */
struct nearest {
	uint64_t line;
	uint32_t before;
	uint32_t after;
};

struct search {
	struct line_set lines;
	struct nearest nearest;
	struct arena *arena;
	struct arena *tails_arena; /* for the sites' merged tails; NULL if they are not wanted */
	bool keeps_each_line;
	site_vec found;

	/* For a pattern. */
	string_vec code;         /* the file, without comments */
	size_t match_count;      /* of the lines that may hold a statement */
	string_vec without_code; /* the numbers of those that have no site */
};

static void note_line(struct nearest *nearest, uint32_t line)
{
	if (line < nearest->line)
		nearest->before = MAX(nearest->before, line);
	else if (line > nearest->line && (!nearest->after || line < nearest->after))
		nearest->after = line;
}

static bool is_wanted(const struct search *search, uint32_t line)
{
	return line && line_set_overlaps(search->lines, line, line);
}

/*
 * The outermost of the instances that make up one copy of a function. A .part that was inlined back
 * belongs to that copy, and so do the nested functions that one macro defines.
 */
static uint32_t outermost_instance(const struct site *site)
{
	uint32_t index = site->instance;

	while (site->body && index) {
		const struct instance *inner = &site->body->instances.items[index];
		bool is_recursion =
			inner->function == site->body->instances.items[inner->parent].function &&
			!inner->called_from_definition;

		if (is_recursion ||
		    !same_definition(site->at.image, site->body, index, inner->parent))
			break;
		index = inner->parent;
	}
	return index;
}

static int compare_copies(const struct site *x, const struct site *y)
{
	if (x->at.image != y->at.image)
		return compare_images(x->at.image, y->at.image);
	if (!x->body || !y->body)
		return COMPARE(!x->body, !y->body) ?: strcmp(x->function, y->function);
	return COMPARE(x->body->id, y->body->id)
	               ?: COMPARE(outermost_instance(x), outermost_instance(y));
}

static int compare_by_copy(const void *a, const void *b)
{
	return compare_copies(a, b) ?: compare_site_views(a, b);
}

static int compare_by_image(const void *a, const void *b)
{
	const struct site *x = a, *y = b;

	return compare_images(x->at.image, y->at.image) ?: compare_site_views(x, y);
}

/* Lines up to `last_entry_line` are left out. */
static void add_breakpoints(struct search *search, site_vec *statements, uint32_t last_entry_line)
{
	CLEANUP(map_free) struct map done = { 0 };

	vec_sort(statements, compare_by_copy);
	for (size_t start = 0, end = 0; start < statements->count; start = end) {
		struct site *first = &statements->items[start];

		while (end < statements->count && !compare_copies(first, &statements->items[end]))
			end++;

		site_vec copy = { .items = first, .count = end - start };
		size_t known = search->found.count;
		map_clear(&done);
		vec_for_each(statement, &copy) {
			note_line(&search->nearest, statement->line);
			if (statement->line > last_entry_line &&
			    is_wanted(search, statement->line) && map_add(&done, statement->line))
				add_line_breakpoints(&copy, statement->line, search->arena,
				                     &search->found);
		}
		if (search->tails_arena && search->found.count > known)
			find_merged_tails(&copy,
			                  &(site_vec){ .items = search->found.items + known,
			                               .count = search->found.count - known },
			                  search->tails_arena);
	}
}

/* Their line is the function's first, unless `line` is not 0. */
static void add_entries(struct search *search, const struct source_function *function,
                        uint32_t line)
{
	site_vec entries = function_entries(function, search->arena);

	vec_for_each(entry, &entries)
		if (outermost_instance(entry) == entry->instance)
			vec_push_in(search->arena, &search->found, *entry)->line =
				line ?: entry->line;
}

static struct statements search_function(struct search *search,
                                         const struct source_function *function)
{
	struct statements statements = function_statements(function, search->arena);
	size_t known = search->found.count;

	note_line(&search->nearest, function->line);
	if (is_wanted(search, function->line) || is_wanted(search, statements.opening_line))
		add_entries(search, function, 0);
	if (search->keeps_each_line && statements.opening_line)
		add_entries(search, function, statements.opening_line);
	add_breakpoints(search, &statements.sites, MAX(function->line, statements.opening_line));
	for (; known < search->found.count; known++)
		search->found.items[known].function_line = function->line;
	return statements;
}

site_vec sites_by_line(site_vec *statements, struct line_set lines, struct arena *arena)
{
	struct search search = { .lines = lines, .arena = arena };

	add_breakpoints(&search, statements, 0);
	return search.found;
}

/* Counts the pattern's matches from line `first` to `last`. They are shown less `base`. */
static void count_matches(struct search *search, const struct map *with_code, uint32_t first,
                          uint32_t last, uint32_t base)
{
	vec_for_each(line, search->lines.only) {
		if (*line < first || *line > last ||
		    !may_hold_statement(search->code.items[*line - 1]))
			continue;
		search->match_count++;
		if (!map_get(with_code, *line).number)
			vec_push_in(search->arena, &search->without_code,
			            arena_printf(search->arena, "%u", *line - base));
	}
}

static void count_function_matches(struct search *search, const struct source_function *function,
                                   const struct statements *statements)
{
	CLEANUP(map_free) struct map with_code = { 0 };
	uint32_t last = function->line;

	map_add(&with_code, function->line);
	vec_for_each(site, &statements->sites) {
		map_add(&with_code, site->line);
		last = MAX(last, site->line);
	}
	count_matches(search, &with_code, function->line,
	              function_last_line(&search->code, function->line, last), function->line);
}

/* "5 of 6 matching lines have no code: 18, 34, 41, 56, 68" */
static const char *describe_missed_matches(const struct search *search, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	size_t count = search->without_code.count;

	buffer_printf(&text, "%zu of %zu matching line%s %s no code, and so no probe: line%s ",
	              count, search->match_count, plural(search->match_count),
	              count == 1 ? "has" : "have", plural(count));
	append_string_list(&text, &search->without_code, MAX_LISTED_LINES);
	return arena_strdup(arena, buffer_string(&text));
}

static void note_missed_matches(const struct search *search, struct line_query query,
                                struct arena *arena)
{
	if (query.notes && search->without_code.count)
		vec_push_in(arena, query.notes, describe_missed_matches(search, arena));
}

/* Statements that begin at one instruction get one probe, with the view of the first. */
static void append_distinct(struct search *search, struct arena *arena, site_vec *sites)
{
	site_vec *found = &search->found;

	vec_sort(found, compare_by_image);
	vec_for_each(site, found)
		if (site == found->items || search->keeps_each_line ||
		    site->at.image != site[-1].at.image || site->at.place != site[-1].at.place)
			vec_push_in(arena, sites, *site);
}

/* `base` is subtracted from the line numbers that are shown after `name`. */
static struct error *suggest_nearest(struct error *error, struct nearest nearest, const char *name,
                                     uint32_t base)
{
	if (nearest.before && nearest.after)
		return error_hint(error, "the nearest lines with code are %s:%u and %s:%u", name,
		                  nearest.before - base, name, nearest.after - base);
	if (nearest.before || nearest.after)
		return error_hint(error, "the nearest line with code is %s:%u", name,
		                  (nearest.before ?: nearest.after) - base);
	return error;
}

static void want_line(struct search *search, uint64_t line)
{
	search->nearest = (struct nearest){ .line = line };
	search->lines = line > UINT32_MAX
	                        ? (struct line_set){ .first = 1 }
	                        : (struct line_set){ (uint32_t)line, (uint32_t)line, NULL };
}

static struct error *want_pattern(struct search *search, struct image *image,
                                  const struct source_file *file, struct line_query query)
{
	u32_vec *matches = arena_new(search->arena, u32_vec);
	string_vec text;

	TRY(source_read(query.sources, image, file, search->arena, &text));
	*matches = source_matches(&text, query.pattern, search->arena);
	search->code = without_comments(&text, search->arena);
	search->lines = (struct line_set){ 1, UINT32_MAX, matches };
	return NULL;
}

static struct error *no_match(const struct search *search, const char *name, const char *pattern)
{
	struct error *error = error_new("no line of %s that has code matches '%s'", name, pattern);

	if (search->without_code.count)
		return error_hint(error, "%s", describe_missed_matches(search, search->arena));
	return error_hint(error,
	                  "a pattern must match a whole line: to match a part, write *PART*");
}

static struct error *no_code_in_function(const struct source_function *function,
                                         struct nearest nearest, uint32_t line)
{
	const struct site *copy = function->copies.items;
	const char *name = site_name(copy);
	struct error *error =
		nearest.after
			? error_new("line %u of %s (%s:%zu) has no code that begins a statement",
	                            line, name, function->file->path, (size_t)nearest.line)
			: error_new("line %u of %s has no code: it is past the "
	                            "function's last statement",
	                            line, name);

	error = suggest_nearest(error, nearest, name, function->line);
	if (!nearest.after && line >= function->line)
		error = error_hint(error,
		                   "lines count from the function's first; did you mean %s:%u?",
		                   function->file->path, line);
	return error;
}

struct error *function_line_sites(const site_vec *entries, struct line_query query,
                                  struct arena *arena, site_vec *sites)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct search search = { .arena = &scratch,
		                 .tails_arena = arena,
		                 .keeps_each_line = query.is_every_line };
	source_function_vec functions;

	TRY(functions_of_entries(entries, arena, &functions));
	if (!functions.count)
		return error_new("there is no such function");
	vec_for_each(function, &functions) {
		if (query.is_every_line)
			search.lines = ALL_LINES;
		else if (!query.pattern)
			want_line(&search, (uint64_t)function->line + query.line);
		else if (function == functions.items || function->file != function[-1].file)
			TRY(want_pattern(&search, function->copies.items->at.image, function->file,
			                 query));

		struct statements statements = search_function(&search, function);
		if (query.pattern)
			count_function_matches(&search, function, &statements);
	}
	note_missed_matches(&search, query, arena);
	append_distinct(&search, arena, sites);
	if (search.found.count)
		return NULL;
	if (query.pattern)
		return no_match(&search, functions.items[0].name, query.pattern);
	return no_code_in_function(vec_last(&functions), search.nearest, query.line);
}

static void search_functions_of(struct search *search, const struct file_copies *file,
                                size_t margin, struct arena *arena)
{
	source_function_vec functions = functions_of_file(file, search->lines, margin, arena);

	vec_for_each(function, &functions)
		search_function(search, function);
}

static void search_outside_functions(struct search *search, const struct file_copies *file,
                                     struct line_set lines)
{
	site_vec statements = statements_outside_functions(file, lines, search->arena);

	add_breakpoints(search, &statements, 0);
}

static void count_file_matches(struct search *search)
{
	CLEANUP(map_free) struct map with_code = { 0 };

	vec_for_each(site, &search->found)
		map_add(&with_code,
		        site->is_entry && site->body ? site_function(site)->line : site->line);
	count_matches(search, &with_code, 1, UINT32_MAX, 0);
}

struct error *file_line_sites(const file_hit_vec *files, const char *name, struct line_query query,
                              struct arena *arena, site_vec *sites)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct search search = { .arena = &scratch, .tails_arena = arena };
	struct file_copies file;

	TRY(choose_file(files, name, arena, &file));
	if (query.pattern)
		TRY(want_pattern(&search, file.image, file.file, query));
	else
		want_line(&search, query.line);
	search_functions_of(&search, &file, 0, arena);
	if (!search.found.count)
		search_outside_functions(&search, &file, search.lines);
	if (query.pattern)
		count_file_matches(&search);
	note_missed_matches(&search, query, arena);
	append_distinct(&search, arena, sites);
	if (search.found.count)
		return NULL;
	if (query.pattern)
		return no_match(&search, file.file->path, query.pattern);

	search_functions_of(&search, &file, 1, arena);
	if (!search.nearest.before && !search.nearest.after)
		search_outside_functions(&search, &file, ALL_LINES);
	return suggest_nearest(error_new("line %u of %s has no code that begins a statement",
	                                 query.line, file.file->path),
	                       search.nearest, file.file->path, 0);
}
