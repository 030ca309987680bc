#include "facts/catalog_pack.h"

#include "base/hash.h"

enum {
	STRINGS,
	NUMBERS,
	STREAM_COUNT
};

struct catalog_form {
	enum chunk_kind kind;
	size_t item_size;
	size_t items_per_chunk;
	void (*put)(const void *item, struct buffer *streams);
	void (*read)(void *item, struct reader *streams, struct arena *arena);
};

static void pack(const struct catalog_form *form, const void *items, size_t count,
                 struct chunk_writer *writer, chunk_vec *chunks)
{
	for (size_t first = 0; first < count; first += form->items_per_chunk) {
		size_t end = MIN(count, first + form->items_per_chunk);

		buffer_put_varint(&writer->streams[NUMBERS], end - first);
		for (size_t i = first; i < end; i++)
			form->put((const uint8_t *)items + i * form->item_size, writer->streams);
		vec_push(chunks, chunk_writer_finish(writer, STREAM_COUNT, form->kind, first));
	}
}

static void *unpack(const struct catalog_form *form, struct reader *in, uint64_t key,
                    struct arena *arena)
{
	struct catalog_page *page = arena_new(arena, struct catalog_page);
	struct reader streams[STREAM_COUNT];

	open_streams(in, streams, STREAM_COUNT);

	size_t count = read_count(&streams[NUMBERS]);
	uint8_t *items = arena_alloc(arena, count, form->item_size);
	for (size_t i = 0; i < count; i++)
		form->read(items + i * form->item_size, streams, arena);
	close_streams(in, streams, STREAM_COUNT);
	*page = (struct catalog_page){ key, count, items };
	return page;
}

static void put_function(const void *item, struct buffer *streams)
{
	const struct function *function = item;

	buffer_put_string(&streams[STRINGS], function->name);
	buffer_put_varint(&streams[NUMBERS], (uint32_t)(function->file + 1));
	buffer_put_varint(&streams[NUMBERS], function->line);
}

static void read_function(void *item, struct reader *streams, struct arena *arena)
{
	struct function *function = item;

	(void)arena;
	function->name = read_string(&streams[STRINGS]);
	function->file = (uint32_t)read_varint(&streams[NUMBERS]) - 1;
	function->line = (uint32_t)read_varint(&streams[NUMBERS]);
}

static void put_file(const void *item, struct buffer *streams)
{
	const struct source_file *file = item;

	buffer_put_string(&streams[STRINGS], file->path);
	buffer_put_u8(&streams[NUMBERS], file->md5 != NULL);
	if (file->md5)
		buffer_append(&streams[NUMBERS], file->md5, MD5_SIZE);
	buffer_put_varint(&streams[NUMBERS], file->functions.size);
	buffer_append(&streams[NUMBERS], file->functions.data, file->functions.size);
}

static void read_file(void *item, struct reader *streams, struct arena *arena)
{
	struct source_file *file = item;

	(void)arena;
	file->path = read_string(&streams[STRINGS]);
	if (read_u8(&streams[NUMBERS]))
		file->md5 = read_bytes(&streams[NUMBERS], MD5_SIZE).data;
	file->functions = read_bytes(&streams[NUMBERS], read_varint(&streams[NUMBERS]));
}

static void put_unit(const void *item, struct buffer *streams)
{
	const struct unit *unit = item;

	buffer_put_string(&streams[STRINGS], unit->path);
	buffer_put_string(&streams[STRINGS], unit->producer);
	buffer_put_varint(&streams[NUMBERS], unit->files.count);
	vec_for_each(file, &unit->files)
		buffer_put_varint(&streams[NUMBERS], *file);
}

static void read_unit(void *item, struct reader *streams, struct arena *arena)
{
	struct unit *unit = item;

	unit->path = read_string(&streams[STRINGS]);
	unit->producer = read_string(&streams[STRINGS]);
	unit->files.count = read_count(&streams[NUMBERS]);
	unit->files.items = arena_array(arena, uint32_t, unit->files.count);
	vec_for_each(file, &unit->files)
		*file = (uint32_t)read_varint(&streams[NUMBERS]);
}

static const struct catalog_form function_form = { CHUNK_FUNCTIONS, sizeof(struct function), 256,
	                                           put_function, read_function };
static const struct catalog_form file_form = { CHUNK_FILES, sizeof(struct source_file), 64,
	                                       put_file, read_file };
static const struct catalog_form unit_form = { CHUNK_UNITS, sizeof(struct unit), 8, put_unit,
	                                       read_unit };

void functions_pack(const struct function *functions, size_t count, struct chunk_writer *writer,
                    chunk_vec *chunks)
{
	pack(&function_form, functions, count, writer, chunks);
}

void files_pack(const struct source_file *files, size_t count, struct chunk_writer *writer,
                chunk_vec *chunks)
{
	pack(&file_form, files, count, writer, chunks);
}

void units_pack(const struct unit *units, size_t count, struct chunk_writer *writer,
                chunk_vec *chunks)
{
	pack(&unit_form, units, count, writer, chunks);
}

void *functions_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	return unpack(&function_form, in, key, arena);
}

void *files_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	return unpack(&file_form, in, key, arena);
}

void *units_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	return unpack(&unit_form, in, key, arena);
}
