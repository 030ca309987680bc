#include "output/decode.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/str.h"
#include "base/text_lines.h"
#include "output/decode_event.h"
#include "output/decode_histogram.h"
#include "output/decode_path.h"

enum {
	MAX_LINE = 64 << 10, /* the kernel prints no event of more than a few pages */
	MAX_HELD_LINES = 1024,
	MAX_FRAMES = 1024,
};

struct trace_decoder {
	struct traced_sites sites;
	struct decode_counts counts;
	struct path_folder paths;
	struct buffer partial; /* a line whose end has not come yet */
	/* An event with a string, and the lines after it that a newline in the string may have
	 * made. */
	struct buffer held;
	size_t held_lines;
	struct buffer stack; /* JSON: the object of a stack that may have more frames */
	size_t frame_count;
	struct buffer task_name;
	bool is_past_heading; /* the comments at the top of a `trace` file */
	bool is_other_build;  /* by the last header */
	bool follows_event;   /* the last line that was printed is an event of this task: */
	uint64_t last_pid, last_cpu;
	struct bytes values[MAX_ARGUMENTS + 1]; /* and COMM_FIELD */
};

struct trace_decoder *trace_decoder_new(const struct plan *plan,
                                        const struct decode_options *options)
{
	struct trace_decoder *decoder = xcalloc(1, sizeof(*decoder));

	decoder->sites = (struct traced_sites){ .plan = plan, .options = *options };
	traced_sites_load(&decoder->sites);
	return decoder;
}

void trace_decoder_free(struct trace_decoder *decoder)
{
	traced_sites_free(&decoder->sites);
	path_folder_free(&decoder->paths);
	buffer_free(&decoder->partial);
	buffer_free(&decoder->held);
	buffer_free(&decoder->stack);
	buffer_free(&decoder->task_name);
	free(decoder);
}

struct decode_counts trace_decoder_counts(const struct trace_decoder *decoder)
{
	return decoder->counts;
}

static bool is_json(const struct trace_decoder *decoder)
{
	return decoder->sites.options.json;
}

static void parse_line(struct trace_decoder *decoder, struct bytes text, struct trace_line *line)
{
	parse_trace_line(text, line);
	if (!decoder->sites.options.find_task_name || !bytes_equal_string(line->comm, "<...>"))
		return;
	decoder->task_name.size = 0;
	decoder->sites.options.find_task_name(line->pid, &decoder->task_name);
	if (decoder->task_name.size)
		line->comm = buffer_bytes(&decoder->task_name);
}

static void pass_through(struct trace_decoder *decoder, struct bytes text, struct buffer *out)
{
	decoder->follows_event = false;
	if (!is_json(decoder)) {
		append_safe_text(out, text);
		buffer_put_u8(out, '\n');
	} else if (text.size) {
		buffer_append_string(out, "{\"text\":");
		append_quoted(out, text, true);
		buffer_append_string(out, "}\n");
	}
}

static void end_stack(struct trace_decoder *decoder, struct buffer *out)
{
	if (!decoder->stack.size)
		return;
	buffer_append(out, decoder->stack.data, decoder->stack.size);
	buffer_append_string(out, "]}\n");
	decoder->stack.size = decoder->frame_count = 0;
}

/* Another CPU's event can come between an event and its stack, which then names its task. */
static void start_stack(struct trace_decoder *decoder, const struct trace_line *line,
                        struct buffer *out)
{
	if (is_json(decoder)) {
		append_event_context(&decoder->stack, line, true);
		buffer_append_string(&decoder->stack, ",\"stack\":[");
	} else if (!decoder->follows_event || line->pid != decoder->last_pid ||
	           line->cpu != decoder->last_cpu) {
		append_event_context(out, line, false);
		buffer_append_string(out, " stack:\n");
	}
	decoder->follows_event = false;
}

static void add_frame(struct trace_decoder *decoder, struct bytes function, struct buffer *out)
{
	if (!is_json(decoder)) {
		buffer_put_u8(out, '\t');
		pass_through(decoder, function, out);
		return;
	}
	if (!decoder->stack.size)
		buffer_append_string(&decoder->stack, "{\"stack\":[");
	buffer_append(&decoder->stack, ",", decoder->frame_count++ != 0);
	append_quoted(&decoder->stack, function, true);
	if (decoder->frame_count == MAX_FRAMES || decoder->stack.size > MAX_LINE)
		end_stack(decoder, out);
}

static void report_loss(struct trace_decoder *decoder, const struct trace_line *line,
                        struct buffer *out)
{
	decoder->counts.lost += line->lost ?: 1;
	path_folder_lose_events(&decoder->paths);
	decoder->follows_event = false;
	buffer_append_string(out, is_json(decoder) ? "{\"lost\":" : "lost ");
	if (line->lost)
		append_unsigned(out, line->lost);
	else
		buffer_append_string(out, is_json(decoder) ? "null" : "some");
	if (is_json(decoder))
		buffer_printf(out, ",\"cpu\":%" PRIu64 "}\n", line->cpu);
	else
		buffer_printf(out, " event%s on CPU %" PRIu64 "\n", plural(line->lost), line->cpu);
}

