/* Tells in advance which functions a plan will look up, so that only their units are indexed. */
#pragma once

#include "plan/spec.h"

/*
 * Appends them to a heap vector, or nothing if the specs are many, or reach further than the
 * functions that they name. A name that is missing here costs time, but changes no answer.
 */
void list_probed_functions(const spec_vec *specs, string_vec *names);
