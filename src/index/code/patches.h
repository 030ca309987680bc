/* An image's alternatives, which patches.c reads, and atomics.c and calls.c also follow. */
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
void mark_patched_calls(struct code_map *map, const alternative_vec *alternatives);
