/* The figures are those of "B-tree Pages" in SQLite's "Database File Format". */
#include "store/page_order.h"

#include "base/memory.h"

enum {
	PAGE_HEADER = 8,
	/* A cell's pointer, its size, its row id and its first overflow page. */
	CELL_OVERHEAD = 2 + 2 + 3 + 4,
	GRAIN = 16, /* sizes are rounded up to this, to sort rows into few classes */
	NONE = 0,
	LATE_ROW_PERIOD = 10, /* with more late rows than fit the gaps, pages would split */
};

/* What a row takes of its table's page. The rest fills overflow pages. */
static uint32_t local_size(uint32_t size, uint32_t page_size)
{
	uint32_t most = page_size - 35;
	uint32_t least = (page_size - 12) * 32 / 255 - 23;

	if (size <= most)
		return size;

	uint32_t remainder = least + (size - least) % (page_size - 4);
	return remainder <= most ? remainder : least;
}

/* Each page takes the largest row that still fits, again and again. */
u32_vec page_filling_order(u32_vec sizes, uint32_t page_size)
{
	uint32_t page_grains = (page_size - PAGE_HEADER) / GRAIN;
	/* A list for each class, of indexes plus one. */
	AUTO_FREE uint32_t *first = xcalloc(page_grains + 1, sizeof(*first));
	AUTO_FREE uint32_t *next = xcalloc(sizes.count + 1, sizeof(*next));
	u32_vec order = { 0 };

	for (uint32_t row = (uint32_t)sizes.count; row != NONE; row--) {
		uint32_t bytes = local_size(sizes.items[row - 1], page_size) + CELL_OVERHEAD;
		uint32_t grains = MIN((bytes + GRAIN - 1) / GRAIN, page_grains);
		next[row] = first[grains];
		first[grains] = row;
	}
	for (uint32_t room = page_grains; order.count < sizes.count;) {
		uint32_t grains = room;
		while (grains && first[grains] == NONE)
			grains--;
		if (!grains) {
			room = page_grains;
			continue;
		}
		vec_push(&order, first[grains] - 1);
		first[grains] = next[first[grains]];
		room -= grains;
	}
	return order;
}

size_t gap_filling_index(size_t position, size_t count)
{
	size_t early_count = count - count / LATE_ROW_PERIOD;

	if (position < early_count)
		return position + position / (LATE_ROW_PERIOD - 1);
	return (position - early_count + 1) * LATE_ROW_PERIOD - 1;
}
