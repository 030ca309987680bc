/* target/debug.h: the line table. */
#include "facts/line_pack.h"
#include "target/debug.h"
#include "target/rows.h"
#include "target/some_units.h"

static const struct line_page *with_image_ids(struct image *image, struct line_page *page)
{
	if (!page || page->has_image_ids)
		return page;

	const u32_vec *files = &image_unit(image, page->unit)->files;
	vec_for_each(row, &page->rows)
		row->file = row->file < files->count ? files->items[row->file] : NO_FILE;
	page->has_image_ids = true;
	return page;
}

static const struct line_page *page_at(struct image *image, place_t place)
{
	struct line_page *page = image_chunk(image, CHUNK_LINES, place);

	if (!page || place >= page->end)
		need_all_units(image);
	return with_image_ids(image, page);
}

bool image_line_at(struct image *image, place_t place, struct line_row *row)
{
	const struct line_page *page = page_at(image, place);
	size_t after = page && place < page->end ? vec_upper_bound(&page->rows, place, place) : 0;

	if (after)
		*row = page->rows.items[after - 1];
	return after != 0;
}

/* Look-ups find the chunk at or before a place, so a range is gathered from its end. */
static void append_rows(struct image *image, struct range range, struct arena *arena,
                        line_vec *rows)
{
	AUTO_VEC VEC(const struct line_page *) pages = { 0 };

	for (place_t end = range.end; end > range.start;) {
		const struct line_page *page = page_at(image, end - 1);
		if (!page)
			break;
		vec_push(&pages, page);
		end = page->rows.items[0].place;
	}
	while (pages.count) {
		const line_vec *all = &pages.items[--pages.count]->rows;
		size_t first = range.start ? vec_upper_bound(all, place, range.start - 1) : 0;
		size_t end = vec_upper_bound(all, place, range.end - 1);

		vec_reserve_in(arena, rows, end - first);
		memcpy(rows->items + rows->count, all->items + first,
		       (end - first) * sizeof(*all->items));
		rows->count += end - first;
	}
}

line_vec image_lines_in(struct image *image, struct range range, struct arena *arena)
{
	line_vec rows = { 0 };

	append_rows(image, range, arena, &rows);
	return rows;
}

line_vec file_lines(const struct file_hit *hit, uint32_t first, uint32_t last, struct arena *arena)
{
	struct reader spans = reader_of(hit->row.line_chunks);
	struct line_span span = { .key = NOWHERE };
	line_vec rows = { 0 };

	while (reader_left(&spans)) {
		span = line_span_read(&spans, span.key);
		if (span.last_line < first || span.first_line > last)
			continue;

		/* A header's lines are in thousands of chunks: keep none of them. */
		CLEANUP(arena_free) struct arena scratch = { 0 };
		const struct line_page *page = with_image_ids(
			hit->image, image_chunk_in(&scratch, hit->image, CHUNK_LINES, span.key));
		if (!page) {
			image_corrupt(hit->image, "a line table");
			break;
		}
		vec_for_each(row, &page->rows)
			if (row->file == hit->row.id && row->line >= first && row->line <= last)
				vec_push_in(arena, &rows, *row);
	}
	return rows;
}
