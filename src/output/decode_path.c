/*
 * A call is known by its task and its frame address. So a recursive call, or one that an interrupt
 * makes, never takes another's hits, even if its entry was filtered out or its return was missed.
 */
#include "output/decode_path.h"

#include "base/hash.h"
#include "base/memory.h"
#include "plan/path.h"

enum {
	BUCKET_COUNT = 256,
	MAX_CALLS = 128,  /* in a bucket; the oldest gives way */
	MAX_LINES = 1024, /* of a call; its middle gives way */
	MAX_PART_DEPTH = 3,
	MAX_FRAME_SIZE = 4096,
	GAP = 0, /* in place of a line's number */
};

struct open_call {
	uint64_t task;
	const struct planned_spec *spec;
	const struct path_graph *graph;
	uint64_t frame;
	uint64_t part_frames[MAX_PART_DEPTH]; /* of the parts that it is in, innermost first */
	uint32_t block;                       /* the last that was hit */
	block_line_vec lines;
	struct buffer fields; /* of its entry, as they are printed */
};

/* Oldest first. */
struct open_calls {
	VEC(struct open_call) calls;
};

/* One event. */
struct hit {
	const struct decoded_event *event;
	const struct path_point *point;
	uint64_t task;
	uint64_t frame;
	struct open_calls *bucket;
};

static void close_call(struct open_calls *bucket, struct open_call *call)
{
	vec_free(&call->lines);
	buffer_free(&call->fields);
	memmove(call, call + 1, (size_t)(vec_last(&bucket->calls) - call) * sizeof(*call));
	bucket->calls.count--;
}

void path_folder_free(struct path_folder *folder)
{
	for (size_t i = 0; folder->buckets && i < BUCKET_COUNT; i++) {
		while (folder->buckets[i].calls.count)
			close_call(&folder->buckets[i], vec_last(&folder->buckets[i].calls));
		vec_free(&folder->buckets[i].calls);
	}
	free(folder->buckets);
	map_free(&folder->routes);
	arena_free(&folder->arena);
}

static void add_line(struct open_call *call, struct block_line line)
{
	block_line_vec *lines = &call->lines;

	if (lines->count && vec_last(lines)->line == line.line) {
		vec_last(lines)->is_certain |= line.is_certain;
		return;
	}
	if (lines->count == MAX_LINES) {
		lines->items[MAX_LINES / 4] = (struct block_line){ GAP, true };
		memmove(lines->items + MAX_LINES / 4 + 1, lines->items + MAX_LINES * 3 / 4,
		        MAX_LINES / 4 * sizeof(line));
		lines->count = MAX_LINES / 2 + 1;
	}
	vec_push(lines, line);
}

static void add_lines(struct open_call *call, const block_line_vec *lines)
{
	vec_for_each(line, lines)
		add_line(call, *line);
}

void path_folder_lose_events(struct path_folder *folder)
{
	for (size_t i = 0; folder->buckets && i < BUCKET_COUNT; i++)
		vec_for_each(call, &folder->buckets[i].calls)
			add_line(call, (struct block_line){ GAP, true });
}

static void go_to(struct path_folder *folder, struct open_call *call, uint32_t block)
{
	uint64_t key[] = { (uintptr_t)call->graph, call->block, block };
	union map_value *slot = map_slot(&folder->routes, hash_bytes(key, sizeof(key), 0));

	if (!slot->pointer) {
		struct route found = find_route(call->graph, call->block, block, &folder->arena);

		slot->pointer = arena_copy(&folder->arena, &found, sizeof(found));
	}

	const struct route *route = slot->pointer;
	if (!route->exists)
		add_line(call, (struct block_line){ GAP, true });
	add_lines(call, &route->lines);
	call->block = block;
	if (block != FUNCTION_RETURN)
		add_lines(call, &call->graph->blocks.items[block].lines);
}

static const struct basic_block *block_of(const struct hit *hit)
{
	return hit->point->role == PATH_BLOCK ? &hit->point->graph->blocks.items[hit->point->block]
	                                      : NULL;
}

