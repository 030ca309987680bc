#include "base/text_list.h"

#include "base/text.h"

void sort_unique_texts(text_vec *texts)
{
	size_t kept = 0;

	vec_sort(texts, compare_text);
	vec_for_each(text, texts)
		if (!kept || !text_equal(texts->items[kept - 1], *text))
			texts->items[kept++] = *text;
	texts->count = kept;
}

void append_text_list(struct buffer *out, const text_vec *texts, size_t most)
{
	for (size_t i = 0; i < MIN(texts->count, most); i++)
		buffer_printf(out, "%s%s", i ? ", " : "", texts->items[i]);
	if (texts->count > most)
		buffer_printf(out, " and %zu more", texts->count - most);
}
