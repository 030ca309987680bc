#include "store/names.h"

#include "base/str.h"
#include "store/columns.h"
#include "store/padding.h"

/* Id 0 may hold images of any release. */
u32_vec release_ids_of(struct cache *cache, const char *release, const char *arch,
                       struct arena *arena)
{
	u32_vec ids = { 0 };
	sqlite3_stmt *rows = db_query(cache,
	                              "SELECT id FROM release WHERE id = 0 OR "
	                              "coalesce(release = ?, 1) AND coalesce(arch = ?, 1)",
	                              sql_text(release), sql_text(arch));

	while (db_step(cache, rows))
		vec_push_in(arena, &ids, column_u32(rows, 0));
	return ids;
}

enum name_range {
	ONE_NAME_OF_IMAGE,
	ONE_NAME,
	NAMES_FROM,
	NAME_RANGE_COUNT
};

#define SELECT_NAMES(table) "SELECT * FROM " table " WHERE release_id = ? AND name "
#define NAME_QUERIES(table)                                                    \
	{                                                                      \
		[ONE_NAME_OF_IMAGE] = SELECT_NAMES(table) "= ? AND image = ?", \
		[ONE_NAME] = SELECT_NAMES(table) "= ?",                        \
		[NAMES_FROM] = SELECT_NAMES(table) ">= ? ORDER BY name",       \
	}

static void select_names(struct name_cursor *cursor, const char *start)
{
	static const char *const queries[][NAME_RANGE_COUNT] = {
		[NAMES_OF_SYMBOLS] = NAME_QUERIES("symbol"),
		[NAMES_OF_FUNCTIONS] = NAME_QUERIES("function"),
		[NAMES_OF_FILES] = NAME_QUERIES("file"),
	};
	const struct name_query *query = &cursor->query;
	enum name_range range = query->image ? ONE_NAME_OF_IMAGE : ONE_NAME;

	if (query->is_prefix)
		range = NAMES_FROM;
	cursor->start = start;
	cursor->rows = db_bind(cursor->cache, queries[query->table][range],
	                       (struct db_value[]){ sql_int(query->release_id), sql_text(start),
	                                            sql_int(query->image) });
}

const char *name_cursor_name(struct name_cursor *cursor)
{
	const char *name = column_text(cursor->rows, NAME_COLUMN);

	if (!cursor->in_padding)
		return name;
	cursor->padded_name.size = 0;
	buffer_append_string(&cursor->padded_name, PADDING_PREFIX);
	buffer_append_string(&cursor->padded_name, name);
	return buffer_string(&cursor->padded_name);
}

static bool row_matches(struct name_cursor *cursor)
{
	const struct name_query *query = &cursor->query;

	if (query->image && cursor->image != query->image)
		return false;
	if (cursor->in_padding && !read_padding(cursor->rows))
		return false;
	return !query->glob || glob_matches(query->glob, name_cursor_name(cursor));
}

static bool next_row(struct name_cursor *cursor)
{
	while (db_step(cursor->cache, cursor->rows)) {
		const char *name =
			cursor->query.is_prefix ? column_text(cursor->rows, NAME_COLUMN) : "";

		if (cursor->query.is_prefix && !starts_with(name, cursor->start))
			break;
		if (cursor->query.with_suffixes) {
			unsigned char next = (unsigned char)name[strlen(cursor->start)];

			if (next > '.')
				break;
			if (next && next != '.')
				continue;
		}
		cursor->image = column_u32(cursor->rows, IMAGE_COLUMN);
		if (row_matches(cursor))
			return true;
	}
	return false;
}

bool name_cursor_next(struct name_cursor *cursor)
{
	const struct name_query *query = &cursor->query;

	if (!cursor->start)
		select_names(cursor, query->name);
	if (next_row(cursor))
		return true;
	if (cursor->in_padding || query->table != NAMES_OF_SYMBOLS)
		return false;

	const char *start = padded_name_start(query->name);
	if (!start || (!*start && (!query->is_prefix || query->with_suffixes)))
		return false;
	cursor->in_padding = true;
	select_names(cursor, start);
	return next_row(cursor);
}

void name_cursor_free(struct name_cursor *cursor)
{
	buffer_free(&cursor->padded_name);
}

struct symbol name_cursor_symbol(const struct name_cursor *cursor, struct arena *arena)
{
	struct symbol symbol = read_symbol(arena, cursor->rows);

	return cursor->in_padding ? padding_symbol(&symbol, read_padding(cursor->rows), arena)
	                          : symbol;
}

struct function_row name_cursor_function(const struct name_cursor *cursor, struct arena *arena)
{
	return read_function(arena, cursor->rows);
}

struct file_row name_cursor_file(const struct name_cursor *cursor, struct arena *arena)
{
	return read_file(arena, cursor->rows);
}
