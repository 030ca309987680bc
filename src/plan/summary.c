#include "plan/summary.h"

#include "base/map.h"
#include "base/str.h"
#include "base/string_list.h"
#include "plan/call_sites.h"

enum {
	MAX_LISTED_ARGUMENTS = 8, /* arguments that get a note of their own */
	MAX_LISTED_FUNCTIONS = 3
};

/* The sites that are refused for one reason. */
struct refusal_count {
	size_t sites;
	const char *message; /* of the first */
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

/* Describes the refused sites that are printed, or of those that are not. */
static const char *describe_refusals(const struct planned_spec *planned, bool are_printed,
                                     struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	struct refusal_count counts[REFUSAL_COUNT] = { 0 };
	size_t total = 0, sites = planned->sites.count;

	vec_for_each(site, &planned->sites) {
		if (site->refusal != ACCEPTED && site->is_printed == are_printed) {
			if (!counts[site->refusal].sites++)
				counts[site->refusal].message = site_refusal_message(site);
			total++;
		}
	}
	if (!total)
		return NULL;
	buffer_printf(&text, "%zu of %zu site%s %s", total, sites, plural(sites),
	              are_printed ? "printed by force, though refused" : "left out, as refused");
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
                                       struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	AUTO_VEC string_vec holders = { 0 };
	bool is_one_function = planned->function && !is_glob(planned->function);

	vec_for_each(site, &planned->sites) {
		if (is_one_function && is_lost_body(planned, site))
			return arena_printf(arena, "calls of the out-of-line body are missed: %s",
			                    advise_calls(plan, planned, site)
			                            ?: "probe its callers");
		if (!site->is_printed && site->symbol)
			vec_push(&holders, site->symbol);
	}
	if (!holders.count)
		return NULL;
	sort_unique_strings(&holders);
	append_string_list(&text, &holders, MAX_LISTED_FUNCTIONS);
	return arena_printf(arena, "what is missed is in %s", buffer_string(&text));
}

/* An argument that is unavailable at some sites. */
struct lost_argument {
	const char *name;
	const char *reason; /* at the first site */
	size_t sites;
	bool has_other_reasons;
};
typedef VEC(struct lost_argument *) lost_argument_vec;

static void find_lost_arguments(const struct planned_spec *planned, struct arena *arena,
                                lost_argument_vec *losses)
{
	CLEANUP(string_map_free) struct string_map by_name = { 0 };

	vec_for_each(site, &planned->sites) {
		vec_for_each(argument, &site->arguments) {
			if (!argument->unavailable || !site->is_printed)
				continue;

			union map_value *slot = string_map_slot(&by_name, argument->name);
			struct lost_argument *lost = slot->pointer;
			if (!lost) {
				lost = slot->pointer = arena_new(arena, struct lost_argument);
				*lost = (struct lost_argument){ argument->name,
					                        argument->unavailable, 0, false };
				vec_push(losses, lost);
			}
			lost->sites++;
			lost->has_other_reasons |= !streq(lost->reason, argument->unavailable);
		}
	}
}

static void note_lost_arguments(struct planned_spec *planned, struct arena *arena)
{
	AUTO_VEC lost_argument_vec losses = { 0 };

	find_lost_arguments(planned, arena, &losses);
	for (size_t i = 0; i < MIN(losses.count, (size_t)MAX_LISTED_ARGUMENTS); i++) {
		const struct lost_argument *lost = losses.items[i];
		vec_push_in(arena, &planned->notes,
		            arena_printf(arena, "%s is unavailable at %zu of %zu site%s: %s%s",
		                         lost->name, lost->sites, planned->printed_count,
		                         plural(planned->printed_count), lost->reason,
		                         lost->has_other_reasons ? ", among other reasons" : ""));
	}
	if (losses.count > MAX_LISTED_ARGUMENTS)
		vec_push_in(
			arena, &planned->notes,
			arena_printf(arena,
		                     "%zu more argument%s unavailable somewhere; --json lists all",
		                     losses.count - MAX_LISTED_ARGUMENTS,
		                     losses.count - MAX_LISTED_ARGUMENTS == 1 ? " is" : "s are"));
}

static bool has_refusal(const struct planned_spec *planned, enum refusal refusal, bool in_module)
{
	vec_for_each(site, &planned->sites)
		if (site->refusal == refusal && is_module(site->site.at.image) == in_module)
			return true;
	return false;
}

static const char *refusal_hint(const struct plan *plan, const struct planned_spec *planned)
{
	if (has_refusal(planned, REFUSED_INIT_CODE, true))
		return "with --before-load, a probe that is defined before insmod fires there";
	if (has_refusal(planned, REFUSED_INIT_CODE, false))
		return "only boot-time tracing reaches it: see --format bootconfig";
	if (!planned->function || is_glob(planned->function))
		return NULL;
	vec_for_each(site, &planned->sites)
		if (is_lost_body(planned, site))
			return advise_calls(plan, planned, site);
	return NULL;
}

void summarize_spec(const struct plan *plan, struct planned_spec *planned)
{
	struct arena *arena = target_arena(plan->kernel->target);
	const char *left_out = describe_refusals(planned, false, arena);
	const char *forced = describe_refusals(planned, true, arena);

	if (!planned->printed_count) {
		planned->error = left_out;
		planned->hint = refusal_hint(plan, planned);
	} else if (left_out) {
		const char *lost = planned->spec->point == POINT_PATH
		                           ? NULL
		                           : describe_lost_sites(plan, planned, arena);

		vec_push_in(arena, &planned->notes, left_out);
		if (lost)
			vec_push_in(arena, &planned->notes, lost);
	}
	if (forced)
		vec_push_in(arena, &planned->notes, forced);
	note_lost_arguments(planned, arena);

	/* Until the remarks are added, every note reports a loss. */
	planned->status = planned->notes.count ? SPEC_PARTIAL : SPEC_OK;
	vec_for_each(site, &planned->sites)
		if (site->refusal == ACCEPTED)
			return;
	planned->status = SPEC_REFUSED;
}
