/* Built several times: each copy has its own `struct state` and its own static `major`. */
struct state {
	char padding[PADDING];
	int id;
};

static volatile int major = PADDING;
int ANCHOR = 1;
extern int shared_counter;

int FUNCTION(struct state *state)
{
	return state->id + major + shared_counter;
}
