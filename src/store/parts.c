/* Rows are inserted nearly in key order, so SQLite works on one page at a time and fills it. */
#include "store/parts.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "store/chunks.h"
#include "store/columns.h"
#include "store/deltas.h"
#include "store/digest.h"
#include "store/padding.h"
#include "store/page_order.h"

/* A row of one of the tables that are searched by name. */
struct named_row {
	const char *name;
	const struct cached_image *image;
	const void *row;
	uint16_t padding; /* symbols only */
};
typedef VEC(struct named_row) named_row_vec;

static int compare_named_rows(const void *left, const void *right)
{
	const struct named_row *a = left, *b = right;

	if (a->image->release_id != b->image->release_id)
		return COMPARE(a->image->release_id, b->image->release_id);

	int order = strcmp(a->name, b->name);
	return order ? order : COMPARE(a->image->id, b->image->id);
}

/* Each image's rows come sorted, so a batch of one image is. */
static void sort_named_rows(named_row_vec *rows)
{
	if (rows->count && rows->items[0].image != vec_last(rows)->image)
		vec_sort(rows, compare_named_rows);
}

static void gather_symbols(const struct cached_image *image, const symbol_vec *symbols,
                           named_row_vec *rows)
{
	AUTO_FREE uint16_t *padding = fold_padding(symbols);

	for (size_t i = 0; i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->items[i];
		if (padding[i] != PADDING_FOLDED && !repeats_previous_symbol(symbols, i))
			vec_push(rows, { symbol->name, image, symbol, padding[i] });
	}
}

