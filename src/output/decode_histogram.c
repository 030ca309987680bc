#include "output/decode_histogram.h"

#include <inttypes.h>

#include "base/str.h"

enum {
	BAR_WIDTH = 40,
	MAX_KEY_WIDTH = 40,
	BUCKET_COUNT = 64, /* no call takes more than 2^63 ns */
};

struct shown_row {
	const char *key; /* in JSON, the members that say it */
	uint64_t count;
};
typedef VEC(struct shown_row) shown_row_vec;

static const char *duration_text(uint64_t nanoseconds, struct arena *arena)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double amount = (double)nanoseconds;
	size_t unit = 0;

	for (; amount >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		amount /= 1000;
	return arena_printf(arena, "%.*f %s",
	                    !unit || amount >= 100 ? 0
	                    : amount >= 10         ? 1
	                                           : 2,
	                    amount, units[unit]);
}

/* hist_field_log2 rounds up, so a bucket ends with its power of two. */
static const char *bucket_key(unsigned exponent, bool json, struct arena *arena)
{
	uint64_t high = (uint64_t)1 << exponent, low = exponent ? high / 2 + 1 : 0;

	if (json)
		return arena_printf(arena, "\"low\":%" PRIu64 ",\"high\":%" PRIu64, low, high);
	return arena_printf(arena, "%7s .. %-7s", duration_text(low, arena),
	                    duration_text(high, arena));
}

/* In order, with the empty ones between them. */
static shown_row_vec bucket_rows(const struct histogram *histogram, bool json, struct arena *arena)
{
	uint64_t counts[BUCKET_COUNT] = { 0 };
	unsigned first = BUCKET_COUNT, last = 0;
	shown_row_vec rows = { 0 };

	vec_for_each(row, &histogram->rows) {
		uint64_t exponent;

		if (!parse_trace_number(row->key, &exponent) || exponent >= BUCKET_COUNT)
			exponent = BUCKET_COUNT - 1;
		counts[exponent] += row->count;
		first = MIN(first, (unsigned)exponent);
		last = MAX(last, (unsigned)exponent);
	}
	for (unsigned i = first; i <= last; i++)
		vec_push_in(arena, &rows, { bucket_key(i, json, arena), counts[i] });
	return rows;
}

/* From the most frequent. */
static shown_row_vec value_rows(const struct histogram *histogram, struct field_display field,
                                bool json, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	shown_row_vec rows = { 0 };

	field.is_bare = true;
	for (size_t i = histogram->rows.count; i--;) {
		struct bytes key = histogram->rows.items[i].key;

		while (!field_type_is_string(field.type) && bytes_start_with(key, " "))
			key = bytes_after(key, 1);
		text.size = 0;
		buffer_append_string(&text, json ? "\"key\":" : "");
		append_field_value(&text, &field, key, json);
		vec_push_in(arena, &rows,
		            { arena_strdup(arena, buffer_string(&text)),
		              histogram->rows.items[i].count });
	}
	return rows;
}

static void put_table(struct buffer *out, const shown_row_vec *rows)
{
	uint64_t most = 1;
	size_t width = 0;

	vec_for_each(row, rows) {
		most = MAX(most, row->count);
		width = MIN(MAX(width, strlen(row->key)), (size_t)MAX_KEY_WIDTH);
	}
	vec_for_each(row, rows) {
		size_t bar = (size_t)((double)row->count / (double)most * BAR_WIDTH);

		buffer_printf(out, "  %-*s %10" PRIu64 "%s", (int)width, row->key, row->count,
		              bar ? " " : "");
		while (bar--)
			buffer_put_u8(out, '#');
		buffer_put_u8(out, '\n');
	}
}

void append_histogram(struct buffer *out, const char *event, const struct field_display *field,
                      bool is_log2, const struct histogram *histogram, bool json)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	shown_row_vec rows = is_log2 ? bucket_rows(histogram, json, &arena)
	                             : value_rows(histogram, *field, json, &arena);

	/* Both names are C identifiers. */
	if (!json) {
		buffer_printf(out, "%s: hist(%s)%s\n", event, field->name,
		              rows.count ? "" : ": no hits");
		put_table(out, &rows);
		return;
	}
	buffer_printf(out,
	              "{\"event\":\"%s\",\"histogram\":\"%s\",\"dropped\":%" PRIu64 ",\"rows\":[",
	              event, field->name, histogram->dropped);
	vec_for_each(row, &rows)
		buffer_printf(out, "%s{%s,\"count\":%" PRIu64 "}", row == rows.items ? "" : ",",
		              row->key, row->count);
	buffer_append_string(out, "]}\n");
}
