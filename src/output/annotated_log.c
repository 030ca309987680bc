#include "output/annotated_log.h"

#include "base/str.h"
#include "base/text_lines.h"

void annotate(struct annotations *annotations, uint32_t line, struct buffer *answer)
{
	size_t start = annotations->text.size;

	buffer_append(&annotations->text, answer->data, answer->size);
	vec_push(&annotations->list, { line, start, annotations->text.size });
	answer->size = 0;
}

static int compare_annotations(const void *a, const void *b)
{
	const struct annotation *x = a, *y = b;

	return COMPARE(x->line, y->line) ?: COMPARE(x->start, y->start);
}

static void print_for_terminal(struct buffer *out, struct bytes line)
{
	CLEANUP(buffer_free) struct buffer piece = { 0 };

	for (size_t i = 0; i <= line.size; i++) {
		if (i < line.size && line.data[i] && line.data[i] != '\t') {
			buffer_put_u8(&piece, line.data[i]);
			continue;
		}
		append_printable(out, buffer_string(&piece));
		piece.size = 0;
		if (i < line.size)
			buffer_append_string(out, line.data[i] ? "\t" : "\\x00");
	}
}

/* As comments, so that `where -f` reads an annotated log as it reads the original. */
static void print_answer(struct buffer *out, struct bytes answer, const char *ending)
{
	for (struct text_line line; take_line(&answer, &line);) {
		buffer_append_string(out, "        # ");
		buffer_append(out, line.text.data, line.text.size);
		buffer_append_string(out, ending);
	}
}

void print_annotated(struct buffer *out, struct bytes log, struct annotations *annotations,
                     bool is_terminal)
{
	const struct annotation *list;
	struct text_line line;
	size_t next = 0;

	vec_sort(&annotations->list, compare_annotations);
	list = annotations->list.items;
	for (uint32_t number = 1; take_line(&log, &line); number++) {
		const char *ending = line.ending.size > 1 && !is_terminal ? "\r\n" : "\n";

		if (is_terminal) {
			print_for_terminal(out, line.text);
			buffer_put_u8(out, '\n');
		} else {
			buffer_append(out, line.text.data, line.text.size + line.ending.size);
		}
		for (; next < annotations->list.count && list[next].line == number; next++) {
			if (out->data[out->size - 1] != '\n')
				buffer_put_u8(out, '\n');
			print_answer(out,
			             (struct bytes){ annotations->text.data + list[next].start,
			                             list[next].end - list[next].start },
			             ending);
		}
	}
}

void annotations_free(struct annotations *annotations)
{
	vec_free(&annotations->list);
	buffer_free(&annotations->text);
}
