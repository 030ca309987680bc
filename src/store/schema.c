#include "store/schema.h"

#include "base/memory.h"

#define EMBED(symbol, path)                                                                        \
	__asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char symbol[] __attribute__((visibility("hidden")))

EMBED(tables_sql, "schema/tables.sql");
EMBED(views_sql, "schema/views.sql");

struct error *schema_version(struct cache *cache, int *version)
{
	*version = (int)db_integer(cache, "PRAGMA user_version");
	if (*version < 0)
		db_corrupt(cache, "its format version is %d", *version);
	TRY(db_error(cache));
	if (*version <= format_version)
		return NULL;
	return error_hint(error_cache("%s: the cache has format version %d, from a newer dbgidx; "
	                              "this one reads up to version %d",
	                              cache->path, *version, format_version),
	                  "upgrade dbgidx, or choose another cache with --cache");
}

static void create_or_migrate(struct cache *cache, int version)
{
	AUTO_FREE char *stamp = xasprintf("PRAGMA application_id = %d; PRAGMA user_version = %d",
	                                  APPLICATION_ID, format_version);

	if (version == 0) {
		db_script(cache, tables_sql);
		db_script(cache, views_sql);
	}
	for (int step = version ? version : format_version; step < format_version; step++)
		db_script(cache, migrations[step]);
	db_script(cache, stamp);
}

struct error *schema_update(struct cache *cache)
{
	int version;

	TRY(schema_version(cache, &version));
	if (version == format_version)
		return NULL;
	db_begin_write(cache);
	/* Another writer may have been first. */
	cache->error = schema_version(cache, &version);
	if (!cache->error && version < format_version)
		create_or_migrate(cache, version);
	return db_end(cache);
}
