/* The back end for --format c: a site as the steps that include/dbgidx/program.h runs. */
#pragma once

#include <dbgidx/tables.h>

#include "bpf/sites.h"

struct step_field {
	const struct argument *argument;
	struct dbgidx_field_value value;
};

struct site_steps {
	VEC(struct dbgidx_step) steps;
	string_vec symbols;            /* that the steps' `symbol` counts, for this site alone */
	VEC(struct step_field) fields; /* the available arguments */
	uint8_t entry_steps;
	uint8_t filter;
};

/* Of a printed site, in a plan that was made with libbpf_backend. */
static inline const struct site_steps *site_steps(const struct planned_site *site)
{
	return site->backend_data;
}
