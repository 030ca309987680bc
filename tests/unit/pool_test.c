/* The promises of base/runner.h, which indexing relies on for its per-worker state. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "ingest/interrupt.h"
#include "ingest/pool.h"

enum {
	WORKERS = 4,
	FAN_OUT = 12,
	DEPTH = 3
};

struct tally {
	struct runner *runner;
	atomic_size_t leaves;
	atomic_size_t faults;
};

struct level {
	struct tally *tally;
	int depth;
	atomic_bool is_busy[WORKERS];
	int runs[FAN_OUT];
};

static void run_level(struct tally *tally, int depth);

static void branch(void *context, size_t index, unsigned worker)
{
	struct level *level = context;

	level->tally->faults += atomic_exchange(&level->is_busy[worker], true);
	level->runs[index]++;
	if (level->depth)
		run_level(level->tally, level->depth - 1);
	else
		level->tally->leaves++;
	level->is_busy[worker] = false;
}

static void run_level(struct tally *tally, int depth)
{
	struct level level = { .tally = tally, .depth = depth };

	runner_for_each(tally->runner, FAN_OUT, branch, &level);
	for (size_t i = 0; i < FAN_OUT; i++)
		tally->faults += level.runs[i] != 1;
}

static void nested_loops_run_each_task_once_and_never_share_a_worker(void **state)
{
	(void)state;
	for (unsigned workers = 1; workers <= WORKERS; workers++) {
		struct tally tally = { .runner = pool_new(workers) };

		run_level(&tally, DEPTH);
		pool_free(tally.runner);
		assert_int_equal(tally.leaves, FAN_OUT * FAN_OUT * FAN_OUT * FAN_OUT);
		assert_int_equal(tally.faults, 0);
	}
}

static bool step_until_enough(void *context)
{
	struct tally *tally = context;

	run_level(tally, 0);
	return tally->leaves < 1000;
}

static void repeating_stops_when_a_step_says_so(void **state)
{
	struct tally tally = { .runner = pool_new(WORKERS) };

	(void)state;
	pool_repeat(tally.runner, step_until_enough, &tally);
	pool_free(tally.runner);
	assert_true(tally.leaves >= 1000);
	assert_int_equal(tally.faults, 0);
}

static void ctrl_c_waits_for_the_end_of_a_transaction(void **state)
{
	int ends[2], status;
	char committed = 0;

	(void)state;
	assert_int_equal(pipe(ends), 0);
	if (fork() == 0) {
		signal(SIGINT, SIG_DFL);
		interrupts_manage();
		interrupts_hold();
		raise(SIGINT);
		if (write(ends[1], "c", 1) == 1)
			interrupts_release();
		_exit(0);
	}
	close(ends[1]);
	assert_int_equal(read(ends[0], &committed, 1), 1);
	wait(&status);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ctrl_c_waits_for_the_end_of_a_transaction),
		cmocka_unit_test(nested_loops_run_each_task_once_and_never_share_a_worker),
		cmocka_unit_test(repeating_stops_when_a_step_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
