#include "facts/line_pack.h"

enum {
	DISTANCES, /* after a header, those that a row's byte cannot hold */
	LINES,
	FILES,
	VIEWS,
	ROWS, /* a byte for each. Cache format 1 lacks this stream */
	STREAM_COUNT
};

/* A row's byte says what is stored for it, and holds a short distance from the previous row. */
enum {
	IS_STATEMENT = 1,
	CHANGES_FILE = 2,
	CHANGES_LINE = 4,
	HAS_VIEW = 8, /* the row skips views, or ends the prologue */
	DISTANCE_SHIFT = 4,
	LONG_DISTANCE = 15,
	FORMAT_1_DISTANCE_SHIFT = 2,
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

	buffer_put_varint(&streams[DISTANCES], page->unit);
	buffer_put_varint(&streams[DISTANCES], page->end - key);
	vec_for_each(row, &page->rows) {
		uint64_t distance = previous ? row->place - previous->place : 0;
		bool changes_file = !previous || row->file != previous->file;
		uint32_t *last_line = &last_lines[row->file % LINE_SLOTS];
		uint16_t skipped = row->view - next_view(previous, distance);
		bool has_view = row->is_statement && (skipped || row->ends_prologue);

		if (distance >= LONG_DISTANCE)
			buffer_put_varint(&streams[DISTANCES], distance - LONG_DISTANCE);
		if (changes_file)
			buffer_put_varint(&streams[FILES], row->file);
		if (row->line != *last_line)
			buffer_put_zigzag(&streams[LINES], (int32_t)(row->line - *last_line));
		if (has_view)
			buffer_put_varint(&streams[VIEWS],
			                  (uint64_t)skipped << 1 | row->ends_prologue);
		buffer_put_u8(&streams[ROWS],
		              (uint8_t)(MIN(distance, (uint64_t)LONG_DISTANCE) << DISTANCE_SHIFT |
		                        row->is_statement | (changes_file ? CHANGES_FILE : 0) |
		                        (row->line != *last_line ? CHANGES_LINE : 0) |
		                        (has_view ? HAS_VIEW : 0)));
		*last_line = row->line;
		previous = row;
	}
	return chunk_writer_finish(writer, STREAM_COUNT, CHUNK_LINES, key);
}

/* Gives a row's flags. Format 1 had one number for a row, and stored every line and view. */
static unsigned read_step(struct reader *streams, bool is_format_1, uint32_t *distance)
{
	if (is_format_1) {
		uint64_t step = read_varint(&streams[DISTANCES]);

		*distance = (uint32_t)(step >> FORMAT_1_DISTANCE_SHIFT);
		return (step & (IS_STATEMENT | CHANGES_FILE)) | CHANGES_LINE |
		       (step & IS_STATEMENT ? HAS_VIEW : 0);
	}

	unsigned step = read_u8(&streams[ROWS]);
	*distance = step >> DISTANCE_SHIFT;
	if (*distance == LONG_DISTANCE)
		*distance += (uint32_t)read_varint(&streams[DISTANCES]);
	return step;
}

void *lines_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct line_page *page = arena_new(arena, struct line_page);
	struct reader streams[STREAM_COUNT] = { 0 };
	uint32_t last_lines[LINE_SLOTS] = { 0 };
	const struct line_row *previous = NULL;

	open_streams(in, streams, ROWS);

	bool is_format_1 = !reader_left(in);
	open_streams(in, &streams[ROWS], !is_format_1);
	page->unit = (uint32_t)read_varint(&streams[DISTANCES]);
	page->end = key + (uint32_t)read_varint(&streams[DISTANCES]);
	page->rows.count =
		is_format_1 ? read_count(&streams[DISTANCES]) : reader_left(&streams[ROWS]);
	page->rows.items = arena_array(arena, struct line_row, page->rows.count);
	vec_for_each(row, &page->rows) {
		uint32_t distance;
		unsigned step = read_step(streams, is_format_1, &distance);

		row->place = previous ? previous->place + distance : key;
		row->file = step & CHANGES_FILE || !previous
		                    ? (uint32_t)read_varint(&streams[FILES])
		                    : previous->file;
		row->line = last_lines[row->file % LINE_SLOTS] +=
			step & CHANGES_LINE ? (uint32_t)read_zigzag(&streams[LINES]) : 0;
		row->is_statement = step & IS_STATEMENT;
		row->view = next_view(previous, distance);
		if (step & HAS_VIEW) {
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
