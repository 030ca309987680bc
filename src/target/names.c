/* Look-ups by name: a range of a shelf, less the rows of images that the target does not have. */
#include "base/str.h"
#include "base/string_list.h"
#include "store/columns.h"
#include "store/padding.h"
#include "target/target_state.h"

enum name_table {
	SYMBOLS,
	FUNCTIONS,
	FILES
};

enum name_range {
	ONE_NAME_OF_IMAGE,
	ONE_NAME,
	NAMES_FROM
};

#define NAME_QUERIES(table)                                                                    \
	{                                                                                      \
		[ONE_NAME_OF_IMAGE] =                                                          \
			"SELECT * FROM " table " WHERE shelf = ? AND name = ? AND image = ?",  \
		[ONE_NAME] = "SELECT * FROM " table " WHERE shelf = ? AND name = ?",           \
		[NAMES_FROM] =                                                                 \
			"SELECT * FROM " table " WHERE shelf = ? AND name >= ? ORDER BY name", \
	}

static const char *const queries[][3] = {
	[SYMBOLS] = NAME_QUERIES("symbol"),
	[FUNCTIONS] = NAME_QUERIES("function"),
	[FILES] = NAME_QUERIES("file"),
};

struct search {
	struct target *target;
	enum name_table table;
	enum match match;
	const char *pattern;
	const char *start;  /* what every match starts with */
	const char *suffix; /* files only */
	bool in_all_builds;
	bool for_padding; /* rows stand for their padding, and `start` is a function's */
	symbol_hit_vec symbols;
	function_hit_vec functions;
	file_hit_vec files;
};

static bool is_path_suffix(const char *path, const char *suffix)
{
	size_t extra = strlen(path) - strlen(suffix);

	return ends_with(path, suffix) && (!extra || path[extra - 1] == '/' || *suffix == '/');
}

static void add_padding_hit(struct search *search, struct image *image, sqlite3_stmt *row)
{
	struct arena *arena = target_arena(search->target);
	struct symbol function = read_symbol(arena, row);
	struct symbol padding = padding_symbol(&function, read_padding(row), arena);

	if (search->match != MATCH_GLOB || glob_matches(search->pattern, padding.name))
		vec_push_in(arena, &search->symbols, { image, padding });
}

static void add_hit(struct search *search, struct image *image, sqlite3_stmt *row)
{
	struct arena *arena = target_arena(search->target);

	if (search->for_padding) {
		add_padding_hit(search, image, row);
	} else if (search->table == SYMBOLS) {
		struct symbol symbol = read_symbol(arena, row);
		vec_push_in(arena, &search->symbols, { image, symbol });
	} else if (search->table == FUNCTIONS) {
		struct function_row function = read_function(arena, row);
		vec_push_in(arena, &search->functions, { image, function });
	} else {
		struct file_row file = read_file(arena, row);
		if (is_path_suffix(file.path, search->suffix))
			vec_push_in(arena, &search->files, { image, file });
	}
}

/* The target's image for a cached entry, if it has that build. */
static struct image *image_for_entry(struct target *target, const struct entry *entry)
{
	struct image *image = target->kernel;

	if (entry->identity.kind == IMAGE_MODULE)
		image = target_module_choice(target, entry->identity.name)->winner;
	return image && streq(image->identity.build_id, entry->identity.build_id) ? image : NULL;
}

/* What the rows of one cached image are to a target. */
struct row_owner {
	struct image *image; /* NULL if they are never wanted */
	bool has_lost;       /* it may be loaded, but its name does not lead to it */
	bool is_noted;
};

static bool may_be_loaded(struct target *target, const struct entry *module)
{
	return module->identity.kind == IMAGE_MODULE &&
	       module_standing(&target->build, module, target_arena(target)) >= STANDING_UNSETTLED;
}

static void find_owner(struct target *target, uint32_t id, struct row_owner *owner)
{
	struct cache *cache = target->snapshot->cache;
	const struct entry *entry = target->build.kernel;

	if (!entry || entry->cache != cache || entry->id != id)
		entry = entry_by_id(cache, target_arena(target), id);
	if (!entry)
		return;
	owner->image = image_for_entry(target, entry);
	if (!owner->image && may_be_loaded(target, entry))
		*owner = (struct row_owner){ target_image(target, entry), .has_lost = true };
	/* Its copy in memory is searched instead. */
	if (owner->image && image_cache(owner->image) != cache)
		owner->image = NULL;
}

static void note_if_ambiguous(struct target *target, const char *module)
{
	struct error *error = module_choice_error(target, target_module_choice(target, module));

	snapshot_note(target->snapshot, error_wrap(error, "left out"));
}

/* The image that a row of the cache's shelves speaks for; NULL if it is to be passed over. */
static struct image *image_of_row(const struct search *search, uint32_t id)
{
	struct target *target = search->target;
	struct row_owner *owner = map_get(&target->owners, id).pointer;

	if (!owner) {
		owner = arena_new(target_arena(target), struct row_owner);
		map_slot(&target->owners, id)->pointer = owner;
		find_owner(target, id, owner);
	}
	if (!owner->image || !owner->has_lost || search->in_all_builds)
		return owner->image;
	if (!owner->is_noted)
		note_if_ambiguous(target, owner->image->identity.name);
	owner->is_noted = true;
	return NULL;
}

