/*
 * JSON for every command. Build values with jansson (json_pack's "o" takes json_safe_string's
 * result), and print them here. The output is ASCII, and keys keep the order they were set in.
 */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "target/target.h"

/* Any bytes as a string, with \xNN for those above 127 if they are not UTF-8. */
json_t *json_safe_bytes(struct bytes text);
/* NULL gives null. */
json_t *json_safe_string(const char *text);
json_t *json_string_array(const string_vec *texts);
/* Sets a member whose key is ASCII, and takes the value. */
static inline void json_set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value);
}

/* "0x1a": for addresses, which a JSON number cannot hold exactly. */
json_t *json_hex(uint64_t value);
/* {"build_id", "kind", "name", "release", "arch", "has_dwarf"}, for the caller to add to. */
json_t *json_identity(const struct identity *identity);
/* A module's name; null for the kernel. */
json_t *json_module(const struct image *image);
/* {"release", "build_id", "arch"}, for the caller to add to. The id is null without a vmlinux. */
json_t *json_kernel(struct target *target);

/* Appends a whole document and a newline, and frees the document. */
void json_append(struct buffer *out, json_t *document);

/* Appends one value without any newline, and frees it. */
void json_append_inline(struct buffer *out, json_t *value);

/*
 * Writes a document one element at a time. jansson can print only a finished tree, and the tree of
 * a whole kernel's sites would take gigabytes. This writes just the enclosing brackets and keys;
 * every value and all escaping are jansson's.
 *
 * Start with { .out = &buffer }. `key` is a plain word inside an object, and NULL in an array or at
 * the top. Each call frees the value that it is given.
 *
 *	json_open_object(&stream, NULL, NULL);
 *	json_open_array(&stream, "symbols");
 *	json_put(&stream, NULL, json_pack("{s:o}", "name", json_safe_string(name)));
 *	json_close(&stream);
 *	json_close(&stream);
 */
struct json_stream {
	struct buffer *out;
	unsigned depth;
	uint64_t arrays; /* a bit for each open level, the innermost lowest: it is an array */
	bool has_items;  /* the innermost level */
};

/* `members`, an object or NULL, gives the first members. */
void json_open_object(struct json_stream *stream, const char *key, json_t *members);
void json_open_array(struct json_stream *stream, const char *key);
/* One member or element, on one line. */
void json_put(struct json_stream *stream, const char *key, json_t *value);
/* Closing the outermost level ends the document's last line. */
void json_close(struct json_stream *stream);
