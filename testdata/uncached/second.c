/* Has another struct state, and a function with two names. */
#include "uncached/shared.h"

struct state {
	long padding;
	long size;
};

struct only_here {
	long padding[2];
	long count;
};

long second(struct state *state, struct only_here *here)
{
	report(state->size);
	return here->count;
}

long other_name(struct state *state, struct only_here *here) __attribute__((alias("second")));
