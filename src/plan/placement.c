#include "plan/placement.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/str.h"
#include "plan/arguments.h"
#include "plan/event_name.h"
#include "query/symbolize.h"

struct placer {
	const struct plan *plan;
	const struct spec *spec;
	bool by_function; /* each function has its own event, so two may probe one place */
	struct map taken; /* the places that have a probe, to its site */
};

static struct probe_point point_at(const struct placer *placer, struct image *image, place_t place)
{
	return (struct probe_point){ { image, place },
		                     spec_probe_kind(placer->spec),
		                     placer->plan->options.time };
}

static bool is_same_probe(const struct placer *placer, const struct planned_site *a,
                          const struct planned_site *b)
{
	return a->place == b->place && a->site.at.image == b->site.at.image &&
	       (!placer->by_function || streq(site_name(&a->site), site_name(&b->site))) &&
	       (placer->spec->point != POINT_EVERY_LINE || a->site.line == b->site.line);
}

/* False if the place has a probe already: a second one would double each hit, or get EEXIST. */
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

static struct planned_site with_verdict(const struct placer *placer, const struct site *site)
{
	struct verdict verdict = kernel_verdict(placer->plan->kernel,
	                                        point_at(placer, site->at.image, site->at.place));
	place_t place = verdict.place ?: site->at.place;

	return (struct planned_site){ .site = *site,
		                      .kind = spec_probe_kind(placer->spec),
		                      .is_latency = placer->spec->point == POINT_LATENCY,
		                      .place = place,
		                      .is_past_endbr = place != site->at.place,
		                      .refusal = verdict.refusal };
}

static size_t count_readable(const struct placer *placer, struct planned_site site, place_t place)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(argument_pool_free) struct argument_pool pool = { &arena, .string_arena = &arena };

	site.place = place;
	/* An error in the arguments is reported once all sites are placed. */
	error_free(resolve_arguments(placer->plan, &placer->spec->arguments, &site, 1, &pool));
	return site.arguments.count - count_unavailable(&site);
}

/*
 * The nearest accepted instruction, unless a later one can read more arguments: the parameters of
 * an inlined function seldom have a location before its entry.
 */
static place_t best_neighbour(const struct placer *placer, const struct planned_site *site)
{
	struct probe_point point = site_point(placer->plan, site);
	place_t nearest = kernel_nearest_accepted(placer->plan->kernel, point);

	if (nearest == NOWHERE || nearest > site->place || !placer->spec->arguments.count)
		return nearest;

	place_t later = kernel_next_accepted(placer->plan->kernel, point);
	return later != NOWHERE && count_readable(placer, *site, later) >
	                                   count_readable(placer, *site, nearest)
	               ? later
	               : nearest;
}

/* Moves a refused probe to a neighbouring instruction. False if it stays. */
static bool move_if_refused(const struct placer *placer, struct planned_site *site)
{
	/*
	 * An offset names one exact instruction, a return probe must be on the entry, and a call's
	 * arguments are in place only at the call.
	 */
	if (site->refusal == ACCEPTED || site->site.callee || placer->spec->point == POINT_OFFSET ||
	    site->kind == PROBE_KRETPROBE)
		return false;

	place_t place = best_neighbour(placer, site);
	if (place == NOWHERE)
		return false;
	site->place =
		kernel_verdict(placer->plan->kernel, point_at(placer, site->site.at.image, place))
			.place;
	site->refusal = ACCEPTED;
	site->was_moved = true;
	site->is_past_endbr = false;
	return true;
}

static void set_symbol(struct planned_site *site)
{
	struct symbol_offset shown = symbol_offset_at(site->site.at.image, site->place);

	site->symbol = shown.symbol;
	site->offset = shown.offset;
	if (site->was_moved)
		site->moved_from = shown.offset + (uint32_t)(site->site.at.place - site->place);
}

/*
 * A definition gives an entry as +0, and leaves it to the kernel to skip an endbr64. A kernel that
 * finds the local entry only for SYM+0, or may find a wrong one, is given the exact offset.
 */
static bool name_site(const struct placer *placer, struct planned_site *site)
{
	struct kernel *kernel = placer->plan->kernel;
	struct image *image = site->site.at.image;
	struct probe_point point =
		point_at(placer, image, site->was_moved ? site->place : site->site.at.place);

	if (!kernel_name_code(kernel, image, point.at.place, &site->anchor))
		return false;
	if (!site->anchor.offset && !kernel_may_mistake_entry(point.at))
		return true;
	if (point.at.place != site->place)
		site->anchor.offset +=
			(int64_t)(site->place - kernel_verdict_by_offset(kernel, point).place);
	return site->anchor.offset ||
	       (!is_module(image) &&
	        kernel_name_from_text(kernel, image, site->place, &site->anchor));
}

static void set_anchor(const struct placer *placer, struct planned_site *site)
{
	enum refusal refusal = ACCEPTED;

	if (!name_site(placer, site)) {
		site->anchor = (struct anchor){ 0 };
		refusal = REFUSED_NO_ANCHOR;
	} else if (site->kind == PROBE_KRETPROBE && site->anchor.offset &&
	           !placer->plan->kernel->features.return_offset) {
		refusal = REFUSED_MISSING_FEATURE;
	}
	if (site->refusal == ACCEPTED)
		site->refusal = refusal;
}

void choose_printed_sites(const struct plan *plan, struct planned_spec *planned)
{
	planned->printed_count = 0;
	vec_for_each(site, &planned->sites) {
		site->is_printed =
			site->refusal == ACCEPTED || (plan->options.force && site->anchor.symbol &&
		                                      site->refusal != REFUSED_FILTER);
		planned->printed_count += site->is_printed;
	}
}

void place_sites(const struct plan *plan, const site_vec *sites, struct planned_spec *planned)
{
	struct placer placer = { plan, planned->spec,
		                 .by_function = spec_names_by_function(planned->spec) };

	planned->sites.items = arena_array(plan->site_arena, struct planned_site, sites->count);
	planned->sites.capacity = sites->count;
	/* Every site takes its own place before any is moved onto another's. */
	vec_for_each(site, sites) {
		struct planned_site *next = &planned->sites.items[planned->sites.count];

		*next = with_verdict(&placer, site);
		planned->sites.count += take_place(&placer, next);
	}
	vec_for_each(site, &planned->sites) {
		struct planned_site unmoved = *site;

		if (move_if_refused(&placer, site) && !take_place(&placer, site))
			*site = unmoved;
		set_symbol(site);
		set_anchor(&placer, site);
	}
	choose_printed_sites(plan, planned);
	map_free(&placer.taken);
}

bool entry_can_be_probed(struct kernel *kernel, const struct site *entry)
{
	static const struct spec bare_name = { .point = POINT_ENTRY };
	const struct plan plan = { .kernel = kernel, .options.time = AT_RUN_TIME };
	const struct placer placer = { .plan = &plan, .spec = &bare_name };
	struct planned_site site = with_verdict(&placer, entry);

	move_if_refused(&placer, &site);
	if (site.refusal == ACCEPTED)
		set_anchor(&placer, &site);
	return site.refusal == ACCEPTED;
}
