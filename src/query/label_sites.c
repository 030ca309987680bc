/*
 * DWARF gives a label one address, though the compiler may copy the code that follows it. The line
 * table has every copy of a statement, so the labelled statement is used where it is known.
 */
#include "query/label_sites.h"

#include "base/str.h"
#include "base/string_list.h"
#include "query/line_sites.h"
#include "query/statements.h"
#include "target/calls.h"
#include "target/jumps.h"

enum {
	MAX_LISTED_LABELS = 12
};

struct search {
	const char *name;
	struct arena *arena;
	site_vec *sites;
	string_vec other_names; /* of the function's labels */
	const char *merged;     /* another label at the same instruction */
	uint32_t line;          /* of the label, counted from its function's; 0 if there is none */
	size_t without_code;    /* copies of the function */
	bool may_be_copied;
};

/* The statements of one instance. */
static site_vec statements_of(const site_vec *all, const struct site *copy, uint32_t instance,
                              struct arena *arena)
{
	site_vec own = { 0 };

	vec_for_each(site, all)
		if (site->body == copy->body && site->instance == instance)
			vec_push_in(arena, &own, *site);
	return own;
}

/* The line of the statement that a label is on; 0 if that has no row, or is not known to be it. */
static uint32_t labelled_line(const site_vec *statements, const struct label *label)
{
	uint32_t first = UINT32_MAX;
	bool is_at_label = false;

	vec_for_each(site, statements)
		if (site->line >= label->line)
			first = MIN(first, site->line);
	vec_for_each(site, statements)
		is_at_label |= site->line == first && site->at.place == label->place;
	return is_at_label || first - label->line <= 1 ? first : 0;
}

static bool has_several_exits(const struct site *copy, struct arena *arena)
{
	const struct instance *whole = copy->body->instances.items;
	size_t exits = 0;

	for (uint32_t i = 0; i < whole->range_count; i++) {
		jump_vec jumps = image_jumps_in(copy->at.image, whole->ranges[i], arena);

		vec_for_each(jump, &jumps)
			exits += !jump->target;
	}
	return exits > 1;
}

static void add_address(struct search *search, const struct source_function *function,
                        const struct site *copy, const struct label *label)
{
	struct line_row row;
	bool has_row =
		image_line_at(copy->at.image, label->place, &row) && row.place == label->place;

	vec_push_in(
		search->arena, search->sites,
		{ .at = { copy->at.image, label->place },
	          .view = has_row ? row.view : 0,
	          .body = copy->body,
	          .instance = label->instance,
	          .function = instance_function(copy->at.image, copy->body, label->instance)->name,
	          .found_as = copy->found_as,
	          .file = function->file->path,
	          .line = label->line });
	search->may_be_copied |= label->instance || has_several_exits(copy, search->arena);
}

/* False if the label has no code. */
static bool add_label(struct search *search, const struct source_function *function,
                      const site_vec *statements, const struct site *copy,
                      const struct label *label)
{
	site_vec own = statements_of(statements, copy, label->instance, search->arena);
	uint32_t line = labelled_line(&own, label);
	site_vec found =
		line ? sites_by_line(&own, (struct line_set){ line, line, NULL }, search->arena)
		     : (site_vec){ 0 };

	vec_for_each(site, &found)
		vec_push_in(search->arena, search->sites, *site)->found_as = copy->found_as;
	if (!found.count && label->place)
		add_address(search, function, copy, label);
	return found.count || label->place;
}

/* A system call's code is in functions that one macro defines, and inlines into each other. */
static bool belongs_to(const struct site *copy, uint32_t instance)
{
	while (instance > copy->instance &&
	       same_definition(copy->at.image, copy->body, instance, copy->instance))
		instance = copy->body->instances.items[instance].parent;
	return instance == copy->instance;
}

static void search_copy(struct search *search, const struct source_function *function,
                        const site_vec *statements, const struct site *copy)
{
	label_vec labels = image_labels(copy->at.image, copy->body);
	bool has_label = false, has_code = false;

	vec_for_each(label, &labels) {
		if (!belongs_to(copy, label->instance))
			continue;
		if (!streq(label->name, search->name)) {
			vec_push_in(search->arena, &search->other_names, label->name);
			continue;
		}
		search->line = label->line - function->line;
		has_label = true;
		has_code |= add_label(search, function, statements, copy, label);
		vec_for_each(other, &labels)
			if (label->place && other->place == label->place &&
			    other->instance == label->instance && other->line > label->line + 1)
				search->merged = other->name;
	}
	search->without_code += has_label && !has_code;
}

static struct error *no_label(struct search *search, const char *function)
{
	CLEANUP(buffer_free) struct buffer list = { 0 };

	if (search->without_code)
		return error_hint(error_new("the compiler left no code at label %s (%s:%u)",
		                            search->name, function, search->line),
		                  "'%s%%path' shows which way each call went", function);

	struct error *error = error_new("%s has no label '%s'", function, search->name);
	sort_unique_strings(&search->other_names);
	append_string_list(&list, &search->other_names, MAX_LISTED_LABELS);
	return list.size ? error_hint(error, "it has %s", buffer_string(&list)) : error;
}

static void add_warnings(const struct search *search, string_vec *notes)
{
	struct arena *arena = search->arena;

	if (search->without_code)
		vec_push_in(arena, notes,
		            arena_printf(arena,
		                         "warning: the label has no code in %zu cop%s of the "
		                         "function, so the probe may miss it there",
		                         search->without_code,
		                         search->without_code == 1 ? "y" : "ies"));
	if (search->may_be_copied)
		vec_push_in(
			arena, notes,
			"warning: no statement begins at the label, so the probe misses any copy "
			"that the compiler made of its code");
	if (search->merged)
		vec_push_in(arena, notes,
		            arena_printf(arena, "warning: it also fires for a jump to label %s",
		                         search->merged));
}

struct error *label_sites(const site_vec *entries, const char *name, struct arena *arena,
                          site_vec *sites, string_vec *notes)
{
	struct search search = { .name = name, .arena = arena, .sites = sites };
	source_function_vec functions;

	TRY(functions_of_entries(entries, arena, &functions));
	vec_for_each(function, &functions) {
		struct statements statements = function_statements(function, arena);

		vec_for_each(copy, &function->copies) {
			TRY(image_require(copy->at.image, FACT_LABELS));
			search_copy(&search, function, &statements.sites, copy);
		}
	}
	if (!sites->count)
		return no_label(&search, site_name(entries->items));
	add_warnings(&search, notes);
	return NULL;
}
