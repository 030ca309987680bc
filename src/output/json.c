#include "output/json.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/str.h"

/* With this allocator no jansson call fails; with a seed, none opens /dev/urandom. */
__attribute__((constructor)) static void set_up_jansson(void)
{
	json_set_alloc_funcs(xmalloc, free);
	json_object_seed(1);
}

json_t *json_safe_bytes(struct bytes text)
{
	json_t *value = json_stringn((const char *)text.data, text.size);

	if (value)
		return value;

	CLEANUP(buffer_free) struct buffer ascii = { 0 };
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] < 0x80)
			buffer_put_u8(&ascii, text.data[i]);
		else
			buffer_printf(&ascii, "\\x%02x", text.data[i]);
	}
	return json_stringn((const char *)ascii.data, ascii.size);
}

json_t *json_safe_string(const char *text)
{
	return text ? json_safe_bytes(bytes_of_string(text)) : json_null();
}

json_t *json_string_array(const string_vec *texts)
{
	json_t *array = json_array();

	vec_for_each(text, texts)
		json_array_append_new(array, json_safe_string(*text));
	return array;
}

json_t *json_hex(uint64_t value)
{
	return json_sprintf("0x%" PRIx64, value);
}

json_t *json_identity(const struct identity *identity)
{
	return json_pack(
		"{s:o, s:s, s:o, s:o, s:o, s:b}", "build_id", json_safe_string(identity->build_id),
		"kind", identity->kind == IMAGE_KERNEL ? "kernel" : "module", "name",
		json_safe_string(identity->name), "release", json_safe_string(identity->release),
		"arch", json_safe_string(identity->arch), "has_dwarf",
		identity->ranks[PART_DWARF] != 0);
}

json_t *json_module(const struct image *image)
{
	return json_safe_string(is_module(image) ? image->identity.name : NULL);
}

json_t *json_kernel(struct target *target)
{
	const struct image *kernel = target_kernel(target);

	return json_pack("{s:o, s:o, s:o}", "release", json_safe_string(target_release(target)),
	                 "build_id", json_safe_string(kernel ? kernel->identity.build_id : NULL),
	                 "arch", json_safe_string(target_arch(target)->name));
}

static int append_to_buffer(const char *text, size_t size, void *out)
{
	buffer_append(out, text, size);
	return 0;
}

static void append_value(struct buffer *out, json_t *value, size_t flags)
{
	json_dump_callback(value, append_to_buffer, out,
	                   flags | JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
	json_decref(value);
}

void json_append(struct buffer *out, json_t *document)
{
	append_value(out, document, JSON_INDENT(2));
	buffer_put_u8(out, '\n');
}

void json_append_inline(struct buffer *out, json_t *value)
{
	append_value(out, value, JSON_COMPACT);
}

static void start_line(struct json_stream *stream)
{
	buffer_printf(stream->out, "\n%*s", (int)(2 * stream->depth), "");
}

static void start_item(struct json_stream *stream, const char *key)
{
	if (stream->has_items)
		buffer_put_u8(stream->out, ',');
	if (stream->depth)
		start_line(stream);
	if (key)
		buffer_printf(stream->out, "\"%s\": ", key);
	stream->has_items = true;
}

static void open_level(struct json_stream *stream, const char *key, bool is_array)
{
	start_item(stream, key);
	buffer_put_u8(stream->out, is_array ? '[' : '{');
	stream->depth++;
	stream->arrays = stream->arrays << 1 | is_array;
	stream->has_items = false;
}

void json_open_object(struct json_stream *stream, const char *key, json_t *members)
{
	const char *name;
	json_t *value;

	open_level(stream, key, false);
	json_object_foreach(members, name, value)
		json_put(stream, name, json_incref(value));
	json_decref(members);
}

void json_open_array(struct json_stream *stream, const char *key)
{
	open_level(stream, key, true);
}

void json_put(struct json_stream *stream, const char *key, json_t *value)
{
	start_item(stream, key);
	append_value(stream->out, value, 0);
}

void json_close(struct json_stream *stream)
{
	stream->depth--;
	if (stream->has_items)
		start_line(stream);
	buffer_put_u8(stream->out, stream->arrays & 1 ? ']' : '}');
	stream->arrays >>= 1;
	stream->has_items = stream->depth > 0;
	if (!stream->depth)
		buffer_put_u8(stream->out, '\n');
}
