/* Decides which kernels may answer each report of a log. One mismatch rules a kernel out. */
#pragma once

#include "lookup/kernel_log.h"
#include "target/snapshot.h"

struct report_kernels {
	target_vec fitting;
	/* If none fits: why, and the reference that shows it, or NULL. */
	const char *reason, *hint;
	const struct log_ref *evidence;
};

/*
 * Gives an item for each report, in `arena`, and fills those of the reports that name their kernel.
 * With `log_chooses`, the targets are all that are cached, and a report gets at most one.
 */
struct report_kernels *match_named_reports(const struct kernel_log *log, target_vec targets,
                                           bool log_chooses, struct arena *arena);
/* Fills the other items. */
void match_other_reports(const struct kernel_log *log, target_vec targets, bool log_chooses,
                         struct arena *arena, struct report_kernels *all);

bool targets_include(target_vec targets, const struct target *target);
