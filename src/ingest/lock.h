/* A mutex that an early return cannot leave locked. */
#pragma once

#include <pthread.h>

#include "base/macros.h"

static inline void unlock_on_exit(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Holds a mutex until the end of the block. */
#define HOLD(mutex)             \
	CLEANUP(unlock_on_exit) \
	__attribute__((unused)) pthread_mutex_t *held_ = (pthread_mutex_lock(mutex), (mutex))
