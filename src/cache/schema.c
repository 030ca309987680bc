#include "cache/schema.h"

#include "base/memory.h"

#define EMBED(symbol, path)                                                                        \
	__asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char symbol[] __attribute__((visibility("hidden")))

EMBED(tables_sql, "schema/tables.sql");
EMBED(views_sql, "schema/views.sql");

/*
 * migrations[N] takes version N to N + 1, views included. A new version changes schema/tables.sql,
 * embeds its step here, and has scripts/dump-sample-cache add a sample to testdata/.
 */
static const char *const migrations[FORMAT_VERSION] = { NULL };

struct error *schema_version(struct cache *cache, int *version)
{
	*version = (int)db_integer(cache, "PRAGMA user_version");
	if (*version < 0)
		db_damaged(cache, "its format version is %d", *version);
	TRY(db_error(cache));
	if (*version <= FORMAT_VERSION)
		return NULL;
	return error_hint(error_cache("%s: the cache has format version %d, from a newer dbgidx; "
	                              "this one reads up to version %d",
	                              cache->path, *version, FORMAT_VERSION),
	                  "upgrade dbgidx, or choose another cache with --cache");
}

static void create_or_migrate(struct cache *cache, int version)
{
	AUTO_FREE char *stamp = xasprintf("PRAGMA application_id = %d; PRAGMA user_version = %d",
	                                  APPLICATION_ID, FORMAT_VERSION);

	if (version == 0) {
		db_script(cache, tables_sql);
		db_script(cache, views_sql);
	}
	for (int step = version ? version : FORMAT_VERSION; step < FORMAT_VERSION; step++)
		db_script(cache, migrations[step]);
	db_script(cache, stamp);
}

struct error *schema_update(struct cache *cache)
{
	int version;

	TRY(schema_version(cache, &version));
	if (version == FORMAT_VERSION)
		return NULL;
	db_begin_write(cache);
	/* Another writer may have been first. */
	cache->error = schema_version(cache, &version);
	if (!cache->error && version < FORMAT_VERSION)
		create_or_migrate(cache, version);
	return db_end(cache);
}
