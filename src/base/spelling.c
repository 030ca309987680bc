#include "base/spelling.h"

#include <ctype.h>

#include "base/str.h"

unsigned edit_distance(const char *a, const char *b, unsigned limit)
{
	size_t height = strlen(a), width = strlen(b);
	unsigned rows[3][MAX_SPELLED_NAME + 1] = { 0 };

	if (width > MAX_SPELLED_NAME || MAX(height, width) - MIN(height, width) > limit)
		return limit + 1;
	for (size_t j = 0; j <= width; j++)
		rows[0][j] = (unsigned)j;
	for (size_t i = 1; i <= height; i++) {
		unsigned *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];

		row[0] = (unsigned)i;
		for (size_t j = 1; j <= width; j++) {
			bool same = tolower((uint8_t)a[i - 1]) == tolower((uint8_t)b[j - 1]);

			row[j] = MIN(MIN(row[j - 1], above[j]) + 1, above[j - 1] + !same);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], older[j - 2] + 1);
		}
	}
	return MIN(rows[height % 3][width], limit + 1);
}

unsigned typo_limit(const char *name)
{
	size_t length = strlen(name);

	return length < 6 ? 1 : length < 14 ? 2 : 3;
}
