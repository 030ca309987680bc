#include "store/cached_image.h"

#include <ctype.h>

#include "arch/arch.h"
#include "base/str.h"
#include "store/columns.h"
#include "store/format1.h"
#include "store/schema.h"

#define SELECT_IMAGE                                                                         \
	"SELECT id, release_id, build_id, kind, name, release, arch, banner, symbol_count, " \
	"function_count, inline_count FROM image "

enum {
	MAX_LISTED = 40
};

const char *release_string(const char *release)
{
	return release ? release : "unknown";
}

int compare_releases(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : COMPARE(!a, !b);
}

const char *module_name_of(struct arena *arena, const char *typed)
{
	return dashes_to_underscores(arena_strdup(arena, typed));
}

static bool is_hex(const char *text)
{
	return *text && !text[strspn(text, "0123456789abcdef")];
}

void cached_image_corrupt(const struct cached_image *image, const char *what)
{
	cache_corrupt(image->cache, "%s of %s %s", what, image->identity.name,
	              image->identity.build_id);
}

void cached_image_write_part(const struct cached_image *image, enum part part, uint64_t digest)
{
	db_run(image->cache, "REPLACE INTO part VALUES (?, ?, ?, ?, ?)", sql_int(image->id),
	       sql_int(part), sql_int(image->identity.ranks[part]),
	       sql_int(image->identity.versions[part]), sql_int(digest));
}

static void append_ids(struct cache *cache, sqlite3_stmt *rows, u32_vec *ids)
{
	while (db_step(cache, rows))
		vec_push(ids, column_u32(rows, 0));
}

static unsigned latest_version(struct cache *cache, enum part part)
{
	uint64_t latest = (uint64_t)db_integer(
		cache, "SELECT max(version) FROM part WHERE part = ?", sql_int(part));

	return (unsigned)MIN(latest, UINT8_MAX);
}

/* One range of the index for each version, so that the images that have the fact cost nothing. */
void find_images_lacking(struct cache *cache, uint32_t release_id, enum fact fact, u32_vec *ids)
{
	const struct fact_source *source = fact_source(fact);

	if (cache->version == FORMAT_1) {
		append_ids(cache,
		           db_query(cache, "SELECT id FROM image WHERE release_id = ?",
		                    sql_int(release_id)),
		           ids);
		return;
	}

	unsigned latest = latest_version(cache, source->part);
	for (unsigned version = 0; version <= latest; version++)
		append_ids(
			cache,
			db_query(cache,
		                 "SELECT id FROM part CROSS JOIN image ON id = image "
		                 "WHERE part = ? AND version = ? AND rank < ? AND release_id = ?",
		                 sql_int(source->part), sql_int(version),
		                 sql_int(version < source->version ? UINT8_MAX + 1 : source->rank),
		                 sql_int(release_id)),
			ids);
}

bool has_module_of_rank(struct cache *cache, uint32_t release_id, enum part part, uint8_t rank)
{
	unsigned latest = cache->version == FORMAT_1 ? 0 : latest_version(cache, part);

	for (unsigned version = 1; version <= latest; version++)
		if (db_integer(cache,
		               "SELECT 1 FROM part CROSS JOIN image ON id = image WHERE part = ? "
		               "AND version = ? AND rank = ? AND release_id = ? AND kind",
		               sql_int(part), sql_int(version), sql_int(rank), sql_int(release_id)))
			return true;
	return false;
}

static void read_parts(struct cached_image *image)
{
	sqlite3_stmt *rows =
		db_query(image->cache, "SELECT part, rank, version FROM part WHERE image = ?",
	                 sql_int(image->id));

	while (db_step(image->cache, rows)) {
		uint64_t part = column_u64(rows, 0);

		if (part >= MAX_PARTS) {
			cached_image_corrupt(image, "a part");
			return;
		}
		image->identity.ranks[part] = (uint8_t)column_u32(rows, 1);
		image->identity.versions[part] = (uint8_t)column_u32(rows, 2);
	}
}

