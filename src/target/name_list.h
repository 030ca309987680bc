/*
 * A glob that starts with a wildcard has to look at every name. The first one reads a table's names
 * into a list, which the others search in a small part of that time.
 */
#pragma once

#include "store/names.h"
#include "target/target.h"

/* The distinct names that match the query's glob, sorted, in a vector on the heap. */
string_vec names_matching(struct target *target, struct cache *cache, struct name_query query);
