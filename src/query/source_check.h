/* Checks a file's text against what the debug info says of its lines. */
#pragma once

#include "target/target.h"

/* NULL if each function is on its line, and each statement on a line that has code. */
MUST_CHECK struct error *check_source_lines(struct image *image, const struct source_file *file,
                                            const string_vec *lines);
