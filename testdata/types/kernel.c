#include "shared.h"

/* No variable has any of these. */
enum {
	LIMIT_LOW = 3,
	LIMIT_HIGH = 0xffffffff00000000
};
enum {
	Opt_size = 1
};
typedef struct peer *peer_handle;
typedef int private_t;

struct task_struct {
	long state;
	int pid;
};

struct namesake {
	int first;
};

struct queue {
	int length;
	long *counter;
} queues __attribute__((section(".data..percpu")));
long *global_counter;

int send_to(struct peer *peer, enum verdict verdict, const char *label, const char *note, int flags)
{
	enum {
		LOCAL_STEP = 7
	};

	return peer->notify(peer) + verdict + *label + *note + flags * LOCAL_STEP;
}

struct peer *find_peer(struct peer **table, int index)
{
	return table[index];
}
