#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed)
{
	return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t hash_string(const char *string)
{
	return XXH3_64bits(string, strlen(string));
}

uint64_t hash_next_string(const char *string, uint64_t hash)
{
	return hash_bytes(string, strlen(string), hash);
}
