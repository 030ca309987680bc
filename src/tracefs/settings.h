/* All that is written to tracefs for one site: its definitions, its filter and its triggers. */
#pragma once

#include "plan/plan.h"

/* In the order in which they must be made. */
enum setting_kind {
	SETTING_PROBE,     /* a line for kprobe_events */
	SETTING_SYNTHETIC, /* a line for synthetic_events */
	SETTING_FILTER,
	SETTING_TRIGGER,
	SETTING_ENABLE,
	SETTING_KIND_COUNT
};

struct setting {
	enum setting_kind kind;
	const char *event; /* GROUP/EVENT */
	const char *text;
	const struct action *action; /* that a trigger is for; NULL for those of %latency */
};
typedef VEC(struct setting) setting_vec;

/* "probe", "synthetic", "filter", "trigger" or "enable". */
const char *setting_kind_name(enum setting_kind kind);

/* Whether a site needs more than its one definition, enabled. */
static inline bool has_settings(const struct planned_site *site)
{
	return site->filter || site->actions.count || site->is_latency;
}

/*
 * In `arena`, by kind, for a site with an anchor. `event` takes the place of its own. The first is
 * its definition, and for %latency the second is that of its entry.
 */
setting_vec site_settings(const struct planned_site *site, const char *event, struct arena *arena);

/* Refuses a site if the kernel cannot make its settings. */
void check_settings(struct kernel *kernel, struct planned_site *site, struct arena *arena);

/* Histograms before 6.15 cannot read the task's name, so the probe records it in this field. */
#define COMM_FIELD "__comm"
bool counts_by_comm(const struct planned_site *site);

/* Whether a histogram takes this name for something else than the event's field. */
bool is_histogram_keyword(const char *name);

enum {
	MIN_TABLE_SIZE = 1 << 7,  /* TRACING_MAP_BITS_MIN */
	MAX_TABLE_SIZE = 1 << 17, /* TRACING_MAP_BITS_MAX */
};

/* The defaults share a budget of kernel memory among `count` sites. `wanted` may be 0. */
void size_tables(struct planned_site *site, uint32_t wanted, size_t count);
uint32_t default_max_active(size_t count);
