#include "shared.h"

enum tunnel_mode {
	TUNNEL_PLAIN = 1,
	TUNNEL_SEALED
};

typedef struct {
	long key;
	enum tunnel_mode mode;
} tunnel_t;

/* The kernel's BTF has this name, though only for a member. */
struct notify {
	int pending;
};

int open_tunnel(tunnel_t *tunnel, struct peer *peer, struct notify *notify)
{
	return tunnel->mode + peer->state + notify->pending;
}
