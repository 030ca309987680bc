/* What the two BPF back ends share: arguments as expressions, and the kprobe PMU's rules. */
#pragma once

#include "bpf/expr.h"
#include "plan/plan.h"

extern const struct backend bpftrace_backend, libbpf_backend;

/* The rest of this file is for plans that were made with one of those. */

/* An argument's `read` still has its format, size and count. */
struct bpf_argument {
	const struct expr *value; /* a number, or the address of a string or an array */
	bool is_user;             /* that address is known to be in user memory */
	bool may_be_user; /* for bpftrace: the program must test where its last load is from */
	bool is_saved;    /* %latency reads it at the entry */
};

/* Of an argument that is available. */
struct bpf_argument bpf_argument_of(const struct argument *argument, struct arena *arena);
/* The same for what a filter or a histogram names. */
struct bpf_argument bpf_field(struct field_ref field, struct arena *arena);

/* Makes each argument's expression, or makes it unavailable. */
void encode_bpf_arguments(const struct plan *plan, struct planned_site *site, struct arena *arena);
const char *bpf_base_unavailable(struct kernel *kernel, const struct pointer_chain *chain);

/* Whether a return probe needs a second one, on the entry, to save something for it. */
bool site_needs_entry_probe(const struct planned_site *site);
/* The modules whose builds a site is made for: its own, and those whose symbols it reads. */
image_vec bpf_site_modules(const struct planned_site *site, struct arena *arena);

/* Refuses a site that is still accepted. */
void refuse_site(struct planned_site *site, enum refusal refusal, const char *why);
/* Refuses it if perf_event_open would, or if what it needs from the entry cannot be saved. */
void check_bpf_site(struct plan *plan, struct planned_site *site);

/* A filter's comparison of strings. */
struct string_match {
	const char *text;
	bool is_prefix; /* otherwise it is all of the string */
	bool is_negated;
};

/* Of a comparison in a site that check_bpf_site accepted. */
struct string_match string_match_of(const struct filter *filter, struct arena *arena);
