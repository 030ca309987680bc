#include "lookup/log_line.h"

#include <ctype.h>

#include "base/blanks.h"
#include "query/symbol_ref.h"

#define DIGITS "0123456789"

enum {
	ESCAPE = 0x1b,
	LONGEST_SYSLOG_PREFIX = 160,
};

/* How rsyslog, JSON, /dev/kmsg and `cat -v` write the control characters that matter here. */
static const struct {
	const char *text;
	char meaning;
} escapes[] = {
	{ "#012", '\n' },    { "#011", '\t' },   { "#015", ' ' },       { "#033", ESCAPE },
	{ "#000", '\0' },    { "\\n", '\n' },    { "\\t", '\t' },       { "\\r", ' ' },
	{ "\\/", '/' },      { "\\\"", '\'' },   { "\\u001b", ESCAPE }, { "\\u003c", '<' },
	{ "\\u003e", '>' },  { "\\u002b", '+' }, { "\\x0a", '\n' },     { "\\x09", '\t' },
	{ "\\x1b", ESCAPE }, { "^[", ESCAPE },   { "^M", ' ' },         { "^@", '\0' },
};

static char take_character(const char **text)
{
	if (**text == '#' || **text == '\\' || **text == '^')
		for (size_t i = 0; i < ARRAY_SIZE(escapes); i++)
			if (skip_text(text, escapes[i].text))
				return escapes[i].meaning;
	return *(*text)++;
}

/* What follows ESC in a sequence of ECMA-48: parameters, intermediate bytes and a final byte. */
static const char *skip_control_sequence(const char *text)
{
	if (skip_text(&text, "["))
		text += strspn(text, DIGITS ":;<=>?");
	while (*text > ' ' && *text <= '/')
		text++;
	return text + (*text >= '0' && *text <= '~');
}

static void remove_escapes(char *text)
{
	char *out = text;

	for (const char *in = text; *in;) {
		char c = take_character(&in);

		if (c == ESCAPE)
			in = skip_control_sequence(in);
		else if (c)
			*out++ = c;
	}
	*out = '\0';
}

/* Of a record of `journalctl -o json`, only the message is the kernel's. */
static char *json_message(char *text)
{
	char *key = strstr(text, "\"MESSAGE\"");
	char *start = key ? key + strlen("\"MESSAGE\"") : NULL;

	if (!start || *(start += strspn(start, " :")) != '"')
		return text;
	*strchrnul(start + 1, '"') = '\0';
	/* The prefix of the export format tells the message from an operand. */
	return memcpy(start + 1 - strlen("MESSAGE="), "MESSAGE=", strlen("MESSAGE="));
}

char *clean_log_line(struct bytes line, struct buffer *out)
{
	char *text = (char *)buffer_reserve(out, line.size + 1), *end = text;
	bool is_plain = true;

	for (size_t i = 0; i < line.size; i++) {
		uint8_t c = line.data[i];

		if (c < '$' || c == '\\' || c == '^' || c > '~')
			is_plain &= c == ' ';
		if (c)
			*end++ = (char)c;
	}
	*end = '\0';
	if (is_plain)
		return text;
	remove_escapes(text);
	text = json_message(text);
	normalize_blanks(text);
	for (char *c = text; *c; c++)
		if (*c != '\n' && ((uint8_t)*c < ' ' || (uint8_t)*c > '~'))
			*c = ' ';
	return text;
}

/* "Jan  1 00:00:00 HOST kernel: ", or any other unit's "NAME[PID]: ", with any form of date. */
static const char *skip_syslog_prefix(const char *text)
{
	size_t length = strnlen(text, LONGEST_SYSLOG_PREFIX);

	for (const char *colon = text;
	     (colon = memchr(colon, ':', length - (size_t)(colon - text))); colon++) {
		const char *tag = colon;

		while (tag > text && tag[-1] != ' ')
			tag--;
		if (colon[1] && colon[1] != ' ')
			continue;
		if (starts_with(tag, "kernel:") ||
		    (tag > text && isalpha((uint8_t)*tag) && colon[-1] == ']'))
			return colon + 1;
	}
	return text;
}

/* A time in any of dmesg's forms, or a caller id. "[<ADDRESS>]" and "[exception" are not. */
static const char *skip_brackets(const char *text, struct log_line *line)
{
	const char *inside = text + 1 + strspn(text + 1, " ");
	const char *end = inside + strcspn(inside, "[]");
	uint64_t number;

	if (*end != ']' || *inside == '<' || starts_with(inside, "exception") ||
	    !(isdigit((uint8_t)end[-1]) || end[-1] == '>'))
		return text;

	char letter = *inside;
	inside += letter == 'T' || letter == 'C';
	if (scan_number(&inside, 10, &number)) {
		if (!isdigit((uint8_t)letter)) {
			line->caller = number * 2 + (letter == 'T') + 1;
		} else if (*inside == '.') {
			line->has_time = true;
			line->seconds = number;
		}
	}
	return end + 1;
}

static const char *skip_one_prefix(const char *text, struct log_line *line)
{
	size_t digits = strspn(text + (*text == '<'), DIGITS);

	if (*text == '>')
		return text + 1;
	if (*text == '[')
		return skip_brackets(text, line);
	if (*text == '<' && digits && text[digits + 1] == '>') /* a syslog priority */
		return text + digits + 2;
	if (digits == 4 && text[4] == '-') /* an ISO 8601 time */
		return strchrnul(text, ' ');
	if (digits && text[digits] == ',') { /* /dev/kmsg and extended netconsole */
		size_t length = strcspn(text, "; ");

		return text[length] == ';' ? text + length + 1 : text;
	}
	if (starts_with(text, "kern  :") && strnlen(text, 14) == 14) /* dmesg --decode */
		return text + 14;
	skip_text(&text, "MESSAGE=");
	return text;
}

struct log_line split_log_line(char *text)
{
	struct log_line line = { .whole = text };
	const char *start = text;

	for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
		*--end = '\0';
	for (bool tried_syslog = false;;) {
		line.message = start + strspn(start, " ");

		const char *next = skip_one_prefix(line.message, &line);
		if (next == line.message && !tried_syslog) {
			next = skip_syslog_prefix(next);
			tried_syslog = true;
		}
		if (next == line.message)
			break;
		line.has_prefix = true;
		start = next + (*next == ' ');
	}
	line.is_indented = line.message != start;
	return line;
}

bool is_journal_field(const char *message)
{
	size_t length = strspn(message, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");

	return length && message[length] == '=' &&
	       (*message == '_' || starts_with(message, "SYSLOG_") ||
	        starts_with(message, "PRIORITY="));
}
