#include "tracefs/settings.h"

#include <inttypes.h>

#include "base/str.h"
#include "kernel/definition.h"
#include "plan/event_name.h"
#include "tracefs/backend.h"
#include "tracefs/filter_text.h"
#include "tracefs/latency.h"

enum {
	TABLE_BUDGET = 1 << 16,
	HISTOGRAM_SIZE = 1 << 13,
	KERNEL_TABLE_SIZE = 1 << 11, /* TRACING_MAP_BITS_DEFAULT */
	ACTIVE_BUDGET = 1 << 17,
	LEAST_ACTIVE = 1 << 8,
};

const char *setting_kind_name(enum setting_kind kind)
{
	static const char *const names[SETTING_KIND_COUNT] = {
		[SETTING_PROBE] = "probe",   [SETTING_SYNTHETIC] = "synthetic",
		[SETTING_FILTER] = "filter", [SETTING_TRIGGER] = "trigger",
		[SETTING_ENABLE] = "enable",
	};

	return names[kind];
}

/* The largest power of two from `least` to `most` of which `count` fit in the budget. */
static uint32_t share_of(uint32_t budget, size_t count, uint32_t least, uint32_t most)
{
	while (most > least && most * count > budget)
		most /= 2;
	return most;
}

void size_tables(struct planned_site *site, uint32_t wanted, size_t count)
{
	site->table_size = wanted ?: share_of(TABLE_BUDGET, count, KERNEL_TABLE_SIZE, TABLE_BUDGET);
	site->histogram_size = wanted ?: MIN(site->table_size, (uint32_t)HISTOGRAM_SIZE);
}

uint32_t default_max_active(size_t count)
{
	return share_of(ACTIVE_BUDGET, count, LEAST_ACTIVE, MAX_ACTIVE);
}

bool counts_by_comm(const struct planned_site *site)
{
	vec_for_each(action, &site->actions)
		if (action->key.source == FIELD_COMM)
			return true;
	return false;
}

/* parse_field */
bool is_histogram_keyword(const char *name)
{
	return streq(name, "hitcount") || streq(name, "stacktrace") || starts_with(name, "common_");
}

static const char *histogram_key(struct field_ref key)
{
	static const char *const names[] = {
		[FIELD_PID] = "common_pid", [FIELD_COMM] = COMM_FIELD, [FIELD_CPU] = "common_cpu"
	};

	return key.argument ? key.argument->name : names[key.source];
}

/* A trigger ignores the event's filter, and needs its own. */
static const char *action_text(const struct planned_site *site, const struct action *action,
                               const char *filter, struct arena *arena)
{
	const char *text = "stacktrace";

	if (action->kind == ACTION_HISTOGRAM)
		text = arena_printf(arena, "hist:keys=%s%s:size=%" PRIu32,
		                    histogram_key(action->key), action->is_log2 ? ".log2" : "",
		                    action->is_log2 ? MIN_TABLE_SIZE : site->histogram_size);
	return filter ? arena_concat(arena, text, " if ", filter) : text;
}

/* A histogram alone is there to spare the buffer. Its trigger works on a disabled event. */
static bool records_hits(const struct planned_site *site)
{
	vec_for_each(action, &site->actions)
		if (action->kind == ACTION_STACK)
			return true;
	return !site->actions.count;
}

static const char *definition_of(const struct planned_site *site, const char *event,
                                 struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer line = { 0 };

	append_definition(&line, site, event);
	return arena_strdup(arena, buffer_string(&line));
}

static const char *entry_definition(const struct planned_site *site, const char *event,
                                    struct arena *arena)
{
	CLEANUP(buffer_free) struct buffer line = { 0 };

	buffer_printf(&line, "p:%s/%s ", site->group, event);
	append_place_word(&line, site);
	append_latency_arguments(&line, site, PROBE_KPROBE);
	return arena_strdup(arena, buffer_string(&line));
}

setting_vec site_settings(const struct planned_site *site, const char *event, struct arena *arena)
{
	const char *filter = filter_text(site, arena);
	const char *probe = arena_concat(arena, site->group, "/", probe_event(site, event, arena));
	const char *reported = probe, *entry = NULL;
	struct latency_texts latency = { 0 };
	setting_vec all = { 0 };

	vec_push_in(arena, &all, { SETTING_PROBE, probe, definition_of(site, event, arena), NULL });
	if (site->is_latency) {
		const char *name = event_name_with(event, ENTRY_SUFFIX, arena);
		const char *synthetic = synthetic_name(site->group, event, arena);

		latency = latency_texts(site, name, synthetic, arena);
		entry = arena_concat(arena, site->group, "/", name);
		reported = arena_concat(arena, "synthetic/", synthetic);
		vec_push_in(arena, &all,
		            { SETTING_PROBE, entry, entry_definition(site, name, arena), NULL });
		vec_push_in(arena, &all, { SETTING_SYNTHETIC, reported, latency.synthetic, NULL });
	}
	if (filter)
		vec_push_in(arena, &all, { SETTING_FILTER, reported, filter, NULL });
	vec_for_each(action, &site->actions)
		vec_push_in(arena, &all,
		            { SETTING_TRIGGER, reported, action_text(site, action, filter, arena),
		              action });
	if (site->is_latency) {
		vec_push_in(arena, &all, { SETTING_TRIGGER, entry, latency.entry_trigger, NULL });
		vec_push_in(arena, &all, { SETTING_TRIGGER, probe, latency.return_trigger, NULL });
	}
	if (records_hits(site))
		vec_push_in(arena, &all, { SETTING_ENABLE, reported, "1", NULL });
	return all;
}

static const char *missing_feature(struct kernel *kernel, const struct planned_site *site)
{
	if (site->is_latency && !kernel_has_trigger(kernel, TRIGGER_HISTOGRAM))
		return "%latency needs histograms, and this kernel was built without "
		       "CONFIG_HIST_TRIGGERS";
	if (site->is_latency && !kernel_has_trigger(kernel, TRIGGER_SYNTHETIC))
		return "%latency needs the synthetic events of Linux 5.10 or later";
	vec_for_each(action, &site->actions) {
		if (action->kind == ACTION_STACK && !kernel_has_trigger(kernel, TRIGGER_STACK))
			return "this kernel was built without CONFIG_STACKTRACE";
		if (action->kind == ACTION_HISTOGRAM &&
		    !kernel_has_trigger(kernel, TRIGGER_HISTOGRAM))
			return "this kernel has no histograms: it was built without "
			       "CONFIG_HIST_TRIGGERS";
	}
	return NULL;
}

void check_settings(struct kernel *kernel, struct planned_site *site, struct arena *arena)
{
	const char *missing = missing_feature(kernel, site);
	const char *why = filter_unavailable(site, arena);

	vec_for_each(action, &site->actions)
		if (action->key.argument && is_histogram_keyword(action->key.argument->name))
			why = "histograms keep that field's name for themselves: give it another";
	if (why || (missing && site->refusal == ACCEPTED)) {
		site->refusal = why ? REFUSED_FILTER : REFUSED_MISSING_FEATURE;
		site->refusal_detail = why ?: missing;
	}
}
