#include "tracefs/trace_text.h"

#include "base/reader.h"
#include "base/str.h"
#include "base/text_lines.h"

enum {
	COMM_WIDTH = 16 /* trace_print_context aligns a name to the right in this many columns */
};

static bool next_is(const struct reader *in, char c)
{
	return in->next < in->end && *in->next == (uint8_t)c;
}

static inline bool skip(struct reader *in, const char *text)
{
	size_t size = strlen(text);

	if (reader_left(in) < size || memcmp(in->next, text, size) != 0)
		return false;
	in->next += size;
	return true;
}

static void skip_blanks(struct reader *in)
{
	while (next_is(in, ' '))
		in->next++;
}

static struct bytes bytes_between(const uint8_t *start, const uint8_t *end)
{
	return (struct bytes){ start, (size_t)(end - start) };
}

static struct bytes trim_end(struct bytes text)
{
	while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t'))
		text.size--;
	return text;
}

/* Up to a blank or `end`. */
static struct bytes take_word(struct reader *in, char end)
{
	const uint8_t *start = in->next;

	while (in->next < in->end && *in->next != ' ' && *in->next != (uint8_t)end)
		in->next++;
	return bytes_between(start, in->next);
}

static unsigned digit_value(uint8_t c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10U : UINT8_MAX;
}

static bool take_digits(struct reader *in, unsigned base, uint64_t *number)
{
	const uint8_t *start = in->next;

	for (*number = 0; in->next < in->end && digit_value(*in->next) < base; in->next++)
		if (__builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit_value(*in->next), number))
			return false;
	return in->next != start;
}

bool parse_trace_number(struct bytes text, uint64_t *number)
{
	struct reader in = reader_of(text);
	bool is_negative = skip(&in, "-");
	unsigned base = !is_negative && skip(&in, "0x") ? 16 : 10;

	if (base == 10 && next_is(&in, '0') && reader_left(&in) > 1)
		return false;
	if (!take_digits(&in, base, number) || reader_left(&in))
		return false;
	*number = is_negative ? -*number : *number;
	return true;
}

/* Seconds with a fraction, or the whole ticks of another trace_clock. */
static bool take_time(struct reader *in, struct bytes *time)
{
	struct reader ahead = *in;
	uint64_t number;

	if (!(skip(&ahead, "0") || take_digits(&ahead, 10, &number)) ||
	    (skip(&ahead, ".") && !take_digits(&ahead, 10, &number)))
		return false;
	*time = bytes_between(in->next, ahead.next);
	if (!skip(&ahead, ": "))
		return false;
	*in = ahead;
	return true;
}

/* From the dash after a task's name to the time. Options add the tgid, and drop the flags. */
static bool take_context(struct reader *in, struct trace_line *line)
{
	if (!skip(in, "-") || !take_digits(in, 10, &line->pid))
		return false;
	skip_blanks(in);
	if (skip(in, "(")) {
		skip_blanks(in);
		take_word(in, ')');
		if (!skip(in, ") "))
			return false;
	}
	if (!skip(in, "[") || !take_digits(in, 10, &line->cpu) || !skip(in, "]"))
		return false;
	skip_blanks(in);
	if (take_time(in, &line->time))
		return true;
	take_word(in, ' ');
	skip_blanks(in);
	return take_time(in, &line->time);
}

static bool take_context_at(struct reader *in, const uint8_t *dash, struct trace_line *line)
{
	struct reader ahead = { .next = dash, .end = in->end };

	if (dash < in->next || !take_context(&ahead, line))
		return false;
	line->comm = bytes_between(in->next, dash);
	*in = ahead;
	return true;
}

/* The column is tried first, so that no task can pose as another by its name. */
static bool take_head(struct reader *in, struct trace_line *line)
{
	const uint8_t *start = in->next;
	size_t size = reader_left(in);

	skip_blanks(in);
	if (size > COMM_WIDTH && take_context_at(in, start + COMM_WIDTH, line))
		return true;
	/* Pasted text may have lost its indentation. */
	for (size_t i = 0; i <= COMM_WIDTH && i < reader_left(in); i++)
		if (take_context_at(in, in->next + i, line))
			return true;
	return false;
}

