/* A module whose answers tell its builds apart: with -DBUILD=N, `state` is at offset 8 * N. */
#ifndef BUILD
#define BUILD 1
#endif

struct device {
	char padding[8 * BUILD];
	long state;
};

long device_up(struct device *device)
{
	return device->state;
}
