#include "query/entries.h"

#include "base/str.h"
#include "query/function_symbols.h"
#include "query/inline_filter.h"
#include "query/inlined_entries.h"
#include "query/match.h"
#include "query/source_path.h"
#include "query/split_functions.h"
#include "target/debug.h"
#include "target/symbols.h"

struct search {
	struct target *target;
	const struct entry_query *query;
	struct entry_misses *misses;
	struct inline_filter filter;
	entry_visitor *visit;
	void *context;
	bool is_done; /* the visitor wants no more entries */
	/* These three are about the functions of one name in one image. */
	site_vec parts;
	site_vec merged_parts;
	struct probed_headers headers;
};

static void search_free(struct search *search)
{
	inline_filter_free(&search->filter);
	vec_free(&search->parts);
	vec_free(&search->merged_parts);
}

static void visit_if_wanted(struct search *search, const struct site *site)
{
	if (!search->is_done && inline_filter_wants(&search->filter, site, search->misses))
		search->is_done = !search->visit(site, search->context);
}

static void visit_inlined(struct search *search, const struct site *named)
{
	AUTO_VEC site_vec entries = { 0 };

	if (search->is_done || !inline_filter_wants(&search->filter, named, search->misses))
		return;
	/* Lines are looked up once in each copy. */
	if (!search->query->with_split_parts && !search->query->one_per_copy)
		add_duplicated_entries(named, &entries);
	if (!entries.count)
		search->is_done = !search->visit(named, search->context);
	for (size_t i = 0; i < entries.count && !search->is_done; i++)
		search->is_done = !search->visit(&entries.items[i], search->context);
}

static void add_copy(struct search *search, const struct site *site, bool is_part)
{
	if (is_part && !search->query->with_split_parts) {
		vec_push(&search->parts, *site);
		return;
	}
	if (site_is_inlined(site)) {
		search->headers.inlined++;
		visit_inlined(search, site);
	} else {
		search->headers.out_of_line++;
		visit_if_wanted(search, site);
	}
}

/* The linker keeps the code of a weak function that was overridden, but drops its symbol. */
static bool is_overridden(struct image *image, const struct body *body)
{
	const struct instance *root = &body->instances.items[0];
	struct symbol_group group = image_symbols_at(image, root->entry);

	if (has_descriptors(image) ||
	    (group.count && root->entry - group.symbols[0].place < group_size(group)))
		return false;

	symbol_hit_vec hits =
		symbols_named(image, MATCH_EXACT, instance_function(image, body, 0)->name);
	bool has_winner = false;
	vec_for_each(hit, &hits) {
		if (hit->symbol.place == root->entry)
			return false;
		has_winner |= hit->symbol.binding != BINDING_LOCAL;
	}
	return has_winner;
}

/* Fills in all of a site but its copy. False if the function is not in the file asked for. */
static bool start_site(struct search *search, const struct named_function *named,
                       const struct function *function, struct site *site)
{
	const char *path = image_file(named->image, function->file)->path;

	*site = (struct site){ .at.image = named->image,
		               .function = function->name,
		               .found_as = named->found_as,
		               .file = *path ? path : NULL,
		               .line = function->line,
		               .is_entry = true };
	if (!search->query->file || path_matches(path, search->query->file))
		return true;
	search->misses->other_file++;
	return false;
}

static void add_instances(struct search *search, const struct named_function *named,
                          struct site site)
{
	/* With function descriptors, the symbol has already given a site for the body itself. */
	uint32_t first = !search->query->with_split_parts && has_descriptors(site.at.image);

	for (uint32_t i = first; i < site.body->instances.count; i++) {
		const struct instance *copy = &site.body->instances.items[i];

		if (copy->function != named->function->row.id || copy->entry == NOWHERE ||
		    (is_inlined_part(site.body, i) && !search->query->with_split_parts))
			continue;
		site.at.place = i ? copy->entry : body_start(site.at.image, site.body);
		site.view = copy->entry_view;
		site.instance = i;
		site.syscall = i == 0 ? named->syscall : NULL;
		if (i)
			site.at.place = entry_past_alignment(&site);
		if (is_icf_merged_part(site.at.image, site.body, i))
			vec_push(&search->merged_parts, site);
		else
			add_copy(search, &site, i == 0 && is_part_at(site.at.image, site.at.place));
	}
}

static void add_function(struct search *search, const struct named_function *named)
{
	struct site site;

	if (!start_site(search, named, &named->function->row.function, &site))
		return;

	u32_vec bodies = function_bodies(named->function);
	for (size_t i = 0; i < bodies.count && !search->is_done; i++) {
		site.body = image_body(named->image, bodies.items[i]);
		if (is_overridden(named->image, site.body))
			search->misses->overridden++;
		else
			add_instances(search, named, site);
	}
}