static sqlite3_stmt *select_names(struct cache *cache, enum name_table table, enum name_range range,
                                  uint32_t shelf, const char *name, uint32_t image)
{
	return db_bind(cache, queries[table][range],
	               (struct db_value[]){ sql_int(shelf), sql_text(name), sql_int(image) });
}

static bool may_match(const struct search *search, const char *name, sqlite3_stmt *row)
{
	if (search->for_padding)
		return read_padding(row) != 0;
	return search->match != MATCH_GLOB || glob_matches(search->pattern, name);
}

static void search_shelf(struct search *search, struct cache *cache, uint32_t shelf,
                         struct image *only)
{
	uint32_t only_id = only ? only->state->entry->id : 0;
	enum name_range range = only ? ONE_NAME_OF_IMAGE : ONE_NAME;

	if (search->match != MATCH_EXACT)
		range = NAMES_FROM;

	sqlite3_stmt *rows =
		select_names(cache, search->table, range, shelf, search->start, only_id);
	while (db_step(cache, rows)) {
		uint32_t id = column_u32(rows, IMAGE_COLUMN);
		const char *name = range == NAMES_FROM ? column_text(rows, NAME_COLUMN) : NULL;
		if (name && !starts_with(name, search->start))
			break;
		if ((only && id != only_id) || !may_match(search, name, rows))
			continue;

		struct image *image = only ? only : image_of_row(search, id);
		if (image)
			add_hit(search, image, rows);
	}
}

static void search_image(struct search *search, struct image *image)
{
	if (image->state->entry->id)
		search_shelf(search, image_cache(image), image->state->entry->shelf, image);
}

static void search_if_in_memory(struct search *search, struct image *image)
{
	if (image && image_cache(image) != search->target->snapshot->cache)
		search_image(search, image);
}

static void search_rows(struct search *search, struct image *only)
{
	struct target *target = search->target;

	if (only) {
		search_image(search, only);
		return;
	}
	vec_for_each(shelf, &target->shelves)
		search_shelf(search, target->snapshot->cache, *shelf, NULL);
	search_if_in_memory(search, target->kernel);
	vec_for_each(image, &target->pinned)
		search_if_in_memory(search, *image);
}

static void run_search(struct search *search, struct image *only)
{
	search->start = search->pattern;
	if (search->match == MATCH_GLOB) {
		size_t length = strcspn(search->pattern, "*?[\\");
		search->start =
			arena_strndup(target_arena(search->target), search->pattern, length);
		if (streq(search->pattern + length, "*"))
			search->match = MATCH_PREFIX;
	}
	search_rows(search, only);

	search->start = padded_name_start(search->start);
	search->for_padding = true;
	if (search->table == SYMBOLS && search->start &&
	    (*search->start || search->match != MATCH_EXACT))
		search_rows(search, only);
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

symbol_hit_vec target_symbols(struct target *target, struct image *only, enum match match,
                              const char *name)
{
	struct search search = { target, SYMBOLS, match, .pattern = name };

	run_search(&search, only);
	vec_sort(&search.symbols, compare_symbol_hits);
	return search.symbols;
}

symbol_hit_vec target_symbols_of_all_builds(struct target *target, const char *name)
{
	struct search search = { target, SYMBOLS, MATCH_EXACT, name, .in_all_builds = true };

	run_search(&search, NULL);
	vec_sort(&search.symbols, compare_symbol_hits);
	return search.symbols;
}

function_hit_vec target_functions(struct target *target, struct image *only, enum match match,
                                  const char *name)
{
	struct search search = { target, FUNCTIONS, match, .pattern = name };

	run_search(&search, only);
	if (!only)
		vec_sort(&search.functions, compare_function_hits);
	return search.functions;
}

file_hit_vec target_files(struct target *target, struct image *only, const char *suffix)
{
	struct search search = { target, FILES, MATCH_EXACT, file_name_of(suffix),
		                 .suffix = suffix };

	run_search(&search, only);
	vec_sort(&search.files, compare_file_hits);
	return search.files;
}

static void add_other_places(struct target *target, sqlite3_stmt *rows, string_vec *places)
{
	struct cache *cache = target->snapshot->cache;
	struct arena *arena = target_arena(target);

	while (db_step(cache, rows)) {
		const struct entry *entry =
			entry_by_id(cache, arena, column_u32(rows, IMAGE_COLUMN));
		if (entry && !image_for_entry(target, entry))
			vec_push_in(arena, places, describe_elsewhere(target, entry));
	}
}

string_vec target_name_elsewhere(struct target *target, const char *name)
{
	struct cache *cache = target->snapshot->cache;
	sqlite3_stmt *shelves = db_query(cache, "SELECT id FROM shelf");
	string_vec places = { 0 };

	while (db_step(cache, shelves)) {
		uint32_t shelf = column_u32(shelves, 0);
		add_other_places(target, select_names(cache, SYMBOLS, ONE_NAME, shelf, name, 0),
		                 &places);
		add_other_places(target, select_names(cache, FUNCTIONS, ONE_NAME, shelf, name, 0),
		                 &places);
	}
	sort_unique_strings(&places);
	return places;
}
