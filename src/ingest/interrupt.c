#include "ingest/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/macros.h"

enum {
	FREE = 0,
	HELD = -1
};

/* One of the above, or the signal that is being held back. */
static atomic_int state;
static const char *_Atomic unfinished_file;

static void exit_by_signal(int number)
{
	const char *path = unfinished_file;

	if (path)
		unlink(path);
	signal(number, SIG_DFL);
	raise(number);
}

static void on_signal(int number)
{
	if (!atomic_compare_exchange_strong(&state, &(int){ HELD }, number))
		exit_by_signal(number);
}

void interrupts_manage(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction old;

		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	}
}

void interrupts_discard(const char *path)
{
	unfinished_file = path;
}

void interrupts_hold(void)
{
	state = HELD;
}

void interrupts_release(void)
{
	int number = atomic_exchange(&state, FREE);

	if (number > 0)
		exit_by_signal(number);
}
