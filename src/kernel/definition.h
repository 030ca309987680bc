/*
 * One line of kprobe_events, split as the kernel splits it:
 *
 *	p[:[GROUP/][EVENT]] [MOD:]SYM[+OFF][%return]|ADDRESS [ARG...]
 *	r[MAXACTIVE][:[GROUP/][EVENT]] [MOD:]SYM[+OFF]|ADDRESS [ARG...]
 *	-:[GROUP/][EVENT] [PLACE [ARG...]]
 *
 * This is what any kernel takes. check.h tells what one kernel makes of it.
 */
#pragma once

#include "kernel/naming.h"

enum {
	MAX_ACTIVE = 4096 /* KRETPROBE_MAXACTIVE_MAX */
};

#define EVENT_NAME_TOO_LONG "an event name has at most 63 characters"

enum definition_kind {
	DEFINITION_NOTHING, /* blank, or a comment */
	DEFINITION_PROBE,
	DEFINITION_REMOVAL,
};

/* Whatever the line leaves out is NULL or 0. */
struct definition {
	enum definition_kind kind;
	enum probe_kind probe_kind;
	bool has_return_suffix;
	bool has_loose_name; /* GROUP/ alone, GROUP.EVENT, or a group with '-' */
	bool is_indented;
	uint32_t max_active;
	const char *group;
	const char *event;
	const char *place;    /* the word as it was written */
	struct anchor anchor; /* its symbol is NULL if the place is an address */
	uint64_t address;
	string_vec arguments; /* "[NAME=]FETCH[:TYPE]", unchecked */
};

/* The parts are in `arena`. Sets `why`, a static string, if no kernel would accept the line. */
enum refusal definition_parse(const char *line, struct arena *arena, struct definition *definition,
                              const char **why);
