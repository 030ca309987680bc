#include "base/text_lines.h"

bool take_line(struct bytes *rest, struct text_line *line)
{
	const uint8_t *data = rest->data;
	size_t length = 0;

	if (!rest->size)
		return false;
	while (length < rest->size && data[length] != '\n' && data[length] != '\r')
		length++;

	size_t end = length;
	while (end < rest->size && data[end] == '\r')
		end++;
	end += end < rest->size && data[end] == '\n';
	*line = (struct text_line){ { data, length }, { data + length, end - length } };
	*rest = (struct bytes){ data + end, rest->size - end };
	return true;
}
