/* Lets code that knows nothing of threads spread a loop over the cores that ingest/ owns. */
#pragma once

#include "base/macros.h"

/* `worker` is below the runner's `workers`; no two tasks of a loop run at once with the same. */
typedef void runner_task(void *context, size_t index, unsigned worker);

struct runner {
	unsigned workers;
	/* Starts the tasks in index order, and returns when all have ended. Tasks may nest loops.
	 */
	void (*for_each)(struct runner *runner, size_t count, runner_task *task, void *context);
};

/* A NULL runner runs the loop on the calling thread. */
static inline void runner_for_each(struct runner *runner, size_t count, runner_task *task,
                                   void *context)
{
	if (runner) {
		runner->for_each(runner, count, task, context);
		return;
	}
	for (size_t i = 0; i < count; i++)
		task(context, i, 0);
}

static inline unsigned runner_workers(const struct runner *runner)
{
	return runner ? runner->workers : 1;
}
