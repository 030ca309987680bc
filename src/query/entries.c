#include "query/entries.h"

#include "base/str.h"
#include "query/named.h"
#include "query/split_functions.h"
#include "query/symbol_name.h"
#include "target/debug.h"
#include "target/symbols.h"

struct search {
	struct target *target;
	const struct entry_query *query;
	struct entry_misses *misses;
	named_function_vec hosts; /* what a `within` that is no glob names */
	site_vec sites;
	/* Of the functions that share an image and a name. */
	site_vec pieces;
	site_vec borrowed;
	struct heads heads;
};

bool path_matches(const char *path, const char *suffix)
{
	while (starts_with(suffix, "./"))
		suffix += 2;

	/* Paths are stored without the compiler's working folder, which the user may give. */
	bool is_longer = suffix[0] == '/' && path[0] != '/';
	const char *whole = is_longer ? suffix : path;
	const char *tail = is_longer ? path : suffix;
	if (!*tail || !ends_with(whole, tail))
		return false;

	size_t before = strlen(whole) - strlen(tail);
	return before == 0 || whole[before - 1] == '/';
}

static bool symbol_matches(const struct search *search, struct image *image, place_t place)
{
	struct symbol_group group = image_symbols_at(image, place);
	const char *glob = search->query->within;

	for (size_t i = 0; i < group.count; i++) {
		const char *name = group.symbols[i].name;
		if (glob_matches(glob, name) ||
		    glob_matches(glob, source_name(name, target_arena(search->target))) ||
		    (syscall_of_wrapper(image->arch, name) &&
		     glob_matches(glob, name + strlen(image->arch->syscall_prefix))))
			return true;
	}
	return false;
}

/* Whether an instance, or one that it is inlined into, is the function that `within` names. */
static bool is_within(const struct search *search, struct image *image, const struct body *body,
                      uint32_t index)
{
	for (; index != NO_PARENT; index = body->instances.items[index].parent) {
		const struct instance *host = &body->instances.items[index];

		if (glob_matches(search->query->within, instance_name(image, host)))
			return true;
		vec_for_each(named, &search->hosts)
			if (named->image == image && named->function &&
			    named->function->row.id == host->function)
				return true;
	}
	return symbol_matches(search, image, body->instances.items[0].entry);
}

static bool call_is_within(const struct search *search, struct image *image, place_t call)
{
	const struct body *body = image_body_at(image, call);

	if (!body)
		return symbol_matches(search, image, call);

	uint32_t index = (uint32_t)body->instances.count - 1;
	while (index && !ranges_hold(body->instances.items[index].ranges,
	                             body->instances.items[index].range_count, call))
		index--;
	return is_within(search, image, body, index);
}

/* A site with no body that is no entry is a headless call, which stands for an inlined copy. */
static bool is_wanted(const struct search *search, const struct site *site)
{
	const struct entry_query *query = search->query;
	const struct body *host = site_is_inlined(site) ? site->body : NULL;
	bool is_call = !site->body && !site->is_entry;
	bool is_inside = !query->within;

	if (query->no_inlines && (host || is_call)) {
		search->misses->inlined++;
		return false;
	}
	if (query->within && host)
		is_inside = is_within(search, site->at.image, host,
		                      host->instances.items[site->instance].parent);
	else if (query->within && is_call)
		is_inside = call_is_within(search, site->at.image, site->at.place);
	search->misses->outside += !is_inside;
	return is_inside;
}

static void keep_if_wanted(struct search *search, const struct site *site)
{
	if (is_wanted(search, site))
		vec_push(&search->sites, *site);
}

static void add_copy(struct search *search, const struct site *site, bool is_piece)
{
	if (is_piece && !search->query->with_split_parts) {
		vec_push(&search->pieces, *site);
		return;
	}
	if (site_is_inlined(site))
		search->heads.inlined++;
	else
		search->heads.out_of_line++;
	keep_if_wanted(search, site);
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
		target_symbols(image->target, image, MATCH_EXACT, instance_name(image, root));
	bool has_winner = false;
	vec_for_each(hit, &hits) {
		if (hit->symbol.place == root->entry)
			return false;
		has_winner |= hit->symbol.binding != BINDING_LOCAL;
	}
	return has_winner;
}

/* The site without its copy. False if the function is not in the file that was asked for. */
static bool describe(struct search *search, const struct named_function *named,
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
	/* The descriptor is a site for the body already. */
	uint32_t first = !search->query->with_split_parts && has_descriptors(site.at.image);

	for (uint32_t i = first; i < site.body->instances.count; i++) {
		const struct instance *copy = &site.body->instances.items[i];

		if (copy->function != named->function->row.id || copy->entry == NOWHERE ||
		    (is_inlined_piece(site.body, i) && !search->query->with_split_parts))
			continue;
		site.at.place = i ? copy->entry : body_start(site.at.image, site.body);
		site.view = copy->entry_view;
		site.instance = i;
		site.syscall = i == 0 ? named->syscall : NULL;
		if (is_borrowed_piece(site.at.image, site.body, i))
			vec_push(&search->borrowed, site);
		else
			add_copy(search, &site,
			         i == 0 && is_piece_at(site.at.image, site.at.place));
	}
}

