#include "plan/placement.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/str.h"
#include "plan/event_name.h"
#include "target/symbols.h"

struct placer {
	struct kernel *kernel;
	const struct plan_options *options;
	struct planned_spec *planned;
	bool by_function; /* each function has its own events, and so its own places */
	struct map taken; /* the places that have a probe, to its site */
};

static struct probe_point point_at(const struct placer *placer, struct image *image, place_t place)
{
	return (struct probe_point){ .at.image = image,
		                     .at.place = place,
		                     .kind = spec_probe_kind(placer->planned->spec),
		                     .time = placer->options->time };
}

static bool is_same_probe(const struct placer *placer, const struct planned_site *a,
                          const struct planned_site *b)
{
	return a->place == b->place && a->site.at.image == b->site.at.image &&
	       (!placer->by_function || streq(site_name(&a->site), site_name(&b->site)));
}

/* False if the place has a probe already: a second would count each pass twice, or be EEXIST. */
static bool take_place(struct placer *placer, struct planned_site *site)
{
	uint64_t key = site->place + (uintptr_t)site->site.at.image * 0x9e3779b97f4a7c15;

	if (placer->by_function)
		key += hash_string(site_name(&site->site));
	for (;; key++) {
		union map_value *slot = map_slot(&placer->taken, key);
		if (!slot->pointer) {
			slot->pointer = site;
			return true;
		}
		if (is_same_probe(placer, slot->pointer, site))
			return false;
	}
}

static void judge(struct placer *placer, const struct site *site)
{
	struct planned_spec *planned = placer->planned;
	struct verdict verdict =
		kernel_verdict(placer->kernel, point_at(placer, site->at.image, site->at.place));
	struct planned_site *judged = &planned->sites.items[planned->sites.count];

	*judged = (struct planned_site){ .site = *site,
		                         .place = verdict.place ?: site->at.place,
		                         .refusal = verdict.refusal };
	judged->is_past_endbr = judged->place != site->at.place;
	if (take_place(placer, judged))
		planned->sites.count++;
}

static size_t count_readable(const struct placer *placer, const struct site *site, place_t place)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct argument_site probe = { .site = site, .place = place };
	size_t count = 0;

	/* A mistake in the arguments is reported once all sites are placed. */
	error_free(arguments_resolve(placer->kernel, &placer->planned->spec->arguments, false,
	                             &probe, 1, &arena));
	vec_for_each(argument, &probe.arguments)
		count += argument->fetch != NULL;
	return count;
}

/* Before an inlined function's entry, its parameters are seldom known. */
static place_t best_rescue(const struct placer *placer, const struct site *site,
                           struct probe_point point)
{
	place_t nearest = kernel_nearest_accepted(placer->kernel, point);

	if (nearest == NOWHERE || nearest > point.at.place ||
	    !placer->planned->spec->arguments.count)
		return nearest;

	place_t later = kernel_next_accepted(placer->kernel, point);
	return later != NOWHERE && count_readable(placer, site, later) >
	                                   count_readable(placer, site, nearest)
	               ? later
	               : nearest;
}

static void rescue(struct placer *placer, struct planned_site *site)
{
	struct probe_point point = point_at(placer, site->site.at.image, site->place);
	struct planned_site moved = *site;

	point.at.place = best_rescue(placer, &site->site, point);
	if (point.at.place == NOWHERE)
		return;
	moved.place = kernel_verdict(placer->kernel, point).place;
	moved.refusal = ACCEPTED;
	moved.was_moved = true;
	moved.is_past_endbr = false;

	struct planned_site refused = *site;
	*site = moved;
	if (!take_place(placer, site))
		*site = refused;
}

static void locate(struct planned_site *site)
{
	struct symbol_group group = image_kallsyms_at(site->site.at.image, site->place);

	if (!group.count)
		group = image_symbols_at(site->site.at.image, site->place);

	place_t start =
		group.count ? group.symbols[0].place : place_in(place_section(site->place), 0);
	site->symbol = group.count ? group.symbols[0].name : "?";
	site->offset = (uint32_t)(site->place - start);
	if (site->was_moved)
		site->moved_from = (uint32_t)(site->site.at.place - start);
}

/* The line says +0 for an entry, and leaves the step past an endbr64 to the kernel. */
static void anchor(struct placer *placer, struct planned_site *site)
{
	place_t place = site->was_moved ? site->place : site->site.at.place;
	enum refusal refusal = ACCEPTED;

	if (!kernel_name_code(placer->kernel, site->site.at.image, place, &site->anchor)) {
		site->anchor = (struct anchor){ 0 };
		refusal = REFUSED_NO_ANCHOR;
	} else if (placer->planned->spec->point == POINT_RETURN && site->anchor.offset &&
	           !placer->kernel->features.return_offset) {
		refusal = REFUSED_MISSING_FEATURE;
	}
	if (site->refusal == ACCEPTED)
		site->refusal = refusal;
}

void place_sites(struct kernel *kernel, const site_vec *sites, const struct plan_options *options,
                 struct planned_spec *planned)
{
	struct placer placer = {
		kernel, options, planned, spec_names_by_function(planned->spec), { 0 }
	};
	/* An offset names one very instruction, and a return probe has only the entry. */
	bool may_move =
		planned->spec->point != POINT_OFFSET && planned->spec->point != POINT_RETURN;

	planned->sites.items =
		arena_array(target_arena(kernel->target), struct planned_site, sites->count);
	planned->sites.capacity = sites->count;
	vec_for_each(site, sites)
		judge(&placer, site);
	vec_for_each(site, &planned->sites) {
		if (site->refusal != ACCEPTED && may_move)
			rescue(&placer, site);
		locate(site);
		anchor(&placer, site);
		site->is_printed =
			site->refusal == ACCEPTED || (options->force && site->anchor.symbol);
		planned->printed_count += site->is_printed;
	}
	map_free(&placer.taken);
}
