/* Functions that each show one way for a value to travel. caller.c passes them known values. */
#pragma once

#define NOINLINE __attribute__((noinline))
#define INLINE inline __attribute__((always_inline))

typedef struct {
	unsigned val;
} user_id;

enum colour {
	RED = 1,
	GREEN
};

struct pair {
	long first;
	long second;
};

struct halves {
	int low;
	unsigned high;
};

struct big {
	long a, b, c;
};

struct flags {
	unsigned char kind : 3, mode : 5;
	int whole : 8;
	int delta : 4;
};

struct __attribute__((packed)) header {
	unsigned short version : 11;
	unsigned short length : 9;
};

struct hidden; /* only caller.c defines it */

struct node {
	struct node *next;
	const char *label;
	char name[8];
	short counts[3];
	const char *aliases[2];
	union {
		long cookie;
		struct {
			unsigned char tag : 2, state : 4;
		};
	};
	struct flags flags;
	struct header header;
	struct pair pair;
	enum colour colour;
	user_id owner;
	struct hidden *hidden;
	int (*callback)(struct node *, ...);
};

extern int shared_counter;

void sink(long value);
void escape(const void *pointer);

long scalars(signed char c, unsigned short s, int i, unsigned long l, _Bool b, enum colour e);
long many(long a, long b, long c, long d, long e, long f, int g, long h, long i, int j);
long aggregates(struct pair pair, struct halves halves, struct big big, user_id id, int last);
long spills(long a, long b, long c, long d, long e, struct pair pair, int last);
struct big returns_big(int seed);
struct pair returns_pair(int seed);
struct node *returns_node(struct node *node);
void returns_nothing(int unused, int used);
int in_register(struct flags flags);
long members(struct node *node);
int address_taken(int slot, int other);
long hosts_inlines(struct node *node, long scale);
int shadows(int level);
int calls_clone(int first, int second);
int reads_globals(void);
