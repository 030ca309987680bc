#include "plan/summary.h"

#include "base/str.h"
#include "base/string_list.h"
#include "plan/call_sites.h"

enum {
	MAX_LISTED_ARGUMENTS = 8, /* arguments that get a note of their own */
	MAX_LISTED_FUNCTIONS = 3
};

/* Each reason, and its count if there are several. */
static void append_reasons(struct buffer *text, const struct refusal_count counts[REFUSAL_COUNT],
                           size_t total)
{
	const char *separator = ": ";

	for (const struct refusal_count *count = counts; count < counts + REFUSAL_COUNT; count++) {
		if (!count->sites)
			continue;
		buffer_append_string(text, separator);
		buffer_append_string(text, count->message);
		if (count->sites < total)
			buffer_printf(text, " (%zu)", count->sites);
		separator = "; ";
	}
}

static const char *describe_refusals(const struct refusal_count counts[REFUSAL_COUNT], size_t sites,
                                     const char *fate, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	size_t total = 0;

	for (size_t i = 0; i < REFUSAL_COUNT; i++)
		total += counts[i].sites;
	if (!total)
		return NULL;
	buffer_printf(&text, "%zu of %zu site%s %s", total, sites, plural(sites), fate);
	append_reasons(&text, counts, total);
	return arena_strdup(arena, buffer_string(&text));
}

static bool is_lost_body(const struct planned_spec *planned, const struct planned_site *site)
{
	return !site->is_printed && planned->spec->point == POINT_ENTRY && site->site.is_entry &&
	       !site_is_inlined(&site->site);
}

/* The kernel may accept probes on the calls of a function, though it refuses the body. */
static const char *advise_calls(const struct plan *plan, const struct planned_spec *planned,
                                const struct planned_site *body)
{
	const char *spec =
		body->refusal == REFUSED_INIT_CODE ? NULL : spec_for_calls(plan, planned, body);

	return spec ? arena_printf(target_arena(plan->kernel->target), "probe its calls with '%s'",
	                           spec)
	            : NULL;
}

/* Which code the sites that were left out are in. */
static const char *describe_lost_sites(const struct plan *plan, const struct planned_spec *planned,
                                       string_vec *holders, struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	bool is_one_function = planned->function && !is_glob(planned->function);

	vec_for_each(site, &planned->sites)
		if (is_one_function && is_lost_body(planned, site))
			return arena_printf(arena, "calls of the out-of-line body are missed: %s",
			                    advise_calls(plan, planned, site)
			                            ?: "probe its callers");
	if (!holders->count)
		return NULL;
	sort_unique_strings(holders);
	append_string_list(&text, holders, MAX_LISTED_FUNCTIONS);
	return arena_printf(arena, "what is missed is in %s", buffer_string(&text));
}

/* An argument that is unavailable at some sites. */
struct lost_argument {
	const char *name;
	const char *reason; /* at the first site */
	size_t sites;
	bool has_other_reasons;
};

static void count_lost_argument(const struct argument *argument, struct site_totals *totals,
                                struct arena *arena)
{
	struct lost_argument *lost =
		string_map_get(&totals->losses_by_name, argument->name).pointer;

	if (!lost) {
		lost = arena_new(arena, struct lost_argument);
		lost->name = arena_strdup(arena, argument->name);
		lost->reason = arena_strdup(arena, argument->unavailable);
		string_map_slot(&totals->losses_by_name, lost->name)->pointer = lost;
		vec_push(&totals->losses, lost);
	}
	lost->sites++;
	lost->has_other_reasons |= !streq(lost->reason, argument->unavailable);
}

static void count_refusal(const struct planned_site *site, struct site_totals *totals)
{
	struct refusal_count *count =
		&(site->is_printed ? totals->forced : totals->left_out)[site->refusal];

	if (!count->sites++)
		count->message = site_refusal_message(site);
	if (site->refusal == REFUSED_INIT_CODE)
		*(is_module(site->site.at.image) ? &totals->has_module_init
		                                 : &totals->has_kernel_init) = true;
	if (!site->is_printed && site->symbol)
		vec_push(&totals->holders, site->symbol);
}

void count_sites(const struct plan *plan, const struct planned_spec *planned,
                 struct site_totals *totals)
{
	totals->sites += planned->sites.count;
	vec_for_each(site, &planned->sites) {
		totals->printed += site->is_printed;
		if (site->refusal == ACCEPTED)
			totals->accepted++;
		else
			count_refusal(site, totals);
		vec_for_each(argument, &site->arguments)
			if (argument->unavailable && site->is_printed)
				count_lost_argument(argument, totals,
				                    target_arena(plan->kernel->target));
	}
}

static void note_lost_arguments(struct planned_spec *planned, const struct site_totals *totals,
                                struct arena *arena)
{
	size_t count = totals->losses.count;

	for (size_t i = 0; i < MIN(count, (size_t)MAX_LISTED_ARGUMENTS); i++) {
		const struct lost_argument *lost = totals->losses.items[i];
		vec_push_in(arena, &planned->notes,
		            arena_printf(arena, "%s is unavailable at %zu of %zu site%s: %s%s",
		                         lost->name, lost->sites, planned->printed_count,
		                         plural(planned->printed_count), lost->reason,
		                         lost->has_other_reasons ? ", among other reasons" : ""));
	}
	if (count > MAX_LISTED_ARGUMENTS)
		vec_push_in(
			arena, &planned->notes,
			arena_printf(arena,
		                     "%zu more argument%s unavailable somewhere; --json lists all",
		                     count - MAX_LISTED_ARGUMENTS,
		                     count - MAX_LISTED_ARGUMENTS == 1 ? " is" : "s are"));
}

static const char *refusal_hint(const struct plan *plan, const struct planned_spec *planned,
                                const struct site_totals *totals)
{
	if (totals->has_module_init)
		return "with --before-load, a probe that is defined before insmod fires there";
	if (totals->has_kernel_init)
		return "only boot-time tracing reaches it: see --format bootconfig";
	if (!planned->function || is_glob(planned->function))
		return NULL;
	vec_for_each(site, &planned->sites)
		if (is_lost_body(planned, site))
			return advise_calls(plan, planned, site);
	return NULL;
}

void summarize_spec(const struct plan *plan, struct planned_spec *planned,
                    struct site_totals *totals)
{
	struct arena *arena = target_arena(plan->kernel->target);
	const char *left_out =
		describe_refusals(totals->left_out, totals->sites, "left out, as refused", arena);
	const char *forced = describe_refusals(totals->forced, totals->sites,
	                                       "printed by force, though refused", arena);

	planned->site_count = totals->sites;
	planned->accepted_count = totals->accepted;
	planned->printed_count = totals->printed;
	if (!planned->printed_count) {
		planned->error = left_out;
		planned->hint = refusal_hint(plan, planned, totals);
	} else if (left_out) {
		const char *lost =
			planned->spec->point == POINT_PATH
				? NULL
				: describe_lost_sites(plan, planned, &totals->holders, arena);

		vec_push_in(arena, &planned->notes, left_out);
		if (lost)
			vec_push_in(arena, &planned->notes, lost);
	}
	if (forced)
		vec_push_in(arena, &planned->notes, forced);
	note_lost_arguments(planned, totals, arena);

	/* Until the remarks are added, every note reports a loss. */
	planned->status = planned->notes.count ? SPEC_PARTIAL : SPEC_OK;
	if (!totals->accepted)
		planned->status = SPEC_REFUSED;
	vec_free(&totals->holders);
	vec_free(&totals->losses);
	string_map_free(&totals->losses_by_name);
}
