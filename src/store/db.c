#include "store/db.h"

#include <errno.h>

#include "base/buffer.h"

enum {
	STATEMENTS_WITH_SMALL_CACHE = 256
};

void cache_corrupt(struct cache *cache, const char *format, ...)
{
	CLEANUP(buffer_free) struct buffer what = { 0 };
	va_list arguments;

	if (cache->error)
		return;
	va_start(arguments, format);
	buffer_vprintf(&what, format, arguments);
	va_end(arguments);
	cache->error = error_hint(
		error_cache("%s: the cache is corrupt: %s", cache->path, buffer_string(&what)),
		"'dbgidx verify' tells more; move the file away and add the kernels again");
}

static struct error *unfinished_write_error(const struct cache *cache)
{
	return error_hint(
		error_cache(
			"%s: a write was interrupted, and cannot be undone without write access",
			cache->path),
		"run 'dbgidx verify' as a user who may write the cache and its folder,\n"
		"or copy it, together with %s-journal, to a folder of your own",
		cache->path);
}

/* SQLite forgets the errno of a failed commit, but the file remembers it. */
static int last_errno(sqlite3 *db)
{
	int number = sqlite3_system_errno(db);

	if (!number && db)
		sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &number);
	return number;
}

static struct error *explain_failure(const struct cache *cache, int code)
{
	int system_error = last_errno(cache->db);

	if (code == SQLITE_READONLY_ROLLBACK || code == SQLITE_IOERR_DELETE)
		return unfinished_write_error(cache);
	if (code == SQLITE_READONLY_DIRECTORY)
		return error_cache("%s: the cache's folder is read-only", cache->path);
	switch (code & 0xff) {
	case SQLITE_READONLY:
		return error_cache("%s: the cache is read-only", cache->path);
	case SQLITE_FULL:
		return error_cache("%s: %s", cache->path, strerror(ENOSPC));
	case SQLITE_BUSY:
		return error_cache("%s: gave up waiting for another process that holds the cache",
		                   cache->path);
	case SQLITE_IOERR:
	case SQLITE_CANTOPEN:
		if (system_error)
			return error_cache("%s: %s", cache->path, strerror(system_error));
		break;
	default:
		break;
	}
	return error_cache("%s: %s", cache->path, sqlite3_errmsg(cache->db));
}

void db_failed(struct cache *cache)
{
	int code = sqlite3_extended_errcode(cache->db);

	switch (code & 0xff) {
	case SQLITE_CORRUPT:
	case SQLITE_NOTADB:
	case SQLITE_CONSTRAINT:
	case SQLITE_MISMATCH:
	case SQLITE_ERROR: /* our SQL is right, so the schema is not */
		cache_corrupt(cache, "%s", sqlite3_errmsg(cache->db));
		break;
	default:
		if (!cache->error)
			cache->error = explain_failure(cache, code);
	}
}

bool cache_has_failed(const struct cache *cache)
{
	return cache->error;
}

struct error *cache_error(struct cache *cache)
{
	return TAKE(cache->error);
}

static sqlite3_stmt *prepare(struct cache *cache, const char *sql)
{
	sqlite3_stmt *statement = NULL;

	if (!cache->error && sqlite3_prepare_v2(cache->db, sql, -1, &statement, NULL) != SQLITE_OK)
		db_failed(cache);
	return statement;
}

static int bind_value(sqlite3_stmt *statement, int number, const struct db_value *value)
{
	if (value->type == SQLITE_INTEGER)
		return sqlite3_bind_int64(statement, number, value->integer);
	if (value->type == SQLITE_TEXT)
		return sqlite3_bind_text(statement, number, value->data, value->size,
		                         SQLITE_STATIC);
	return sqlite3_bind_blob(statement, number, value->data, value->size, SQLITE_STATIC);
}

static void bind_values(struct cache *cache, sqlite3_stmt *statement, const struct db_value *values)
{
	int count = sqlite3_bind_parameter_count(statement);

	sqlite3_reset(statement);
	for (int i = 0; i < count; i++)
		if (unlikely(bind_value(statement, i + 1, &values[i]) != SQLITE_OK))
			db_failed(cache);
}

