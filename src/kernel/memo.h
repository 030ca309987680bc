/* Where the rules of this folder remember their answers, as one query asks many times. */
#pragma once

#include "base/map.h"
#include "kernel/features.h"

enum memo {
	MEMO_VERDICTS,
	MEMO_ANCHORS,
	MEMO_COUNT
};

/* A table for each kernel, image and use. It lives as long as the target. */
struct map *kernel_memo(struct kernel *kernel, struct image *image, enum memo memo);
