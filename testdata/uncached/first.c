/* Defines struct state, and a global and a constant that `outsider` cannot see. */
#include "uncached/shared.h"

struct state {
	long size;
};

enum colour {
	RED = 5
};

long limit = 7;
enum colour colour;

long first(struct state *state)
{
	report(state->size);
	return limit;
}
