/* A plan's printed sites, found by the event and the place that the kernel prints for a hit. */
#pragma once

#include "output/decode.h"
#include "output/decode_value.h"

/* What the hits of one site look like. */
struct traced_site {
	const struct planned_spec *spec;
	const struct planned_site *site;
	const char *event;
	uint32_t symbol_size; /* 0 if it tells nothing */
	size_t field_count;
	bool has_text; /* a field can hold any byte, a newline too */
	struct trace_field *fields;
	struct field_display *displays;
	/* For a hit that may be another site's too: without what depends on the site. */
	struct field_display *plain_displays;
	struct traced_site *next; /* that the kernel prints alike */
};

/* Start with the plan and the options, and leave the rest 0. */
struct traced_sites {
	const struct plan *plan;
	struct decode_options options;
	struct arena arena;
	struct map by_place;
	struct map by_event; /* the last site of each */
	struct map enums;    /* the names of each one's constants */
	function_address_vec functions;
	bool has_functions;
};

void traced_sites_load(struct traced_sites *sites);
void traced_sites_free(struct traced_sites *sites);

/* The first of those with this line's event and place; or NULL. */
const struct traced_site *sites_at_place(const struct traced_sites *sites,
                                         const struct trace_line *line);
/* Any one with its event; or NULL. */
const struct traced_site *site_of_event(const struct traced_sites *sites,
                                        const struct trace_line *line);
