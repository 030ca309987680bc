/* How facts are spelled in the columns of schema/tables.sql, in both directions. */
#pragma once

#include "store/db.h"

/* So that a body's row id stays positive. */
#define MAX_IMAGE_ID ((uint32_t)INT32_MAX)

static inline uint64_t body_key(uint32_t image, uint32_t body)
{
	return (uint64_t)image << 32 | body;
}

uint64_t section_flags(const struct section *section);
uint64_t symbol_flags(const struct symbol *symbol, uint16_t padding);

/* Copies of a row whose columns are: name, address, size, flags. */
struct section read_section(struct arena *arena, sqlite3_stmt *row);

/* The tables that are searched by name. Their columns start with a release, a name and an image. */
enum {
	NAME_COLUMN = 1,
	IMAGE_COLUMN = 2
};

/* Copies of a whole row of those tables. */
struct symbol read_symbol(struct arena *arena, sqlite3_stmt *row);
/* The size of the padding that a symbol's row also stands for, or 0: see padding.h. */
uint32_t read_padding(sqlite3_stmt *row);
struct function_row read_function(struct arena *arena, sqlite3_stmt *row);
struct file_row read_file(struct arena *arena, sqlite3_stmt *row);

/* The columns are: unit, entry, instances. The bytes hold until the next step. */
struct body_row read_body(sqlite3_stmt *row);

struct bytes column_bytes_copy(struct arena *arena, sqlite3_stmt *row, int column);
