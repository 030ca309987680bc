/* The labels of C functions. */
#pragma once

#include "facts/place.h"
#include "facts/streams.h"

/* A label in one copy of a function. */
struct label {
	uint32_t body;
	uint32_t instance;
	const char *name;
	uint32_t line;
	place_t place; /* NOWHERE if the compiler gives it no address in this copy */
};
/* CHUNK_LABELS, by body id. All labels of one body are in one chunk. */
typedef VEC(struct label) label_vec;

/* Appends the chunks to a heap vector. The labels are sorted by body. */
void labels_pack(const label_vec *labels, struct chunk_writer *writer, chunk_vec *chunks);
chunk_unpacker labels_unpack;
