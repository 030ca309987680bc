/* What a spec lost, in words. */
#pragma once

#include "base/map.h"
#include "plan/plan.h"

/* The sites that are refused for one reason. */
struct refusal_count {
	size_t sites;
	const char *message; /* of the first */
};

/* What the summary needs of a spec's sites, which may come a part at a time. Start with { 0 }. */
struct site_totals {
	size_t sites, accepted, printed;
	struct refusal_count left_out[REFUSAL_COUNT];
	struct refusal_count forced[REFUSAL_COUNT];
	bool has_module_init, has_kernel_init; /* some site is refused as such code */
	string_vec holders;                    /* the symbols of the sites that are left out */
	VEC(struct lost_argument *) losses;
	struct string_map losses_by_name;
};

/* Adds the sites that the spec has now, after the back end's last word on them. */
void count_sites(const struct plan *plan, const struct planned_spec *planned,
                 struct site_totals *totals);

/* Sets the status and counts of a spec with sites, and its notes or its error. Frees `totals`. */
void summarize_spec(const struct plan *plan, struct planned_spec *planned,
                    struct site_totals *totals);
