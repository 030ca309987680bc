#include "facts/btf.h"

enum {
	TYPES_PER_PAGE = 1024,
	STRING_PAGE_SIZE = 32 << 10,
	NEARBY = 32, /* how far below the highest reference another one still counts as near it */
};

enum {
	KINDS,
	NUMBERS, /* flags, sizes and counts */
	NAMES,
	TYPES,
	MEMBER_NAMES,
	MEMBER_TYPES,
	VALUES,
	STREAM_COUNT
};

/* Which fields a type has, in the byte of its kind. */
enum {
	KIND_MASK = 0x1f,
	HAS_NAME = 0x20,
	HAS_TYPE = 0x40,
	HAS_NUMBERS = 0x80
};

void btf_header_pack(const struct btf_header *header, struct chunk_writer *writer,
                     chunk_vec *chunks)
{
	struct buffer *out = &writer->plain;

	out->size = 0;
	buffer_put_varint(out, header->type_count);
	buffer_put_varint(out, header->strings_size);
	buffer_put_u8(out, header->is_split);
	buffer_put_u8(out, header->has_signed_enums);
	buffer_put_u8(out, header->is_from_clang);
	buffer_put_varint(out, header->base.strings_size);
	buffer_put_varint(out, header->base.least_types);
	buffer_put_varint(out, header->base.most_types);
	for (size_t i = 0; i < BTF_SAMPLED_NAMES; i++)
		buffer_put_varint(out, header->base.names[i]);
	vec_push(chunks, chunk_writer_finish_plain(writer, CHUNK_BTF_HEADER, 0));
}

void *btf_header_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct btf_header *header = arena_new(arena, struct btf_header);

	(void)key;
	header->type_count = (uint32_t)read_varint(in);
	header->strings_size = (uint32_t)read_varint(in);
	header->is_split = read_u8(in);
	header->has_signed_enums = read_u8(in);
	header->is_from_clang = read_u8(in);
	header->base.strings_size = (uint32_t)read_varint(in);
	header->base.least_types = (uint32_t)read_varint(in);
	header->base.most_types = (uint32_t)read_varint(in);
	for (size_t i = 0; i < BTF_SAMPLED_NAMES; i++)
		header->base.names[i] = (uint32_t)read_varint(in);
	return header;
}

/*
 * Types and strings are numbered in about the order of their first use. So a reference is either
 * near the highest one so far, and is stored as a distance, or it is to something common.
 */
struct highest {
	uint32_t name;
	uint32_t type;
};

static void put_reference(struct buffer *out, uint32_t *highest, uint64_t value)
{
	bool is_near = value && value + NEARBY >= *highest;

	buffer_put_varint(out, is_near ? (value + NEARBY - *highest) << 1 | 1 : value << 1);
	*highest = MAX(*highest, (uint32_t)value);
}

static uint32_t read_reference(struct reader *in, uint32_t *highest)
{
	uint64_t code = read_varint(in);
	uint32_t value = (uint32_t)(code & 1 ? (code >> 1) + *highest - NEARBY : code >> 1);

	*highest = MAX(*highest, value);
	return value;
}

static void pack_type(const struct btf_type *type, struct buffer *streams, struct highest *highest)
{
	bool has_numbers = type->flags || type->size || type->members.count;
	uint64_t value = 0;

	buffer_put_u8(&streams[KINDS],
	              (uint8_t)(type->kind | (type->name ? HAS_NAME : 0) |
	                        (type->type ? HAS_TYPE : 0) | (has_numbers ? HAS_NUMBERS : 0)));
	if (type->name)
		put_reference(&streams[NAMES], &highest->name, type->name);
	if (type->type)
		put_reference(&streams[TYPES], &highest->type, type->type);
	if (has_numbers && type->kind != BTF_FUNC_PROTO) {
		buffer_put_u8(&streams[NUMBERS], type->flags);
		buffer_put_varint(&streams[NUMBERS], type->size);
	}
	if (has_numbers)
		buffer_put_varint(&streams[NUMBERS], type->members.count);
	vec_for_each(member, &type->members) {
		put_reference(&streams[MEMBER_NAMES], &highest->name, member->name);
		if (type->kind != BTF_ENUM)
			put_reference(&streams[MEMBER_TYPES], &highest->type, member->type);
		if (type->kind != BTF_FUNC_PROTO)
			buffer_put_zigzag(&streams[VALUES], (int64_t)(member->value - value));
		if (type->kind != BTF_FUNC_PROTO && type->kind != BTF_ENUM)
			buffer_put_varint(&streams[VALUES], member->bit_size);
		value = member->value;
	}
}

