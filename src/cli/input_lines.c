/* The text files that commands read: specs, definitions and pasted logs. */
#include <ctype.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/cli.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void close_input(FILE **file)
{
	if (*file && *file != stdin)
		fclose(*file);
}

static void add_line(struct buffer *line, size_t number, struct arena *arena, input_line_vec *lines)
{
	const char *start = buffer_string(line);
	const char *end = start + line->size;

	/* Any line can start with one, because files get joined with cat. */
	if (starts_with(start, BYTE_ORDER_MARK))
		start += strlen(BYTE_ORDER_MARK);

	bool is_indented = isspace((unsigned char)*start);
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	if (start < end && *start != '#')
		vec_push_in(arena, lines,
		            { arena_strndup(arena, start, (size_t)(end - start)), number,
		              is_indented });
	line->size = 0;
}

struct error *read_input_lines(const char *path, struct arena *arena, input_line_vec *lines)
{
	bool is_stdin = streq(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	CLEANUP(close_input) FILE *file = is_stdin ? stdin : fopen(path, "re");
	CLEANUP(buffer_free) struct buffer line = { 0 };
	size_t number = 1;

	if (!file)
		return error_errno(name);
	for (int byte, previous = 0; (byte = getc_unlocked(file)) != EOF; previous = byte) {
		if (byte == '\n' && previous == '\r')
			continue;
		if (byte == '\n' || byte == '\r')
			add_line(&line, number++, arena, lines);
		else if (byte == '\0')
			return error_hint(
				error_new("%s:%zu: has a NUL byte, so it is not UTF-8 text", name,
			                  number),
				"if it is UTF-16, save it as UTF-8");
		else if (line.size == MAX_INPUT_LINE)
			return error_new("%s:%zu: line is longer than %d bytes", name, number,
			                 MAX_INPUT_LINE);
		else
			buffer_put_u8(&line, (uint8_t)byte);
	}
	if (ferror(file))
		return error_errno(name);
	add_line(&line, number, arena, lines);
	return NULL;
}
