/*
 * FUNC%latency in tracefs. A probe on the entry saves the time and the arguments in a histogram's
 * table, a return probe looks them up, and a synthetic event reports the call.
 *
 * The key is the caller's stack pointer. No two calls in progress have the same, so recursion,
 * interrupts and the idle tasks, which share pid 0, all pair truly.
 */
#pragma once

#include "plan/plan.h"

/* What the events of the two probes add to the site's name. */
#define ENTRY_SUFFIX "__in"
#define RETURN_SUFFIX "__out"

/* Makes the arguments unavailable that a histogram's variables cannot carry. */
void limit_latency_arguments(struct planned_site *site);

/* Completes one of a spec's `count` sites, once it has its duration. */
void encode_latency(struct planned_site *site, size_t count);

/* The arguments of one of the two probes, each after a blank. */
void append_latency_arguments(struct buffer *out, const struct planned_site *site,
                              enum probe_kind kind);

/* Synthetic events have no groups, so the name is EVENT__GROUP, unless the group is "probe". */
const char *synthetic_name(const char *group, const char *event, struct arena *arena);

struct latency_texts {
	const char *synthetic;     /* the line for synthetic_events */
	const char *entry_trigger; /* must be added first, and removed last */
	const char *return_trigger;
};

struct latency_texts latency_texts(const struct planned_site *site, const char *entry_event,
                                   const char *synthetic, struct arena *arena);
