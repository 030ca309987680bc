#include "lookup/lines.h"

#include "base/str.h"
#include "base/string_list.h"
#include "plan/placement.h"
#include "query/entries.h"
#include "query/line_sites.h"
#include "query/search_scope.h"
#include "query/source_path.h"
#include "query/source_text.h"
#include "query/statements.h"

enum {
	MAX_LISTED_LINES = 8
};

/* A listing, and what is known so far of the kernel's verdict on each line. */
struct builder {
	struct line_listing listing;
	struct kernel *kernel;
	struct arena *arena;
	struct map refusals; /* a line to its enum refusal, plus one */
};

static void builder_free(struct builder *builder)
{
	map_free(&builder->refusals);
}

static void add_line(struct builder *builder, uint32_t line)
{
	if (line && builder->listing.first <= line && line <= builder->listing.last)
		vec_push_in(builder->arena, &builder->listing.lines, line);
}

static enum refusal site_refusal(struct kernel *kernel, const struct site *site)
{
	struct probe_point point = { site->at, PROBE_KPROBE, AT_RUN_TIME };

	if (entry_can_be_probed(kernel, site))
		return ACCEPTED;
	return kernel_verdict(kernel, point).refusal ?: REFUSED_NO_ANCHOR;
}

static bool is_accepted(const struct builder *builder, uint32_t line)
{
	return map_get(&builder->refusals, line).number == ACCEPTED + 1;
}

static void add_verdict(struct builder *builder, uint32_t line, const struct site *site)
{
	if (!is_accepted(builder, line))
		map_slot(&builder->refusals, line)->number =
			site_refusal(builder->kernel, site) + 1;
}

static void judge_entries(struct builder *builder, const struct source_function *function,
                          uint32_t line, struct arena *arena)
{
	site_vec entries = function_entries(function, arena);

	vec_for_each(entry, &entries)
		add_verdict(builder, line, entry);
}

/* Body by body, as the first of an inline function's thousands usually settles every line. */
static void judge_statements(struct builder *builder, site_vec *statements, u32_vec lines)
{
	for (size_t start = 0, end = 0; start < statements->count && lines.count; start = end) {
		CLEANUP(arena_free) struct arena scratch = { 0 };
		size_t kept = 0;

		while (end < statements->count &&
		       statements->items[end].body == statements->items[start].body)
			end++;

		site_vec part = { .items = statements->items + start, .count = end - start };
		site_vec sites =
			sites_by_line(&part, (struct line_set){ 1, UINT32_MAX, &lines }, &scratch);
		vec_for_each(site, &sites)
			add_verdict(builder, site->line, site);
		vec_for_each(line, &lines)
			if (!is_accepted(builder, *line))
				lines.items[kept++] = *line;
		lines.count = kept;
	}
}

static void add_function_lines(struct builder *builder, const struct source_function *function)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct statements statements = function_statements(function, &scratch);
	u32_vec lines = { 0 };

	vec_for_each(copy, &function->copies)
		if (copy->is_entry)
			add_line(builder, function->line);
	judge_entries(builder, function, function->line, &scratch);
	if (statements.opening_line) {
		add_line(builder, statements.opening_line);
		judge_entries(builder, function, statements.opening_line, &scratch);
	}
	vec_for_each(site, &statements.sites)
		if (site->line > MAX(function->line, statements.opening_line))
			vec_push_in(&scratch, &lines, site->line);
	vec_sort_unique(&lines, compare_u32);
	vec_for_each(line, &lines)
		add_line(builder, *line);
	judge_statements(builder, &statements.sites, lines);
}

static void add_if_not_empty(struct builder *builder, line_listing_vec *listings)
{
	struct line_listing *listing = &builder->listing;

	vec_sort_unique(&listing->lines, compare_u32);
	if (!listing->lines.count)
		return;
	listing->refusals = arena_array(builder->arena, enum refusal, listing->lines.count);
	for (size_t i = 0; i < listing->lines.count; i++) {
		uint64_t known = map_get(&builder->refusals, listing->lines.items[i]).number;

		listing->refusals[i] = known ? (enum refusal)(known - 1) : ACCEPTED;
	}
	vec_push_in(builder->arena, listings, *listing);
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
		CLEANUP(builder_free)
		struct builder builder = { listing, kernel_of(target), .arena = arena };

		add_function_lines(&builder, function);
		add_if_not_empty(&builder, listings);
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
	CLEANUP(builder_free)
	struct builder builder = { listing, kernel_of(target), .arena = arena };
	source_function_vec functions = functions_of_file(&file, lines, 0, arena);
	site_vec outside = statements_outside_functions(&file, lines, arena);
	vec_for_each(function, &functions)
		add_function_lines(&builder, function);
	vec_for_each(site, &outside) {
		add_line(&builder, site->line);
		add_verdict(&builder, site->line, site);
	}
	add_if_not_empty(&builder, listings);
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

static const char *describe_refusal(const struct line_listing *listing, enum refusal refusal,
                                    struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	string_vec numbers = { 0 };

	for (size_t i = 0; i < listing->lines.count; i++)
		if (listing->refusals[i] == refusal)
			vec_push_in(
				arena, &numbers,
				arena_printf(arena, "%u", listing->lines.items[i] - listing->base));
	if (!numbers.count)
		return NULL;
	if (numbers.count == listing->lines.count) {
		buffer_append_string(&text, "none of these lines can be probed");
	} else {
		buffer_printf(&text, "line%s ", plural(numbers.count));
		append_string_list(&text, &numbers, MAX_LISTED_LINES);
		buffer_append_string(&text, " cannot be probed");
	}
	return arena_printf(arena, "%s: %s (%s)", buffer_string(&text), refusal_message(refusal),
	                    refusal_code(refusal));
}

string_vec describe_refused_lines(const struct line_listing *listing, struct arena *arena)
{
	string_vec notes = { 0 };

	for (enum refusal refusal = ACCEPTED + 1; refusal < REFUSAL_COUNT; refusal++) {
		const char *note = describe_refusal(listing, refusal, arena);

		if (note)
			vec_push_in(arena, &notes, note);
	}
	return notes;
}

static uint32_t function_end(const struct line_listing *listing)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	string_vec code = without_comments(&listing->text, &scratch);

	return function_last_line(&code, listing->base, *vec_last(&listing->lines));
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
