/* What a kernel says to lines that are written to kprobe_events, one after another. */
#pragma once

#include "base/map.h"
#include "kernel/definition.h"
#include "kernel/verdict.h"

/* The events that the accepted lines have made. Start with the first three members. */
struct checker {
	struct kernel *kernel;
	enum probe_time time;
	bool only_adds; /* no line is a removal, so it need not keep the probes' words */
	struct arena arena;
	struct arena line_arena;  /* with `only_adds` */
	struct string_map events; /* by "GROUP/EVENT" */
	VEC(struct checked_event *) event_list;
	struct map probes; /* by a hash of event, place and fetches */
};

/* Its strings live as long as the checker; with `only_adds`, until the next line. */
struct checked_line {
	enum refusal refusal;
	const char *why;       /* if refused */
	const char *warning;   /* of an accepted line that may not do what was meant; or NULL */
	const char *event;     /* "GROUP/EVENT" of a probe, if the line parses */
	bool is_pending;       /* accepted unchecked, as its module or address is unknown */
	struct image_place at; /* where the kernel puts the probe; no image if that is unknown */
};

struct checked_line check_line(struct checker *checker, const char *line);
/* With `only_adds`, to save memory: no later line is for a place that an earlier one had. */
void checker_forget_places(struct checker *checker);
void checker_free(struct checker *checker);
