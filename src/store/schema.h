/* The file's format: making it, recognising it, and bringing an older one up to date. */
#pragma once

#include "store/db.h"

enum {
	APPLICATION_ID = 0x64626778, /* "dbgx" */
	PAGE_BYTES = 8192,
};

extern const int format_version;
/* migrations[N] is the SQL that takes version N to N + 1, views included; the first is unused. */
extern const char *const migrations[];

/* Gives an empty database the tables and views, or migrates an older one. A current one is kept. */
MUST_CHECK struct error *schema_update(struct cache *cache);
/* 0 for an empty database. Fails for a version that is newer than ours. */
MUST_CHECK struct error *schema_version(struct cache *cache, int *version);
