/* XXH3. Its values are stored in caches and appear in event names, so it cannot change. */
#pragma once

#include "base/macros.h"

/* DWARF 5 may record the MD5 of each source file. */
enum {
	MD5_SIZE = 16
};

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);
uint64_t hash_string(const char *string);
/* Continues the hash of a list. Start from 0 or from a hash: seeds that are alike can collide. */
uint64_t hash_next_string(const char *string, uint64_t hash);
