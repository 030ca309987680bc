/*
 * [?][[GROUP:]EVENT=][MOD:]FUNC[|FUNC...][@SRC][POINT] [ARG ...]
 * [?][[GROUP:]EVENT=][MOD:]SRC(:LINE|;PATTERN) [ARG ...]
 * [?][[GROUP:]EVENT=][MOD:]SYM+OFF[/SIZE][ [MOD]] [ARG ...]
 *
 * POINT is :RLINE, :*, :LABEL, +OFF, ;PATTERN, %return, %call, %latency or %path. Each form may end
 * with [if FILTER] [do ACTION[,ACTION...]].
 *
 * WORD:* and WORD:NAME are parsed as a module and its functions, as only a kernel can tell.
 */
#pragma once

#include "plan/action_spec.h"
#include "plan/argument_spec.h"
#include "plan/filter_spec.h"
#include "query/probe_kind.h"
#include "query/symbol_ref.h"

enum spec_point {
	POINT_ENTRY,
	POINT_OFFSET,
	POINT_RETURN,
	POINT_LINE,
	POINT_PATTERN,
	POINT_EVERY_LINE,
	POINT_LABEL,
	POINT_CALL,
	POINT_LATENCY,
	POINT_PATH
};

/* Whatever the text leaves out is NULL. */
struct spec {
	const char *text; /* as given, trimmed */
	const char *key;  /* the words that say what is probed: the same for the same spec */
	const char *syntax_error; /* if not NULL, only `text` and `key` are set */
	bool is_optional;
	const char *group;
	const char *event;
	const char *module;
	string_vec functions; /* the alternatives; none if a file is meant */
	const char *file;
	enum spec_point point;
	uint32_t number; /* the offset or the line */
	const char *pattern;
	const char *label;
	const struct symbol_ref *pasted; /* the place, if it is written as the kernel prints one */
	argument_spec_vec arguments;
	const struct filter_spec *filter;
	action_spec_vec actions;
};
typedef VEC(struct spec) spec_vec;

static inline enum probe_kind spec_probe_kind(const struct spec *spec)
{
	return spec->point == POINT_RETURN || spec->point == POINT_LATENCY ? PROBE_KRETPROBE
	                                                                   : PROBE_KPROBE;
}

enum {
	MAX_SPEC_LENGTH = 16 << 10
};

/* The parts are in `arena`. A spec that fails can still be planned, and is then missing. */
MUST_CHECK struct error *spec_parse(const char *text, struct arena *arena, struct spec *spec);

/* Appends a function's name, with a backslash before whatever a spec would take for syntax. */
void append_spec_name(struct buffer *out, const char *name);
