#include "kernel/symbol_rules.h"

#include "base/map.h"
#include "base/str.h"
#include "kernel/memo.h"
#include "query/sections.h"
#include "target/code.h"
#include "target/symbols.h"

/* What a symbol with a suffix (foo.cold, foo.isra.0) inherits from `foo`. */
struct inheritance {
	bool is_blacklisted;
	bool is_traceable;
};

/* __within_kprobe_blacklist */
bool is_blacklisted(struct image *image, place_t place)
{
	const range_vec *blacklist = &image_code_ranges(image)->blacklist;
	size_t count = vec_upper_bound(blacklist, start, place);

	return count && range_holds(blacklist->items[count - 1], place);
}

/* __within_notrace_func. If the code is not cached, it is assumed to be traceable. */
static bool is_traceable(struct image *image, struct symbol_group symbol)
{
	if (!symbol.count || !image_has_instructions(image))
		return true;
	return image_has_ftrace_site(image, (struct range){ symbol.symbols->place, symbol.end });
}

/* is_cfi_preamble_symbol */
static bool is_cfi_preamble(const char *name)
{
	return starts_with(name, "__cfi_") || starts_with(name, "__pfx_");
}

/*
 * kprobe_lookup_name finds the first `foo` in vmlinux, else the one in whichever module it searches
 * first. That depends on what is loaded, so every module's `foo` must be acceptable, and one must
 * exist in vmlinux or in the image itself.
 */
static struct inheritance inherit(struct kernel *kernel, struct image *image, const char *name)
{
	const char *base = arena_strndup(target_arena(kernel->target), name, strcspn(name, "."));
	symbol_hit_vec hits =
		target_symbols(kernel->target, is_module(image) ? NULL : image, MATCH_EXACT, base);
	struct inheritance inherited = { .is_traceable = true };
	const struct image *previous = NULL;
	bool is_always_found = false;

	vec_for_each(hit, &hits) {
		place_t place = hit->symbol.place;

		if (!hit->symbol.in_kallsyms || hit->image == previous)
			continue;
		previous = hit->image;
		inherited.is_blacklisted |= is_blacklisted(hit->image, place);
		inherited.is_traceable &=
			is_traceable(hit->image, image_kallsyms_at(hit->image, place));
		is_always_found |= hit->image == image || !is_module(hit->image);
		if (!is_module(hit->image))
			break;
	}
	inherited.is_traceable &= is_always_found;
	return inherited;
}

/* within_kprobe_blacklist and within_notrace_func */
static enum refusal check_symbol(struct kernel *kernel, struct image *image,
                                 struct symbol_group symbol)
{
	const char *name = symbol.symbols->name;
	struct inheritance inherited = { 0 };

	if (is_cfi_preamble(name))
		return REFUSED_CFI;
	if (strchr(name, '.'))
		inherited = inherit(kernel, image, name);
	if (inherited.is_blacklisted)
		return REFUSED_BLACKLISTED;
	if (!inherited.is_traceable && !is_traceable(image, symbol) &&
	    kernel_refuses_untraceable(kernel, image))
		return REFUSED_UNTRACEABLE;
	return ACCEPTED;
}

/*
 * can_optimize decodes a symbol to its end. kallsyms extends a module's last symbol to the end of
 * its page, and the zeros there decode as two-byte instructions. If the code ends on an odd
 * address, the last of those crosses into the unmapped page.
 */
bool overruns_module_text(struct kernel *kernel, struct image *image, struct symbol_group symbol)
{
	const section_vec *sections = image_sections(image);
	uint32_t own = place_section(symbol.symbols->place);
	bool may_start_odd = false;
	uint64_t size = 0;

	if (!is_module(image) || !is_core_text(&sections->items[own - 1]) ||
	    place_offset(symbol.end) < sections->items[own - 1].size)
		return false;
	for (uint32_t number = 1; number <= sections->count; number++) {
		const struct section *section = &sections->items[number - 1];

		if (!is_core_text(section))
			continue;
		if (number > own &&
		    image_kallsyms_at(image, place_in(number, (uint32_t)section->size - 1)).count)
			return false;
		if (number < own)
			may_start_odd |= section->size & 1;
		else
			size += section->size;
	}
	return (may_start_odd || size & 1) && kernel_isolates_module_text(kernel, image);
}

enum refusal symbol_refusal(struct kernel *kernel, struct image *image, struct symbol_group symbol)
{
	/* Only what a suffixed symbol inherits costs more to find than to remember. */
	if (!strchr(symbol.symbols->name, '.'))
		return check_symbol(kernel, image, symbol);

	struct map *known = kernel_memo(kernel, image, MEMO_VERDICTS);
	uint64_t remembered = map_get(known, symbol.symbols->place).number;

	if (remembered)
		return (enum refusal)(remembered - 1);

	enum refusal refusal = check_symbol(kernel, image, symbol);
	map_slot(known, symbol.symbols->place)->number = (uint64_t)refusal + 1;
	return refusal;
}
