/* The options that say which sites a spec has, for probe, vars and diff. */
#pragma once

#include "cli/cli.h"
#include "plan/plan.h"

/*
 * -s, --no-inlines, --within and --before-load: a child for a command's argp, whose input is a
 * struct plan_options.
 */
extern const struct argp site_options_argp;

void site_options_free(struct plan_options *plan);