static void add_function(struct search *search, const struct named_function *named)
{
	struct site site;

	if (!describe(search, named, &named->function->row.function, &site))
		return;

	u32_vec bodies = function_bodies(named->function);
	vec_for_each(id, &bodies) {
		site.body = image_body(named->image, *id);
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

	/* Code that was folded with another function's has that one's variables. */
	if (body && !symbol_belongs_to(symbol, instance_name(named->image, body->instances.items)))
		body = NULL;
	if (body) {
		function = *image_function(named->image, body->instances.items[0].function);
	} else if (image_line_at(named->image, symbol->place, &row)) {
		function.file = row.file;
		function.line = row.line;
	}
	if (!describe(search, named, &function, &site))
		return;
	site.at.place = symbol->place;
	site.body = body;
	site.view = body ? body->instances.items[0].entry_view : 0;
	site.syscall = named->syscall;
	add_copy(search, &site, !named->is_full_name && symbol_role(symbol->name) == ROLE_SPLIT);
}

/* Decides on the pieces, now that all of their function's heads are known. */
static void add_pieces(struct search *search)
{
	const struct entry_query *query = search->query;

	vec_for_each(piece, &search->pieces) {
		search->heads.function = piece->function;
		search->heads.without_inlined = query->no_inlines;

		struct piece_calls calls =
			piece_calls(piece->at.image, piece->at.place, &search->heads);
		if (calls.is_entry)
			keep_if_wanted(search, piece);

		struct site call = { .at.image = piece->at.image,
			             .function = piece->function,
			             .found_as = piece->found_as,
			             .file = piece->file,
			             .line = piece->line };
		vec_for_each(place, &calls.headless) {
			call.at.place = *place;
			keep_if_wanted(search, &call);
		}
		vec_free(&calls.headless);
	}
	/* With nothing else left of the function, they may be its own after all. */
	if (!search->pieces.count && !search->heads.inlined && !search->heads.out_of_line)
		vec_for_each(piece, &search->borrowed)
			keep_if_wanted(search, piece);
	search->borrowed.count = 0;
	search->pieces.count = 0;
	search->heads = (struct heads){ 0 };
}

static int compare_names(const struct named_function *a, const struct named_function *b)
{
	return a->image != b->image ? compare_images(a->image, b->image)
	                            : strcmp(a->found_as, b->found_as);
}

static int compare_named(const void *a, const void *b)
{
	return compare_names(a, b);
}

static void search_image(struct search *search, struct image *only)
{
	AUTO_VEC named_function_vec found = { 0 };

	find_named(search->target, only, search->query->name, &found, search->misses);
	vec_sort(&found, compare_named);
	vec_for_each(named, &found) {
		if (named->function)
			add_function(search, named);
		else
			add_symbol(search, named);
		if (named == vec_last(&found) || compare_names(named, named + 1) != 0)
			add_pieces(search);
	}
}

int compare_sites(const void *a, const void *b)
{
	const struct site *first = a, *second = b;

	if (first->at.image != second->at.image)
		return compare_images(first->at.image, second->at.image);
	if (first->at.place != second->at.place)
		return COMPARE(first->at.place, second->at.place);

	int order = strcmp(site_name(first), site_name(second));
	if (order || !first->body != !second->body)
		return order ? order : COMPARE(!first->body, !second->body);
	order = COMPARE(first->instance, second->instance);
	return order ? order : strcmp(first->function, second->function);
}

/* Copies at one address are one site, unless each is wanted for its lines. */
static void append_distinct(const struct search *search, struct arena *arena, site_vec *sites)
{
	const struct site *last = NULL;

	if (search->sites.count)
		vec_reserve_in(arena, sites, search->sites.count);
	vec_for_each(site, &search->sites) {
		if (!last || last->at.place != site->at.place || last->at.image != site->at.image ||
		    !streq(site_name(last), site_name(site)) || search->query->with_split_parts)
			sites->items[sites->count++] = *site;
		last = site;
	}
}

static void find_hosts(struct search *search)
{
	const struct entry_query *query = search->query;

	if (query->within && !is_glob(query->within))
		find_named(search->target, query->image, query->within, &search->hosts,
		           &(struct entry_misses){ 0 });
}

void keep_wanted_copies(struct target *target, const struct entry_query *query, site_vec *sites)
{
	struct entry_misses ignored = { 0 };
	struct search search = { .target = target, .query = query, .misses = &ignored };
	size_t kept = 0;

	find_hosts(&search);
	vec_for_each(site, sites)
		if (is_wanted(&search, site))
			sites->items[kept++] = *site;
	sites->count = kept;
	vec_free(&search.hosts);
}

void find_entries(struct target *target, const struct entry_query *query, struct arena *arena,
                  site_vec *sites, struct entry_misses *misses)
{
	struct entry_misses ignored = { 0 };
	struct search search = { .target = target, .query = query, .misses = misses ?: &ignored };
	image_vec selection = target_selection(target);

	find_hosts(&search);
	if (query->image || !selection.count)
		search_image(&search, query->image);
	else
		vec_for_each(image, &selection)
			search_image(&search, *image);
	vec_sort(&search.sites, compare_sites);
	append_distinct(&search, arena, sites);
	vec_free(&search.hosts);
	vec_free(&search.sites);
	vec_free(&search.pieces);
	vec_free(&search.borrowed);
}
