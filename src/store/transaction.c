#include "store/schema.h"

void cache_begin_read(struct cache *cache)
{
	db_script(cache, "BEGIN");
	if (cache->version == FORMAT_1)
		schema_follow_migration(cache);
}

void cache_begin_write(struct cache *cache)
{
	/* A transaction that has read first cannot wait for the write lock. */
	db_script(cache, "BEGIN IMMEDIATE");
}

struct error *cache_end(struct cache *cache)
{
	db_reset_statements(cache);
	if (!sqlite3_get_autocommit(cache->db))
		db_script(cache, "COMMIT");
	if (cache->error) {
		sqlite3_exec(cache->db, "ROLLBACK", NULL, NULL, NULL);
		map_clear(&cache->stored_types);
	}
	return cache_error(cache);
}