static bool has_frame_of(const struct open_call *call, const struct hit *hit)
{
	const struct basic_block *block = block_of(hit);
	bool is_below = call->frame >= hit->frame && call->frame - hit->frame < MAX_FRAME_SIZE;

	if (!hit->point->has_frame)
		return is_below;
	if (!block || !block->is_in_part)
		return call->frame == hit->frame;
	/* An inlined copy of the function calls the same part. */
	if (block->starts_body)
		return is_below && call->graph->blocks.items[call->block].calls_part;
	for (size_t i = 0; i < MAX_PART_DEPTH; i++)
		if (call->part_frames[i] == hit->frame)
			return true;
	return false;
}

static struct open_call *find_call(const struct hit *hit)
{
	for (size_t i = hit->bucket->calls.count; i--;) {
		struct open_call *call = &hit->bucket->calls.items[i];

		if (call->task == hit->task && call->graph == hit->point->graph &&
		    call->spec == hit->event->traced->spec && has_frame_of(call, hit))
			return call;
	}
	return NULL;
}

/* All but the frame, and the one at index `skipped`. In JSON, each follows a comma. */
static void append_fields(struct buffer *out, const struct decoded_event *event, size_t skipped,
                          bool json)
{
	const struct traced_site *traced = event->traced;

	for (size_t i = 1; i < traced->field_count; i++) {
		if (i == skipped)
			continue;
		if (json) {
			buffer_put_u8(out, ',');
			append_quoted(out, bytes_of_string(traced->displays[i].name), true);
			buffer_put_u8(out, ':');
		} else {
			buffer_append(out, traced->fields[i].label.data,
			              traced->fields[i].label.size);
		}
		append_field_value(out, &traced->displays[i], event->values[i], json);
	}
}

static void open_call(const struct hit *hit, bool json)
{
	struct open_calls *bucket = hit->bucket;
	struct open_call *earlier = find_call(hit);

	/* It had this frame, so it is over, unless it came here again through tail calls. */
	if (earlier && !earlier->graph->blocks.items[earlier->block].may_tail_call)
		close_call(bucket, earlier);
	if (bucket->calls.count == MAX_CALLS)
		close_call(bucket, bucket->calls.items);

	struct open_call *call = vec_push(&bucket->calls, { .task = hit->task,
	                                                    .spec = hit->event->traced->spec,
	                                                    .graph = hit->point->graph,
	                                                    .frame = hit->frame,
	                                                    .block = hit->point->block });
	add_lines(call, &call->graph->blocks.items[call->block].lines);
	append_fields(&call->fields, hit->event, 0, json);
}

static void enter_block(struct path_folder *folder, struct open_call *call, const struct hit *hit)
{
	const struct basic_block *block = block_of(hit);

	if (!block->is_in_part) {
		memset(call->part_frames, 0, sizeof(call->part_frames));
	} else if (block->starts_body) {
		memmove(call->part_frames + 1, call->part_frames,
		        (MAX_PART_DEPTH - 1) * sizeof(*call->part_frames));
		call->part_frames[0] = hit->frame;
	}
	go_to(folder, call, hit->point->block);
}

/* The index of a return's field that has the result; 0 if there is none. */
static size_t result_field(const struct traced_site *traced)
{
	size_t index = 0;

	vec_for_each(argument, &traced->site->arguments) {
		if (!argument->unavailable && is_path_result(argument))
			return index;
		index += !argument->unavailable;
	}
	return 0;
}

static void append_result(struct buffer *out, const char *label, const struct decoded_event *event,
                          bool json)
{
	size_t index = result_field(event->traced);

	if (!index)
		return;
	buffer_append_string(out, label);
	append_field_value(out, &event->traced->displays[index], event->values[index], json);
}

