/* The options of perf probe that have no work to do here, or that another command does. */
#pragma once

#include "cli/cli.h"

/* A child parser that takes no input. It ignores an option, or exits with the equivalent. */
extern const struct argp perf_only_argp;
