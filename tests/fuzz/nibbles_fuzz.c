/* Any stored bytes spell a text that is stored again unchanged, and is a body or is refused. */
#include "cache/nibbles.h"
#include "facts/body_pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(buffer_free) struct buffer text = { 0 };
	CLEANUP(buffer_free) struct buffer again = { 0 };
	CLEANUP(buffer_free) struct buffer nibbles = { 0 };
	struct body_row row = { .instances = nibbles_to_json((struct bytes){ data, size }, &text) };

	if (!nibbles_from_json(row.instances, &nibbles))
		abort();
	if (body_unpack(0, &row, &arena) &&
	    strcmp(nibbles_to_json(buffer_bytes(&nibbles), &again), row.instances) != 0)
		abort();
	return 0;
}
