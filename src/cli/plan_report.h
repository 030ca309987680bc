/* What a plan has to say on standard error, for the commands that make probes from it. */
#pragma once

#include "cli/spec_input.h"
#include "plan/plan.h"

/* Prints the plan's notes and errors. `names_kernel` starts each with the kernel's release. */
enum exit_status report_plan(const struct plan *plan, const struct spec_input *input,
                             bool names_kernel, bool strict);
