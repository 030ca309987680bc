#include "kernel/memo.h"

struct map *kernel_memo(struct kernel *kernel, struct image *image, enum memo memo)
{
	if (!kernel->memos)
		kernel->memos = target_new_map(kernel->target);

	union map_value *slot = map_slot(kernel->memos, (uintptr_t)image * MEMO_COUNT + memo);
	if (!slot->pointer)
		slot->pointer = target_new_map(kernel->target);
	return slot->pointer;
}
