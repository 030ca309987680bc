/* Finding symbols, functions and source files by name. Failures stick: see transaction.h. */
#pragma once

#include "base/buffer.h"
#include "store/cached_image.h"

/*
 * The release ids under which a build's names may be stored. A NULL release stands for any of that
 * architecture; a NULL architecture too gives all.
 */
u32_vec release_ids_of(struct cache *cache, const char *release, const char *arch,
                       struct arena *arena);

/* A file's name is the last component of its path. */
enum name_table {
	NAMES_OF_SYMBOLS,
	NAMES_OF_FUNCTIONS,
	NAMES_OF_FILES
};

struct name_query {
	enum name_table table;
	const char *name;
	bool is_prefix;
	bool with_suffixes; /* with `is_prefix`: only NAME itself and NAME.SUFFIX */
	const char *glob;   /* unless NULL, a name with the prefix must match this too */
	uint32_t release_id;
	uint32_t image; /* 0: any of that release id */
};

/* Steps through the rows that match. Set the first two members, and leave the rest 0. */
struct name_cursor {
	struct cache *cache;
	struct name_query query;
	uint32_t image; /* of the current row */

	struct sqlite3_stmt *rows;
	const char *start; /* of the names that are being read */
	bool in_padding;   /* rows now stand for their __pfx_ symbols: see padding.h */
	struct buffer padded_name;
};

/* False at the end. Only one cursor of a table can be in use at a time. */
bool name_cursor_next(struct name_cursor *cursor);
void name_cursor_free(struct name_cursor *cursor);

/* The current row's name. It lasts until the next step. */
const char *name_cursor_name(struct name_cursor *cursor);
/* A copy of the current row, for each of the tables. */
struct symbol name_cursor_symbol(const struct name_cursor *cursor, struct arena *arena);
struct function_row name_cursor_function(const struct name_cursor *cursor, struct arena *arena);
struct file_row name_cursor_file(const struct name_cursor *cursor, struct arena *arena);
