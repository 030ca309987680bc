/* Leaves out of a kernel's BTF what its DWARF tells, and what no module needs by number. */
#pragma once

#include "index/btf/parse.h"

/*
 * Drops the enumerators, and turns structs, unions and enums into declarations. Type numbers and
 * string offsets do not change. The file must not be split.
 */
void trim_btf(struct btf_file *file, struct arena *arena);
