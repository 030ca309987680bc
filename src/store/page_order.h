/*
 * SQLite appends a row to a table's last page if it fits, and otherwise leaves the rest of that
 * page empty for good. With rows of kilobytes that wastes a fifth of the file, unless they come in
 * an order that fills each page.
 */
#pragma once

#include "base/vec.h"

/* A permutation of the indexes of `sizes`, the rows' bytes. The caller frees it. */
u32_vec page_filling_order(u32_vec sizes, uint32_t page_size);
