/* Look-ups across a target: the rows of its release, less those of images that it does not have. */
#include "store/names.h"
#include "base/str.h"
#include "base/string_list.h"
#include "store/module_index.h"
#include "target/debug.h"
#include "target/name_list.h"
#include "target/some_units.h"
#include "target/target_state.h"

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

/* The target's image for a cached image, if it has that build. */
static struct image *image_for_cached(struct target *target, const struct cached_image *cached)
{
	struct image *image = target->kernel;

	if (cached->identity.kind == IMAGE_MODULE)
		image = target_module_choice(target, cached->identity.name)->winner;
	return image && streq(image->identity.build_id, cached->identity.build_id) ? image : NULL;
}

/* What the rows of one cached image are to a target. */
struct row_owner {
	struct image *image; /* NULL if they are never wanted */
	bool is_shadowed;    /* it may be loaded, but its name does not lead to it */
	bool is_noted;
};

static bool may_be_loaded(struct target *target, const struct cached_image *module)
{
	return module->identity.kind == IMAGE_MODULE &&
	       module_membership(&target->build, module, target_arena(target)) >=
	               MEMBERSHIP_AMBIGUOUS;
}

static void find_owner(struct target *target, uint32_t id, struct row_owner *owner)
{
	struct cache *cache = target->snapshot->cache;
	const struct cached_image *cached = target->build.kernel;

	if (!cached || cached->cache != cache || cached->id != id)
		cached = cached_image_by_id(cache, target_arena(target), id);
	if (!cached)
		return;
	owner->image = image_for_cached(target, cached);
	if (!owner->image && may_be_loaded(target, cached))
		*owner = (struct row_owner){ target_image(target, cached), .is_shadowed = true };
	/* Its copy in memory is searched instead. */
	if (owner->image && image_cache(owner->image) != cache)
		owner->image = NULL;
}

static void note_if_ambiguous(struct target *target, const char *module)
{
	struct error *error = module_choice_error(target, target_module_choice(target, module));

	snapshot_note(target->snapshot, error_wrap(error, "left out"));
}

static struct row_owner *owner_of(struct target *target, uint32_t id)
{
	struct row_owner *owner = map_get(&target->owners, id).pointer;

	if (!owner) {
		owner = arena_new(target_arena(target), struct row_owner);
		map_slot(&target->owners, id)->pointer = owner;
		find_owner(target, id, owner);
	}
	return owner;
}

struct image *target_module_lacking(struct target *target, enum fact fact)
{
	AUTO_VEC u32_vec ids = { 0 };

	vec_for_each(release_id, &target->release_ids)
		find_images_lacking(target->snapshot->cache, *release_id, fact, &ids);
	vec_for_each(id, &ids) {
		const struct row_owner *owner = owner_of(target, *id);

		if (owner->image && !owner->is_shadowed && is_module(owner->image) &&
		    !image_has(owner->image, fact))
			return owner->image;
	}
	return NULL;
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
	bool has_suffixed; /* there is a NAME.SUFFIX too. Those rows come next, so it is free to
	                      know */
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

/* The pinned modules may be in memory, where the cache's index does not cover them. */
static image_vec modules_with_ids(struct target *target, const u32_vec *ids)
{
	struct arena *arena = target_arena(target);
	image_vec modules = { 0 };

	vec_for_each(id, ids) {
		const struct row_owner *owner = owner_of(target, *id);

		if (owner->image && !owner->is_shadowed && is_module(owner->image) &&
		    !target_pinned_module(target, owner->image->identity.name))
			vec_push_in(arena, &modules, owner->image);
	}
	vec_for_each(image, &target->pinned)
		vec_push_in(arena, &modules, *image);
	vec_sort(&modules, compare_image_pointers);
	return modules;
}

image_vec target_modules_with_keys(struct target *target, const struct module_key *keys,
                                   size_t count)
{
	AUTO_VEC u32_vec ids = { 0 };

	vec_for_each(release_id, &target->release_ids)
		for (size_t i = 0; i < count; i++)
			find_modules_with_key(target->snapshot->cache, *release_id, keys[i].kind,
			                      keys[i].key, &ids);
	return modules_with_ids(target, &ids);
}

static image_vec find_modules_defining(struct target *target, type_id tag)
{
	AUTO_VEC u32_vec ids = { 0 };
	/* The BTF of a module that has DWARF is not used. */
	u64_vec btf_keys = target_module_lacking(target, FACT_VARIABLES) ? btf_tag_keys(target, tag)
	                                                                 : (u64_vec){ 0 };

	vec_for_each(release_id, &target->release_ids) {
		struct cache *cache = target->snapshot->cache;

		modules_defining(cache, *release_id, tag, &ids);
		vec_for_each(key, &btf_keys)
			find_modules_with_key(cache, *release_id, CHUNK_BTF_TAGS, *key, &ids);
	}
	return modules_with_ids(target, &ids);
}

image_vec target_modules_defining(struct target *target, type_id tag)
{
	image_vec *modules = map_get(&target->definers, tag).pointer;

	if (!modules) {
		modules = arena_new(target_arena(target), image_vec);
		*modules = find_modules_defining(target, tag);
		map_slot(&target->definers, tag)->pointer = modules;
	}
	return *modules;
}
