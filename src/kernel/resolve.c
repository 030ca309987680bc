/* A probe's [MOD:]SYM+OFF to a place, as validate_probe_symbol and _kprobe_addr find it. */
#include "base/str.h"
#include "kernel/naming.h"

/* is_core_symbol: a loaded module's kallsyms no longer has its init sections. */
static bool is_dropped_after_init(const struct symbol_hit *hit)
{
	const struct section *section = section_of(image_sections(hit->image), hit->symbol.place);

	return is_module(hit->image) && section && starts_with(section->name, ".init");
}

static enum refusal add_offset(struct image *image, uint64_t offset, place_t *place)
{
	const section_vec *sections = image_sections(image);
	const struct section *start = section_of(sections, *place);

	if (!start)
		return REFUSED_NOT_TEXT;
	offset += place_offset(*place);
	if (offset < start->size) {
		*place = place_in(place_section(*place), (uint32_t)offset);
		return ACCEPTED;
	}
	/* What follows a module's section is up to the loader. */
	for (size_t i = 0; i < sections->count && !is_module(image); i++) {
		uint64_t inside = start->address + offset - sections->items[i].address;
		if (inside < sections->items[i].size) {
			*place = place_in((uint32_t)i + 1, (uint32_t)inside);
			return ACCEPTED;
		}
	}
	return REFUSED_NOT_TEXT;
}

enum refusal kernel_resolve(struct kernel *kernel, struct anchor anchor, enum probe_time time,
                            struct image **image, place_t *place)
{
	const struct symbol_hit *found = NULL;
	struct image *only = NULL;
	bool is_init = false;

	if (anchor.offset < 0 || anchor.offset > UINT32_MAX)
		return REFUSED_SYNTAX;
	if (anchor.module) {
		CLEANUP(error_free_p)
		struct error *error = target_find_image(kernel->target, anchor.module, &only);
		/* find_module takes the very name: neither "dm-mod" nor "vmlinux". */
		if (error || !is_module(only) || !streq(only->identity.name, anchor.module))
			return REFUSED_UNKNOWN_MODULE;
	}

	symbol_hit_vec hits = target_symbols(kernel->target, only, MATCH_EXACT, anchor.symbol);
	vec_for_each(hit, &hits) {
		if (!hit->symbol.in_kallsyms)
			continue;
		if ((time == AT_RUN_TIME || !only) && is_dropped_after_init(hit))
			is_init = true;
		else if (!found)
			found = hit;
		else if (only ? kernel->features.checks_unique_in_module
		              : kernel->features.checks_unique_symbol)
			return REFUSED_AMBIGUOUS_SYMBOL;
	}
	if (!found)
		return is_init ? REFUSED_INIT_CODE : REFUSED_UNKNOWN_SYMBOL;
	*image = found->image;
	*place = found->symbol.place;
	return add_offset(found->image, (uint64_t)anchor.offset, place);
}
