/* Runs a loop in parallel on ingest/'s thread pool, so that no other folder needs threads. */
#pragma once

#include "base/macros.h"

/* `worker` is below the runner's `workers`, and differs between tasks that run at once. */
typedef void runner_task(void *context, size_t index, unsigned worker);

struct runner {
	unsigned workers;
	/* Starts the tasks in order, and waits for all. A task may start a nested loop. */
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
