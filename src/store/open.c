/* Opening a cache, without harming a file that turns out not to be one. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/format1.h"
#include "store/schema.h"

enum {
	WAIT_STEP_MICROSECONDS = 2000,
	WAIT_STEPS = 300 * 1000, /* ten minutes */
	/* From SQLite's "Database File Format". */
	HEADER_SIZE = 100,
	PAGE_SIZE_OFFSET = 16,
	APPLICATION_ID_OFFSET = 68,
};

static const char sqlite_magic[] = "SQLite format 3";

static uint64_t header_field(struct bytes header, size_t offset, size_t size)
{
	struct reader in = { .next = header.data,
		             .end = header.data + header.size,
		             .big_endian = true };

	read_bytes(&in, offset);
	return read_fixed(&in, size);
}

static bool is_sqlite_header(struct bytes start)
{
	return start.size >= sizeof(sqlite_magic) &&
	       memcmp(start.data, sqlite_magic, sizeof(sqlite_magic)) == 0;
}

static bool is_cache_header(struct bytes start)
{
	return is_sqlite_header(start) &&
	       header_field(start, APPLICATION_ID_OFFSET, 4) == APPLICATION_ID;
}

/* SQLite's own handler backs off to 100 ms, and so misses the gaps between a writer's commits. */
static int wait_for_lock(void *unused, int attempts)
{
	(void)unused;
	usleep(WAIT_STEP_MICROSECONDS);
	return attempts < WAIT_STEPS;
}

/* A cache may come from anywhere, so nothing in its schema may run. */
static void distrust_schema(sqlite3 *db)
{
	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_drop_modules(db, NULL);
	sqlite3_limit(db, SQLITE_LIMIT_LENGTH, (int)COMPRESS_LIMIT);
}

static struct error *connect_to(struct cache *cache, const char *name, int flags)
{
	if (sqlite3_open_v2(name, &cache->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
		db_failed(cache);
		return cache_error(cache);
	}
	sqlite3_busy_handler(cache->db, wait_for_lock, NULL);
	distrust_schema(cache->db);
	return NULL;
}

static void disconnect(struct cache *cache)
{
	for (size_t i = 0; i < cache->statements.capacity; i++)
		sqlite3_finalize(cache->statements.entries[i].value.pointer);
	map_free(&cache->statements);
	sqlite3_close(TAKE(cache->db));
}

static struct error *open_in_memory(struct cache *cache)
{
	TRY(connect_to(cache, ":memory:", SQLITE_OPEN_READWRITE));
	return schema_update(cache);
}

static struct error *make_folders_for(const char *path)
{
	AUTO_FREE char *folder = xstrdup(path);

	for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (access(folder, F_OK) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
			return error_cache("%s: cannot make the folder %s: %s", path, folder,
			                   strerror(errno));
		*slash = '/';
	}
	/* SQLite would try again read-only, and report only that the file does not exist. */
	const char *parent = dirname(folder);
	if (faccessat(AT_FDCWD, parent, W_OK | X_OK, AT_EACCESS) != 0)
		return error_cache("%s: cannot make a file in %s: %s", path, parent,
		                   strerror(errno));
	return NULL;
}

/*
 * Looks at the file before SQLite does, which would recover or checkpoint another program's
 * database. It reads through SQLite's descriptor, because closing another would drop this process's
 * locks.
 */
static struct error *check_header(struct cache *cache, size_t file_size, uint64_t *page_size)
{
	uint8_t data[HEADER_SIZE] = { 0 };
	struct bytes header = { data, sizeof(data) };
	sqlite3_file *file;

	sqlite3_file_control(cache->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
	int result = file->pMethods->xRead(file, data, sizeof(data), 0);
	if (result != SQLITE_OK && result != SQLITE_IOERR_SHORT_READ)
		return error_cache("%s: %s", cache->path, sqlite3_errstr(result));
	*page_size = header_field(header, PAGE_SIZE_OFFSET, 2);
	if (file_size == 0 || is_cache_header(header))
		return NULL;
	return error_hint(error_cache("%s: not a dbgidx cache%s", cache->path,
	                              is_sqlite_header(header)
	                                      ? ", but another program's SQLite database"
	                                      : ""),
	                  "it was left as it is");
}

/* SQLite notices missing pages, but reads a missing part of the last one as zeros. */
static struct error *check_whole_pages(struct cache *cache, uint64_t page_size)
{
	struct stat status;

