/* target/target.h: look-ups by name, in one image or in all of a target's. */
#include "store/names.h"
#include "base/str.h"
#include "base/string_list.h"
#include "target/name_list.h"
#include "target/row_owner.h"
#include "target/some_units.h"

struct name_search {
	struct target *target;
	struct name_query query;
	const char *suffix; /* files only */
	bool in_all_builds;
	bool met_shadowed; /* a row of a build that its name does not lead to */
	symbol_hit_vec symbols;
	function_hit_vec functions;
	file_hit_vec files;
};

static bool is_path_suffix(const char *path, const char *suffix)
{
	size_t extra = strlen(path) - strlen(suffix);

	return ends_with(path, suffix) && (!extra || path[extra - 1] == '/' || *suffix == '/');
}

static void add_hit(struct name_search *search, struct image *image,
                    const struct name_cursor *cursor)
{
	struct arena *arena = target_arena(search->target);

	if (search->query.table == NAMES_OF_SYMBOLS) {
		vec_push(&search->symbols, { image, name_cursor_symbol(cursor, arena) });
	} else if (search->query.table == NAMES_OF_FUNCTIONS) {
		vec_push(&search->functions, { image, name_cursor_function(cursor, arena) });
	} else {
		struct file_row file = name_cursor_file(cursor, arena);
		if (is_path_suffix(file.path, search->suffix))
			vec_push_in(arena, &search->files, { image, file });
	}
}

static void note_if_ambiguous(struct target *target, const char *module)
{
	struct error *error = module_choice_error(target, target_module_choice(target, module));

	snapshot_note(target->snapshot, error_wrap(error, "left out"));
}

/* The image that a row belongs to; NULL if the row is to be skipped. */
static struct image *image_of_row(struct name_search *search, uint32_t id)
{
	struct target *target = search->target;
	struct row_owner *owner = owner_of(target, id);

	search->met_shadowed |= owner->is_shadowed;
	if (!owner->image || !owner->is_shadowed || search->in_all_builds)
		return owner->image;
	if (!owner->is_noted)
		note_if_ambiguous(target, owner->image->identity.name);
	owner->is_noted = true;
	return NULL;
}

static void add_hits(struct name_search *search, struct cache *cache, struct name_query query,
                     struct image *only)
{
	CLEANUP(name_cursor_free) struct name_cursor cursor = { cache, .query = query };

	while (name_cursor_next(&cursor)) {
		struct image *image = only ? only : image_of_row(search, cursor.image);
		if (image)
			add_hit(search, image, &cursor);
	}
}

static void search_release(struct name_search *search, struct cache *cache, uint32_t release_id,
                           struct image *only)
{
	struct name_query query = search->query;

	query.release_id = release_id;
	query.image = only ? only->state->cached->id : 0;
	if (!query.glob || *query.name) {
		add_hits(search, cache, query, only);
		return;
	}

	AUTO_VEC string_vec names = names_matching(search->target, cache, query);
	query.glob = NULL;
	query.is_prefix = false;
	vec_for_each(name, &names) {
		query.name = *name;
		add_hits(search, cache, query, only);
	}
}

static void search_image(struct name_search *search, struct image *image)
{
	if (search->query.table == NAMES_OF_FUNCTIONS && !search->query.is_prefix)
		need_units_with_function(image, search->query.name);
	else if (search->query.table != NAMES_OF_SYMBOLS)
		need_all_units(image);
	if (image->state->cached->id)
		search_release(search, image_cache(image), image->state->cached->release_id, image);
}

static void search_if_in_memory(struct name_search *search, struct image *image)
{
	if (image && image_cache(image) != search->target->snapshot->cache)
		search_image(search, image);
}

static void search_all_images(struct name_search *search)
{
	struct target *target = search->target;

	vec_for_each(release_id, &target->release_ids)
		search_release(search, target->snapshot->cache, *release_id, NULL);
	search_if_in_memory(search, target->kernel);
	vec_for_each(image, &target->pinned)
		search_if_in_memory(search, *image);
}

static void run_search(struct name_search *search, struct image *only)
{
	if (only)
		search_image(search, only);
	else
		search_all_images(search);
	vec_move_to(target_arena(search->target), &search->symbols);
	vec_move_to(target_arena(search->target), &search->functions);
}

static struct name_search search_for(struct target *target, enum name_table which, enum match match,
                                     const char *name)
{
	struct name_query query = { which, name, .is_prefix = match != MATCH_EXACT };

	if (match == MATCH_GLOB) {
		size_t length = strcspn(name, "*?[\\");

		query.name = arena_strndup(target_arena(target), name, length);
		query.glob = streq(name + length, "*") ? NULL : name;
	}
	return (struct name_search){ target, .query = query };
}

static int compare_symbol_hits(const void *left, const void *right)
{
	const struct symbol_hit *a = left, *b = right;
	int order = compare_images(a->image, b->image);

	return order ? order : compare_symbols_by_name(&a->symbol, &b->symbol);
}

static int compare_function_hits(const void *left, const void *right)
{
	const struct function_hit *a = left, *b = right;
	int order = compare_images(a->image, b->image);

	if (!order)
		order = strcmp(a->row.function.name, b->row.function.name);
	return order ? order : COMPARE(a->row.id, b->row.id);
}

