/* The output of `id`. */
#pragma once

#include "base/buffer.h"
#include "facts/image.h"

struct identified_file {
	const char *path;
	struct identity identity; /* the text output reads only its build-id */
};
typedef VEC(struct identified_file) identified_file_vec;

void print_build_ids(struct buffer *out, const identified_file_vec *files, bool with_paths);
void print_build_ids_json(struct buffer *out, const identified_file_vec *files);
