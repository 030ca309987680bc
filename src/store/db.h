/* The SQLite handle, for the files of this folder alone. Failures stick: see transaction.h. */
#pragma once

#include <sqlite3.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/compress.h"
#include "base/map.h"
#include "store/transaction.h"

struct cache {
	sqlite3 *db;
	char *path; /* for messages */
	dev_t device;
	ino_t inode; /* 0 in memory */
	int version; /* of the format; only a reader sees an older one */
	struct error *error;
	struct map statements;          /* by the address of their SQL */
	unsigned small_cache_countdown; /* see db_use_small_page_cache */
	struct compressor compressor;

	/* Types known to be stored; true until another writer changes the data version. */
	struct map stored_types;
	int64_t data_version;
};

struct db_value {
	int type; /* SQLITE_INTEGER, SQLITE_TEXT or SQLITE_BLOB */
	int size; /* -1: text up to its NUL */
	int64_t integer;
	const void *data; /* borrowed for as long as the statement is stepped */
};

static inline struct db_value sql_int(uint64_t value)
{
	return (struct db_value){ .type = SQLITE_INTEGER, .integer = (int64_t)value };
}

/* NULL gives SQL's NULL. */
static inline struct db_value sql_text(const char *text)
{
	return (struct db_value){ .type = SQLITE_TEXT, .size = -1, .data = text };
}

static inline struct db_value sql_blob(struct bytes bytes)
{
	return (struct db_value){ .type = SQLITE_BLOB,
		                  .size = (int)bytes.size,
		                  .data = bytes.size ? (const void *)bytes.data : "" };
}

/*
 * Binds values to a string literal of SQL, which is prepared on its first use. The statement is
 * the cache's, and starts again at the next db_query of that literal.
 */
#define db_query(cache, sql, ...) \
	db_bind(cache, "" sql, (const struct db_value[]){ { 0 }, __VA_ARGS__ } + 1)
sqlite3_stmt *db_bind(struct cache *cache, const char *sql, const struct db_value *values);

/*
 * Makes a reader reuse a few page buffers, since touching fresh memory for each page would take a
 * sixth of a short query's time. The page cache grows once many statements have run.
 */
void db_use_small_page_cache(struct cache *cache);

/* True if there is another row. */
bool db_step(struct cache *cache, sqlite3_stmt *statement);
/* The first column of the first row; 0 if there is none. */
int64_t db_first_integer(struct cache *cache, sqlite3_stmt *statement);

#define db_integer(cache, ...) db_first_integer(cache, db_query(cache, __VA_ARGS__))
#define db_run(cache, ...) ((void)db_integer(cache, __VA_ARGS__))
void db_script(struct cache *cache, const char *sql);

/* These hold until the next step. NULL gives "" and no bytes. */
const char *column_text(sqlite3_stmt *row, int column);
struct bytes column_bytes(sqlite3_stmt *row, int column);
/* A copy; NULL gives NULL. */
const char *column_copy(struct arena *arena, sqlite3_stmt *row, int column);

static inline uint32_t column_u32(sqlite3_stmt *row, int column)
{
	return (uint32_t)sqlite3_column_int64(row, column);
}

static inline uint64_t column_u64(sqlite3_stmt *row, int column)
{
	return (uint64_t)sqlite3_column_int64(row, column);
}

/* Many rows for one table, written several to a statement. A key that exists is passed over. */
enum {
	MAX_COLUMNS = 7,
	ROWS_PER_INSERT = 32
};

struct inserter {
	struct cache *cache;
	const char *table;
	size_t columns;
	sqlite3_stmt *statement;
	size_t count;
	struct db_value values[ROWS_PER_INSERT * MAX_COLUMNS];
};

#define db_insert(inserter, ...) inserter_add(inserter, (const struct db_value[]){ __VA_ARGS__ })
void inserter_add(struct inserter *inserter, const struct db_value *row);
/* Writes the last rows. Until then, what the rows point at must stay. */
void inserter_finish(struct inserter *inserter);

/* Records SQLite's last failure. */
void db_failed(struct cache *cache);
/* Rewinds every statement, as one that was left on a row keeps its lock and its table. */
void db_reset_statements(struct cache *cache);
/* A database in memory, without tables. A failure to open it sticks. */
struct cache *db_open_blank(void);
