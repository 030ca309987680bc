/* Values that no register holds, which only BPF can read. computed.expected has what they must be.
 */
#define NOINLINE __attribute__((noinline))
/* Its variables have no use but in the debug info, which must compute them. */
#define STATEMENT() __asm__ volatile("nop" ::: "memory")

struct item {
	long key;
	int delta : 4, rest : 28;
	short counts[4];
	struct item *next;
	const char *label;
	unsigned short __attribute__((aligned(8))) port;
};

volatile long seen;
struct item items[3] = { { 10, -2, -70000, { 1, -2, 3, -4 }, &items[1], "first", 0x911f },
	                 { 11, 7, 5, { 5, 6, 7, 8 }, &items[0], "second", 0x5000 },
	                 { 12, .label = "third" } };

/* NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): see STATEMENT. */
NOINLINE void arithmetic(long a, long b, unsigned long u, struct item *item)
{
	long sum = a + b, product = a * b, plus = a + 5, negated = -a, inverted = ~b;
	long shifted = a >> 2, quotient = a / b, mixed = (a ^ b) | 1;
	unsigned long remainder = u % (unsigned long)b, part = u / (unsigned long)b;
	int is_less = a < b, is_same = a == b, narrow = (int)a + (int)b;
	long extended = (signed char)u, loaded = item->counts[1] + b; /* NOLINT(*-char-*,cert-*) */
	struct item *after = item + b - 6;

	STATEMENT();
	seen = a, seen = b, seen = (long)u, seen = (long)item;
}

/* A compiler may describe these as if the registers held longs. */
NOINLINE void ints(int a, int b)
{
	int shifted = a >> 2, quotient = a / b, remainder = a % b, is_less = a < b;
	long wide = a / b;

	STATEMENT();
	seen = a, seen = b;
}

NOINLINE void wraps(unsigned a, unsigned b, unsigned zero)
{
	unsigned hash = a * b >> 24, below = (a - b) >> 4, inverted = ~a >> 4, rest = a * b % 1000;
	unsigned before = (zero - 1) >> 4, by = (a + 0xfffffff0U + b) >> (b & 7), sum = a * b + 1;
	unsigned long wide = a * b >> 24;

	STATEMENT();
	seen = a, seen = b, seen = zero;
}
/* NOLINTEND(clang-analyzer-deadcode.DeadStores) */

NOINLINE void indexes(struct item *item, int i, int back, unsigned char one)
{
	STATEMENT();
	seen = (long)item, seen = i, seen = back, seen = one;
}

NOINLINE int filtered(long value, unsigned long size, const char *text, struct item *item)
{
	seen = (long)size, seen = (long)text, seen = (long)item;
	return (int)value;
}

int main(void)
{
	volatile long a = -100, b = 7, u = 1000 + 0x80, two = 2;

	arithmetic(a, b, (unsigned long)u, items + two - 2);
	ints((int)a, (int)b);
	wraps((unsigned)two * 50000, (unsigned)two * 50000 + 3, (unsigned)two - 2);
	indexes(items + two - 1, (int)two, (int)two - 3, (unsigned char)(two - 1));
	filtered(a, (unsigned long)a, items[two - 2].label, items + two - 2);
	filtered(b, (unsigned long)b, items[two - 1].label, items + two - 1);
	filtered(two - 2, (unsigned long)u, (const char *)(two - 2), items + two);
	return 0;
}
