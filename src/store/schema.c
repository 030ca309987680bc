#include "store/schema.h"

#include "base/memory.h"
#include "store/format1.h"

EMBED(tables_sql, "schema/tables.sql");
EMBED(views_sql, "schema/views.sql");
EMBED(format1_tables_sql, "schema/format-1/tables.sql");

const char *schema_tables(int version)
{
	return version == FORMAT_1 ? format1_tables_sql : tables_sql;
}

struct error *schema_read_version(struct cache *cache)
{
	int version = (int)db_integer(cache, "PRAGMA user_version");

	if (version < 0)
		cache_corrupt(cache, "its format version is %d", version);
	TRY(cache_error(cache));
	cache->version = version;
	if (version <= FORMAT_VERSION)
		return NULL;
	return error_hint(error_cache("%s: the cache has format version %d, from a newer dbgidx; "
	                              "this one reads up to version %d",
	                              cache->path, version, FORMAT_VERSION),
	                  "upgrade dbgidx, or choose another cache with --cache");
}

static void create_or_migrate(struct cache *cache)
{
	AUTO_FREE char *stamp = xasprintf("PRAGMA application_id = %d; PRAGMA user_version = %d",
	                                  APPLICATION_ID, FORMAT_VERSION);

	if (cache->version == FORMAT_1)
		format1_migrate(cache);
	else
		db_script(cache, tables_sql);
	db_script(cache, views_sql);
	db_script(cache, stamp);
	cache->version = FORMAT_VERSION;
}

struct error *schema_update(struct cache *cache)
{
	TRY(schema_read_version(cache));
	if (cache->version == FORMAT_VERSION)
		return NULL;
	cache_begin_write(cache);
	/* Another writer may have been first. */
	cache->error = schema_read_version(cache);
	if (!cache->error && cache->version < FORMAT_VERSION)
		create_or_migrate(cache);
	return cache_end(cache);
}

void schema_follow_migration(struct cache *cache)
{
	cache->error = schema_read_version(cache);
	if (cache->version == FORMAT_1)
		return;
	/* Outside the transaction, so that a rollback cannot bring the adapter back. */
	db_script(cache, "COMMIT");
	format1_remove_adapter(cache);
	db_script(cache, "BEGIN");
}
