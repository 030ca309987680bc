/* target/target.h: which facts an image has. */
#include "target/target.h"

bool image_has(const struct image *image, enum fact fact)
{
	return identity_has(&image->identity, fact);
}

struct error *image_require(const struct image *image, enum fact fact)
{
	const struct identity *identity = &image->identity;
	const struct fact_source *source = fact_source(fact);
	bool is_debug_info = source->part == PART_DWARF || source->part == PART_TYPES;

	if (image_has(image, fact))
		return NULL;
	if (rank_suffices(source, identity->ranks[source->part]))
		return error_hint(
			error_new("%s was indexed by an older dbgidx, so its %s are unknown",
		                  identity->name, source->name),
			"add it again: the file with build-id %s", identity->build_id);
	if (is_debug_info)
		return error_hint(error_new("%s has no debug info, so its %s are unknown",
		                            identity->name, source->name),
		                  "add the debug file with build-id %s", identity->build_id);
	return error_hint(
		error_new("no cached file of %s has its %s", identity->name, source->name),
		"add the whole file with build-id %s", identity->build_id);
}
