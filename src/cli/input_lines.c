#include "cli/input_lines.h"

#include <ctype.h>
#include <iconv.h>
#include <stdio.h>

#include "base/blanks.h"
#include "base/str.h"

#define REPLACEMENT_CHARACTER "\ufffd"

enum {
	MAX_INPUT_LINE = 64 << 10,
	MAX_INPUT_SIZE = 1 << 30,
};

static void close_input(FILE **file)
{
	if (*file && *file != stdin)
		fclose(*file);
}

const char *input_name(const char *path)
{
	return streq(path, "-") ? "standard input" : path;
}

bool is_utf16(struct bytes text)
{
	return bytes_start_with(text, "\xff\xfe") || bytes_start_with(text, "\xfe\xff");
}

/*
 * UCS-2 is built into glibc, while UTF-16 is a module, which the static build cannot load. They
 * differ only in the characters above U+FFFF, which no name in a kernel has.
 */
static struct error *convert_utf16(struct buffer *text, const char *name)
{
	iconv_t converter = iconv_open("UTF-8", text->data[0] == 0xff ? "UCS-2LE" : "UCS-2BE");
	CLEANUP(buffer_free) struct buffer utf16 = *text;
	char *in = (char *)utf16.data + 2;
	size_t in_left = utf16.size - 2, out_left = utf16.size * 2;

	*text = (struct buffer){ 0 };
	if ((intptr_t)converter == -1)
		return error_errno(name);

	char *out = (char *)buffer_reserve(text, out_left);
	while (iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1 && in_left >= 2) {
		out = mempcpy(out, REPLACEMENT_CHARACTER, strlen(REPLACEMENT_CHARACTER));
		out_left -= strlen(REPLACEMENT_CHARACTER);
		in += 2;
		in_left -= 2;
	}
	text->size = (size_t)((uint8_t *)out - text->data);
	iconv_close(converter);
	return NULL;
}

/* Even in UTF-16, where a character takes two bytes. */
static bool ends_in_long_line(const struct buffer *text)
{
	size_t length = 2 * (size_t)MAX_INPUT_LINE + 4;
	const uint8_t *end = text->data + text->size;

	return text->size >= length && !memchr(end - length, '\n', length) &&
	       !memchr(end - length, '\r', length);
}

/* With `wants_lines`, a device or a large binary file is not read to its end. */
static struct error *read_text(const char *path, bool wants_lines, struct buffer *text)
{
	CLEANUP(close_input) FILE *file = streq(path, "-") ? stdin : fopen(path, "re");

	if (!file)
		return error_errno(path);
	for (size_t count; (count = fread(buffer_reserve(text, BUFSIZ), 1, BUFSIZ, file));) {
		text->size += count;
		if (wants_lines && (ends_in_long_line(text) ||
		                    (!is_utf16(buffer_bytes(text)) &&
		                     memchr(text->data + text->size - count, 0, count))))
			break;
		if (text->size > MAX_INPUT_SIZE)
			return error_new("%s: is larger than %d MB", input_name(path),
			                 MAX_INPUT_SIZE >> 20);
	}
	if (ferror(file))
		return error_errno(input_name(path));
	return is_utf16(buffer_bytes(text)) ? convert_utf16(text, input_name(path)) : NULL;
}

struct error *read_input_text(const char *path, struct buffer *text)
{
	return read_text(path, false, text);
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (isspace((uint8_t)*text))
		text++;
	while (text < end && isspace((uint8_t)end[-1]))
		*--end = '\0';
	return text;
}

static bool is_blank_or_comment(const char *text, struct arena *arena)
{
	if ((uint8_t)*text >= 0x80) {
		char *copy = arena_strdup(arena, text);

		normalize_blanks(copy);
		text = trim(copy);
	}
	return !*text || *text == '#';
}

struct error *read_input_lines(const char *path, struct arena *arena, numbered_line_vec *lines)
{
	CLEANUP(buffer_free) struct buffer contents = { 0 };
	struct text_line line;

	TRY(read_text(path, true, &contents));

	struct bytes rest = buffer_bytes(&contents);
	for (size_t number = 1; take_line(&rest, &line); number++) {
		if (memchr(line.text.data, 0, line.text.size))
			return error_hint(error_new("%s:%zu: has a NUL byte, so it is not text",
			                            input_name(path), number),
			                  "UTF-16 is read only after a byte order mark");
		if (line.text.size > MAX_INPUT_LINE)
			return error_new("%s:%zu: line is longer than %d bytes", input_name(path),
			                 number, MAX_INPUT_LINE);

		char *text = arena_strndup(arena, (const char *)line.text.data, line.text.size);
		/* Any line can start with one, because files get joined with cat. */
		if (starts_with(text, BYTE_ORDER_MARK))
			text += strlen(BYTE_ORDER_MARK);

		char *start = trim(text);
		if (!is_blank_or_comment(start, arena))
			vec_push_in(arena, lines, { start, number, start != text });
	}
	return NULL;
}