static void put_text(struct buffer *out, const struct open_call *call,
                     const struct decoded_event *event)
{
	buffer_put_u8(out, ' ');
	append_safe_text(out, bytes_of_string(site_name(&event->traced->site->site)));
	append_result(out, " = ", event, false);
	buffer_append_string(out, ": ");
	append_safe_text(out, bytes_of_string(call->graph->function.file->path));
	vec_for_each(line, &call->lines) {
		buffer_put_u8(out, line == call->lines.items ? ':' : ' ');
		if (line->line == GAP)
			buffer_append_string(out, "...");
		else
			append_unsigned(out, line->line);
		buffer_append(out, "?", !line->is_certain);
	}
	buffer_append(out, call->fields.data, call->fields.size);
	append_fields(out, event, result_field(event->traced), false);
}

static void put_json_lines(struct buffer *out, const block_line_vec *lines)
{
	const char *separator = "";

	buffer_append_string(out, ",\"lines\":[");
	vec_for_each(line, lines) {
		buffer_append(out, ",", line != lines->items);
		if (line->line == GAP)
			buffer_append_string(out, "null");
		else
			append_unsigned(out, line->line);
	}
	buffer_append_string(out, "],\"uncertain\":[");
	for (size_t i = 0; i < lines->count; i++) {
		if (lines->items[i].is_certain)
			continue;
		buffer_append_string(out, separator);
		append_unsigned(out, i);
		separator = ",";
	}
	buffer_put_u8(out, ']');
}

static void put_json(struct buffer *out, struct open_call *call, const struct decoded_event *event)
{
	buffer_append_string(out, ",\"event\":");
	append_quoted(out, event->line->event, true);
	buffer_append_string(out, ",\"function\":");
	append_quoted(out, bytes_of_string(site_name(&event->traced->site->site)), true);
	append_result(out, ",\"result\":", event, true);
	buffer_append_string(out, ",\"file\":");
	append_quoted(out, bytes_of_string(call->graph->function.file->path), true);
	put_json_lines(out, &call->lines);
	buffer_append_string(out, ",\"fields\":{");
	append_fields(&call->fields, event, 0, true);
	if (call->fields.size)
		buffer_append(out, call->fields.data + 1, call->fields.size - 1);
	buffer_append_string(out, "}}");
}

static void print_call(struct open_call *call, const struct decoded_event *event, bool json,
                       struct buffer *out)
{
	if (!call->lines.count)
		add_line(call, (struct block_line){ call->graph->function.line, true });
	append_event_context(out, event->line, json);
	if (json)
		put_json(out, call, event);
	else
		put_text(out, call, event);
	buffer_put_u8(out, '\n');
}

/* Each CPU has an idle task, and all have pid 0. */
static uint64_t task_of(const struct trace_line *line)
{
	return line->pid ?: ~line->cpu;
}

bool fold_path_event(struct path_folder *folder, const struct decoded_event *event, bool json,
                     struct buffer *out)
{
	struct hit hit = { event, event->traced->site->site.path, .task = task_of(event->line) };
	bool is_readable = event->is_site_known && event->values && hit.point->graph &&
	                   parse_trace_number(event->values[0], &hit.frame);

	/* The user gets to see an entry or a return that cannot be folded. A block leaves a gap. */
	if (!is_readable) {
		if (hit.point->role != PATH_BLOCK)
			append_decoded_event(out, event, json);
		return hit.point->role != PATH_BLOCK;
	}
	folder->buckets = folder->buckets ?: xcalloc(BUCKET_COUNT, sizeof(*folder->buckets));
	hit.bucket = &folder->buckets[hit.task % BUCKET_COUNT];
	hit.frame += (uint64_t)(int64_t)hit.point->frame_offset;
	if (hit.point->role == PATH_ENTRY) {
		open_call(&hit, json);
		return false;
	}

	struct open_call *call = find_call(&hit);
	if (call && hit.point->role == PATH_BLOCK)
		enter_block(folder, call, &hit);
	if (!call || hit.point->role == PATH_BLOCK)
		return false;
	go_to(folder, call, FUNCTION_RETURN);
	print_call(call, event, json, out);
	close_call(hit.bucket, call);
	return true;
}
