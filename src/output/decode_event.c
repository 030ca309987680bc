#include "output/decode_event.h"

#include "base/str.h"

static void put_string(struct buffer *out, const char *label, struct bytes text)
{
	buffer_append_string(out, label);
	append_quoted(out, text, true);
}

static void put_number(struct buffer *out, const char *label, uint64_t number)
{
	buffer_append_string(out, label);
	append_unsigned(out, number);
}

void append_event_context(struct buffer *out, const struct trace_line *line, bool json)
{
	if (json) {
		buffer_append_string(out, "{\"time\":");
		buffer_append(out, line->time.data, line->time.size);
		put_string(out, ",\"comm\":", line->comm);
		put_number(out, ",\"pid\":", line->pid);
		put_number(out, ",\"cpu\":", line->cpu);
		return;
	}
	buffer_append(out, line->time.data, line->time.size);
	buffer_put_u8(out, ' ');
	append_safe_text(out, line->comm);
	put_number(out, "-", line->pid);
}

static const struct field_display *display_at(const struct decoded_event *event, size_t index)
{
	return event->is_site_known ? &event->traced->displays[index]
	                            : &event->traced->plain_displays[index];
}

static const struct site *source_site(const struct decoded_event *event)
{
	const struct site *site = &event->traced->site->site;

	return event->is_site_known && site->file ? site : NULL;
}

static void put_text_place(struct buffer *out, const struct decoded_event *event)
{
	const struct site *site = source_site(event);

	if (site) {
		append_safe_text(out, bytes_of_string(site->file));
		put_number(out, ":", site->line);
	} else if (event->line->symbol.size) {
		append_safe_text(out, event->line->symbol);
		put_number(out, "+", event->line->offset);
	} else {
		buffer_put_u8(out, '?');
	}
}

static void put_text(struct buffer *out, const struct decoded_event *event)
{
	const struct traced_site *traced = event->traced;

	buffer_put_u8(out, ' ');
	append_safe_text(out, bytes_of_string(traced->event));
	buffer_put_u8(out, ' ');
	put_text_place(out, event);
	if (!event->values) {
		buffer_append_string(out, " ambiguous: ");
		append_quoted(out, bytes_after(event->line->rest, 1), false);
	}
	for (size_t i = 0; event->values && i < traced->field_count; i++) {
		if (display_at(event, i)->is_hidden)
			continue;
		buffer_append(out, traced->fields[i].label.data, traced->fields[i].label.size);
		append_field_value(out, display_at(event, i), event->values[i], false);
	}
}

static void put_json_fields(struct buffer *out, const struct decoded_event *event)
{
	if (!event->values) {
		put_string(out, ",\"ambiguous\":", bytes_after(event->line->rest, 1));
		return;
	}
	buffer_append_string(out, ",\"fields\":{");
	for (size_t i = 0; i < event->traced->field_count; i++) {
		if (display_at(event, i)->is_hidden)
			continue;
		put_string(out, i ? "," : "", bytes_of_string(display_at(event, i)->name));
		buffer_put_u8(out, ':');
		append_field_value(out, display_at(event, i), event->values[i], true);
	}
	buffer_put_u8(out, '}');
}

static void put_json(struct buffer *out, const struct decoded_event *event)
{
	const struct trace_line *line = event->line;
	const struct site *site = source_site(event);

	put_string(out, ",\"event\":", bytes_of_string(event->traced->event));
	if (line->symbol.size) {
		put_string(out, ",\"symbol\":", line->symbol);
		put_number(out, ",\"offset\":", line->offset);
	}
	if (line->caller.size)
		put_string(out, ",\"caller\":", line->caller);
	if (site) {
		put_string(out, ",\"file\":", bytes_of_string(site->file));
		put_number(out, ",\"line\":", site->line);
	}
	put_json_fields(out, event);
	buffer_put_u8(out, '}');
}

void append_decoded_event(struct buffer *out, const struct decoded_event *event, bool json)
{
	append_event_context(out, event->line, json);
	if (json)
		put_json(out, event);
	else
		put_text(out, event);
	buffer_put_u8(out, '\n');
}
