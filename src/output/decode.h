/*
 * Makes the kernel's trace text of a plan's probes readable: one line an event, as text or JSON.
 * Its memory does not grow with the input.
 *
 *	decoder = trace_decoder_new(plan, &options);	while the cache is open
 *	trace_decoder_feed(decoder, bytes, &out);	for each read(2); then write `out`
 *	trace_decoder_finish(decoder, &out);
 */
#pragma once

#include "plan/plan.h"
#include "tracefs/histogram.h"

struct decode_options {
	bool json;
	/* Of the plan's kernel, to compare with the text's headers. NULL ignores them. */
	const char *build_id;
	bool is_same_build;    /* the text is known to be from the plan's kernel */
	uint64_t text_address; /* where that has _text at run time; 0 if it is unknown */
	/* May set an empty `name`, for a task that the kernel prints as <...>. Can be NULL. */
	void (*find_task_name)(uint64_t pid, struct buffer *name);
};

struct decode_counts {
	uint64_t events;      /* decoded */
	uint64_t misfits;     /* named as the plan's, with another place or other fields */
	uint64_t other_build; /* after a header that names another kernel */
	uint64_t ambiguous;   /* whose strings do not show where their fields end */
	uint64_t lost;        /* as far as the kernel said so */
	bool may_be_cut;      /* the text ends in an event, with no newline */
};

/* It reads all that it needs from the cache now. The plan must outlive it. */
struct trace_decoder *trace_decoder_new(const struct plan *plan,
                                        const struct decode_options *options);
void trace_decoder_free(struct trace_decoder *decoder);
DEFINE_CLEANUP(struct trace_decoder *, trace_decoder_free)

/*
 * Takes any piece of the text, and appends what its whole lines give. Lines that are not the plan's
 * events pass through, made safe for a terminal; so do stacks and lost events. A piece that ends
 * with a newline is taken to end with a whole entry, as each read of trace_pipe does.
 */
void trace_decoder_feed(struct trace_decoder *decoder, struct bytes text, struct buffer *out);
/* Appends what waited for more text. */
void trace_decoder_finish(struct trace_decoder *decoder, struct buffer *out);

/* Appends the table that one of a printed site's actions has kept. */
void trace_decoder_histogram(const struct trace_decoder *decoder, const struct planned_site *site,
                             const struct action *action, const struct histogram *histogram,
                             struct buffer *out);

struct decode_counts trace_decoder_counts(const struct trace_decoder *decoder);
