/*
 * The line table does not say which inlined copy a row belongs to. Nor do the copies' ranges,
 * because gcc puts the row of a statement that needs no code on whichever instruction comes next.
 * So a row's line selects the function, and its place and view select the copy.
 */
#include "query/statements.h"

#include "base/map.h"
#include "base/str.h"
#include "query/symbolize.h"
#include "target/debug.h"

/* One function within one body. */
struct scan {
	struct image *image;
	const struct body *body;
	const char *path;
	uint32_t file;
	uint32_t first_line;
	uint32_t next_function_line;
	u32_vec copies;      /* its instances */
	struct map selected; /* those of them that the query selected */
	site_vec found;
};

bool same_definition(struct image *image, const struct body *body, uint32_t a, uint32_t b)
{
	const struct function *x = instance_function(image, body, a),
			      *y = instance_function(image, body, b);

	return x->file == y->file && x->line == y->line;
}

uint32_t next_statement_line(const u32_vec *lines, uint32_t line)
{
	vec_for_each(next, lines)
		if (*next > line)
			return *next;
	return END_OF_FUNCTION;
}

bool has_statement_frontiers(struct image *image, const struct body *body)
{
	const char *producer = image_unit(image, body->unit)->producer;
	const char *version =
		producer && starts_with(producer, "GNU C") ? strchr(producer + 4, ' ') : NULL;

	/* -gstatement-frontiers: the default of gcc 8 and later when it optimizes. */
	return version && strtol(version, NULL, 10) >= 8 &&
	       !strstr(producer, " -gno-statement-frontiers") &&
	       (!strstr(producer, " -g") || (strstr(producer, " -O") && !strstr(producer, " -O0")));
}

static void find_copies(struct scan *scan)
{
	for (uint32_t i = 0; i < scan->body->instances.count; i++) {
		const struct function *function = instance_function(scan->image, scan->body, i);
		uint32_t parent = scan->body->instances.items[i].parent;

		if (function->file != scan->file || function->line < scan->first_line)
			continue;
		if (function->line > scan->first_line) {
			scan->next_function_line = MIN(scan->next_function_line, function->line);
			continue;
		}
		vec_push(&scan->copies, i);
		if (map_get(&scan->selected, parent).number)
			map_add(&scan->selected, i);
	}
}

/*
 * How likely it is that a row belongs to a copy: the greater `kind` wins, then the greater `rank`.
 */
struct fit {
	enum {
		FIT_LATER,    /* all of its code comes after the row */
		FIT_EARLIER,  /* some of it ends at or before the row */
		FIT_CONTAINS, /* the instruction is its own */
		FIT_ENTERED,  /* it was entered at this place, at or before the row's view */
	} kind;
	uint64_t rank;
};

static struct fit fit_of(const struct instance *copy, const struct line_row *row)
{
	place_t before = copy->entry < row->place ? copy->entry : NOWHERE;

	if (copy->entry == row->place && copy->entry_view <= row->view)
		return (struct fit){ FIT_ENTERED, copy->entry_view };
	if (copy->entry == row->place)
		return (struct fit){ FIT_LATER, ~copy->entry };
	if (instance_holds(copy, row->place))
		return (struct fit){ FIT_CONTAINS, 0 };
	for (uint32_t i = 0; i < copy->range_count; i++)
		if (copy->ranges[i].end <= row->place)
			before = MAX(before, copy->ranges[i].end);
	if (place_section(before) == place_section(row->place))
		return (struct fit){ FIT_EARLIER, before };
	return (struct fit){ FIT_LATER, ~copy->entry };
}

/* Of copies that fit equally well, the last is the innermost. */
static uint32_t owner_of(const struct scan *scan, const struct line_row *row)
{
	struct fit best = { FIT_LATER, 0 };
	uint32_t owner = 0;

	vec_for_each(copy, &scan->copies) {
		struct fit fit = fit_of(&scan->body->instances.items[*copy], row);

		if ((COMPARE(fit.kind, best.kind) ?: COMPARE(fit.rank, best.rank)) >= 0) {
			best = fit;
			owner = *copy;
		}
	}
	return owner;
}

