/*
 * An idle worker joins the newest loop, so open files are finished before others are opened. A
 * worker that waits for its own loop helps only with loops nested in that one, so it never runs two
 * tasks of one loop at once.
 */
#include "ingest/pool.h"

#include <sched.h>

#include "base/memory.h"
#include "ingest/lock.h"

struct loop {
	runner_task *task;
	bool (*step)(void *context); /* instead of `task` */
	void *context;
	size_t count;
	size_t started;
	size_t running;
	struct loop *outer; /* the one whose task made this one */
	struct loop *older;
};

struct worker {
	struct pool *pool;
	unsigned number;
	pthread_t thread;
};

struct pool {
	struct runner runner;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct loop *newest;
	bool is_closing;
	struct worker workers[];
};

static _Thread_local unsigned this_worker;
static _Thread_local struct loop *this_loop;

static bool is_within(const struct loop *loop, const struct loop *outer)
{
	while (loop && loop != outer)
		loop = loop->outer;
	return loop == outer;
}

/* Runs one task of a loop within `scope` (any, if NULL), or else waits. The lock is held. */
static void work_or_wait(struct pool *pool, const struct loop *scope)
{
	struct loop *loop = pool->newest, *resumed = this_loop;
	bool has_more = true;

	while (loop && (loop->started == loop->count || !is_within(loop, scope)))
		loop = loop->older;
	if (!loop) {
		pthread_cond_wait(&pool->changed, &pool->lock);
		return;
	}

	size_t index = loop->started++;
	loop->running++;
	pthread_mutex_unlock(&pool->lock);
	this_loop = loop;
	if (loop->step)
		has_more = loop->step(loop->context);
	else
		loop->task(loop->context, index, this_worker);
	this_loop = resumed;
	pthread_mutex_lock(&pool->lock);

	if (!has_more)
		loop->count = loop->started;
	if (--loop->running == 0 && loop->started == loop->count)
		pthread_cond_broadcast(&pool->changed);
}

static void run_loop(struct pool *pool, struct loop *loop)
{
	HOLD(&pool->lock);
	struct loop **link = &pool->newest;

	loop->outer = this_loop;
	loop->older = pool->newest;
	pool->newest = loop;
	if (loop->count > 1)
		pthread_cond_broadcast(&pool->changed);
	while (loop->started < loop->count || loop->running)
		work_or_wait(pool, loop);
	while (*link != loop)
		link = &(*link)->older;
	*link = loop->older;
}

static void for_each(struct runner *runner, size_t count, runner_task *task, void *context)
{
	run_loop((struct pool *)runner,
	         &(struct loop){ .task = task, .context = context, .count = count });
}

void pool_repeat(struct runner *runner, bool (*step)(void *context), void *context)
{
	run_loop((struct pool *)runner,
	         &(struct loop){ .step = step, .context = context, .count = SIZE_MAX });
}

static void *work(void *argument)
{
	const struct worker *worker = argument;
	HOLD(&worker->pool->lock);

	this_worker = worker->number;
	while (!worker->pool->is_closing)
		work_or_wait(worker->pool, NULL);
	return NULL;
}

static unsigned usable_cores(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

struct runner *pool_new(unsigned workers)
{
	unsigned wanted = workers ?: usable_cores();
	struct pool *pool = xcalloc(1, sizeof(*pool) + wanted * sizeof(pool->workers[0]));

	pool->runner = (struct runner){ .workers = 1, .for_each = for_each };
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->changed, NULL);
	/* If not all threads can be created, go on with those that were. */
	for (; pool->runner.workers < wanted; pool->runner.workers++) {
		struct worker *worker = &pool->workers[pool->runner.workers];

		*worker = (struct worker){ .pool = pool, .number = pool->runner.workers };
		if (pthread_create(&worker->thread, NULL, work, worker) != 0)
			break;
	}
	return &pool->runner;
}

void pool_free(struct runner *runner)
{
	struct pool *pool = (struct pool *)runner;

	pthread_mutex_lock(&pool->lock);
	pool->is_closing = true;
	pthread_cond_broadcast(&pool->changed);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned i = 1; i < runner->workers; i++)
		pthread_join(pool->workers[i].thread, NULL);
	pthread_cond_destroy(&pool->changed);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}
