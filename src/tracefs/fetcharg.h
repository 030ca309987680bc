/* A read in the kernel's fetch syntax, as far as one kernel's kprobe_events can express it. */
#pragma once

#include "kernel/fetch.h"
#include "values/read.h"

/* FETCH[:TYPE] */
struct fetcharg {
	const char *fetch;          /* "+8(%di)" */
	const char *type;           /* "u64"; NULL leaves it to the kernel */
	struct parsed_fetch parsed; /* what the kernel's parser makes of it */
};

/*
 * Each fills in `fetcharg`, in `arena`, and gives NULL if the kernel's parser accepts it.
 * Otherwise each gives the reason.
 */
const char *fetcharg_from_read(const struct fetch_context *context, const struct read *read,
                               struct arena *arena, struct fetcharg *fetcharg);
const char *fetcharg_from_text(const struct fetch_context *context, const char *fetch,
                               const char *type, struct fetcharg *fetcharg);

/* Why no fetch on this kernel can start where the chain does; or NULL. */
const char *fetcharg_base_unavailable(struct kernel *kernel, const struct pointer_chain *chain);
