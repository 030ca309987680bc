/* Gives other meanings to some of kernel.c's names. */
#include "shared.h"

enum {
	Opt_size = 2
};
typedef long private_t;

struct namesake {
	long padding;
	int first;
	int second;
};

long count_of(struct peer *peer)
{
	return peer->counts[Opt_size];
}
