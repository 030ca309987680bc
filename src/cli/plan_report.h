/* What standard error says of a plan, and of its events. */
#pragma once

#include "cli/spec_input.h"
#include "plan/plan.h"

/* "LABEL: MESSAGE", with the spec's hint if it has one. */
RETURNS_ERROR struct error *spec_error(const struct planned_spec *planned, const char *label,
                                       const char *message);
/* Prints the plan's notes and errors. `names_kernel` starts each with the kernel's release. */
enum exit_status report_plan(const struct plan *plan, const struct spec_input *input,
                             bool names_kernel, bool strict);
void note_ambiguous_events(uint64_t count);
