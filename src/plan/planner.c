/* plan_probes and visit_probes: takes each spec through the steps in this folder's other files. */
#include "base/map.h"
#include "base/str.h"
#include "plan/arguments.h"
#include "plan/event_name.h"
#include "plan/events.h"
#include "plan/latency.h"
#include "plan/module_or_function.h"
#include "plan/not_functions.h"
#include "plan/parts.h"
#include "plan/path.h"
#include "plan/placement.h"
#include "plan/slot_limit.h"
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
	struct namer *namer;
	struct map slot_places;
	spec_visitor *visit; /* or NULL */
	void *context;
	struct arena visited; /* for sites that are freed after their visit */
	struct map in_parts;  /* from the planned_spec of such a glob to its site_part_vec */
};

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

static struct error *find_sites(struct planner *planner, struct planned_spec *planned,
                                struct site_options options, site_vec *sites)
{
	const struct plan *plan = planner->plan;
	string_vec notes = { 0 };

	options.within = plan->options.within;
	options.no_inlines = plan->options.no_inlines;
	options.sources = plan->options.sources;
	options.suggester = &planner->suggester;
	TRY(spec_sites(plan->kernel->target, planned->spec, &options, plan->site_arena, sites,
	               &notes));
	vec_for_each(text, &notes)
		vec_push_in(planner->arena, &planned->notes, arena_strdup(planner->arena, *text));
	return NULL;
}

static struct error *add_sites(struct planner *planner, struct planned_spec *planned,
                               size_t *alternative)
{
	site_vec sites;

	TRY(find_sites(planner, planned, (struct site_options){ .alternative = alternative },
	               &sites));
	if (planned->spec->point == POINT_PATH)
		return plan_paths(planner->plan, &sites, planned, &planner->pool);
	place_sites(planner->plan, &sites, planned);
	return NULL;
}

