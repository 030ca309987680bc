/* The file's format: making it, recognising it, and bringing an older one up to date. */
#pragma once

#include "base/embed.h"
#include "store/db.h"

enum {
	APPLICATION_ID = 0x64626778, /* "dbgx" */
	PAGE_BYTES = 8192,
	FORMAT_1 = 1,
	FORMAT_VERSION = 2,
};

/* Sets `cache->version`, to 0 for an empty database. Fails for one that is newer than ours. */
MUST_CHECK struct error *schema_read_version(struct cache *cache);
/* Gives an empty database the tables and views, or migrates an older one, in one transaction. */
MUST_CHECK struct error *schema_update(struct cache *cache);
/* The statements that make the tables of a format version. */
const char *schema_tables(int version);

/* At the start of a reader's transaction: notices if another process has migrated the file. */
void schema_follow_migration(struct cache *cache);
