/* Rows go in in key order, which keeps SQLite on one page at a time and leaves the pages full. */
#include "store/parts.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "store/columns.h"
#include "store/digest.h"
#include "store/padding.h"
#include "store/page_order.h"
#include "store/schema.h"

/* A row of one of the tables that are searched by name. */
struct named_row {
	const char *name;
	const struct entry *entry;
	const void *row;
	uint16_t padding; /* symbols only */
};
typedef VEC(struct named_row) named_row_vec;

static int compare_named_rows(const void *left, const void *right)
{
	const struct named_row *a = left, *b = right;

	if (a->entry->shelf != b->entry->shelf)
		return COMPARE(a->entry->shelf, b->entry->shelf);

	int order = strcmp(a->name, b->name);
	return order ? order : COMPARE(a->entry->id, b->entry->id);
}

/* Each image's rows come sorted, so a batch of one image is. */
static void sort_named_rows(named_row_vec *rows)
{
	if (rows->count && rows->items[0].entry != vec_last(rows)->entry)
		vec_sort(rows, compare_named_rows);
}

static void gather_symbols(const struct entry *entry, const symbol_vec *symbols,
                           named_row_vec *rows)
{
	AUTO_FREE uint16_t *padding = fold_padding(symbols);

	for (size_t i = 0; i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->items[i];
		if (padding[i] != PADDING_FOLDED && !repeats_previous_symbol(symbols, i))
			vec_push(rows, { symbol->name, entry, symbol, padding[i] });
	}
}

static void insert_symbols(struct cache *cache, part_sources_vec sources)
{
	struct inserter table = { .cache = cache, .table = "symbol", .columns = 6 };
	AUTO_VEC named_row_vec rows = { 0 };

	vec_for_each(source, &sources)
		if (source->facts[PART_SYMBOLS])
			gather_symbols(source->entry, &source->facts[PART_SYMBOLS]->symbols, &rows);
	sort_named_rows(&rows);
	vec_for_each(row, &rows) {
		const struct symbol *symbol = row->row;
		db_insert(&table, sql_int(row->entry->shelf), sql_text(row->name),
		          sql_int(row->entry->id), sql_int(symbol->place), sql_int(symbol->size),
		          sql_int(symbol_flags(symbol, row->padding)));
	}
	inserter_finish(&table);
}

static void insert_functions(struct cache *cache, part_sources_vec sources)
{
	struct inserter table = { .cache = cache, .table = "function", .columns = 7 };
	AUTO_VEC named_row_vec rows = { 0 };

	vec_for_each(source, &sources)
		if (source->facts[PART_DWARF])
			vec_for_each(row, &source->facts[PART_DWARF]->functions)
				vec_push(&rows, { row->function.name, source->entry, .row = row });
	sort_named_rows(&rows);
	vec_for_each(row, &rows) {
		const struct function_row *function = row->row;
		uint32_t file = function->function.file;
		db_insert(&table, sql_int(row->entry->shelf), sql_text(row->name),
		          sql_int(row->entry->id), sql_int(function->id),
		          sql_int(file == NO_FILE ? UINT64_MAX : file),
		          sql_int(function->function.line), sql_blob(function->bodies));
	}
	inserter_finish(&table);
}

static void insert_files(struct cache *cache, part_sources_vec sources)
{
	struct inserter table = { .cache = cache, .table = "file", .columns = 6 };
	AUTO_VEC named_row_vec rows = { 0 };

	vec_for_each(source, &sources)
		if (source->facts[PART_DWARF])
			vec_for_each(row, &source->facts[PART_DWARF]->files)
				vec_push(&rows,
				         { file_name_of(row->path), source->entry, .row = row });
	vec_sort(&rows, compare_named_rows);
	vec_for_each(row, &rows) {
		const struct file_row *file = row->row;
		struct db_value folder = sql_text(file->path);
		folder.size = (int)(row->name - file->path);
		db_insert(&table, sql_int(row->entry->shelf), sql_text(row->name),
		          sql_int(row->entry->id), sql_int(file->id), folder,
		          sql_blob(file->line_chunks));
	}
	inserter_finish(&table);
}

static void insert_bodies(struct cache *cache, part_sources_vec sources)
{
	struct inserter table = { .cache = cache, .table = "body", .columns = 4 };

	vec_for_each(source, &sources) {
		const struct image_facts *facts = source->facts[PART_DWARF];
		for (uint32_t id = 0; facts && id < facts->bodies.count; id++) {
			const struct body_row *body = &facts->bodies.items[id];
			db_insert(&table, sql_int(body_key(source->entry->id, id)),
			          sql_int(body->unit), sql_int(body->entry),
			          sql_blob(body->instances));
		}
	}
	inserter_finish(&table);
}

struct chunk_row {
	uint32_t image;
	const struct chunk *chunk;
};
typedef VEC(struct chunk_row) chunk_row_vec;

