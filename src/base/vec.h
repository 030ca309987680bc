/*
 * A growable array of any type; { 0 } is empty. One that grows with vec_push lives on the heap
 * and needs vec_free (or AUTO_VEC). One that grows with vec_push_in belongs to that arena.
 */
#pragma once

#include <stdlib.h>

#include "base/arena.h"

#define VEC(type)                        \
	struct {                         \
		__typeof__(type) *items; \
		size_t count;            \
		size_t capacity;         \
	}

typedef VEC(const char *) string_vec;
typedef VEC(uint32_t) u32_vec;
typedef VEC(uint64_t) u64_vec;

/* Returns `items` with room for `needed`; on the heap if `arena` is NULL. */
__attribute__((returns_nonnull)) void *vec_grow(struct arena *arena, void *items, size_t *capacity,
                                                size_t needed, size_t size);

#define vec_item_size(vec) sizeof(__typeof__(*(vec)->items))

/* Makes room for `more` further items. */
#define vec_reserve_in(arena, vec, more)                                            \
	((void)(likely((vec)->items && (vec)->count + (more) <= (vec)->capacity) || \
	        ((vec)->items = vec_grow(arena, (vec)->items, &(vec)->capacity,     \
	                                 (vec)->count + (more), vec_item_size(vec)))))
#define vec_reserve(vec, more) vec_reserve_in(NULL, vec, more)

/* Appends a value, and gives its address, which holds until the vector next grows. */
#define vec_push_in(arena, vec, ...)                             \
	({                                                       \
		__typeof__(*(vec)->items) pushed_ = __VA_ARGS__; \
		vec_reserve_in(arena, vec, 1);                   \
		(vec)->items[(vec)->count] = pushed_;            \
		&(vec)->items[(vec)->count++];                   \
	})
#define vec_push(vec, ...) vec_push_in(NULL, vec, __VA_ARGS__)

/* Makes `vec` a copy of `from`, in the arena. */
#define vec_copy_in(arena, vec, from)                                                          \
	((void)((vec)->items =                                                                 \
	                arena_copy(arena, (from)->items, (from)->count * vec_item_size(from)), \
	        (vec)->count = (vec)->capacity = (from)->count))

/* Makes a vector on the heap the arena's. */
#define vec_move_to(arena, vec)                                                                    \
	((void)((vec)->items = arena_take(arena, (vec)->items, (vec)->count * vec_item_size(vec)), \
	        (vec)->capacity = (vec)->count))

#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* `item` points at each element in turn. The vector must not grow meanwhile. */
#define vec_for_each(item, vec)                                             \
	for (__typeof__(&*(vec)->items) item =                              \
	             (vec)->items; /* NOLINT(bugprone-macro-parentheses) */ \
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define vec_sort(vec, compare)                                                             \
	((vec)->count > 1 ? qsort((vec)->items, (vec)->count, vec_item_size(vec), compare) \
	                  : (void)0)

/* Sorts, and keeps one item of each run that compares as equal. */
#define vec_sort_unique(vec, compare)                                                \
	({                                                                           \
		size_t kept_ = 0;                                                    \
		vec_sort(vec, compare);                                              \
		vec_for_each(item_, vec)                                             \
			if (!kept_ || compare(&(vec)->items[kept_ - 1], item_) != 0) \
				(vec)->items[kept_++] = *item_;                      \
		(void)((vec)->count = kept_);                                        \
	})

/*
 * In a vector sorted by `field`, the number of items whose `field` is at most `key`. Each round
 * looks at seven items, so that the CPU waits for their cache misses at once.
 */
#define vec_upper_bound(vec, field, key)                                                 \
	({                                                                               \
		__typeof__((key) + 0) key_ = (key);                                      \
		size_t low_ = 0, high_ = (vec)->count;                                   \
		for (size_t step_; (step_ = (high_ - low_) / 8);) {                      \
			size_t below_ = 0;                                               \
			for (size_t i_ = 1; i_ < 8; i_++)                                \
				below_ += (vec)->items[low_ + i_ * step_].field <= key_; \
			low_ += below_ * step_;                                          \
			high_ = below_ < 7 ? low_ + step_ : high_;                       \
		}                                                                        \
		while (low_ < high_ && (vec)->items[low_].field <= key_)                 \
			low_++;                                                          \
		low_;                                                                    \
	})

/* Takes the address of any heap vector, and leaves it empty. */
void vec_free(void *vec);
#define AUTO_VEC CLEANUP(vec_free)

/* The index of the first number that is `least` or more, in ascending numbers; else their count. */
size_t u32_lower_bound(const u32_vec *sorted, uint32_t least);
bool u32_vec_has(const u32_vec *sorted, uint32_t number);

/* Comparisons for vec_sort. */
int compare_u32(const void *a, const void *b);
int compare_u64(const void *a, const void *b);
int compare_strings(const void *a, const void *b);
