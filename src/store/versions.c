/*
 * A new version changes schema/tables.sql, adds a step that leaves tables of that very text, and
 * has scripts/dump-sample-cache add a sample to testdata/. Nothing else belongs in this file, as
 * migration_test.c stands in for it.
 */
#include "store/schema.h"

const char *const migrations[] = { NULL };
const int format_version = ARRAY_SIZE(migrations);