/* SYMBOL[+0xOFFSET/0xSIZE][ [MODULE]][ <ADDRESS>] */
static bool take_symbol(struct reader *in, struct trace_line *line)
{
	const uint8_t *start = in->next;

	while (reader_left(in) && !next_is(in, '+') && !next_is(in, ' ') && !next_is(in, ')'))
		in->next++;
	line->symbol = bytes_between(start, in->next);
	line->offset = line->size = 0;
	if (skip(in, "+0x") && !(take_digits(in, 16, &line->offset) && skip(in, "/0x") &&
	                         take_digits(in, 16, &line->size)))
		return false;
	if (skip(in, " ["))
		take_word(in, ')');
	if (skip(in, " <f"))
		take_word(in, ')');
	return line->symbol.size;
}

/* (PLACE), or (CALLER <- FUNCTION) */
static bool take_place(struct reader *in, struct trace_line *line)
{
	if (!skip(in, " ("))
		return false;

	const uint8_t *start = in->next;
	/* The kernel may not know the caller of a nested return probe. */
	if (!skip(in, "[unknown/kretprobe'd]") && !take_symbol(in, line))
		return false;

	struct bytes caller = bytes_between(start, in->next);
	if (skip(in, " <- ")) {
		line->caller = caller;
		if (!take_symbol(in, line))
			return false;
	}
	return skip(in, ")");
}

static enum trace_line_kind take_entry(struct reader *in, struct trace_line *line)
{
	if (skip(in, "<stack trace>"))
		return TRACE_STACK;
	line->event = take_word(in, ':');
	if (!line->event.size || !skip(in, ":"))
		return TRACE_OTHER;

	struct reader place = *in;
	if (take_place(&place, line))
		*in = place;
	else
		line->symbol.size = line->caller.size = line->offset = line->size = 0;
	return TRACE_EVENT;
}

static bool take_loss(struct reader in, struct trace_line *line)
{
	return skip(&in, "CPU:") && take_digits(&in, 10, &line->cpu) && skip(&in, " [LOST ") &&
	       (skip(&in, "EVENTS]") ||
	        (take_digits(&in, 10, &line->lost) && skip(&in, " EVENTS]")));
}

/*
 * A header ends its line, but need not start it: it may follow a prompt, or a trace that was cut in
 * the middle of an event.
 */
static bool take_header(struct reader in, struct trace_line *line)
{
	const uint8_t *start = in.next, *mark = in.end;
	uint64_t text_address = 0;

	do {
		in.next = mark = memrchr(start, '#', (size_t)(mark - start));
		if (!mark)
			return false;
	} while (!skip(&in, "# dbgidx: kernel "));

	struct bytes build_id = { in.next, 0 };
	for (; reader_left(&in) && digit_value(*in.next) < 16; in.next++)
		build_id.size++;
	skip_blanks(&in);
	if (!skip(&in, "_text ") || !take_digits(&in, 16, &text_address))
		text_address = 0;

	struct bytes before = trim_end(bytes_between(start, mark));
	if (!build_id.size || (before.size && reader_left(&in)))
		return false;
	*line = (struct trace_line){ .kind = TRACE_HEADER,
		                     .rest = before,
		                     .build_id = build_id,
		                     .text_address = text_address };
	return true;
}

void parse_trace_line(struct bytes text, struct trace_line *line)
{
	/* Text that was copied from a terminal can end with blanks. A probe's event does not.
	 */
	struct reader in = reader_of(trim_end(text));

	/* Each of several files that were joined can start with a byte order mark. */
	skip(&in, BYTE_ORDER_MARK);
	if (reader_left(&in) && take_header(in, line))
		return;

	struct reader head = in;
	*line = (struct trace_line){ .kind = TRACE_OTHER };
	if (take_head(&head, line)) {
		in = head;
		line->kind = take_entry(&in, line);
	} else if (skip(&in, " => ") || skip(&in, "=> ")) {
		line->kind = TRACE_FRAME;
	} else if (take_loss(in, line)) {
		line->kind = TRACE_LOST;
	}
	line->rest = bytes_between(in.next, in.end);
}

