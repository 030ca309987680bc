#include "facts/table_pack.h"

enum {
	KEYS,
	FIRSTS,
	SECONDS,
	STREAM_COUNT
};

static int compare_rows(const void *left, const void *right)
{
	const struct table_row *a = left, *b = right;

	if (a->key != b->key)
		return COMPARE(a->key, b->key);
	return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->second, b->second);
}

static bool is_sorted(const table *rows)
{
	for (size_t i = 1; i < rows->count; i++)
		if (compare_rows(&rows->items[i - 1], &rows->items[i]) > 0)
			return false;
	return true;
}

/* Larger chunks compress better, but nearly every probe reads one or more of the small ones. */
static size_t rows_per_chunk(enum chunk_kind kind)
{
	if (kind == CHUNK_DUPLICATED_ENTRIES)
		return 128;
	return kind == CHUNK_TAGS || kind == CHUNK_BODY_RANGES ? 256 : 1024;
}

void table_pack(table *rows, enum chunk_kind kind, struct chunk_writer *writer, chunk_vec *chunks)
{
	size_t limit = rows_per_chunk(kind);

	if (!is_sorted(rows))
		vec_sort(rows, compare_rows);
	for (size_t start = 0, i = 0; start < rows->count; start = i) {
		struct table_row last = { .key = rows->items[start].key };

		for (; i < rows->count && (i - start < limit || rows->items[i].key == last.key);
		     i++) {
			struct table_row row = rows->items[i];
			buffer_put_varint(&writer->streams[KEYS], row.key - last.key);
			buffer_put_zigzag(&writer->streams[FIRSTS],
			                  (int64_t)(row.first - last.first));
			buffer_put_zigzag(&writer->streams[SECONDS],
			                  (int64_t)(row.second - last.second));
			last = row;
		}
		vec_push(chunks,
		         chunk_writer_finish(writer, STREAM_COUNT, kind, rows->items[start].key));
	}
}

void *table_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct reader streams[STREAM_COUNT];
	table *rows = arena_new(arena, table);
	struct table_row row = { .key = key };

	open_streams(in, streams, STREAM_COUNT);
	vec_reserve_in(arena, rows,
	               MIN(reader_left(&streams[KEYS]), reader_left(&streams[SECONDS])));
	while (reader_left(&streams[KEYS]) && reader_left(&streams[SECONDS])) {
		row.key += read_varint(&streams[KEYS]);
		row.first += (uint64_t)read_zigzag(&streams[FIRSTS]);
		row.second += (uint64_t)read_zigzag(&streams[SECONDS]);
		rows->items[rows->count++] = row;
	}
	close_streams(in, streams, STREAM_COUNT);
	return rows;
}
