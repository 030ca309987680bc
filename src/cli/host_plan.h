/* A plan for the builds that this host runs. */
#pragma once

#include "cli/trace_options.h"

/*
 * It is an error unless the session's kernel is the running build. A site stays printed only if its
 * modules are loaded, in the builds that it was made for.
 */
MUST_CHECK struct error *plan_for_host(const struct session *session, const spec_vec *specs,
                                       const struct plan_options *options, struct plan **plan);

/* Where the running kernel has _text; 0 if it does not tell. */
uint64_t host_text_address(void);
