#include "base/string_list.h"

#include "base/str.h"

bool ends_with_any(const char *string, string_vec suffixes)
{
	vec_for_each(suffix, &suffixes)
		if (ends_with(string, *suffix))
			return true;
	return false;
}

void sort_unique_strings(string_vec *strings)
{
	vec_sort_unique(strings, compare_strings);
}

void append_string_list(struct buffer *out, const string_vec *strings, size_t most)
{
	for (size_t i = 0; i < MIN(strings->count, most); i++)
		buffer_printf(out, "%s%s", i ? ", " : "", strings->items[i]);
	if (strings->count > most)
		buffer_printf(out, " and %zu more", strings->count - most);
}
