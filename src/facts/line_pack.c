#include "facts/line_pack.h"

enum {
	STEPS,
	LINES,
	FILES,
	VIEWS,
	STREAM_COUNT
};

/* A step holds the distance from the previous row, shifted above these flags. */
enum {
	IS_STATEMENT = 1,
	CHANGES_FILE = 2,
	STEP_SHIFT = 2
};

/* A line is stored as a delta from the last line of a file in the same slot. */
enum {
	LINE_SLOTS = 256
};

/* The lowest view that a row can have, `distance` bytes after the row before. */
static uint16_t next_view(const struct line_row *previous, uint64_t distance)
{
	return previous && !distance ? (uint16_t)(previous->view + 1) : 0;
}

struct chunk lines_pack(const struct line_page *page, struct chunk_writer *writer)
{
	struct buffer *streams = writer->streams;
	place_t key = page->rows.items[0].place;
	uint32_t last_lines[LINE_SLOTS] = { 0 };
	const struct line_row *previous = NULL;

	buffer_put_varint(&streams[STEPS], page->unit);
	buffer_put_varint(&streams[STEPS], page->end - key);
	buffer_put_varint(&streams[STEPS], page->rows.count);
	vec_for_each(row, &page->rows) {
		uint64_t distance = previous ? row->place - previous->place : 0;
		bool changes_file = !previous || row->file != previous->file;
		uint32_t *last_line = &last_lines[row->file % LINE_SLOTS];

		buffer_put_varint(&streams[STEPS], distance << STEP_SHIFT |
		                                           (changes_file ? CHANGES_FILE : 0) |
		                                           row->is_statement);
		if (changes_file)
			buffer_put_varint(&streams[FILES], row->file);
		buffer_put_zigzag(&streams[LINES], (int32_t)(row->line - *last_line));
		if (row->is_statement) {
			uint16_t skipped = row->view - next_view(previous, distance);
			buffer_put_varint(&streams[VIEWS],
			                  (uint64_t)skipped << 1 | row->ends_prologue);
		}
		*last_line = row->line;
		previous = row;
	}
	return chunk_writer_finish(writer, STREAM_COUNT, CHUNK_LINES, key);
}

void *lines_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct line_page *page = arena_new(arena, struct line_page);
	struct reader streams[STREAM_COUNT];
	uint32_t last_lines[LINE_SLOTS] = { 0 };
	const struct line_row *previous = NULL;

	open_streams(in, streams, STREAM_COUNT);
	page->unit = (uint32_t)read_varint(&streams[STEPS]);
	page->end = key + (uint32_t)read_varint(&streams[STEPS]);
	page->rows.count = read_count(&streams[STEPS]);
	page->rows.items = arena_array(arena, struct line_row, page->rows.count);
	vec_for_each(row, &page->rows) {
		uint64_t step = read_varint(&streams[STEPS]);
		uint32_t distance = (uint32_t)(step >> STEP_SHIFT);

		row->place = previous ? previous->place + distance : key;
		row->file = step & CHANGES_FILE || !previous
		                    ? (uint32_t)read_varint(&streams[FILES])
		                    : previous->file;
		row->line = last_lines[row->file % LINE_SLOTS] +=
			(uint32_t)read_zigzag(&streams[LINES]);
		row->is_statement = step & IS_STATEMENT;
		row->view = next_view(previous, distance);
		if (row->is_statement) {
			uint64_t view = read_varint(&streams[VIEWS]);
			row->view += (uint16_t)(view >> 1);
			row->ends_prologue = view & 1;
		}
		previous = row;
	}
	close_streams(in, streams, STREAM_COUNT);
	if (!previous || previous->place >= page->end)
		reader_fail(in);
	return page;
}

void line_span_put(struct buffer *out, place_t previous, struct line_span span)
{
	buffer_put_varint(out, span.key - previous);
	buffer_put_varint(out, span.first_line);
	buffer_put_varint(out, span.last_line - span.first_line);
}

struct line_span line_span_read(struct reader *in, place_t previous)
{
	struct line_span span = { .key = previous + read_varint(in) };

	span.first_line = (uint32_t)read_varint(in);
	span.last_line = span.first_line + (uint32_t)read_varint(in);
	return span;
}
