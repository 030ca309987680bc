/* Finds the symbol references in what a kernel prints: oopses, backtraces and trace output. */
#pragma once

#include "query/symbol_ref.h"

/* What the earlier lines of a log said. Start with { 0 }. */
struct log_state {
	bool in_report;      /* in an oops or a backtrace, where a bare SYM+OFF/SIZE is a frame */
	const char *pc;      /* the faulting place, until the backtrace has repeated it */
	const char *release; /* the one that the last report named */
};

/*
 * Appends, in `arena`, the whole line if symbol_ref_parse accepts it, else each SYM+OFF/SIZE in it.
 * The rest of the line is ignored.
 */
void symbol_refs_in_line(struct log_state *log, const char *line, bool is_indented,
                         struct arena *arena, symbol_ref_vec *refs);
