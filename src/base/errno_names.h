/* Linux's error numbers, as every supported architecture has them, whatever this host's are. */
#pragma once

#include "base/macros.h"

enum {
	MAX_ERRNO = 4095
};

/* "EINVAL" for 22; NULL if the number has no name. */
const char *errno_name(uint64_t number);
/* 22 for "EINVAL"; 0 if there is no such name. */
unsigned errno_number(const char *name);
