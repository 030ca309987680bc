/* target/target.h: which facts an image has. */
#include "facts/code.h"
#include "target/target.h"

bool image_has(const struct image *image, enum fact fact)
{
	const uint8_t *ranks = image->identity.ranks;

	if (fact == FACT_INSTRUCTIONS)
		return ranks[PART_CODE] >= CODE_FROM_BYTES;
	return ranks[fact == FACT_SYMBOLS ? PART_SYMBOLS : PART_DWARF];
}

struct error *image_require(const struct image *image, enum fact fact)
{
	if (image_has(image, fact))
		return NULL;
	return error_hint(error_new("%s has no debug info", image->identity.name),
	                  "add the debug file with build-id %s", image->identity.build_id);
}
