#include "base/string_list.h"

#include "base/str.h"

void sort_unique_strings(string_vec *texts)
{
	size_t kept = 0;

	vec_sort(texts, compare_strings);
	vec_for_each(text, texts)
		if (!kept || !streq(texts->items[kept - 1], *text))
			texts->items[kept++] = *text;
	texts->count = kept;
}

void append_string_list(struct buffer *out, const string_vec *texts, size_t most)
{
	for (size_t i = 0; i < MIN(texts->count, most); i++)
		buffer_printf(out, "%s%s", i ? ", " : "", texts->items[i]);
	if (texts->count > most)
		buffer_printf(out, " and %zu more", texts->count - most);
}
