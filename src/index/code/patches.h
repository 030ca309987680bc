/* An image's alternatives, which patches.c reads and atomics.c also follows. */
#pragma once

#include "index/code/map.h"

struct alternative {
	place_t site;
	place_t replacement; /* NOWHERE for a paravirt call, or for nops */
	uint32_t order;      /* in which the kernel applies them */
	uint8_t length;
	uint8_t replacement_length;
	bool is_always_applied;
};
typedef VEC(struct alternative) alternative_vec;

/* `alternatives` is sorted by site. */
void mark_patched_atomics(struct code_map *map, const alternative_vec *alternatives);