static struct cached_image *read_image(struct cache *cache, struct arena *arena, sqlite3_stmt *row)
{
	struct cached_image *image = arena_new(arena, struct cached_image);
	struct identity *identity = &image->identity;

	image->cache = cache;
	image->id = column_u32(row, 0);
	image->release_id = column_u32(row, 1);
	identity->build_id = arena_strdup(arena, column_text(row, 2));
	identity->kind = column_u64(row, 3) ? IMAGE_MODULE : IMAGE_KERNEL;
	identity->name = arena_strdup(arena, column_text(row, 4));
	identity->release = column_copy(arena, row, 5);
	identity->arch = arena_strdup(arena, column_text(row, 6));
	identity->banner = column_copy(arena, row, 7);
	image->symbol_count = column_u64(row, 8);
	image->function_count = column_u64(row, 9);
	image->inline_count = column_u64(row, 10);
	if (column_u64(row, 0) - 1 >= MAX_IMAGE_ID || !is_hex(identity->build_id) ||
	    !arch_by_name(identity->arch)) {
		cached_image_corrupt(image, "the identity");
		return NULL;
	}
	if (cache->version == FORMAT_1)
		format1_read_parts(image);
	else
		read_parts(image);
	return image;
}

static int compare_cached_images(const void *left, const void *right)
{
	const struct identity *a = &(*(struct cached_image *const *)left)->identity;
	const struct identity *b = &(*(struct cached_image *const *)right)->identity;
	int order = compare_releases(a->release, b->release);

	if (!order)
		order = strcmp(a->arch, b->arch);
	if (!order)
		order = COMPARE(a->kind, b->kind);
	if (!order)
		order = strcmp(a->name, b->name);
	return order ? order : strcmp(a->build_id, b->build_id);
}

static cached_image_vec read_images(struct cache *cache, struct arena *arena, sqlite3_stmt *rows)
{
	cached_image_vec images = { 0 };

	while (db_step(cache, rows)) {
		struct cached_image *image = read_image(cache, arena, rows);
		if (image)
			vec_push_in(arena, &images, image);
	}
	vec_sort(&images, compare_cached_images);
	return images;
}

#define select_images(cache, arena, where, ...) \
	read_images(cache, arena, db_query(cache, SELECT_IMAGE where, __VA_ARGS__))

struct cached_image *cached_image_by_id(struct cache *cache, struct arena *arena, uint32_t id)
{
	cached_image_vec found = select_images(cache, arena, "WHERE id = ?", sql_int(id));

	if (found.count)
		return found.items[0];
	cache_corrupt(cache, "a row belongs to no kernel or module");
	return NULL;
}

struct cached_image *cached_image_by_build_id(struct cache *cache, struct arena *arena,
                                              const char *build_id)
{
	cached_image_vec found =
		select_images(cache, arena, "WHERE build_id = ?", sql_text(build_id));

	return found.count ? found.items[0] : NULL;
}

cached_image_vec cached_images(struct cache *cache, struct arena *arena)
{
	return select_images(cache, arena, "");
}

cached_image_vec cached_kernels(struct cache *cache, struct arena *arena)
{
	return select_images(cache, arena, "WHERE name = 'vmlinux' AND kind = 0");
}

cached_image_vec cached_modules_named(struct cache *cache, struct arena *arena, const char *name)
{
	return select_images(cache, arena, "WHERE name = ? AND kind", sql_text(name));
}

cached_image_vec cached_modules_for(struct cache *cache, struct arena *arena, const char *release,
                                    const char *name)
{
	return select_images(cache, arena, "WHERE name = ? AND coalesce(release = ?, 1) AND kind",
	                     sql_text(name), sql_text(release));
}

cached_image_vec cached_images_last_at(struct cache *cache, struct arena *arena, const char *path)
{
	return select_images(cache, arena,
	                     "WHERE id IN (SELECT image FROM path WHERE path = ?1 AND generation = "
	                     "(SELECT max(generation) FROM path WHERE path = ?1))",
	                     sql_text(path));
}

