/* The options that bound a spec's sites and size the kernel's tables, for probe and trace. */
#pragma once

#include "cli/cli.h"

/*
 * --max-sites, --maxactive and --table-size: a child for a command's argp, whose input is a struct
 * plan_options. They are group 3 of its --help.
 */
extern const struct argp limit_options_argp;
