#include "tracefs/latency.h"

#include <inttypes.h>

#include "base/str.h"
#include "plan/latency.h"
#include "tracefs/backend.h"
#include "tracefs/settings.h"

enum {
	/* TRACING_MAP_VARS_MAX, less the start time, the duration and the task's name. */
	MAX_CARRIED = 13
};

void limit_latency_arguments(struct planned_site *site)
{
	size_t count = 0;

	/* As on a line, those that were asked for by name get their room first. */
	for (int expands = 0; expands <= 1; expands++) {
		vec_for_each(argument, &site->arguments) {
			if (argument->unavailable || argument_expands(argument->spec) != expands)
				continue;
			if (argument->field.count)
				argument->unavailable = "%latency cannot carry an array";
			else if (!*argument->field.name)
				argument->unavailable = "%latency needs its type: give it a :TYPE";
			else if (is_histogram_keyword(argument->name))
				argument->unavailable = "histograms keep its name for themselves";
			else if (++count > MAX_CARRIED)
				argument->unavailable = "%latency has no room for more arguments";
			if (argument->unavailable)
				argument->backend_data = NULL;
		}
	}
}

void encode_latency(struct planned_site *site, size_t count)
{
	static const struct fetcharg duration = { .type = "u64" };

	vec_last(&site->arguments)->backend_data = &duration;
	if (!site->max_active)
		site->max_active = default_max_active(count);
}

static unsigned pushed_bytes(const struct planned_site *site)
{
	const struct calling_convention *convention = site->site.at.image->arch->convention;

	return convention ? convention->return_address_size : 0;
}

void append_latency_arguments(struct buffer *out, const struct planned_site *site,
                              enum probe_kind kind)
{
	unsigned strings = 0;

	vec_for_each(argument, &site->arguments) {
		if (argument->unavailable || argument->spec->kind == ARGUMENT_DURATION ||
		    argument_probe_kind(site, argument->spec) != kind)
			continue;
		append_argument_word(out, argument);
		/*
		 * A string that faults takes no room in the record, and hist_field_dynstring reads
		 * whatever comes next. This is then what does.
		 */
		if (field_type_is_string(argument->field))
			buffer_printf(out, " __fault%u=\\\"(fault)\":string", ++strings);
	}
	buffer_append_string(out, " __sp=$stack:u64");
	/* A field, since older histograms have no constants. */
	if (kind == PROBE_KPROBE && pushed_bytes(site))
		buffer_printf(out, " __pushed=\\%u:u64", pushed_bytes(site));
}

const char *synthetic_name(const char *group, const char *event, struct arena *arena)
{
	if (streq(group, "probe"))
		return event;
	return dashes_to_underscores(arena_concat(arena, event, "__", group));
}

/* The parts of the three texts that list the fields. */
struct field_lists {
	struct buffer declarations;
	struct buffer saved; /* at the entry */
	struct buffer taken; /* at the return */
	struct buffer passed;
	unsigned count;
};

static void add_field(struct field_lists *lists, const char *name, struct field_type type,
                      struct buffer *variables, const char *value)
{
	buffer_append_string(&lists->declarations, lists->count++ ? "; " : " ");
	if (field_type_is_string(type))
		buffer_printf(&lists->declarations, "char %s[]", name);
	else
		buffer_printf(&lists->declarations, "%c%u %s",
		              field_type_is_signed(type) ? 's' : 'u', 8U * type.size, name);
	buffer_printf(variables, ":__v%u=%s", lists->count, value);
	buffer_printf(&lists->passed, ",$__v%u", lists->count);
}

static const char *take_text(struct buffer *buffer, struct arena *arena)
{
	const char *text = arena_strdup(arena, buffer_string(buffer));

	buffer_free(buffer);
	return text;
}

struct latency_texts latency_texts(const struct planned_site *site, const char *entry_event,
                                   const char *synthetic, struct arena *arena)
{
	struct field_lists lists = { 0 };

	vec_for_each(argument, &site->arguments) {
		bool is_saved = argument_probe_kind(site, argument->spec) == PROBE_KPROBE;

		if (argument->spec->kind == ARGUMENT_DURATION)
			add_field(&lists, argument->name, argument->field, &lists.taken,
			          "common_timestamp-$__start");
		else if (!argument->unavailable)
			add_field(&lists, argument->name, argument->field,
			          is_saved ? &lists.saved : &lists.taken, argument->name);
	}
	if (counts_by_comm(site))
		add_field(&lists, COMM_FIELD, (struct field_type){ .name = "string" }, &lists.taken,
		          COMM_FIELD);

	const char *table = arena_printf(arena, ":size=%" PRIu32 ":clock=mono", site->table_size);
	return (struct latency_texts){
		arena_concat(arena, synthetic, take_text(&lists.declarations, arena)),
		arena_concat(arena, "hist:keys=__sp", pushed_bytes(site) ? "+__pushed" : "",
		             ":__start=common_timestamp", take_text(&lists.saved, arena), table),
		arena_concat(arena, "hist:keys=__sp", take_text(&lists.taken, arena), table,
		             ":onmatch(", site->group, ".", entry_event, ").trace(", synthetic,
		             take_text(&lists.passed, arena), ")"),
	};
}