static void unpack_type(struct btf_type *type, struct reader *streams, struct highest *highest,
                        struct arena *arena)
{
	uint8_t kind = read_u8(&streams[KINDS]);
	uint64_t count = 0, value = 0;

	type->kind = kind & KIND_MASK;
	if (kind & HAS_NAME)
		type->name = read_reference(&streams[NAMES], &highest->name);
	if (kind & HAS_TYPE)
		type->type = read_reference(&streams[TYPES], &highest->type);
	if (kind & HAS_NUMBERS && type->kind != BTF_FUNC_PROTO) {
		type->flags = read_u8(&streams[NUMBERS]);
		type->size = (uint32_t)read_varint(&streams[NUMBERS]);
	}
	if (kind & HAS_NUMBERS)
		count = read_varint(&streams[NUMBERS]);
	if (count > reader_left(&streams[MEMBER_NAMES]))
		reader_fail(&streams[MEMBER_NAMES]);
	else if (count)
		type->members.items =
			arena_array(arena, struct btf_member, type->members.count = count);
	vec_for_each(member, &type->members) {
		member->name = read_reference(&streams[MEMBER_NAMES], &highest->name);
		if (type->kind != BTF_ENUM)
			member->type = read_reference(&streams[MEMBER_TYPES], &highest->type);
		if (type->kind != BTF_FUNC_PROTO)
			member->value = value += (uint64_t)read_zigzag(&streams[VALUES]);
		if (type->kind != BTF_FUNC_PROTO && type->kind != BTF_ENUM)
			member->bit_size = (uint32_t)read_varint(&streams[VALUES]);
	}
}

void btf_types_pack(const btf_type_vec *types, struct chunk_writer *writer, chunk_vec *chunks)
{
	for (size_t first = 0; first < types->count; first += TYPES_PER_PAGE) {
		struct highest highest = { 0 };

		for (size_t i = first; i < MIN(types->count, first + TYPES_PER_PAGE); i++)
			pack_type(&types->items[i], writer->streams, &highest);
		vec_push(chunks, chunk_writer_finish(writer, STREAM_COUNT, CHUNK_BTF_TYPES, first));
	}
}

void *btf_types_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct btf_type_page *page = arena_new(arena, struct btf_type_page);
	struct reader streams[STREAM_COUNT];
	struct highest highest = { 0 };

	open_streams(in, streams, STREAM_COUNT);
	page->first = key;
	page->types.count = MIN(reader_left(&streams[KINDS]), TYPES_PER_PAGE);
	page->types.items = arena_array(arena, struct btf_type, page->types.count);
	vec_for_each(type, &page->types)
		unpack_type(type, streams, &highest, arena);
	close_streams(in, streams, STREAM_COUNT);
	return page;
}

void btf_strings_pack(struct bytes strings, struct chunk_writer *writer, chunk_vec *chunks)
{
	for (size_t first = 0, end; first < strings.size; first = end) {
		end = MIN(strings.size, first + STRING_PAGE_SIZE) - 1;
		end += strlen((const char *)strings.data + end) + 1;
		writer->plain.size = 0;
		buffer_append(&writer->plain, strings.data + first, end - first);
		vec_push(chunks, chunk_writer_finish_plain(writer, CHUNK_BTF_STRINGS, first));
	}
}

void *btf_strings_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct btf_string_page *page = arena_new(arena, struct btf_string_page);

	*page = (struct btf_string_page){ key, read_bytes(in, reader_left(in)) };
	if (!page->bytes.size || page->bytes.data[page->bytes.size - 1])
		reader_fail(in);
	return page;
}

void syscalls_pack(const syscall_metadata_vec *syscalls, struct chunk_writer *writer,
                   chunk_vec *chunks)
{
	struct buffer *out = &writer->plain;

	out->size = 0;
	vec_for_each(call, syscalls) {
		buffer_put_string(out, call->name);
		buffer_put_varint(out, call->count);
		for (size_t i = 0; i < call->count; i++) {
			buffer_put_string(out, call->types[i]);
			buffer_put_string(out, call->names[i]);
		}
	}
	if (syscalls->count)
		vec_push(chunks, chunk_writer_finish_plain(writer, CHUNK_BTF_SYSCALLS, 0));
}

void *syscalls_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	syscall_metadata_vec *syscalls = arena_new(arena, syscall_metadata_vec);

	(void)key;
	while (reader_left(in)) {
		struct syscall_metadata call = { .name = read_string(in) };

		call.count = read_varint(in);
		if (call.count > MAX_SYSCALL_PARAMETERS) {
			reader_fail(in);
			break;
		}
		for (size_t i = 0; i < call.count; i++) {
			call.types[i] = read_string(in);
			call.names[i] = read_string(in);
		}
		vec_push_in(arena, syscalls, call);
	}
	return syscalls;
}
