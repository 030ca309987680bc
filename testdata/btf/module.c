/* A module whose split BTF refers to the kernel's types and strings. */
#include "btf/shapes.h"

struct connection {
	long padding;
	unsigned short port;
	struct file *file;
};

int connect_file(struct connection *peer, struct file *file, unsigned long count)
{
	return sink(peer->port, file->inode->number, count) + 1;
}