/* The traces of several hosts, or of several boots, may have been joined. */
static void read_header(struct trace_decoder *decoder, const struct trace_line *line)
{
	struct decode_options *options = &decoder->sites.options;

	if (!options->build_id)
		return;
	options->is_same_build = bytes_equal_string(line->build_id, options->build_id);
	decoder->is_other_build = !options->is_same_build;
	options->text_address = line->text_address;
}

static bool fits_heading(struct bytes text, const struct trace_line *line)
{
	return (line->kind == TRACE_HEADER && !line->rest.size) ||
	       (line->kind == TRACE_OTHER && (!text.size || bytes_start_with(text, "#")));
}

/* "# entries-in-buffer/entries-written: 10/25" says that the buffer was overwritten. */
static void read_comment(struct trace_decoder *decoder, struct bytes text,
                         const struct trace_line *line)
{
	static const char label[] = "# entries-in-buffer/entries-written: ";
	char numbers[48], *end;

	if (line->kind == TRACE_HEADER)
		read_header(decoder, line);
	if (!bytes_start_with(text, label))
		return;
	text = bytes_after(text, strlen(label));
	snprintf(numbers, sizeof(numbers), "%.*s", (int)text.size, (const char *)text.data);

	uint64_t kept = strtoull(numbers, &end, 10);
	uint64_t written = *end == '/' ? strtoull(end + 1, NULL, 10) : 0;
	decoder->counts.lost += written > kept ? written - kept : 0;
}

static enum field_split split_as(struct trace_decoder *decoder, const struct traced_site *traced,
                                 const struct trace_line *line)
{
	return split_fields(line->rest, traced->fields, traced->field_count, decoder->values);
}

static bool are_alike(const struct traced_site *a, const struct traced_site *b)
{
	const struct site *first = &a->site->site, *second = &b->site->site;

	return a->spec == b->spec && first->at.image == second->at.image &&
	       first->line == second->line && streq(first->file ?: "", second->file ?: "");
}

/* Static functions can share a name, and the kernel prints no event's group. */
static enum field_split find_site(struct trace_decoder *decoder, struct decoded_event *event)
{
	const struct trace_line *line = event->line;
	const struct traced_site *traced = sites_at_place(&decoder->sites, line);
	enum field_split best = FIELDS_DIFFER;
	bool is_only = traced && !traced->next;

	for (; traced; traced = traced->next) {
		if (line->size && traced->symbol_size && line->size != traced->symbol_size)
			continue;

		enum field_split split = split_as(decoder, traced, line);
		if (split == FIELDS_DIFFER || (split != FIELDS_SPLIT && best == FIELDS_SPLIT))
			continue;
		event->is_site_known =
			best != split || (event->is_site_known && are_alike(event->traced, traced));
		event->traced = traced;
		best = split;
	}
	if (!event->traced && decoder->sites.options.is_same_build) {
		event->traced = site_of_event(&decoder->sites, line);
		is_only = false;
	}
	return event->traced && !is_only ? split_as(decoder, event->traced, line) : best;
}

static void put_event(struct trace_decoder *decoder, struct decoded_event *event,
                      enum field_split split, struct buffer *out)
{
	event->values = split == FIELDS_SPLIT ? decoder->values : NULL;
	if (!event->traced->site->site.path)
		append_decoded_event(out, event, is_json(decoder));
	else if (!fold_path_event(&decoder->paths, event, is_json(decoder), out))
		return;
	decoder->counts.events++;
	decoder->counts.ambiguous += split == FIELDS_AMBIGUOUS;
	decoder->follows_event = true;
	decoder->last_pid = event->line->pid;
	decoder->last_cpu = event->line->cpu;
}

static bool is_whole(enum field_split split)
{
	return split == FIELDS_SPLIT || split == FIELDS_AMBIGUOUS;
}

static void put_other_line(struct trace_decoder *decoder, struct bytes text,
                           const struct trace_line *line, struct buffer *out)
{
	read_comment(decoder, text, line);
	if (line->kind == TRACE_STACK)
		start_stack(decoder, line, out);
	else if (line->kind == TRACE_FRAME)
		add_frame(decoder, line->rest, out);
	else if (line->kind == TRACE_LOST)
		report_loss(decoder, line, out);
	else
		pass_through(decoder, text, out);
}

static void put_other_lines(struct trace_decoder *decoder, struct bytes rest, struct buffer *out)
{
	struct text_line text;
	struct trace_line line;

	while (take_line(&rest, &text)) {
		parse_trace_line(text.text, &line);
		if (line.kind != TRACE_FRAME)
			end_stack(decoder, out);
		put_other_line(decoder, text.text, &line, out);
	}
}

/*
 * The event is the most lines that fit its fields: a string can imitate the fields after it, and
 * then go on in the next line. Unless `is_final`, lines that do not fit yet are kept.
 */
