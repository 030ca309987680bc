/* `where --annotate`: a log, with the answers as comments below their lines. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

struct annotation {
	uint32_t line;
	size_t start, end; /* in `text` */
};

/* { 0 } is empty. */
struct annotations {
	VEC(struct annotation) list;
	struct buffer text;
};

/* Moves whole lines of printable text out of `answer`. They may come in any order. */
void annotate(struct annotations *annotations, uint32_t line, struct buffer *answer);

/* Keeps every byte of the log, except that for a terminal control characters become text. */
void print_annotated(struct buffer *out, struct bytes log, struct annotations *annotations,
                     bool is_terminal);
void annotations_free(struct annotations *annotations);
