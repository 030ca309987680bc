/* Modules whose code is part of vmlinux. */
#pragma once

#include "target/target.h"

/* An error that says that this module is built in, or NULL if nothing shows that it is. */
MUST_CHECK struct error *built_in_error(struct target *target, const char *module);
