/*
 * The back end for tracefs: it turns a plan's sites into lines for kprobe_events. Every line that
 * it leaves accepted has passed the code that `dbgidx check` runs.
 */
#pragma once

#include "plan/plan.h"
#include "tracefs/fetcharg.h"

extern const struct backend tracefs_backend;

/* The rest of this file is for plans that were made with that back end. */

/* NULL if the argument is unavailable. */
static inline const struct fetcharg *argument_fetcharg(const struct argument *argument)
{
	return argument->backend_data;
}

/*
 * The whole line, without its newline; NULL for a site without an anchor. tracefs/settings.h has
 * what else a site may need.
 */
static inline const char *site_definition(const struct planned_site *site)
{
	return site->backend_data;
}

/* The modules whose builds a line is made for: the site's own, and those that have its @SYMs. */
image_vec site_modules(const struct planned_site *site, struct arena *arena);

/* definition_text.c: the words of a line, for formats that put them together in their own way. */

/* The name of the probe's event, for a site whose own is `event`. Only %latency has another. */
const char *probe_event(const struct planned_site *site, const char *event, struct arena *arena);
/* The whole line, with that name. */
void append_definition(struct buffer *out, const struct planned_site *site, const char *event);
/* [MOD:]SYM+OFF */
void append_place_word(struct buffer *out, const struct planned_site *site);
/* A blank and NAME=FETCH[:TYPE], or nothing for an unavailable argument. */
void append_argument_word(struct buffer *out, const struct argument *argument);
/* All that follows the first word and its blank. */
void append_definition_body(struct buffer *out, const struct planned_site *site);
