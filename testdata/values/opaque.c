/* Knows these structs by name only. */
struct state;
struct hidden;
struct nowhere;

long passes_on(struct state *state, struct hidden *hidden, struct nowhere *nowhere)
{
	return (long)state + (long)hidden + (long)nowhere;
}