static bool is_own_line(const struct scan *scan, uint32_t file, uint32_t line)
{
	return file == scan->file && line >= scan->first_line && line < scan->next_function_line;
}

static void add_statement(struct scan *scan, uint32_t instance, const struct line_row *row)
{
	if (map_get(&scan->selected, instance).number)
		vec_push(&scan->found,
		         { .at.image = scan->image,
		           .at.place = row->place,
		           .view = row->view,
		           .body = scan->body,
		           .instance = instance,
		           .function = instance_function(scan->image, scan->body, instance)->name,
		           .file = scan->path,
		           .line = row->line });
}

/*
 * For a line that starts with an inlined call, clang emits a row only after the callee, if at all.
 * The callee's entry is used as the start of the statement.
 */
static void add_inlined_calls(struct scan *scan)
{
	if (has_statement_frontiers(scan->image, scan->body))
		return;
	vec_for_each(callee, &scan->body->instances)
		if (callee->parent != NO_PARENT && callee->entry != NOWHERE &&
		    is_own_line(scan, callee->call_file, callee->call_line))
			add_statement(scan, callee->parent,
			              &(struct line_row){ .place = callee->entry,
			                                  .line = callee->call_line });
}

static void add_rows(struct scan *scan)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	const struct instance *whole = scan->body->instances.items;

	for (uint32_t i = 0; i < whole->range_count; i++) {
		line_vec rows = image_lines_in(scan->image, whole->ranges[i], &scratch);

		vec_for_each(row, &rows)
			if (row->is_statement && is_own_line(scan, row->file, row->line))
				add_statement(scan, owner_of(scan, row), row);
	}
}

/* `copies` are those of one body. */
static void scan_body(const struct source_function *function, const struct site *copies,
                      size_t count, struct arena *arena, site_vec *sites)
{
	struct scan scan = {
		.image = copies->at.image,
		.body = copies->body,
		.path = function->file->path,
		.file = instance_function(copies->at.image, copies->body, copies->instance)->file,
		.first_line = function->line,
		.next_function_line = UINT32_MAX,
	};

	for (size_t i = 0; i < count; i++)
		map_add(&scan.selected, copies[i].instance);
	find_copies(&scan);
	add_rows(&scan);
	add_inlined_calls(&scan);
	vec_sort(&scan.found, compare_site_views);
	vec_for_each(site, &scan.found)
		vec_push_in(arena, sites, *site);
	vec_free(&scan.found);
	vec_free(&scan.copies);
	map_free(&scan.selected);
}

/* Only out-of-line copies have a row for the opening brace, and it is their first. */
static uint32_t find_opening_line(const struct source_function *function, const site_vec *sites)
{
	uint32_t opening = 0, least = UINT32_MAX;

	vec_for_each(site, sites) {
		if (site->line > function->line)
			least = MIN(least, site->line);
		if (!site->instance && !site->view &&
		    site->at.place == site->body->instances.items[0].entry &&
		    site->line > function->line && (!opening || site->line < opening))
			opening = site->line;
	}
	return opening == least ? opening : 0;
}

struct statements function_statements(const struct source_function *function, struct arena *arena)
{
	const site_vec *copies = &function->copies;
	struct statements statements = { 0 };

	for (size_t start = 0, end = 0; start < copies->count; start = end) {
		while (end < copies->count && copies->items[end].body == copies->items[start].body)
			end++;
		scan_body(function, &copies->items[start], end - start, arena, &statements.sites);
	}
	statements.opening_line = find_opening_line(function, &statements.sites);
	return statements;
}

site_vec statements_outside_functions(const struct file_copies *file, struct line_set lines,
                                      struct arena *arena)
{
	site_vec sites = { 0 };

	vec_for_each(hit, &file->hits) {
		line_vec rows = file_lines(hit, MAX(lines.first, 1), lines.last, arena);

		vec_for_each(row, &rows) {
			if (!row->is_statement || !line_set_overlaps(lines, row->line, row->line))
				continue;

			struct site site = site_at(hit->image, row->place);
			site.view = row->view;
			site.file = file->file->path;
			site.line = row->line;
			vec_push_in(arena, &sites, site);
		}
	}
	return sites;
}
