#include "facts/call.h"

#include "facts/table_pack.h"

enum {
	CALLS_PER_CHUNK = 256
};
enum {
	DISTANCES, /* from each call to the next */
	FLAGS,
	CALLEES,
	IMPORTS,
	STREAM_COUNT
};
/* Stored beside enum call_flag. */
enum {
	HAS_CALLEE = 1 << 6,
	HAS_IMPORT = 1 << 7,
};

/* A callee counts from the chunk's key, so that the calls of one function repeat their bytes. */
static void put_call(const struct call *call, place_t key, place_t previous, struct buffer *streams)
{
	buffer_put_varint(&streams[DISTANCES], call->place - previous);
	buffer_put_u8(&streams[FLAGS], (uint8_t)(call->flags | (call->callee ? HAS_CALLEE : 0) |
	                                         (call->import ? HAS_IMPORT : 0)));
	if (call->callee)
		buffer_put_zigzag(&streams[CALLEES], (int64_t)(call->callee - key));
	if (call->import)
		buffer_put_string(&streams[IMPORTS], call->import);
}

static void pack_by_place(const call_vec *calls, struct chunk_writer *writer, chunk_vec *chunks)
{
	for (size_t first = 0, end; first < calls->count; first = end) {
		place_t key = calls->items[first].place;

		end = MIN(first + CALLS_PER_CHUNK, calls->count);
		end = vec_upper_bound(calls, place, calls->items[end - 1].place);
		for (size_t i = first; i < end; i++)
			put_call(&calls->items[i], key, i > first ? calls->items[i - 1].place : key,
			         writer->streams);
		vec_push(chunks, chunk_writer_finish(writer, STREAM_COUNT, CHUNK_CALLS, key));
	}
}

void calls_pack(const call_vec *calls, struct chunk_writer *writer, chunk_vec *chunks)
{
	AUTO_VEC table callers = { 0 };
	AUTO_VEC table imports = { 0 };

	pack_by_place(calls, writer, chunks);
	vec_for_each(call, calls) {
		if (call->callee)
			vec_push(&callers, { call->callee, call->place, call->flags });
		if (call->import)
			vec_push(&imports, { import_key(call->import), call->place, 0 });
	}
	table_pack(&callers, CHUNK_CALLERS, writer, chunks);
	table_pack(&imports, CHUNK_IMPORT_CALLS, writer, chunks);
}

void *calls_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct reader streams[STREAM_COUNT];
	call_vec *calls = arena_new(arena, call_vec);
	place_t place = key;

	open_streams(in, streams, STREAM_COUNT);
	calls->count = calls->capacity = reader_left(&streams[FLAGS]);
	calls->items = arena_array(arena, struct call, calls->count);
	vec_for_each(call, calls) {
		unsigned flags = read_u8(&streams[FLAGS]);

		call->place = place += read_varint(&streams[DISTANCES]);
		call->flags = flags & ~(unsigned)(HAS_CALLEE | HAS_IMPORT);
		if (flags & HAS_CALLEE)
			call->callee = key + (uint64_t)read_zigzag(&streams[CALLEES]);
		if (flags & HAS_IMPORT)
			call->import = read_string(&streams[IMPORTS]);
	}
	close_streams(in, streams, STREAM_COUNT);
	return calls;
}
