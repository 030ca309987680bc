#include "shapes.h"

static volatile int file_counter = 41;
const char greeting[] = "hello";
struct pair global_pair = { 5, 6 };
int per_cpu_counter __attribute__((section(".data..percpu"))) = 1;
int boot_option __attribute__((section(".init.data"))) = 1;

long scalars(signed char c, unsigned short s, int i, unsigned long l, _Bool b, enum colour e)
{
	sink(c);
	return c + s + i + (long)l + b + e;
}

long many(long a, long b, long c, long d, long e, long f, int g, long h, long i, int j)
{
	sink(a);
	sink(b + c + d + e + f); /* many:3 */
	return a + g + h + i + j;
}

long aggregates(struct pair pair, struct halves halves, struct big big, user_id id, int last)
{
	sink(last);
	return pair.first + pair.second + halves.low + halves.high + big.c + id.val;
}

long spills(long a, long b, long c, long d, long e, struct pair pair, int last)
{
	escape(&last);
	return a + b + c + d + e + pair.second + last;
}

struct big returns_big(int seed)
{
	escape(&seed);
	return (struct big){ seed, seed + 1, seed + 2 };
}

struct pair returns_pair(int seed)
{
	return (struct pair){ seed, -seed };
}

struct node *returns_node(struct node *node)
{
	return node->next;
}

void returns_nothing(int unused, int used)
{
	sink(used);
}

int in_register(struct flags flags)
{
	return flags.kind + flags.mode + flags.delta;
}

long members(struct node *node)
{
	return node->cookie;
}

int address_taken(int slot, int other)
{
	struct pair local = { slot, other };
	escape(&slot);
	escape(&local);
	sink(other); /* address_taken:5 */
	return slot;
}

static INLINE void takes_constant(int constant, const char *text)
{
	sink(constant);
	escape(text);
}

static INLINE long takes_inner(struct pair *inner)
{
	sink(inner->first);
	return inner->second;
}

static INLINE void takes_chain(struct node *far)
{
	sink(1);
}

long hosts_inlines(struct node *node, long scale)
{
	sink(scale);
	takes_constant(-7, greeting);
	scale += takes_inner(&node->pair);
	takes_chain(node->next->next);
	return scale + node->cookie;
}

int shadows(int level)
{
	sink(level); /* shadows:2 */
	{
		volatile int level = 99;
		sink(level); /* shadows:5 */
	}
	sink(level); /* shadows:7 */
	return level;
}

/* gcc clones this without `dropped`; clang drops it and keeps the name. */
static NOINLINE int loses_argument(int dropped, int kept)
{
	escape(&kept);
	return kept;
}

int calls_clone(int first, int second)
{
	return loses_argument(first, second) + 1;
}

int reads_globals(void)
{
	static volatile int calls = 12;
	return calls + file_counter + shared_counter;
}
