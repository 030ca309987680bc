/*
 * SQLite appends a row to a table's last page if it fits, and otherwise leaves the rest of that
 * page empty for good. With rows of kilobytes that wastes a fifth of the file, unless they come in
 * an order that fills each page.
 */
#pragma once

#include "base/vec.h"

/* A permutation of the indexes of `sizes`, the rows' bytes. The caller frees it. */
u32_vec page_filling_order(u32_vec sizes, uint32_t page_size);

/*
 * A table without row ids that is filled in key order keeps an eighth of each page free. This gives
 * the index of the row to insert at each position: most go in order, and the rest then fill the
 * gaps.
 */
size_t gap_filling_index(size_t position, size_t count);
