/* Fields of each kind that a filter can compare. */
typedef unsigned short __be16;
typedef unsigned int __be32;

enum state {
	IDLE,
	BUSY = 7,
	BROKEN = -2
};
enum limit {
	MOST_TRIES = 12
};

struct peer {
	__be32 address;
	__be16 port;
	unsigned char tries;
	enum state state;
	enum limit limit;
	char name[8];
	int history[2];
};

void sink(long value);

__attribute__((noipa)) struct peer *send_to(struct peer *peer, int flags, int pid, long comm,
                                            int ns)
{
	sink(peer->port + flags + pid + comm + ns);
	return peer;
}

static inline __attribute__((always_inline)) void note(int level)
{
	asm volatile("nop");
}

__attribute__((noipa)) void knows_level(int level)
{
	note(level);
	sink(level);
}

__attribute__((noipa)) void lost_level(void)
{
	extern int pure(void) __attribute__((const));

	note(pure());
}
