/* Each unit has a copy of this, and means something else by struct state. */
struct state;

void consume(long value);

static inline __attribute__((always_inline)) void report(long code)
{
	consume(code * 3);
}
