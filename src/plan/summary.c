#include "plan/summary.h"

#include "base/map.h"
#include "base/str.h"

enum {
	GAPS_LISTED = 8 /* arguments that get a note of their own */
};

/* Each reason, and its count if there are several. */
static void append_reasons(struct buffer *text, const size_t counts[REFUSAL_COUNT], size_t total)
{
	const char *separator = ": ";

	for (enum refusal refusal = ACCEPTED + 1; refusal < REFUSAL_COUNT; refusal++) {
		if (!counts[refusal])
			continue;
		buffer_append_string(text, separator);
		buffer_append_string(text, refusal_message(refusal));
		if (counts[refusal] < total)
			buffer_printf(text, " (%zu)", counts[refusal]);
		separator = "; ";
	}
}

/* Tells of the refused sites that are printed, or of those that are not. */
static const char *describe_refusals(const struct planned_spec *planned, bool are_printed,
                                     struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	size_t counts[REFUSAL_COUNT] = { 0 };
	size_t total = 0, sites = planned->sites.count;

	vec_for_each(site, &planned->sites) {
		if (site->refusal != ACCEPTED && site->is_printed == are_printed) {
			counts[site->refusal]++;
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

struct gap {
	const char *name;
	const char *reason; /* at the first site */
	size_t sites;
	bool has_other_reasons;
};
typedef VEC(struct gap *) gap_vec;

static void find_gaps(const struct planned_spec *planned, struct arena *arena, gap_vec *gaps)
{
	CLEANUP(string_map_free) struct string_map by_name = { 0 };

	vec_for_each(site, &planned->sites) {
		vec_for_each(argument, &site->arguments) {
			if (argument->fetch || !site->is_printed)
				continue;

			union map_value *slot = string_map_slot(&by_name, argument->name);
			struct gap *gap = slot->pointer;
			if (!gap) {
				gap = slot->pointer = arena_new(arena, struct gap);
				*gap = (struct gap){ argument->name, argument->unavailable, 0,
					             false };
				vec_push(gaps, gap);
			}
			gap->sites++;
			gap->has_other_reasons |= !streq(gap->reason, argument->unavailable);
		}
	}
}

static void note_gaps(struct planned_spec *planned, struct arena *arena)
{
	AUTO_VEC gap_vec gaps = { 0 };

	find_gaps(planned, arena, &gaps);
	for (size_t i = 0; i < MIN(gaps.count, (size_t)GAPS_LISTED); i++) {
		const struct gap *gap = gaps.items[i];
		vec_push_in(arena, &planned->notes,
		            arena_printf(arena, "%s is unavailable at %zu of %zu site%s: %s%s",
		                         gap->name, gap->sites, planned->printed_count,
		                         plural(planned->printed_count), gap->reason,
		                         gap->has_other_reasons ? ", among other reasons" : ""));
	}
	if (gaps.count > GAPS_LISTED)
		vec_push_in(
			arena, &planned->notes,
			arena_printf(arena,
		                     "%zu more argument%s unavailable somewhere; --json lists all",
		                     gaps.count - GAPS_LISTED,
		                     gaps.count - GAPS_LISTED == 1 ? " is" : "s are"));
}

static bool has_refusal(const struct planned_spec *planned, enum refusal refusal, bool in_module)
{
	vec_for_each(site, &planned->sites)
		if (site->refusal == refusal && is_module(site->site.at.image) == in_module)
			return true;
	return false;
}

static const char *refusal_hint(const struct planned_spec *planned)
{
	if (has_refusal(planned, REFUSED_INIT_CODE, true))
		return "with --before-load, a probe that is defined before insmod fires there";
	if (has_refusal(planned, REFUSED_INIT_CODE, false))
		return "only boot-time tracing reaches it: see --format bootconfig";
	return NULL;
}

void summarize_spec(struct planned_spec *planned, struct arena *arena)
{
	const char *left_out = describe_refusals(planned, false, arena);
	const char *forced = describe_refusals(planned, true, arena);

	if (!planned->printed_count) {
		planned->error = left_out;
		planned->hint = refusal_hint(planned);
	} else if (left_out) {
		vec_push_in(arena, &planned->notes, left_out);
	}
	if (forced)
		vec_push_in(arena, &planned->notes, forced);
	note_gaps(planned, arena);

	/* So far, every note tells of a loss. */
	planned->status = planned->notes.count ? SPEC_PARTIAL : SPEC_OK;
	vec_for_each(site, &planned->sites)
		if (site->refusal == ACCEPTED)
			return;
	planned->status = SPEC_REFUSED;
}