static void gather_chunks(const struct part_sources *source, chunk_row_vec *rows)
{
	for (enum part part = 0; part < PART_COUNT; part++)
		if (source->facts[part])
			vec_for_each(chunk, &source->facts[part]->chunks)
				if (chunk_part(chunk->kind) == part)
					vec_push(rows, { source->entry->id, chunk });
}

static void insert_chunks(struct cache *cache, part_sources_vec sources)
{
	enum {
		OTHER_COLUMNS = 15 /* their bytes, with the row's header, at most */
	};
	struct inserter table = { .cache = cache, .table = "chunk", .columns = 4 };
	AUTO_VEC chunk_row_vec rows = { 0 };
	AUTO_VEC u32_vec sizes = { 0 };

	vec_for_each(source, &sources)
		gather_chunks(source, &rows);
	vec_for_each(row, &rows)
		vec_push(&sizes, (uint32_t)row->chunk->packed.size + OTHER_COLUMNS);

	AUTO_VEC u32_vec order = page_filling_order(sizes, PAGE_BYTES);
	for (size_t i = 0; i < rows.count; i++) {
		const struct chunk_row *row = &rows.items[order.items[i]];
		db_insert(&table, sql_int(row->image), sql_int(row->chunk->kind),
		          sql_int(row->chunk->key), sql_blob(row->chunk->packed));
	}
	inserter_finish(&table);
}

static int compare_type_records(const void *a, const void *b)
{
	return COMPARE((int64_t)((const struct type_record *)a)->id,
	               (int64_t)((const struct type_record *)b)->id);
}

void insert_type_records(struct cache *cache, type_record_vec records)
{
	struct inserter table = { .cache = cache, .table = "type", .columns = 2 };

	vec_sort(&records, compare_type_records);
	vec_for_each(type, &records)
		db_insert(&table, sql_int(type->id), sql_blob(type->packed));
	inserter_finish(&table);
}

/* Each image brings all the types that it uses, and nearly all of a module's are stored already. */
static void insert_types(struct cache *cache, part_sources_vec sources)
{
	AUTO_VEC type_record_vec fresh = { 0 };
	int64_t data_version = db_integer(cache, "PRAGMA data_version");

	if (data_version != cache->data_version)
		map_clear(&cache->stored_types);
	cache->data_version = data_version;
	vec_for_each(source, &sources)
		if (source->facts[PART_DWARF])
			vec_for_each(type, &source->facts[PART_DWARF]->types)
				if (map_add(&cache->stored_types, type->id))
					vec_push(&fresh, *type);
	insert_type_records(cache, fresh);
}

void insert_parts(struct cache *cache, part_sources_vec sources)
{
	insert_symbols(cache, sources);
	insert_functions(cache, sources);
	insert_files(cache, sources);
	insert_bodies(cache, sources);
	insert_chunks(cache, sources);
	insert_types(cache, sources);
}

void write_sections(const struct entry *entry, const section_vec *sections)
{
	db_run(entry->cache, "DELETE FROM section WHERE image = ?", sql_int(entry->id));
	for (size_t i = 0; i < sections->count; i++) {
		const struct section *section = &sections->items[i];
		db_run(entry->cache, "INSERT INTO section VALUES (?, ?, ?, ?, ?, ?)",
		       sql_int(entry->id), sql_int(i + 1), sql_text(section->name),
		       sql_int(section->address), sql_int(section->size),
		       sql_int(section_flags(section)));
	}
}

/* An image's rows are spread over its shelf, so one pass takes those of all the entries. */
static void delete_named_rows(struct cache *cache, entry_vec entries, const char *table)
{
	CLEANUP(buffer_free) struct buffer sql = { 0 };

	buffer_printf(&sql, "DELETE FROM %s WHERE shelf IN (", table);
	for (size_t i = 0; i < entries.count; i++)
		buffer_printf(&sql, "%s%u", i ? "," : "", entries.items[i]->shelf);
	buffer_append_string(&sql, ") AND image IN (");
	for (size_t i = 0; i < entries.count; i++)
		buffer_printf(&sql, "%s%u", i ? "," : "", entries.items[i]->id);
	buffer_put_u8(&sql, ')');
	db_script(cache, buffer_string(&sql));
}

void delete_part(struct cache *cache, entry_vec entries, enum part part)
{
	if (!entries.count)
		return;
	vec_for_each(entry, &entries) {
		uint32_t id = (*entry)->id;
		db_run(cache, "DELETE FROM chunk WHERE image = ? AND kind / 10 = ?", sql_int(id),
		       sql_int(part));
		if (part == PART_DWARF)
			db_run(cache, "DELETE FROM body WHERE id BETWEEN ? AND ?",
			       sql_int(body_key(id, 0)), sql_int(body_key(id, UINT32_MAX)));
	}
	if (part == PART_SYMBOLS)
		delete_named_rows(cache, entries, "symbol");
	if (part == PART_DWARF) {
		delete_named_rows(cache, entries, "function");
		delete_named_rows(cache, entries, "file");
	}
}
