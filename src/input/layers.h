/* Stream layers that decompress and that read archives. Nothing is written to disk. */
#pragma once

#include "input/stream.h"

/* Stacks layers on `*top` until what it gives is neither compressed nor wrapped. */
MUST_CHECK struct error *unwrap(struct stream **top, unsigned threads, enum content *content);

/* Stacks a layer that reads the members of a tar, cpio or .deb archive, one after another. */
MUST_CHECK struct error *open_archive(struct stream **top);

struct archive_member {
	const char *name; /* NULL after the last; holds until the next call */
	uint64_t size;
	bool is_part_of_deb; /* control.tar or data.tar, which users do not think of as files */
};

/* Moves such a layer on to its next regular file. */
MUST_CHECK struct error *next_archive_member(struct stream *stream, struct archive_member *member);
