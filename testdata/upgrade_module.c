/* A module for upgrade.c's kernels. -DREBUILT gives a second build, with another layout. */
volatile long module_sink;
int module_counter;

struct request {
#ifdef REBUILT
	long padding;
#endif
	int size;
};

__attribute__((noipa)) void becomes_modular(void)
{
	module_sink = 1;
}

__attribute__((noipa)) void submit(struct request *request)
{
	module_sink = request->size;
}

#ifndef REBUILT
__attribute__((noipa)) void first_build_only(void)
{
	module_sink = 2;
}
#endif

__attribute__((noipa, section(".init.text"))) void module_start(void)
{
	module_sink = 3;
}