	cache_begin_read(cache);
	db_run(cache, "PRAGMA schema_version");
	if (page_size && stat(cache->path, &status) == 0 && (uint64_t)status.st_size % page_size)
		cache_corrupt(cache, "it is truncated");
	return cache_end(cache);
}

static struct error *prepare_reader(struct cache *cache)
{
	TRY(schema_read_version(cache));
	if (cache->version == 0) {
		/* The file is empty, and a reader may not give it tables. */
		disconnect(cache);
		return open_in_memory(cache);
	}
	if (cache->version == FORMAT_1) {
		db_script(cache, "PRAGMA temp_store = MEMORY");
		format1_add_adapter(cache);
	}
	db_use_small_page_cache(cache);
	return cache_error(cache);
}

/*
 * With auto_vacuum, the commit that frees pages also shortens the file. The pragma writes a header,
 * which must not reach the file before the application id does; the setting outlasts the rollback.
 */
static void choose_layout(struct cache *cache)
{
	AUTO_FREE char *sql = xasprintf(
		"PRAGMA page_size = %d; BEGIN; PRAGMA auto_vacuum = FULL; ROLLBACK", PAGE_BYTES);

	db_script(cache, sql);
}

static struct error *prepare_writer(struct cache *cache)
{
	if (db_integer(cache, "PRAGMA page_count") == 0)
		choose_layout(cache);
	/* Up to 240 MB of changed pages wait for the commit: writing sooner locks readers out. */
	db_script(cache, "PRAGMA cache_size = -32768; PRAGMA cache_spill = 30000;"
	                 "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY");
	TRY(cache_error(cache));
	return schema_update(cache);
}

static struct error *open_file(struct cache *cache, enum cache_mode mode)
{
	bool writes = mode != CACHE_READ;
	const char *path = cache->path;
	struct stat status;
	uint64_t page_size = 0;

	if (stat(path, &status) == 0) {
		if (!S_ISREG(status.st_mode))
			return error_cache("%s: not a dbgidx cache: not a regular file", path);
	} else if (errno != ENOENT) {
		return error_cache("%s: %s", path, strerror(errno));
	} else if (!writes) {
		return open_in_memory(cache);
	} else {
		TRY(make_folders_for(path));
	}

	/* The "./" keeps SQLite from reading a name as a URI, or as ":memory:". */
	AUTO_FREE char *name = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);
	/* A reader asks for write access too, which it needs to undo a killed writer's work. */
	TRY(connect_to(cache, name, SQLITE_OPEN_READWRITE | (writes ? SQLITE_OPEN_CREATE : 0)));
	if (stat(path, &status) != 0)
		return error_cache("%s: %s", path, strerror(errno));
	cache->device = status.st_dev;
	cache->inode = status.st_ino;
	TRY(check_header(cache, (size_t)status.st_size, &page_size));
	TRY(check_whole_pages(cache, page_size));
	if (!writes)
		return prepare_reader(cache);
	if (sqlite3_db_readonly(cache->db, "main"))
		return error_cache("%s: the cache is read-only", path);
	if (mode == CACHE_DRAFT)
		db_script(cache, "PRAGMA journal_mode = MEMORY");
	return prepare_writer(cache);
}

/* The statistics take a lock for each allocation. */
__attribute__((constructor)) static void configure_sqlite(void)
{
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

struct error *cache_open(const char *path, enum cache_mode mode, struct cache **cache)
{
	CLEANUP(cache_close_p) struct cache *opened = xcalloc(1, sizeof(*opened));

	opened->path = xstrdup(mode == CACHE_MEMORY ? "the cache in memory" : path);
	TRY(mode == CACHE_MEMORY ? open_in_memory(opened) : open_file(opened, mode));
	*cache = TAKE(opened);
	return NULL;
}

struct cache *db_open_blank(void)
{
	struct cache *cache = xcalloc(1, sizeof(*cache));

	cache->path = xstrdup("a database in memory");
	cache->error = connect_to(cache, ":memory:", SQLITE_OPEN_READWRITE);
	return cache;
}

const char *cache_path(const struct cache *cache)
{
	return cache->path;
}

bool cache_is_at(const struct cache *cache, const char *path)
{
	struct stat status;

	return cache->inode && stat(path, &status) == 0 && status.st_dev == cache->device &&
	       status.st_ino == cache->inode;
}

void cache_forget_pages(struct cache *cache)
{
	sqlite3_db_release_memory(cache->db);
}

void cache_close(struct cache *cache)
{
	if (!cache)
		return;
	disconnect(cache);
	map_free(&cache->stored_types);
	compressor_free(&cache->compressor);
	error_free(cache->error);
	free(cache->path);
	free(cache);
}