static void release_held(struct trace_decoder *decoder, bool is_final, struct buffer *out)
{
	struct bytes held = buffer_bytes(&decoder->held);
	const uint8_t *end = held.size ? held.data + held.size - 1 : NULL;

	for (; end; end = memrchr(held.data, '\n', (size_t)(end - held.data))) {
		struct trace_line line;
		struct decoded_event event = { .line = &line };

		parse_line(decoder, (struct bytes){ held.data, (size_t)(end - held.data) }, &line);

		enum field_split split = find_site(decoder, &event);
		if (is_whole(split)) {
			put_event(decoder, &event, split, out);
			break;
		}
	}
	if (!held.size || (!end && !is_final))
		return;
	decoder->counts.misfits += !end;
	put_other_lines(decoder, end ? bytes_after(held, (size_t)(end + 1 - held.data)) : held,
	                out);
	decoder->held.size = decoder->held_lines = 0;
}

static void hold(struct trace_decoder *decoder, struct bytes text, struct buffer *out)
{
	buffer_append(&decoder->held, text.data, text.size);
	buffer_put_u8(&decoder->held, '\n');
	if (++decoder->held_lines == MAX_HELD_LINES || decoder->held.size > MAX_LINE)
		release_held(decoder, true, out);
}

static void decode_event(struct trace_decoder *decoder, struct bytes text,
                         const struct trace_line *line, struct buffer *out)
{
	if (decoder->is_other_build) {
		decoder->counts.other_build++;
		pass_through(decoder, text, out);
		return;
	}

	struct decoded_event event = { .line = line };
	enum field_split split = find_site(decoder, &event);
	if (split == FIELDS_DIFFER) {
		const struct traced_site *named = site_of_event(&decoder->sites, line);

		decoder->counts.misfits += named && (line->symbol.size || named->site->is_latency);
		pass_through(decoder, text, out);
	} else if (event.traced->has_text) {
		hold(decoder, text, out);
	} else {
		put_event(decoder, &event, split, out);
	}
}

static void decode_line(struct trace_decoder *decoder, struct bytes text, struct buffer *out)
{
	struct trace_line line;

	/* A serial console, or ssh -t, puts a CR before each newline. No event ends with one. */
	while (text.size && text.data[text.size - 1] == '\r')
		text.size--;
	parse_line(decoder, text, &line);
	if (decoder->held.size && line.kind != TRACE_EVENT && line.kind != TRACE_STACK) {
		hold(decoder, text, out);
		return;
	}
	release_held(decoder, true, out);
	if (line.kind != TRACE_FRAME)
		end_stack(decoder, out);
	decoder->is_past_heading |= !fits_heading(text, &line);
	if (!decoder->is_past_heading)
		read_comment(decoder, text, &line);
	else if (line.kind == TRACE_EVENT)
		decode_event(decoder, text, &line, out);
	else
		put_other_line(decoder, text, &line, out);
}

static void end_partial_line(struct trace_decoder *decoder, struct buffer *out)
{
	decode_line(decoder, buffer_bytes(&decoder->partial), out);
	decoder->partial.size = 0;
}

void trace_decoder_feed(struct trace_decoder *decoder, struct bytes text, struct buffer *out)
{
	while (text.size) {
		size_t room = MIN(text.size, MAX_LINE - decoder->partial.size);
		const uint8_t *newline = memchr(text.data, '\n', room);
		struct bytes line = { text.data, newline ? (size_t)(newline - text.data) : room };

		text = bytes_after(text, line.size + (newline != NULL));
		if (newline && !decoder->partial.size) {
			decode_line(decoder, line, out);
			continue;
		}
		buffer_append(&decoder->partial, line.data, line.size);
		if (newline || decoder->partial.size == MAX_LINE)
			end_partial_line(decoder, out);
	}
	if (decoder->partial.size)
		return;
	release_held(decoder, false, out);
	if (decoder->frame_count)
		end_stack(decoder, out);
}

void trace_decoder_finish(struct trace_decoder *decoder, struct buffer *out)
{
	struct bytes last = buffer_bytes(&decoder->partial);
	struct trace_line line;

	if (last.size) {
		parse_trace_line(last, &line);
		decoder->counts.may_be_cut =
			line.kind == TRACE_EVENT && last.data[last.size - 1] != '\r';
		end_partial_line(decoder, out);
	}
	release_held(decoder, true, out);
	end_stack(decoder, out);
}

void trace_decoder_histogram(const struct trace_decoder *decoder, const struct planned_site *site,
                             const struct action *action, const struct histogram *histogram,
                             struct buffer *out)
{
	const struct traced_site *traced = site_of_event(
		&decoder->sites, &(struct trace_line){ .event = bytes_of_string(site->event) });
	struct field_display field = { .name = field_name(action->key),
		                       .type = { field_is_string(action->key) ? "string" : "s32",
		                                 sizeof(int32_t), 0 } };

	for (size_t i = 0; action->key.argument && traced && i < traced->field_count; i++)
		if (streq(traced->displays[i].name, field.name))
			field = traced->displays[i];
	append_histogram(out, site->event, &field, action->is_log2, histogram, is_json(decoder));
}
