#include "plan/plan.h"

#include "base/map.h"
#include "base/str.h"
#include "plan/arguments.h"
#include "plan/events.h"
#include "plan/latency.h"
#include "plan/module_or_function.h"
#include "plan/not_functions.h"
#include "plan/path.h"
#include "plan/placement.h"
#include "plan/spec_sites.h"
#include "plan/summary.h"
#include "plan/surprises.h"
#include "query/btf_functions.h"

struct planner {
	struct plan *plan;
	struct arena *arena; /* the target's */
	struct suggester suggester;
	struct string_map originals; /* each spec's key, to the first planned_spec with it */
	struct map images;           /* those that have had their notes */
	struct argument_pool pool;
};

size_t count_unavailable(const struct planned_site *site)
{
	size_t count = 0;

	vec_for_each(argument, &site->arguments)
		count += argument->unavailable != NULL;
	return count;
}

void add_module_once(image_vec *modules, struct image *image, struct arena *arena)
{
	if (!image || !is_module(image))
		return;
	vec_for_each(known, modules)
		if (*known == image)
			return;
	vec_push_in(arena, modules, image);
}

bool spec_failed(const struct planned_spec *planned, bool strict)
{
	if (planned->status == SPEC_MISSING)
		return !planned->spec->is_optional;
	if (planned->is_too_large || (!planned->printed_count && !planned->spec->is_optional))
		return true;
	return strict && planned->status != SPEC_OK;
}

/* Takes the error. */
static void give_up(struct planner *planner, struct planned_spec *planned, enum spec_status status,
                    struct error *error)
{
	planned->status = status;
	planned->error = arena_strdup(planner->arena, error->message);
	planned->hint = arena_strdup(planner->arena, error->hint);
	planned->sites.count = 0;
	planned->notes.count = 0;
	planned->printed_count = 0;
	error_free(error);
}

void plan_add_note(struct plan *plan, const char *note)
{
	if (!note)
		return;
	vec_for_each(known, &plan->notes)
		if (streq(*known, note))
			return;
	vec_push_in(target_arena(plan->kernel->target), &plan->notes, note);
}

static void note_image(struct planner *planner, struct image *image)
{
	if (!map_add(&planner->images, (uintptr_t)image))
		return;
	if (!image_has(image, FACT_INLINED_COPIES))
		plan_add_note(planner->plan, missing_dwarf_note(image, planner->arena));
	plan_add_note(planner->plan, kernel_unchecked(planner->plan->kernel, image));
}

static void note_unknown_entries(struct planner *planner, const struct site *site)
{
	if (site->is_entry && site_is_inlined(site) &&
	    !image_has(site->at.image, FACT_DUPLICATED_ENTRIES))
		plan_add_note(
			planner->plan,
			"an older dbgidx indexed this kernel, so a probe may miss calls where "
			"gcc duplicated an inlined entry; add it again");
}

static struct error *add_sites(struct planner *planner, struct planned_spec *planned,
                               size_t *alternative)
{
	const struct plan_options *options = &planner->plan->options;
	struct kernel *kernel = planner->plan->kernel;
	struct site_options site_options = { .within = options->within,
		                             .no_inlines = options->no_inlines,
		                             .sources = options->sources,
		                             .alternative = alternative,
		                             .suggester = &planner->suggester };
	site_vec sites;

	TRY(spec_sites(kernel->target, planned->spec, &site_options, planner->arena, &sites,
	               &planned->notes));
	if (planned->spec->point == POINT_PATH)
		return plan_paths(planner->plan, &sites, planned, &planner->pool);
	place_sites(planner->plan, &sites, planned);
	return NULL;
}

static struct error *add_fields(struct planner *planner, struct planned_spec *planned)
{
	TRY(resolve_arguments(planner->plan, &planned->spec->arguments, planned->sites.items,
	                      planned->sites.count, &planner->pool));
	TRY(add_durations(planner->plan, planned));
	return resolve_filters(planner->plan, planned);
}

