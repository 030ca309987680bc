/* Calls each function of shapes.c once. shapes.expected has what probes must then read. */
#include "shapes.h"

struct hidden {
	long padding;
	int secret;
};

int shared_counter = -3;

static struct hidden hidden = { .secret = 77 };
static struct node third = { .cookie = 3 };
static struct node second = { .next = &third, .label = "second", .cookie = 2 };
static struct node first = {
	.next = &second,
	.label = "first",
	.name = "inline",
	.counts = { -1, 2, 3 },
	.aliases = { "one", "two" },
	.cookie = 0x2d,
	.flags = { .kind = 5, .mode = 17, .whole = -9, .delta = -2 },
	.header = { .version = 4, .length = 45 },
	.pair = { 10, 20 },
	.colour = GREEN,
	.owner = { 1000 },
	.hidden = &hidden,
};

static const void *volatile escaped;

void sink(long value)
{
	escaped = (const void *)value;
}

void escape(const void *pointer)
{
	escaped = pointer;
}

int main(void)
{
	scalars(-1, 65535, -100000, 1UL << 40, 1, GREEN);
	many(1, 2, 3, 4, 5, 6, -7, 8, 9, -10);
	aggregates((struct pair){ 1, 2 }, (struct halves){ -3, 4 }, (struct big){ 5, 6, 7 },
	           (user_id){ 8 }, 9);
	spills(1, 2, 3, 4, 5, (struct pair){ 6, 7 }, 8);
	returns_big(30);
	returns_pair(40);
	returns_node(&first);
	returns_nothing(1, 2);
	in_register(first.flags);
	members(&first);
	address_taken(11, 22);
	hosts_inlines(&first, 100);
	shadows(1);
	calls_clone(13, 14);
	reads_globals();
	return 0;
}