cached_image_vec cached_images_by_digits(struct cache *cache, struct arena *arena,
                                         enum image_kind kind, const char *text)
{
	char *first = arena_strdup(arena, text);

	for (char *digit = first; *digit; digit++)
		*digit = (char)tolower((unsigned char)*digit);
	if (!is_hex(first))
		return (cached_image_vec){ 0 };

	const char *last =
		strlen(first) < MIN_BUILD_ID_PREFIX ? first : arena_printf(arena, "%sg", first);
	return select_images(cache, arena, "WHERE build_id BETWEEN ? AND ? AND kind = ?",
	                     sql_text(first), sql_text(last), sql_int(kind));
}

string_vec cached_image_names(struct cache *cache, struct arena *arena, const char *release,
                              unsigned builds)
{
	string_vec names = { 0 };
	sqlite3_stmt *rows = db_query(cache,
	                              "SELECT name FROM image WHERE coalesce(release = ?, 1) "
	                              "GROUP BY name HAVING count(*) >= ?",
	                              sql_text(release), sql_int(builds));

	while (db_step(cache, rows))
		vec_push_in(arena, &names, arena_strdup(arena, column_text(rows, 0)));
	return names;
}

string_vec cached_image_paths(const struct cached_image *image, struct arena *arena)
{
	string_vec paths = { 0 };
	sqlite3_stmt *rows =
		db_query(image->cache, "SELECT path FROM path WHERE image = ? ORDER BY path",
	                 sql_int(image->id));

	while (db_step(image->cache, rows))
		vec_push_in(arena, &paths, arena_strdup(arena, column_text(rows, 0)));
	return paths;
}

section_vec cached_image_sections(const struct cached_image *image, struct arena *arena)
{
	section_vec sections = { 0 };
	sqlite3_stmt *rows = db_query(
		image->cache,
		"SELECT name, address, size, flags FROM section WHERE image = ? ORDER BY number",
		sql_int(image->id));

	while (db_step(image->cache, rows))
		vec_push_in(arena, &sections, read_section(arena, rows));
	return sections;
}

bool contains_image(cached_image_vec images, const struct cached_image *image)
{
	vec_for_each(other, &images)
		if ((*other)->id == image->id)
			return true;
	return false;
}

static bool is_replaced_by_any(const struct cached_image *old, cached_image_vec builds)
{
	sqlite3_stmt *rows = db_query(old->cache,
	                              "SELECT new.image FROM path old JOIN path new USING (path) "
	                              "WHERE old.image = ? AND new.generation > old.generation",
	                              sql_int(old->id));
	bool replaced = false;

	while (db_step(old->cache, rows))
		vec_for_each(build, &builds)
			replaced |= (*build)->id == column_u32(rows, 0);
	return replaced;
}

cached_image_vec current_images(cached_image_vec builds, struct arena *arena)
{
	cached_image_vec current = { 0 };

	if (builds.count < 2)
		return builds;
	vec_for_each(build, &builds)
		if (!is_replaced_by_any(*build, builds))
			vec_push_in(arena, &current, *build);
	/* If each has replaced another, at different paths, all are current. */
	return current.count ? current : builds;
}

struct error *error_list_images(struct error *error, cached_image_vec images)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	for (size_t i = 0; i < MIN(images.count, MAX_LISTED); i++) {
		const struct identity *identity = &images.items[i]->identity;
		string_vec paths = cached_image_paths(images.items[i], &arena);
		CLEANUP(buffer_free) struct buffer line = { 0 };

		buffer_printf(&line, "%s  ", identity->build_id);
		append_printable(&line, release_string(identity->release));
		buffer_printf(&line, "  %s  ", identity->arch);
		append_printable(&line, paths.count ? paths.items[0] : "");
		error = error_hint(error, "%s", buffer_string(&line));
	}
	if (images.count > MAX_LISTED)
		error = error_hint(error, "and %zu more", images.count - MAX_LISTED);
	return error;
}
