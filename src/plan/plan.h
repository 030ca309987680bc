/* Specs to definitions, for one kernel: what every output format prints, and `diff` compares. */
#pragma once

#include "kernel/naming.h"
#include "kernel/verdict.h"
#include "plan/argument.h"
#include "plan/spec.h"
#include "query/line_sites.h"

struct plan_options {
	const char *group; /* NULL: "probe" */
	const char *within;
	struct sources sources;
	size_t max_sites; /* 0: no limit */
	enum probe_time time;
	bool split;
	bool no_inlines;
	bool force; /* refused sites are printed too */
};

struct planned_site {
	struct site site;
	place_t place;       /* where the kernel puts the probe */
	const char *symbol;  /* the symbol that holds `place`, as the kernel prints it */
	uint32_t offset;     /* of `place` in it */
	bool was_moved;      /* off a refused instruction */
	uint32_t moved_from; /* the offset that it had */
	bool is_past_endbr;  /* the kernel itself moves it there */
	enum refusal refusal;
	bool is_printed; /* accepted or forced */
	struct anchor anchor;
	argument_vec arguments;
	const char *group;
	const char *event;
	const char *definition; /* the whole line, without its newline; NULL without an anchor */
};

enum spec_status {
	SPEC_OK,
	SPEC_PARTIAL,
	SPEC_REFUSED,
	SPEC_MISSING
};

struct planned_spec {
	const struct spec *spec;
	enum spec_status status;
	VEC(struct planned_site) sites; /* by image, then place */
	const char *error;              /* why it is missing or refused, or NULL */
	const char *hint;
	string_vec notes;
	size_t printed_count; /* of the sites; of the earlier spec's, if this is a repeat */
	bool is_repeat;       /* an earlier spec is the same one, and prints the lines */
	bool is_too_large;    /* refused for max_sites, and left without sites */
};

struct plan {
	struct kernel *kernel;
	VEC(struct planned_spec) specs; /* one for each spec, in order */
	string_vec notes;               /* about the kernel and its images, each once */
};

size_t count_unavailable(const struct planned_site *site);

/* Whether a spec fails the command. With `strict`, so does one that lost a site or an argument. */
bool spec_failed(const struct planned_spec *planned, bool strict);

/* The plan lives as long as the target. Trust it only if the snapshot finishes well. */
struct plan *plan_probes(struct target *target, const spec_vec *specs,
                         const struct plan_options *options);