static void insert_symbols(struct cache *cache, part_sources_vec sources)
{
	struct inserter table = { .cache = cache, .table = "symbol", .columns = 6 };
	AUTO_VEC named_row_vec rows = { 0 };

	vec_for_each(source, &sources)
		if (source->facts[PART_SYMBOLS])
			gather_symbols(source->image, &source->facts[PART_SYMBOLS]->symbols, &rows);
	sort_named_rows(&rows);
	for (size_t i = 0; i < rows.count; i++) {
		const struct named_row *row = &rows.items[gap_filling_index(i, rows.count)];
		const struct symbol *symbol = row->row;
		db_insert(&table, sql_int(row->image->release_id), sql_text(row->name),
		          sql_int(row->image->id), sql_int(symbol->place), sql_int(symbol->size),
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
				vec_push(&rows, { row->function.name, source->image, .row = row });
	sort_named_rows(&rows);
	for (size_t i = 0; i < rows.count; i++) {
		const struct named_row *row = &rows.items[gap_filling_index(i, rows.count)];
		const struct function_row *function = row->row;
		uint32_t file = function->function.file;
		db_insert(&table, sql_int(row->image->release_id), sql_text(row->name),
		          sql_int(row->image->id), sql_int(function->id),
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
				vec_push(&rows, { source_file_name(row->path), source->image,
				                  .row = row });
	vec_sort(&rows, compare_named_rows);
	for (size_t i = 0; i < rows.count; i++) {
		const struct named_row *row = &rows.items[gap_filling_index(i, rows.count)];
		const struct file_row *file = row->row;
		struct db_value folder = sql_text(file->path);
		folder.size = (int)(row->name - file->path);
		db_insert(&table, sql_int(row->image->release_id), sql_text(row->name),
		          sql_int(row->image->id), sql_int(file->id), folder,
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
			db_insert(&table, sql_int(body_key(source->image->id, id)),
			          sql_int(body->unit), sql_int(body->entry),
			          sql_blob(body->instances));
		}
	}
	inserter_finish(&table);
}

static int compare_new_chunks(const void *left, const void *right)
{
	const struct new_chunk *a = left, *b = right;

	return COMPARE(a->image, b->image) ?: COMPARE(a->chunk.kind, b->chunk.kind)
	                                   ?: COMPARE(a->chunk.key, b->chunk.key);
}

/* Sorted. The caller frees them. */
static new_chunk_vec gather_chunks(const struct part_sources *source)
{
	new_chunk_vec chunks = { 0 };

	for (unsigned part = 0; part < MAX_PARTS; part++)
		if (source->facts[part])
			vec_for_each(chunk, &source->facts[part]->chunks)
				if (chunk_part(chunk->kind) == part)
					vec_push(&chunks, { source->image->id, .chunk = *chunk });
	vec_sort(&chunks, compare_new_chunks);
	return chunks;
}

/* The checksums cover the chunks as they are stored, so that checking them decompresses nothing. */
static void write_part_rows(const struct part_sources *source, new_chunk_vec chunks)
{
	AUTO_VEC chunk_vec stored = { 0 };

	vec_for_each(new, &chunks)
		vec_push(&stored, new->chunk);
	for (unsigned part = 0; part < MAX_PARTS; part++) {
		if (source->facts[part]) {
			struct image_facts facts = *source->facts[part];

			facts.chunks = stored;
			cached_image_write_part(source->image, part, part_digest(&facts, part));
		}
	}
}

/* The chunks of many images, which fill pages better when they are inserted together. */
struct chunk_queue {
	new_chunk_vec chunks;
	struct string_map names; /* of those images */
	struct arena deltas;
};

static void flush_chunks(struct cache *cache, struct chunk_queue *queue)
{
	vec_sort(&queue->chunks, compare_new_chunks);
	insert_chunks(cache, queue->chunks);
	vec_free(&queue->chunks);
	string_map_free(&queue->names);
	arena_free(&queue->deltas);
}

static void insert_chunks_and_parts(struct cache *cache, part_sources_vec sources)
{
	struct chunk_queue queue = { 0 };

	vec_for_each(source, &sources) {
		const char *name = source->image->identity.name ?: "";
		AUTO_VEC new_chunk_vec chunks = gather_chunks(source);

		/* Only what is inserted can be a base. */
		if (string_map_get(&queue.names, name).number)
			flush_chunks(cache, &queue);
		string_map_slot(&queue.names, name)->number = true;
		make_deltas(source->image, chunks, &queue.deltas);
		write_part_rows(source, chunks);
		vec_for_each(chunk, &chunks)
			vec_push(&queue.chunks, *chunk);
	}
	flush_chunks(cache, &queue);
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

static void gather_types(struct cache *cache, const struct part_sources *source,
                         type_record_vec *fresh)
{
	const struct image_facts *previous = NULL;

	for (unsigned part = 0; part < MAX_PARTS; part++) {
		const struct image_facts *facts = source->facts[part];

		if (!facts || facts == previous)
			continue;
		vec_for_each(type, &facts->types)
			if (map_add(&cache->stored_types, type->id))
				vec_push(fresh, *type);
		previous = facts;
	}
}

/* Each image brings all the types that it uses, and nearly all of a module's are stored already. */
void insert_types(struct cache *cache, part_sources_vec sources, bool repairs)
{
	AUTO_VEC type_record_vec fresh = { 0 };
	int64_t data_version = db_integer(cache, "PRAGMA data_version");

	if (data_version != cache->data_version)
		map_clear(&cache->stored_types);
	cache->data_version = data_version;
	vec_for_each(source, &sources)
		gather_types(cache, source, &fresh);
	insert_type_records(cache, fresh);
	if (repairs)
		vec_for_each(type, &fresh)
			db_run(cache,
			       "UPDATE type SET packed = ?2 WHERE id = ?1 AND packed IS NOT ?2",
			       sql_int(type->id), sql_blob(type->packed));
}

void insert_parts(struct cache *cache, part_sources_vec sources)
{
	insert_symbols(cache, sources);
	insert_functions(cache, sources);
	insert_files(cache, sources);
	insert_bodies(cache, sources);
	insert_chunks_and_parts(cache, sources);
}

void write_sections(const struct cached_image *image, const section_vec *sections)
{
	db_run(image->cache, "DELETE FROM section WHERE image = ?", sql_int(image->id));
	for (size_t i = 0; i < sections->count; i++) {
		const struct section *section = &sections->items[i];
		db_run(image->cache, "INSERT INTO section VALUES (?, ?, ?, ?, ?, ?)",
		       sql_int(image->id), sql_int(i + 1), sql_text(section->name),
		       sql_int(section->address), sql_int(section->size),
		       sql_int(section_flags(section)));
	}
}

/* An image's rows lie among all those of its release, so one pass takes those of all the images. */
static void delete_named_rows(struct cache *cache, part_sources_vec sources, enum part part,
                              const char *table)
{
	CLEANUP(buffer_free) struct buffer release_ids = { 0 };
	CLEANUP(buffer_free) struct buffer ids = { 0 };

	vec_for_each(source, &sources) {
		if (source->outdated >> part & 1) {
			buffer_printf(&release_ids, ",%u", source->image->release_id);
			buffer_printf(&ids, ",%u", source->image->id);
		}
	}
	if (!ids.size)
		return;

	AUTO_FREE char *sql =
		xasprintf("DELETE FROM %s WHERE release_id IN (%s) AND image IN (%s)", table,
	                  buffer_string(&release_ids) + 1, buffer_string(&ids) + 1);
	db_script(cache, sql);
}

void delete_parts(struct cache *cache, part_sources_vec sources, struct map *released)
{
	vec_for_each(source, &sources) {
		uint32_t id = source->image->id;

		if (source->outdated)
			delete_chunks(source->image, source->outdated, released);
		if (source->outdated >> PART_DWARF & 1)
			db_run(cache, "DELETE FROM body WHERE id BETWEEN ? AND ?",
			       sql_int(body_key(id, 0)), sql_int(body_key(id, UINT32_MAX)));
	}
	delete_named_rows(cache, sources, PART_SYMBOLS, "symbol");
	delete_named_rows(cache, sources, PART_DWARF, "function");
	delete_named_rows(cache, sources, PART_DWARF, "file");
}

void move_named_rows(const struct cached_image *image, uint32_t release_id)
{
	static const char *const tables[] = { "symbol", "function", "file" };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		AUTO_FREE char *sql = xasprintf(
			"UPDATE %s SET release_id = %u WHERE release_id = %u AND image = %u",
			tables[i], release_id, image->release_id, image->id);
		db_script(image->cache, sql);
	}
}

void delete_unused_releases(struct cache *cache)
{
	db_run(cache,
	       "DELETE FROM release AS r WHERE id NOT IN (SELECT release_id FROM image) AND "
	       "NOT EXISTS (SELECT 1 FROM image WHERE release = r.release AND arch = r.arch)");
}
