/* One field of a traced event, as its display says: text for a terminal, or JSON. */
#pragma once

#include "plan/plan.h"
#include "tracefs/trace_text.h"

struct function_address {
	uint64_t start; /* counted from _text, which each boot puts elsewhere */
	const char *name;
};
typedef VEC(struct function_address) function_address_vec;

/* All that it takes to show a field, so that decoding needs no cache. */
struct field_display {
	const char *name;
	enum value_syntax syntax;
	enum display display;
	uint8_t size; /* the bytes that count for the display */
	bool is_array;
	bool is_hidden; /* it is there for a histogram's sake */
	/* Synthetic events and histograms print no quotes, and each number in decimal. */
	bool is_bare;
	struct field_type type;
	const struct arch *arch;
	const struct map *constants;           /* DISPLAY_ENUM: names, by value */
	const function_address_vec *functions; /* DISPLAY_FUNCTION: sorted; may be empty */
	const uint64_t *text_address;          /* DISPLAY_FUNCTION: of _text in this boot, or 0 */
};

/* `value` is as split_fields gives it. */
void append_field_value(struct buffer *out, const struct field_display *field, struct bytes value,
                        bool json);

/* Any bytes, with \xNN for all that a terminal could act on. */
void append_safe_text(struct buffer *out, struct bytes text);
/* The same in quotes: as C would write them, or as json_safe_string does. */
void append_quoted(struct buffer *out, struct bytes text, bool json);
void append_unsigned(struct buffer *out, uint64_t number);