void db_use_small_page_cache(struct cache *cache)
{
	db_script(cache, "PRAGMA cache_size = 16");
	cache->small_cache_countdown = STATEMENTS_WITH_SMALL_CACHE;
}

sqlite3_stmt *db_bind(struct cache *cache, const char *sql, const struct db_value *values)
{
	sqlite3_stmt *statement = map_get(&cache->statements, (uintptr_t)sql).pointer;

	/* A long query reads a vmlinux's bodies in any order, so it needs many pages. */
	if (unlikely(cache->small_cache_countdown) && !--cache->small_cache_countdown)
		db_script(cache, "PRAGMA cache_size = -16384");
	if (!statement) {
		statement = prepare(cache, sql);
		if (!statement)
			return NULL;
		map_slot(&cache->statements, (uintptr_t)sql)->pointer = statement;
	}
	bind_values(cache, statement, values);
	return statement;
}

bool db_step(struct cache *cache, sqlite3_stmt *statement)
{
	if (cache->error)
		return false;

	int result = sqlite3_step(statement);
	if (result != SQLITE_ROW && result != SQLITE_DONE)
		db_failed(cache);
	return result == SQLITE_ROW;
}

int64_t db_first_integer(struct cache *cache, sqlite3_stmt *statement)
{
	int64_t value = db_step(cache, statement) ? sqlite3_column_int64(statement, 0) : 0;

	sqlite3_reset(statement);
	return value;
}

void db_script(struct cache *cache, const char *sql)
{
	if (!cache->error && sqlite3_exec(cache->db, sql, NULL, NULL, NULL) != SQLITE_OK)
		db_failed(cache);
}

const char *column_text(sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);

	return text ? text : "";
}

struct bytes column_bytes(sqlite3_stmt *row, int column)
{
	const uint8_t *data = sqlite3_column_blob(row, column);

	if (!data)
		return (struct bytes){ (const uint8_t *)"", 0 };
	return (struct bytes){ data, (size_t)sqlite3_column_bytes(row, column) };
}

const char *column_copy(struct arena *arena, sqlite3_stmt *row, int column)
{
	return arena_strdup(arena, (const char *)sqlite3_column_text(row, column));
}

static sqlite3_stmt *prepare_insert(const struct inserter *inserter)
{
	CLEANUP(buffer_free) struct buffer sql = { 0 };

	/* OR IGNORE also spares SQLite a journal for undoing half a statement. */
	buffer_printf(&sql, "INSERT OR IGNORE INTO %s VALUES (?", inserter->table);
	for (size_t i = 1; i < inserter->count; i++)
		buffer_append_string(&sql, i % inserter->columns ? ",?" : "),(?");
	buffer_put_u8(&sql, ')');
	return prepare(inserter->cache, buffer_string(&sql));
}

static void write_rows(struct inserter *inserter)
{
	if (!inserter->statement)
		inserter->statement = prepare_insert(inserter);
	if (inserter->statement) {
		bind_values(inserter->cache, inserter->statement, inserter->values);
		db_step(inserter->cache, inserter->statement);
	}
	inserter->count = 0;
}

void inserter_add(struct inserter *inserter, const struct db_value *row)
{
	memcpy(inserter->values + inserter->count, row, inserter->columns * sizeof(*row));
	inserter->count += inserter->columns;
	if (inserter->count == ROWS_PER_INSERT * inserter->columns)
		write_rows(inserter);
}

void inserter_finish(struct inserter *inserter)
{
	sqlite3_finalize(TAKE(inserter->statement));
	if (inserter->count)
		write_rows(inserter);
	sqlite3_finalize(TAKE(inserter->statement));
}

void db_reset_statements(struct cache *cache)
{
	for (size_t i = 0; i < cache->statements.capacity; i++)
		sqlite3_reset(cache->statements.entries[i].value.pointer);
}