/* Takes the first function that exists from `*alternative` on, and sets that to its index. */
static void plan_alternative(struct planner *planner, struct planned_spec *planned,
                             size_t *alternative)
{
	size_t limit = planner->plan->options.max_sites;
	struct error *error = add_sites(planner, planned, alternative);
	const string_vec *functions = &planned->spec->functions;

	if (*alternative < functions->count)
		planned->function = functions->items[*alternative];
	if (!error && limit && planned->printed_count > limit) {
		error = error_new("%zu sites are more than --max-sites %zu", planned->printed_count,
		                  limit);
		planned->is_too_large = true;
		give_up(planner, planned, SPEC_REFUSED,
		        error_hint(error, "narrow it with @FILE, MOD:, --within or --no-inlines"));
		return;
	}
	vec_for_each(site, &planned->sites) {
		note_image(planner, site->site.at.image);
		note_unknown_entries(planner, &site->site);
	}
	if (!error && planned->spec->point != POINT_PATH)
		error = add_fields(planner, planned);
	if (error)
		give_up(planner, planned, SPEC_MISSING, error);
}

/* --force prints refused lines, but does not make them a reason to pass over an alternative. */
static bool gives_line(const struct planned_spec *planned)
{
	vec_for_each(site, &planned->sites)
		if (site->refusal == ACCEPTED)
			return true;
	return planned->is_too_large;
}

/* Of A|B, takes the first that gives a line. If none does, the first that exists tells why. */
static void plan_spec(struct planner *planner, struct planned_spec *planned)
{
	const struct spec *spec = planned->spec;
	size_t alternative = 0;

	plan_alternative(planner, planned, &alternative);
	while (!gives_line(planned) && ++alternative < spec->functions.count) {
		struct planned_spec next = { .spec = spec };

		plan_alternative(planner, &next, &alternative);
		if (!gives_line(&next))
			continue;
		if (planned->function)
			vec_push_in(planner->arena, &next.remarks,
			            arena_printf(planner->arena, "took %s, as %s gives no line",
			                         next.function, planned->function));
		*planned = next;
	}
	if (planned->status == SPEC_MISSING)
		planned->hint = not_a_function_hint(planner->plan->kernel, spec) ?: planned->hint;
}

/* The back end has the last word on each site. */
static void finish_spec(struct plan *plan, struct planned_spec *planned)
{
	struct arena *arena = target_arena(plan->kernel->target);

	if (!planned->error) {
		plan->options.backend->encode_sites(plan, planned);
		choose_printed_sites(plan, planned);
		note_surprises(plan, planned);
		summarize_spec(plan, planned);
	}
	vec_for_each(remark, &planned->remarks)
		vec_push_in(arena, &planned->notes, *remark);
}

static void copy_original(struct planner *planner, struct planned_spec *repeat)
{
	const struct spec *spec = repeat->spec;
	const struct planned_spec *original =
		string_map_get(&planner->originals, spec->key).pointer;

	*repeat = *original;
	repeat->spec = spec;
	repeat->is_repeat = true;
	if (!repeat->sites.count)
		return;
	repeat->sites.items = arena_copy(planner->arena, original->sites.items,
	                                 original->sites.count * sizeof(*original->sites.items));
	repeat->sites.capacity = repeat->sites.count;
	vec_for_each(site, &repeat->sites)
		site->is_printed = false;
}

struct plan *plan_probes(struct target *target, const spec_vec *specs,
                         const struct plan_options *options)
{
	struct arena *arena = target_arena(target);
	struct plan *plan = arena_new(arena, struct plan);
	struct planner planner = { .plan = plan, .arena = arena, .pool.arena = arena };

	plan->kernel = kernel_of(target);
	plan->options = *options;
	plan_add_note(plan, kernel_release_note(plan->kernel));
	vec_reserve_in(arena, &plan->specs, specs->count);
	vec_for_each(spec, specs) {
		struct planned_spec *planned =
			vec_push_in(arena, &plan->specs, { .spec = spec_as_meant(target, spec) });
		union map_value *original = string_map_slot(&planner.originals, spec->key);

		planned->is_repeat = original->pointer;
		if (!planned->is_repeat) {
			original->pointer = planned;
			plan_spec(&planner, planned);
		}
	}
	name_events(plan);
	vec_for_each(planned, &plan->specs) {
		if (planned->is_repeat)
			copy_original(&planner, planned);
		else
			finish_spec(plan, planned);
	}
	note_slot_limit(plan);
	string_map_free(&planner.originals);
	argument_pool_free(&planner.pool);
	map_free(&planner.images);
	return plan;
}
