/* Kernels whose chunks resemble each other's, as those of point releases do. */
#pragma once

#include "facts/image.h"
#include "facts/streams.h"
#include "random.h"

/* A kind that has no unpacker, so that any bytes are sound. */
#define OPAQUE_KIND ((enum chunk_kind)CHUNK_KIND(200, PART_SYMBOLS, 0))

static inline const char *random_contents(struct arena *arena, unsigned size)
{
	return random_text(arena, "abcdefghijklmnopqrstuvwxyz", size, size);
}

/* A copy in which a few short runs are replaced by others of another length. */
static inline const char *edited(struct arena *arena, const char *text)
{
	for (int edit = 0; edit < 5; edit++) {
		int at = (int)random_below(strlen(text) - 50);

		text = arena_printf(arena, "%.*s%s%s", at, text, random_text(arena, "XYZ", 0, 50),
		                    text + at + random_below(50));
	}
	return text;
}

/* Its chunks hold `contents`, cut at random places; a chunk's key is its offset. */
static inline struct image_facts *kernel_holding(struct arena *arena, const char *build_id,
                                                 const char *contents)
{
	CLEANUP(chunk_writer_free) struct chunk_writer writer = { .arena = arena };
	struct image_facts *facts = arena_new(arena, struct image_facts);

	facts->identity = (struct identity){ .build_id = build_id,
		                             .arch = "x86_64",
		                             .release = build_id,
		                             .name = "vmlinux",
		                             .ranks[PART_SYMBOLS] = 1 };
	for (size_t at = 0, size; contents[at]; at += size) {
		size = strnlen(contents + at, 3500 + random_below(1000));
		buffer_append(&writer.plain, contents + at, size);
		vec_push_in(arena, &facts->chunks,
		            chunk_writer_finish_plain(&writer, OPAQUE_KIND, at));
	}
	return facts;
}
