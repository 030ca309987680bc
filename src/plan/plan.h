/*
 * Specs to sites, reads and events, for one kernel. A plan is data: it holds no format's text, and
 * only a back end knows a format's limits.
 */
#pragma once

#include "kernel/check.h"
#include "kernel/fetch.h"
#include "kernel/naming.h"
#include "kernel/verdict.h"
#include "plan/filter.h"
#include "plan/spec.h"
#include "query/line_sites.h"

struct plan_options {
	const struct backend *backend;
	const char *group; /* NULL: "probe" */
	const char *within;
	struct sources sources;
	size_t max_sites;    /* 0: no limit */
	uint32_t max_active; /* calls that a return probe follows at once; 0: the default */
	uint32_t table_size; /* keys that a histogram has room for; 0: the default */
	enum probe_time time;
	bool split;
	bool no_inlines;
	bool names_functions; /* the kernel prints a pointer to a function as its symbol */
	bool without_hints;   /* the caller shows none, so similar names are not sought */
	bool force;           /* refused sites are printed too */
};

/* One field of an event at one site. */
struct argument {
	const struct argument_spec *spec; /* that asked for it */
	const char *name;                 /* a legal field name, unique at its site */
	const char *c_type;               /* as the source declares it; NULL if raw or unknown */
	const char *unavailable;          /* the reason, or NULL */
	struct read read;                 /* unless it is unavailable, or its spec is raw */
	enum display display;             /* from its :TYPE, or else from its C type */
	uint8_t display_size;             /* the bytes that count for that; a field may have more */
	const struct c_type
		*pointee; /* what the memory that it reads holds, if a pointer leads there */
	const struct c_type *enum_type; /* for DISPLAY_ENUM */

	/* The back end sets the rest, and may make the argument unavailable. */
	bool is_invalid;         /* it is unavailable because the user wrote it wrongly */
	struct field_type field; /* sites share an event only if their fields agree */
	const void *backend_data;
};
typedef VEC(struct argument) argument_vec;

struct planned_site {
	struct site site;
	enum probe_kind kind;
	place_t place;       /* where the kernel puts the probe */
	const char *symbol;  /* the symbol that holds `place`, as the kernel prints it */
	uint32_t offset;     /* of `place` in it */
	bool was_moved;      /* off a refused instruction */
	uint32_t moved_from; /* the offset that it had */
	bool is_past_endbr;  /* the kernel itself moves it there */
	enum refusal refusal;
	const char *refusal_detail; /* more exact words than refusal_message has; or NULL */
	bool is_printed;            /* accepted or forced */
	struct anchor anchor;       /* its symbol is NULL if nothing names the place */
	argument_vec arguments;     /* in the spec's order, with $params and $vars expanded */
	const char *group;
	const char *event;
	const struct filter *filter; /* or NULL */
	action_vec actions;
	bool is_latency;         /* see plan/latency.h */
	uint32_t max_active;     /* of a return probe, if its line sets one */
	uint32_t table_size;     /* the keys that %latency has room for */
	uint32_t histogram_size; /* the same for hist() */
	const void *backend_data;
};
typedef VEC(struct planned_site) planned_site_vec;

enum spec_status {
	SPEC_OK,
	SPEC_PARTIAL,
	SPEC_REFUSED,
	SPEC_MISSING
};

/* "ok", "partial", "refused" or "missing". */
const char *spec_status_name(enum spec_status status);

struct planned_spec {
	const struct spec *spec;
	const char *function; /* which of the spec's alternatives was taken, or NULL */
	enum spec_status status;
	planned_site_vec sites; /* by image, then place */
	const char *error;      /* why it is missing or refused, or NULL */
	const char *hint;
	string_vec notes;   /* what it lost, then the remarks */
	string_vec remarks; /* notes that report no loss, and so do not make it partial */
	size_t site_count;  /* these two outlast the sites */
	size_t accepted_count;
	size_t printed_count; /* of the sites; of the earlier spec's, if this is a repeat */
	bool is_repeat;       /* an earlier spec is the same one, and prints the lines */
	bool is_too_large;    /* refused for max_sites, and left without sites */
};

struct plan {
	struct kernel *kernel;
	struct plan_options options;
	VEC(struct planned_spec) specs; /* one for each spec, in order */
	string_vec notes;               /* about the kernel and its images, each once */
	struct arena *site_arena;       /* for the sites of the spec that is being planned */
	struct checker checker; /* has that spec's lines so far; no two specs share an event */
};

typedef VEC(const struct plan *) plan_vec;

/* How an argument is read, for people. */
struct argument_text {
	const char *fetch;
	const char *type;
};

/* What one way of loading probes adds to a plan. */
struct backend {
	/* Applies its limits to a site's arguments. What it keeps goes in `arena`. */
	void (*encode_arguments)(const struct plan *plan, struct planned_site *site,
	                         struct arena *arena);
	/* Makes its text for a spec's sites once they have their events. It may refuse some. */
	void (*encode_sites)(struct plan *plan, struct planned_spec *planned);
	/* For an argument that is available. */
	struct argument_text (*describe)(const struct argument *argument, struct arena *arena);
	/* Why nothing on this kernel can be read from where the chain starts; or NULL. */
	const char *(*base_unavailable)(struct kernel *kernel, const struct pointer_chain *chain);
	bool computes;             /* it can do arithmetic */
	bool events_ignore_fields; /* sites share an event even if their fields differ */
};

/* The plan lives as long as the target. Trust it only if the snapshot finishes well. */
struct plan *plan_probes(struct target *target, const spec_vec *specs,
                         const struct plan_options *options);

/*
 * Gets each spec, in order, as soon as it is planned. Its sites are gone after the call. A glob
 * with many sites comes in several calls, before its status and notes are known.
 */
typedef void spec_visitor(const struct planned_spec *planned, size_t index, void *context);

/* The same plan but without sites, and so in far less memory. For the tracefs back end. */
struct plan *visit_probes(struct target *target, const spec_vec *specs,
                          const struct plan_options *options, spec_visitor *visit, void *context);

/* Adds a note, which must outlive the plan, unless it is NULL or the plan has it already. */
void plan_add_note(struct plan *plan, const char *note);

static inline struct probe_point site_point(const struct plan *plan,
                                            const struct planned_site *site)
{
	return (struct probe_point){ { site->site.at.image, site->place },
		                     site->kind,
		                     plan->options.time };
}

static inline const char *site_refusal_message(const struct planned_site *site)
{
	return site->refusal_detail ?: refusal_message(site->refusal);
}

/* For a list of the modules that a site depends on. It ignores vmlinux and NULL. */
void add_module_once(image_vec *modules, struct image *image, struct arena *arena);

size_t count_unavailable(const struct planned_site *site);

/* Whether a spec fails the command. With `strict`, so does one that lost a site or an argument. */
bool spec_failed(const struct planned_spec *planned, bool strict);
