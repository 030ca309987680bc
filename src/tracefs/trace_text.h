/*
 * The text that the kernel prints in `trace` and `trace_pipe`. It escapes nothing, so a task's name
 * or a string can hold any byte. Every result points into the text that was given.
 */
#pragma once

#include "base/macros.h"

enum trace_line_kind {
	TRACE_OTHER,
	TRACE_EVENT,  /* COMM-PID [CPU] FLAGS TIME: EVENT: (PLACE) NAME=VALUE... */
	TRACE_STACK,  /* COMM-PID [CPU] FLAGS TIME: <stack trace> */
	TRACE_FRAME,  /* => FUNCTION, after a TRACE_STACK */
	TRACE_LOST,   /* CPU:N [LOST N EVENTS] */
	TRACE_HEADER, /* # dbgidx: kernel BUILD-ID [_text ADDRESS], from the script's `watch` */
};

struct trace_line {
	enum trace_line_kind kind;
	struct bytes comm;
	uint64_t pid;
	uint64_t cpu;
	struct bytes time; /* a decimal number */
	struct bytes event;
	/* A kprobe's place; `symbol` is empty for other events. */
	struct bytes symbol;
	uint64_t offset;
	uint64_t size;         /* of the symbol; 0 if it is not printed */
	struct bytes caller;   /* of a return probe */
	uint64_t lost;         /* 0 if the kernel could not count them */
	struct bytes build_id; /* of the kernel that printed the text after a header */
	uint64_t text_address; /* of its _text at run time; 0 if the header has none */
	/* An event's fields, each after a blank; a frame's function; what precedes a header. */
	struct bytes rest;
};

/* `text` is without its newline. */
void parse_trace_line(struct bytes text, struct trace_line *line);

/* What a field's value looks like. */
enum value_syntax {
	VALUE_NUMBER, /* decimal, or hexadecimal after 0x */
	VALUE_WORDS,  /* a symbol or an array of numbers, which no user chooses */
	/* The rest can hold any byte. */
	VALUE_STRING,    /* "TEXT" or (fault) */
	VALUE_CHARACTER, /* 'C' */
	VALUE_TEXTS,     /* an array of either */
	VALUE_ANY,
};

struct trace_field {
	struct bytes label; /* " NAME=" */
	enum value_syntax syntax;
};

enum field_split {
	FIELDS_SPLIT,
	FIELDS_DIFFER,     /* they are another event's */
	FIELDS_UNFINISHED, /* a string may have a newline in it, and go on in the next line */
	FIELDS_AMBIGUOUS,  /* a string holds what looks like the start of a later field */
};

/* Cuts an event's `rest` into a value for each field. */
enum field_split split_fields(struct bytes text, const struct trace_field *fields, size_t count,
                              struct bytes *values);

/* A negative number wraps. False unless all of the text is one number of 64 bits. */
bool parse_trace_number(struct bytes text, uint64_t *number);
