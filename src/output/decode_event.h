/* The line of one decoded event. docs/decoding.md and docs/json.md describe its forms. */
#pragma once

#include "output/decode_sites.h"

struct decoded_event {
	const struct trace_line *line;
	const struct traced_site *traced;
	bool is_site_known;         /* else `traced` is only one of those that it may be from */
	const struct bytes *values; /* one for each field; NULL if they cannot be told apart */
};

void append_decoded_event(struct buffer *out, const struct decoded_event *event, bool json);

/* How every line about a task starts: its time and task. In JSON the object is left open. */
void append_event_context(struct buffer *out, const struct trace_line *line, bool json);
