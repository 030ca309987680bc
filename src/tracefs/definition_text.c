/* The words of a line for kprobe_events, as tracefs/backend.h declares them. */
#include "plan/event_name.h"
#include "tracefs/backend.h"
#include "tracefs/latency.h"
#include "tracefs/settings.h"

const char *probe_event(const struct planned_site *site, const char *event, struct arena *arena)
{
	return site->is_latency ? event_name_with(event, RETURN_SUFFIX, arena) : event;
}

/* p:GROUP/EVENT, or r[MAXACTIVE]:GROUP/EVENT */
static void append_event_word(struct buffer *out, const struct planned_site *site,
                              const char *event)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	buffer_put_u8(out, site->kind == PROBE_KRETPROBE ? 'r' : 'p');
	if (site->max_active)
		buffer_put_decimal(out, site->max_active);
	buffer_put_u8(out, ':');
	buffer_append_string(out, site->group);
	buffer_put_u8(out, '/');
	buffer_append_string(out, probe_event(site, event, &arena));
}

void append_place_word(struct buffer *out, const struct planned_site *site)
{
	if (site->anchor.module) {
		buffer_append_string(out, site->anchor.module);
		buffer_put_u8(out, ':');
	}
	buffer_append_string(out, site->anchor.symbol);
	buffer_put_u8(out, '+');
	buffer_put_decimal(out, site->anchor.offset);
}

void append_argument_word(struct buffer *out, const struct argument *argument)
{
	const struct fetcharg *fetcharg = argument_fetcharg(argument);

	if (!fetcharg)
		return;
	buffer_put_u8(out, ' ');
	buffer_append_string(out, argument->name);
	buffer_put_u8(out, '=');
	buffer_append_string(out, fetcharg->fetch);
	if (fetcharg->type) {
		buffer_put_u8(out, ':');
		buffer_append_string(out, fetcharg->type);
	}
}

void append_definition_body(struct buffer *out, const struct planned_site *site)
{
	append_place_word(out, site);
	if (site->is_latency)
		append_latency_arguments(out, site, PROBE_KRETPROBE);
	else
		vec_for_each(argument, &site->arguments)
			append_argument_word(out, argument);
	if (counts_by_comm(site))
		buffer_append_string(out, " " COMM_FIELD "=$comm");
}

void append_definition(struct buffer *out, const struct planned_site *site, const char *event)
{
	append_event_word(out, site, event);
	buffer_put_u8(out, ' ');
	append_definition_body(out, site);
}
