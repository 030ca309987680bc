#include "facts/label.h"

enum {
	LABELS_PER_CHUNK = 1024
};
enum {
	BODIES,
	INSTANCES,
	NAMES,
	LINES,
	HAS_PLACES,
	PLACES,
	STREAM_COUNT
};

void labels_pack(const label_vec *labels, struct chunk_writer *writer, chunk_vec *chunks)
{
	struct buffer *streams = writer->streams;

	for (size_t first = 0, end; first < labels->count; first = end) {
		uint32_t key = labels->items[first].body, body = key;
		place_t place = NOWHERE;

		end = MIN(first + LABELS_PER_CHUNK, labels->count);
		end = vec_upper_bound(labels, body, labels->items[end - 1].body);
		for (const struct label *label = labels->items + first; label < labels->items + end;
		     label++) {
			buffer_put_varint(&streams[BODIES], label->body - body);
			buffer_put_varint(&streams[INSTANCES], label->instance);
			buffer_put_string(&streams[NAMES], label->name);
			buffer_put_varint(&streams[LINES], label->line);
			buffer_put_u8(&streams[HAS_PLACES], label->place != NOWHERE);
			if (label->place)
				buffer_put_zigzag(&streams[PLACES],
				                  (int64_t)(label->place - place));
			body = label->body;
			place = label->place ?: place;
		}
		vec_push(chunks, chunk_writer_finish(writer, STREAM_COUNT, CHUNK_LABELS, key));
	}
}

void *labels_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct reader streams[STREAM_COUNT];
	label_vec *labels = arena_new(arena, label_vec);
	uint32_t body = (uint32_t)key;
	place_t place = NOWHERE;

	open_streams(in, streams, STREAM_COUNT);
	labels->count = labels->capacity = reader_left(&streams[HAS_PLACES]);
	labels->items = arena_array(arena, struct label, labels->count);
	vec_for_each(label, labels) {
		label->body = body += (uint32_t)read_varint(&streams[BODIES]);
		label->instance = (uint32_t)read_varint(&streams[INSTANCES]);
		label->name = read_string(&streams[NAMES]);
		label->line = (uint32_t)read_varint(&streams[LINES]);
		if (read_u8(&streams[HAS_PLACES]))
			label->place = place += (uint64_t)read_zigzag(&streams[PLACES]);
	}
	close_streams(in, streams, STREAM_COUNT);
	return labels;
}
