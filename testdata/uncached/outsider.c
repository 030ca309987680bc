/* Its own DWARF cannot say what its parameters point at. */
struct state;
struct only_here;

void keep(struct state *state, struct only_here *here);

long outsider(struct state *state, struct only_here *here, long number)
{
	keep(state, here);
	return number;
}
