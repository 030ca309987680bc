/* Joins the globals of neighbouring units into one chunk, as they mostly declare the same ones. */
#pragma once

#include "facts/streams.h"
#include "index/dwarf/unit_facts.h"

/* Appends the chunks of CHUNK_GLOBALS to a heap vector. */
void join_globals(const struct unit_facts *units, size_t unit_count, struct chunk_writer *writer,
                  chunk_vec *chunks);