static void note_sites(struct planner *planner, const struct planned_spec *planned)
{
	vec_for_each(site, &planned->sites) {
		note_image(planner, site->site.at.image);
		note_unknown_entries(planner, &site->site);
	}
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
	note_sites(planner, planned);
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
static void encode_sites(struct planner *planner, struct planned_spec *planned,
                         struct site_totals *totals)
{
	struct plan *plan = planner->plan;

	name_events(planner->namer, planned);
	if (planned->error)
		return;
	plan->options.backend->encode_sites(plan, planned);
	choose_printed_sites(plan, planned);
	count_sites(plan, planned, totals);
	add_slot_places(plan, planned, &planner->slot_places);
}

static void keep_sites_in(struct planner *planner, struct arena *arena)
{
	planner->plan->site_arena = planner->pool.arena = arena;
}

static void visit_sites(struct planner *planner, const struct planned_spec *planned)
{
	planner->visit(planned, (size_t)(planned - planner->plan->specs.items), planner->context);
}

static void drop_sites(struct planner *planner, struct planned_spec *planned)
{
	planned->sites = (planned_site_vec){ 0 };
	arena_free(&planner->visited);
}

/*
 * A glob can have a million sites. If nothing about one depends on the others but the name of its
 * event, they are planned a part at a time, twice: for the names, and then for the lines.
 */
static bool can_go_in_parts(const struct spec *spec)
{
	vec_for_each(argument, &spec->arguments)
		if (!argument_expands(*argument))
			return false;
	return spec_names_by_function(spec) && spec->point == POINT_ENTRY &&
	       spec->functions.count == 1 && !spec->filter && !spec->actions.count;
}

/* Parts make the target forget facts, which the sites of a spec that waits whole would point at. */
static bool globs_go_in_parts(const struct planner *planner)
{
	vec_for_each(planned, &planner->plan->specs)
		if (spec_names_by_site(planned->spec) && !can_go_in_parts(planned->spec))
			return false;
	return planner->visit && !planner->plan->options.max_sites;
}

/* Gives the number of sites. */
static size_t find_parts(struct planner *planner, struct planned_spec *planned)
{
	site_vec sites;

	keep_sites_in(planner, &planner->visited);

	struct error *error = find_sites(planner, planned,
	                                 (struct site_options){ .may_forget_code = true }, &sites);
	site_part_vec parts =
		error ? (site_part_vec){ 0 } : split_into_parts(sites, planner->arena);

	map_slot(&planner->in_parts, (uintptr_t)planned)->pointer =
		arena_copy(planner->arena, &parts, sizeof(parts));
	drop_sites(planner, planned);
	if (error)
		give_up(planner, planned, SPEC_MISSING, error);
	return sites.count;
}

static struct error *plan_part(struct planner *planner, struct planned_spec *planned,
                               const struct site_part *part)
{
	site_vec sites = sites_of_part(part, planner->plan->site_arena);

	place_sites(planner->plan, &sites, planned);
	return add_fields(planner, planned);
}

static void drop_part(struct planner *planner, struct planned_spec *planned)
{
	drop_sites(planner, planned);
	target_forget_code(planner->plan->kernel->target);
	target_forget_bodies(planner->plan->kernel->target);
}

/* With `keeps_sites`, the glob has no more than one part, and is then planned as any spec is. */
static void name_parts(struct planner *planner, struct planned_spec *planned, bool keeps_sites)
{
	site_part_vec *parts = map_get(&planner->in_parts, (uintptr_t)planned).pointer;
	struct error *error = NULL;

	for (size_t i = 0; i < parts->count && !error; i++) {
		error = plan_part(planner, planned, &parts->items[i]);
		note_sites(planner, planned);
		if (!error)
			namer_add_sites(planner->namer, planned);
		if (!keeps_sites)
			drop_part(planner, planned);
	}
	if (error)
		give_up(planner, planned, SPEC_MISSING, error);
	if (error || keeps_sites)
		parts->count = 0;
}

static bool is_named_first(const struct planned_spec *planned)
{
	return !planned->is_repeat && spec_names_by_site(planned->spec);
}

static void name_in_parts(struct planner *planner)
{
	size_t total = 0;

	vec_for_each(planned, &planner->plan->specs)
		if (is_named_first(planned))
			total += find_parts(planner, planned);

	bool keeps_sites = total <= PART_SITES;
	keep_sites_in(planner, keeps_sites ? planner->arena : &planner->visited);
	vec_for_each(planned, &planner->plan->specs)
		if (is_named_first(planned))
			name_parts(planner, planned, keeps_sites);
}

static void visit_parts(struct planner *planner, struct planned_spec *planned,
                        const site_part_vec *parts, struct site_totals *totals)
{
	vec_for_each(part, parts) {
		/* name_parts has met any error. */
		error_free(plan_part(planner, planned, part));
		encode_sites(planner, planned, totals);
		checker_forget_places(&planner->plan->checker);
		visit_sites(planner, planned);
		drop_part(planner, planned);
	}
}

/* One spec goes through all steps before the next, while its facts are in the CPU's cache. */
static void complete_spec(struct planner *planner, struct planned_spec *planned)
{
	struct plan *plan = planner->plan;
	const site_part_vec *parts = map_get(&planner->in_parts, (uintptr_t)planned).pointer;
	bool in_parts = parts && parts->count;
	struct site_totals totals = { 0 };

	if (!spec_names_by_site(planned->spec)) {
		plan_spec(planner, planned);
		namer_add_sites(planner->namer, planned);
	}
	plan->checker = (struct checker){ plan->kernel, plan->options.time, .only_adds = true };
	if (in_parts)
		visit_parts(planner, planned, parts, &totals);
	else
		encode_sites(planner, planned, &totals);
	checker_free(&plan->checker);
	namer_end_spec(planner->namer, planned);
	if (!planned->error) {
		if (!in_parts)
			note_surprises(plan, planned);
		summarize_spec(plan, planned, &totals);
	}
	vec_for_each(remark, &planned->remarks)
		vec_push_in(planner->arena, &planned->notes, *remark);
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

static void add_specs(struct planner *planner, const spec_vec *specs)
{
	struct plan *plan = planner->plan;

	vec_reserve_in(planner->arena, &plan->specs, specs->count);
	vec_for_each(spec, specs) {
		struct planned_spec *planned =
			vec_push_in(planner->arena, &plan->specs,
		                    { .spec = spec_as_meant(plan->kernel->target, spec) });
		union map_value *original = string_map_slot(&planner->originals, spec->key);

		planned->is_repeat = original->pointer;
		if (!planned->is_repeat)
			original->pointer = planned;
	}
}

/* The specs that are named by site come first, as any event's name may depend on them. */
static void settle_names(struct planner *planner)
{
	if (globs_go_in_parts(planner)) {
		name_in_parts(planner);
	} else {
		vec_for_each(planned, &planner->plan->specs) {
			if (!is_named_first(planned))
				continue;
			plan_spec(planner, planned);
			namer_add_sites(planner->namer, planned);
		}
	}
	namer_settle(planner->namer);
}

struct plan *visit_probes(struct target *target, const spec_vec *specs,
                          const struct plan_options *options, spec_visitor *visit, void *context)
{
	struct arena *arena = target_arena(target);
	struct plan *plan = arena_new(arena, struct plan);
	struct planner planner = { plan, arena, .pool = { arena, .string_arena = arena },
		                   .visit = visit, .context = context };

	planner.suggester.is_off = options->without_hints;
	*plan = (struct plan){ kernel_of(target), *options, .site_arena = arena };
	plan_add_note(plan, kernel_release_note(plan->kernel));
	add_specs(&planner, specs);
	planner.namer = namer_new(plan);
	settle_names(&planner);
	if (visit)
		keep_sites_in(&planner, &planner.visited);
	vec_for_each(planned, &plan->specs) {
		if (planned->is_repeat)
			copy_original(&planner, planned);
		else
			complete_spec(&planner, planned);
		if (visit) {
			visit_sites(&planner, planned);
			drop_sites(&planner, planned);
		}
	}
	note_slot_limit(plan, planner.slot_places.count);
	map_free(&planner.slot_places);
	plan->site_arena = arena;
	namer_free(planner.namer);
	string_map_free(&planner.originals);
	argument_pool_free(&planner.pool);
	map_free(&planner.images);
	map_free(&planner.in_parts);
	return plan;
}

struct plan *plan_probes(struct target *target, const spec_vec *specs,
                         const struct plan_options *options)
{
	return visit_probes(target, specs, options, NULL, NULL);
}