static bool holds_any_byte(const struct trace_field *field)
{
	return field->syntax >= VALUE_STRING;
}

static bool is_enclosed(struct bytes value, uint8_t open, uint8_t close)
{
	return value.size >= 2 && value.data[0] == open && value.data[value.size - 1] == close;
}

static bool fits(const struct trace_field *field, struct bytes value)
{
	uint64_t number;

	switch (field->syntax) {
	case VALUE_NUMBER:
		return parse_trace_number(value, &number);
	case VALUE_WORDS:
		return value.size && !memchr(value.data, '=', value.size);
	case VALUE_STRING:
		return is_enclosed(value, '"', '"') || bytes_equal_string(value, "(fault)");
	case VALUE_CHARACTER:
		return value.size == 3 && is_enclosed(value, '\'', '\'');
	case VALUE_TEXTS:
		return is_enclosed(value, '{', '}');
	default:
		return true;
	}
}

static bool skip_label(struct reader *in, const struct trace_field *field)
{
	struct bytes label = read_bytes(in, field->label.size);

	return !in->failed && memcmp(label.data, field->label.data, label.size) == 0;
}

static const uint8_t *find_label(const uint8_t *from, const struct reader *in,
                                 const struct trace_field *field)
{
	return memmem(from, (size_t)(in->end - from), field->label.data, field->label.size);
}

/* Takes the last field off the end. Its value has no `=`, so the last of those ends its label. */
static bool take_last_field(struct reader *in, const struct trace_field *field, struct bytes *value)
{
	const uint8_t *sign = memrchr(in->next, '=', reader_left(in));

	if (!sign || (size_t)(sign + 1 - in->next) < field->label.size)
		return false;
	*value = bytes_between(sign + 1, in->end);
	in->end = sign + 1 - field->label.size;
	return memcmp(in->end, field->label.data, field->label.size) == 0 && fits(field, *value);
}

/* A value that ends where the next field's label starts. */
static enum field_split take_value(struct reader *in, const struct trace_field *field,
                                   struct bytes *value)
{
	const uint8_t *end = NULL;

	for (const uint8_t *at = in->next; (at = find_label(at, in, field + 1)); at++) {
		if (fits(field, bytes_between(in->next, at))) {
			if (end)
				return FIELDS_AMBIGUOUS;
			end = at;
		}
		if (!holds_any_byte(field))
			break;
	}
	if (!end)
		return FIELDS_DIFFER;
	*value = bytes_between(in->next, end);
	in->next = end;
	return FIELDS_SPLIT;
}

/*
 * The fields before the first string are cut from the left, and those after the last from the
 * right, so no string can change them.
 */
enum field_split split_fields(struct bytes text, const struct trace_field *fields, size_t count,
                              struct bytes *values)
{
	struct reader in = reader_of(text);
	enum field_split failure = FIELDS_DIFFER;

	for (size_t i = 0; i < count; i++) {
		if (!skip_label(&in, &fields[i]))
			return failure;
		if (holds_any_byte(&fields[i]) && failure == FIELDS_DIFFER) {
			failure = FIELDS_UNFINISHED;
			for (; !holds_any_byte(&fields[count - 1]); count--)
				if (!take_last_field(&in, &fields[count - 1], &values[count - 1]))
					return failure;
		}
		if (i + 1 == count) {
			values[i] = read_bytes(&in, reader_left(&in));
			return fits(&fields[i], values[i]) ? FIELDS_SPLIT : failure;
		}

		enum field_split split = take_value(&in, &fields[i], &values[i]);
		if (split != FIELDS_SPLIT)
			return split == FIELDS_AMBIGUOUS ? split : failure;
	}
	return reader_left(&in) ? FIELDS_DIFFER : FIELDS_SPLIT;
}