static int compare_file_hits(const void *left, const void *right)
{
	const struct file_hit *a = left, *b = right;
	int order = compare_images(a->image, b->image);

	if (!order)
		order = strcmp(a->row.path, b->row.path);
	return order ? order : COMPARE(a->row.id, b->row.id);
}

/* The symbols of one name, in every build that a host may load. */
struct namesakes {
	symbol_hit_vec hits;
	bool has_suffixed; /* there is a NAME.SUFFIX too, which the same query finds */
	bool has_shadowed;
};

/* A probe's symbol is looked up to find it, to name it and to check its line, so this remembers. */
static const struct namesakes *namesakes_of(struct target *target, const char *name)
{
	struct arena *arena = target_arena(target);
	struct namesakes *found = string_map_get(&target->symbols, name).pointer;

	if (found)
		return found;

	struct name_search search = search_for(target, NAMES_OF_SYMBOLS, MATCH_PREFIX, name);
	search.query.with_suffixes = true;
	search.in_all_builds = true;
	run_search(&search, NULL);

	/* The key follows its value, so that one miss of the CPU's cache brings both. */
	found = arena_new(arena, struct namesakes);
	name = arena_strdup(arena, name);
	*found = (struct namesakes){ .hits.items = search.symbols.items,
		                     .has_shadowed = search.met_shadowed };
	vec_for_each(hit, &search.symbols)
		if (streq(hit->symbol.name, name))
			found->hits.items[found->hits.count++] = *hit;
	found->has_suffixed = found->hits.count < search.symbols.count;
	vec_sort(&found->hits, compare_symbol_hits);
	string_map_slot(&target->symbols, name)->pointer = found;
	return found;
}

static symbol_hit_vec hits_in_image(symbol_hit_vec hits, const struct image *image)
{
	symbol_hit_vec own = { 0 };

	vec_for_each(hit, &hits) {
		if (hit->image == image && !own.count++)
			own.items = hit;
	}
	return own;
}

symbol_hit_vec target_symbols(struct target *target, struct image *only, enum match match,
                              const char *name)
{
	if (match == MATCH_EXACT && only && only == target->kernel)
		return hits_in_image(namesakes_of(target, name)->hits, only);

	const struct namesakes *all =
		match == MATCH_EXACT && !only ? namesakes_of(target, name) : NULL;
	if (all && !all->has_shadowed)
		return all->hits;

	/* The lines of one function in a module ask for its symbol one after another. */
	const symbol_hit_vec *recent = &target->recent_in_module;
	bool is_in_module = match == MATCH_EXACT && only;
	if (is_in_module && recent->count && recent->items->image == only &&
	    streq(recent->items->symbol.name, name))
		return *recent;

	struct name_search search = search_for(target, NAMES_OF_SYMBOLS, match, name);
	run_search(&search, only);
	vec_sort(&search.symbols, compare_symbol_hits);
	if (is_in_module)
		target->recent_in_module = search.symbols;
	return search.symbols;
}

symbol_hit_vec target_suffixed_symbols(struct target *target, struct image *only, const char *name)
{
	if ((!only || only == target->kernel) && !namesakes_of(target, name)->has_suffixed)
		return (symbol_hit_vec){ 0 };
	return target_symbols(target, only, MATCH_PREFIX,
	                      arena_concat(target_arena(target), name, "."));
}

symbol_hit_vec target_symbols_of_all_builds(struct target *target, const char *name)
{
	return namesakes_of(target, name)->hits;
}

function_hit_vec target_functions(struct target *target, struct image *only, enum match match,
                                  const char *name)
{
	struct name_search search = search_for(target, NAMES_OF_FUNCTIONS, match, name);

	run_search(&search, only);
	if (!only)
		vec_sort(&search.functions, compare_function_hits);
	return search.functions;
}

file_hit_vec target_files(struct target *target, struct image *only, const char *suffix)
{
	struct name_search search =
		search_for(target, NAMES_OF_FILES, MATCH_EXACT, source_file_name(suffix));

	search.suffix = suffix;
	run_search(&search, only);
	vec_sort(&search.files, compare_file_hits);
	return search.files;
}

static void add_other_places(struct target *target, struct name_query query, string_vec *places)
{
	struct cache *cache = target->snapshot->cache;
	struct arena *arena = target_arena(target);
	CLEANUP(name_cursor_free) struct name_cursor cursor = { cache, .query = query };

	while (name_cursor_next(&cursor)) {
		const struct cached_image *cached = cached_image_by_id(cache, arena, cursor.image);
		if (cached && !image_for_cached(target, cached))
			vec_push_in(arena, places, describe_elsewhere(target, cached));
	}
}

string_vec target_name_elsewhere(struct target *target, const char *name)
{
	u32_vec release_ids =
		release_ids_of(target->snapshot->cache, NULL, NULL, target_arena(target));
	string_vec places = { 0 };

	vec_for_each(id, &release_ids) {
		struct name_query query = { NAMES_OF_SYMBOLS, name, .release_id = *id };

		add_other_places(target, query, &places);
		query.table = NAMES_OF_FUNCTIONS;
		add_other_places(target, query, &places);
	}
	sort_unique_strings(&places);
	return places;
}
