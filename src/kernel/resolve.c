/* kernel_resolve of kernel/naming.h, after validate_probe_symbol and _kprobe_addr. */
#include "base/str.h"
#include "kernel/naming.h"
#include "query/sections.h"
#include "query/symbolize.h"

/* is_core_symbol: a loaded module's kallsyms no longer has its init sections. */
static bool is_dropped_after_init(const struct symbol_hit *hit)
{
	return is_module(hit->image) && is_init_section(section_at(hit->image, hit->symbol.place));
}

/*
 * kallsyms_lookup_name: vmlinux by address, then the modules. A module is searched in the order of
 * its symbol table, which has the local symbols first.
 */
static bool is_found_before(const struct symbol_hit *hit, const struct symbol_hit *other)
{
	bool is_local = hit->symbol.binding == BINDING_LOCAL;

	if (hit->image != other->image)
		return !is_module(hit->image);
	if (is_module(hit->image) && is_local != (other->symbol.binding == BINDING_LOCAL))
		return is_local;
	return place_address(hit->image, hit->symbol.place) <
	       place_address(hit->image, other->symbol.place);
}

enum refusal kernel_resolve(struct kernel *kernel, struct anchor anchor, enum probe_time time,
                            struct image_place *at)
{
	const struct symbol_hit *found = NULL;
	struct image *only = NULL;
	size_t count = 0, count_in_vmlinux = 0;
	bool is_init = false;

	if (anchor.offset < 0 || anchor.offset > UINT32_MAX)
		return REFUSED_SYNTAX;
	if (anchor.module) {
		CLEANUP(error_free_p)
		struct error *error = target_find_image(kernel->target, anchor.module, &only);
		/* find_module needs the exact name, so neither "dm-mod" nor "vmlinux". */
		if (error || !is_module(only) || !streq(only->identity.name, anchor.module))
			return REFUSED_UNKNOWN_MODULE;
	}

	symbol_hit_vec hits = target_symbols(kernel->target, only, MATCH_EXACT, anchor.symbol);
	vec_for_each(hit, &hits) {
		if (!hit->symbol.in_kallsyms)
			continue;
		if ((time == AT_RUN_TIME || !only) && is_dropped_after_init(hit)) {
			is_init = true;
			continue;
		}
		count++;
		count_in_vmlinux += !is_module(hit->image);
		if (!found || is_found_before(hit, found))
			found = hit;
	}
	/* number_of_same_symbols */
	if (count_in_vmlinux && kernel->features.prefers_vmlinux_symbol)
		count = count_in_vmlinux;
	if (count > 1 && (only ? kernel->features.checks_unique_in_module
	                       : kernel->features.checks_unique_symbol))
		return REFUSED_AMBIGUOUS_SYMBOL;
	if (!found)
		return is_init ? REFUSED_INIT_CODE : REFUSED_UNKNOWN_SYMBOL;
	*at = (struct image_place){ found->image, place_plus(found->image, found->symbol.place,
		                                             (uint64_t)anchor.offset) };
	return at->place == NOWHERE ? REFUSED_NOT_TEXT : ACCEPTED;
}
