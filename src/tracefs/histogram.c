#include "tracefs/histogram.h"

#include "base/str.h"

#define ROW_END " } hitcount: "

/* A number that ends its line. */
static bool take_count(const char **text, uint64_t *count)
{
	const char *digits = *text + strspn(*text, " ");
	size_t length = strspn(digits, "0123456789");

	if (!length || digits[length] != '\n')
		return false;
	*count = strtoull(digits, NULL, 10);
	*text = digits + length + 1;
	return true;
}

/* NAME: KEY } hitcount: COUNT. A string is not escaped, so it can hold a newline or a brace. */
static bool take_row(const char **text, bool is_log2, struct histogram_row *row)
{
	const char *key = strchr(*text, ':'), *end;

	if (!key || !skip_text(&key, is_log2 ? ": ~ 2^" : ": "))
		return false;
	*text = key;
	do {
		end = strstr(*text, ROW_END);
		if (!end)
			return false;
		*text = end + strlen(ROW_END);
	} while (!take_count(text, &row->count));
	while (end > key && end[-1] == ' ')
		end--;
	row->key = (struct bytes){ (const uint8_t *)key, (size_t)(end - key) };
	return true;
}

/* From the line after "# trigger info". */
static bool take_table(const char **text, bool is_log2, struct arena *arena,
                       struct histogram *histogram)
{
	uint64_t total;

	*histogram = (struct histogram){ 0 };
	if (!skip_text(text, "#\n\n"))
		return false;
	while (skip_text(text, "{ "))
		if (!take_row(text, is_log2, vec_push_in(arena, &histogram->rows, { 0 })))
			return false;
	return skip_text(text, "\nTotals:\n    Hits:") && take_count(text, &total) &&
	       skip_text(text, "    Entries:") && take_count(text, &total) &&
	       total == histogram->rows.count && skip_text(text, "    Dropped:") &&
	       take_count(text, &histogram->dropped);
}

bool parse_histogram(const char *text, const char *trigger, struct arena *arena,
                     struct histogram *histogram)
{
	const char *keys = strchr(trigger, '=');
	size_t length = keys ? (size_t)(keys - trigger) + strcspn(keys, ":") : 0;
	const char *heading = arena_printf(arena, "\n# trigger info: %.*s:", (int)length, trigger);
	const char *table = strstr(text, heading);

	table = table ? strchr(table + 1, '\n') : NULL;
	return table && skip_text(&table, "\n") &&
	       take_table(&table, ends_with(heading, ".log2:"), arena, histogram);
}
