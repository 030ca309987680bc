/* An argument in the kernel's own fetch syntax, for the formats that no kernel parses. */
#pragma once

#include "bpf/expr.h"
#include "plan/plan.h"

/* Gives its x, for expr_finish_read, and sets what that needs in `read`. */
const struct expr *expr_of_raw_fetch(struct expr_builder *builder, const struct planned_site *site,
                                     const struct argument_spec *spec, struct read *read);