static void add_symbol(struct search *search, const struct named_function *named)
{
	const struct symbol *symbol = named->symbol;
	const struct body *body = body_starting_at(named->image, symbol->place);
	struct function function = { source_name(symbol->name, target_arena(search->target)),
		                     NO_FILE, 0 };
	struct line_row row;
	struct site site;

	/* After ICF the body describes another function, whose variables are not this one's. */
	if (body && !named->is_prefixed &&
	    !symbol_belongs_to(symbol, instance_function(named->image, body, 0)->name))
		body = NULL;
	if (body) {
		function = *instance_function(named->image, body, 0);
	} else if (image_line_at(named->image, symbol->place, &row)) {
		function.file = row.file;
		function.line = row.line;
	}
	if (!start_site(search, named, &function, &site))
		return;
	site.at.place = symbol->place;
	site.body = body;
	site.view = body ? body->instances.items[0].entry_view : 0;
	site.syscall = named->syscall;
	add_copy(search, &site, !named->is_full_name && symbol_role(symbol->name) == ROLE_SPLIT);
}

/* Whether a .part is an entry can be decided only once all of its headers are known. */
static void add_parts(struct search *search)
{
	const struct entry_query *query = search->query;

	vec_for_each(part, &search->parts) {
		search->headers.function = part->function;
		search->headers.without_inlined = query->no_inlines;

		struct part_calls calls =
			part_calls(part->at.image, part->at.place, &search->headers);
		if (calls.is_entry)
			visit_if_wanted(search, part);

		struct site call = { .at.image = part->at.image,
			             .function = part->function,
			             .found_as = part->found_as,
			             .file = part->file,
			             .line = part->line };
		vec_for_each(place, &calls.direct_calls) {
			call.at.place = *place;
			visit_if_wanted(search, &call);
		}
		vec_free(&calls.direct_calls);
	}
	/* If the function has no other code, ICF cannot have been the cause: they are its own. */
	if (!search->parts.count && !search->headers.inlined && !search->headers.out_of_line)
		vec_for_each(part, &search->merged_parts)
			visit_if_wanted(search, part);
	search->merged_parts.count = 0;
	search->parts.count = 0;
	search->headers = (struct probed_headers){ 0 };
}

static int compare_named(const void *a, const void *b)
{
	const struct named_function *x = a, *y = b;

	return compare_images(x->image, y->image) ?: strcmp(x->found_as, y->found_as);
}

static void visit_named(struct search *search, named_function_vec *found)
{
	vec_sort(found, compare_named);
	vec_for_each(named, found) {
		if (named->function)
			add_function(search, named);
		else
			add_symbol(search, named);
		if (named == vec_last(found) || compare_named(named, named + 1) != 0)
			add_parts(search);
		if (search->is_done)
			break;
		if (search->query->may_forget_code && named > found->items &&
		    named[-1].image != named->image)
			target_forget_code(search->target);
	}
}

void visit_entries(const struct name_rows *rows, entry_visitor *visit, void *context)
{
	struct entry_query query = { .name = rows->name, .image = rows->image };
	struct entry_misses ignored = { 0 };
	CLEANUP(search_free)
	struct search search = { rows->image->target,
		                 &query,
		                 &ignored,
		                 inline_filter_new(rows->image->target, &query),
		                 .visit = visit,
		                 .context = context };
	AUTO_VEC named_function_vec found = { 0 };

	find_named_in_rows(rows, &found);
	visit_named(&search, &found);
}

static bool collect(const struct site *site, void *sites)
{
	vec_push((site_vec *)sites, *site);
	return true;
}

static void search_image(struct search *search, struct image *only)
{
	AUTO_VEC named_function_vec found = { 0 };

	find_named(search->target, only, search->query->name, &found, search->misses);
	visit_named(search, &found);
}

static bool is_same_entry(const struct site *a, const struct site *b)
{
	return a->at.place == b->at.place && a->at.image == b->at.image &&
	       streq(site_name(a), site_name(b));
}

void find_entries(struct target *target, const struct entry_query *query, struct arena *arena,
                  site_vec *sites, struct entry_misses *misses)
{
	struct entry_misses ignored = { 0 };
	site_vec found = { 0 };
	CLEANUP(search_free)
	struct search search = { target,
		                 query,
		                 misses ?: &ignored,
		                 inline_filter_new(target, query),
		                 .visit = collect,
		                 .context = &found };
	image_vec selection = target_selection(target);

	if (query->image || !selection.count)
		search_image(&search, query->image);
	else
		vec_for_each(image, &selection)
			search_image(&search, *image);
	vec_sort(&found, compare_sites);

	/* Copies that start at one address are one site, unless each is wanted for its lines. */
	size_t kept = 0;
	vec_for_each(site, &found)
		if (!kept || query->with_split_parts ||
		    !is_same_entry(&found.items[kept - 1], site))
			found.items[kept++] = *site;
	found.count = kept;
	vec_move_to(arena, &found);
	if (!sites->count)
		*sites = found;
	else
		vec_for_each(site, &found)
			vec_push_in(arena, sites, *site);
}
