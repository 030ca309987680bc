#include "store/entry.h"

#include <ctype.h>

#include "arch/arch.h"
#include "base/str.h"
#include "store/columns.h"

#define SELECT_ENTRY                                                                      \
	"SELECT id, shelf, build_id, kind, name, release, arch, banner, ranks, digests, " \
	"symbol_count, function_count, inline_count FROM image "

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
	char *name = arena_strdup(arena, typed);

	for (char *dash = strchr(name, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	return name;
}

static bool is_hex(const char *text)
{
	return *text && !text[strspn(text, "0123456789abcdef")];
}

static struct entry *read_entry(struct cache *cache, struct arena *arena, sqlite3_stmt *row)
{
	struct entry *entry = arena_new(arena, struct entry);
	struct identity *identity = &entry->identity;

	entry->cache = cache;
	entry->id = column_u32(row, 0);
	entry->shelf = column_u32(row, 1);
	identity->build_id = arena_strdup(arena, column_text(row, 2));
	identity->kind = column_u64(row, 3) ? IMAGE_MODULE : IMAGE_KERNEL;
	identity->name = arena_strdup(arena, column_text(row, 4));
	identity->release = column_copy(arena, row, 5);
	identity->arch = arena_strdup(arena, column_text(row, 6));
	identity->banner = column_copy(arena, row, 7);
	entry->symbol_count = column_u64(row, 10);
	entry->function_count = column_u64(row, 11);
	entry->inline_count = column_u64(row, 12);

	struct reader ranks = reader_of(column_bytes(row, 8));
	struct reader digests = reader_of(column_bytes(row, 9));
	for (int part = 0; part < PART_COUNT; part++) {
		identity->ranks[part] = read_u8(&ranks);
		entry->digests[part] = read_u64(&digests);
	}
	entry->identity_digest = read_u64(&digests);
	if (ranks.failed || digests.failed || column_u64(row, 0) - 1 >= MAX_IMAGE_ID ||
	    !is_hex(identity->build_id) || !arch_by_name(identity->arch)) {
		db_corrupt(cache, "the entry of %s %s", identity->name, identity->build_id);
		return NULL;
	}
	return entry;
}

static int compare_entries(const void *left, const void *right)
{
	const struct identity *a = &(*(struct entry *const *)left)->identity;
	const struct identity *b = &(*(struct entry *const *)right)->identity;
	int order = compare_releases(a->release, b->release);

	if (!order)
		order = strcmp(a->arch, b->arch);
	if (!order)
		order = COMPARE(a->kind, b->kind);
	if (!order)
		order = strcmp(a->name, b->name);
	return order ? order : strcmp(a->build_id, b->build_id);
}

static entry_vec read_entries(struct cache *cache, struct arena *arena, sqlite3_stmt *rows)
{
	entry_vec entries = { 0 };

	while (db_step(cache, rows)) {
		struct entry *entry = read_entry(cache, arena, rows);
		if (entry)
			vec_push_in(arena, &entries, entry);
	}
	vec_sort(&entries, compare_entries);
	return entries;
}

#define select_entries(cache, arena, where, ...) \
	read_entries(cache, arena, db_query(cache, SELECT_ENTRY where, __VA_ARGS__))

struct entry *entry_by_id(struct cache *cache, struct arena *arena, uint32_t id)
{
	entry_vec found = select_entries(cache, arena, "WHERE id = ?", sql_int(id));

	if (found.count)
		return found.items[0];
	db_corrupt(cache, "a row belongs to no kernel or module");
	return NULL;
}

struct entry *entry_by_build_id(struct cache *cache, struct arena *arena, const char *build_id)
{
	entry_vec found = select_entries(cache, arena, "WHERE build_id = ?", sql_text(build_id));

	return found.count ? found.items[0] : NULL;
}

entry_vec all_entries(struct cache *cache, struct arena *arena)
{
	return select_entries(cache, arena, "");
}

entry_vec kernel_entries(struct cache *cache, struct arena *arena)
{
	return select_entries(cache, arena, "WHERE name = 'vmlinux' AND kind = 0");
}

entry_vec module_entries_named(struct cache *cache, struct arena *arena, const char *name)
{
	return select_entries(cache, arena, "WHERE name = ? AND kind", sql_text(name));
}

entry_vec module_entries_for(struct cache *cache, struct arena *arena, const char *release,
                             const char *name)
{
	if (!name)
		return select_entries(cache, arena, "WHERE coalesce(release = ?, 1) AND kind",
		                      sql_text(release));
	return select_entries(cache, arena, "WHERE name = ? AND coalesce(release = ?, 1) AND kind",
	                      sql_text(name), sql_text(release));
}

entry_vec entries_last_at(struct cache *cache, struct arena *arena, const char *path)
{
	return select_entries(
		cache, arena,
		"WHERE id IN (SELECT image FROM path WHERE path = ?1 AND generation = "
		"(SELECT max(generation) FROM path WHERE path = ?1))",
		sql_text(path));
}

entry_vec entries_by_digits(struct cache *cache, struct arena *arena, enum image_kind kind,
                            const char *text)
{
	char *first = arena_strdup(arena, text);

	for (char *digit = first; *digit; digit++)
		*digit = (char)tolower((unsigned char)*digit);
	if (!is_hex(first))
		return (entry_vec){ 0 };

	const char *last =
		strlen(first) < MIN_BUILD_ID_PREFIX ? first : arena_printf(arena, "%sg", first);
	return select_entries(cache, arena, "WHERE build_id BETWEEN ? AND ? AND kind = ?",
	                      sql_text(first), sql_text(last), sql_int(kind));
}

string_vec entry_paths(const struct entry *entry, struct arena *arena)
{
	string_vec paths = { 0 };
	sqlite3_stmt *rows =
		db_query(entry->cache, "SELECT path FROM path WHERE image = ? ORDER BY path",
	                 sql_int(entry->id));

	while (db_step(entry->cache, rows))
		vec_push_in(arena, &paths, arena_strdup(arena, column_text(rows, 0)));
	return paths;
}

section_vec entry_sections(const struct entry *entry, struct arena *arena)
{
	section_vec sections = { 0 };
	sqlite3_stmt *rows = db_query(
		entry->cache,
		"SELECT name, address, size, flags FROM section WHERE image = ? ORDER BY number",
		sql_int(entry->id));

	while (db_step(entry->cache, rows))
		vec_push_in(arena, &sections, read_section(arena, rows));
	return sections;
}

bool has_entry(entry_vec entries, const struct entry *entry)
{
	vec_for_each(other, &entries)
		if ((*other)->id == entry->id)
			return true;
	return false;
}

static bool is_replaced_by_any(const struct entry *old, entry_vec builds)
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

entry_vec current_entries(entry_vec builds, struct arena *arena)
{
	entry_vec current = { 0 };

	if (builds.count < 2)
		return builds;
	vec_for_each(build, &builds)
		if (!is_replaced_by_any(*build, builds))
			vec_push_in(arena, &current, *build);
	/* Builds that have traded places are all equally current. */
	return current.count ? current : builds;
}

struct error *error_list_entries(struct error *error, entry_vec entries)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	for (size_t i = 0; i < MIN(entries.count, MAX_LISTED); i++) {
		const struct identity *identity = &entries.items[i]->identity;
		string_vec paths = entry_paths(entries.items[i], &arena);
		CLEANUP(buffer_free) struct buffer line = { 0 };

		buffer_printf(&line, "%s  ", identity->build_id);
		append_printable(&line, release_string(identity->release));
		buffer_printf(&line, "  %s  ", identity->arch);
		append_printable(&line, paths.count ? paths.items[0] : "");
		error = error_hint(error, "%s", buffer_string(&line));
	}
	if (entries.count > MAX_LISTED)
		error = error_hint(error, "and %zu more", entries.count - MAX_LISTED);
	return error;
}
