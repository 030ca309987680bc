/* target/target.h: which facts an image has. */
#include "base/banner.h"
#include "base/str.h"
#include "target/target_state.h"

bool image_has(const struct image *image, enum fact fact)
{
	return identity_has(&image->identity, fact);
}

static const char *kernel_banner(const struct image *image)
{
	const struct image *kernel = target_kernel(image->target);

	return kernel ? kernel->identity.banner ?: "" : "";
}

bool image_is_from_clang(const struct image *image)
{
	return image->target->is_from_clang;
}

const char *image_debug_package(const struct image *image)
{
	return debug_package_name(target_arena(image->target), kernel_banner(image),
	                          image->identity.release);
}

struct error *error_hint_debug_package(struct error *error, const struct image *image)
{
	return error_hint(error, "add the debug file with build-id %s; a distribution has it in %s",
	                  image->identity.build_id, image_debug_package(image));
}

bool target_selects(struct target *target, const struct image *image)
{
	image_vec selection = target_selection(target);

	vec_for_each(chosen, &selection)
		if (*chosen == image)
			return true;
	return !selection.count;
}

static bool lacks_dwarf(const struct image *image)
{
	return image && image_has(image, FACT_SYMBOLS) && !image_has(image, FACT_INLINED_COPIES);
}

struct image *target_image_without_dwarf(struct target *target, struct image *only)
{
	image_vec selection = target_selection(target);

	if (only || !selection.count)
		only = only ?: target_kernel(target);
	for (size_t i = 0; !only && i < selection.count; i++)
		if (lacks_dwarf(selection.items[i]))
			return selection.items[i];
	return lacks_dwarf(only) ? only : NULL;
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
		return error_hint_debug_package(
			error_new("%s has no debug info, so its %s are unknown", identity->name,
		                  source->name),
			image);
	return error_hint(
		error_new("no cached file of %s has its %s", identity->name, source->name),
		"add the whole file with build-id %s", identity->build_id);
}
