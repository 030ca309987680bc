/* A little of each thing that DWARF can say about C. */
struct packet {
	unsigned kind : 3, last : 1;
	union {
		long number;
		const char *text;
	};
	short grid[2][3];
	struct packet *next;
	int (*handler)(struct packet *, ...);
};

struct pair {
	long first, second;
};

enum level {
	LOW = -1,
	HIGH
};

extern void sink(long value);
extern long shared_count;
static enum level current_level;

__attribute__((cold, noinline)) void complain(long value)
{
	sink(value);
	current_level = LOW;
}

static inline long weigh(const struct packet *packet, int scale)
{
	static int calls;
	long weight = packet->number * scale;

	if (weight < 0)
		complain(weight);
	sink(++calls);
	return weight + packet->kind;
}

long total_weight(struct packet *packet, struct pair limits)
{
	char scratch[24];
	long total = shared_count;

	for (; packet; packet = packet->next) {
		long weight = weigh(packet, 3);

		sink((long)scratch);
		if (weight > limits.first)
			total += weigh(packet->next, current_level);
	}
	return total + limits.second;
}
