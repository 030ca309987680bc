#include "cli/trace_loop.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "cli/traced_tasks.h"

enum {
	READ_SIZE = 64 << 10,
	MAX_HELD_WHILE_RUNNING = 64 << 10,
	MAX_HELD_AT_THE_END = 64 << 20,
	GATHER_MILLISECONDS = 20,
	PROCESS_CHECK_MILLISECONDS = 200,
};

static int64_t now_in_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool trace_loop_is_interrupted(struct trace_loop *loop)
{
	struct signalfd_siginfo info;

	while (read(loop->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			command_check(loop->command);
			continue;
		}
		loop->signal_number = (int)info.ssi_signo;
		loop->is_from_terminal = info.ssi_code == SI_KERNEL && info.ssi_signo != SIGHUP;
		return true;
	}
	return false;
}

static size_t held(const struct trace_loop *loop)
{
	return loop->output.size - loop->written;
}

/* The kernel gives about a page a call. False once its buffer is empty. */
static bool read_events(struct trace_loop *loop, size_t limit)
{
	static uint8_t text[READ_SIZE];

	if (loop->written) {
		memmove(loop->output.data, loop->output.data + loop->written, held(loop));
		loop->output.size -= loop->written;
		loop->written = 0;
	}
	while (held(loop) < limit) {
		ssize_t count = read(loop->events, text, sizeof(text));

		if (count < 0 && errno != EAGAIN && errno != EINTR && !loop->error)
			loop->error = error_errno("trace_pipe");
		if (count <= 0)
			return false;

		size_t before = held(loop);
		trace_decoder_feed(loop->decoder, (struct bytes){ text, (size_t)count },
		                   &loop->output);
		/* Some events print nothing, and a flood of those must not keep signals waiting. */
		if (held(loop) == before)
			break;
	}
	return true;
}

/* No more than poll promised room for. Whole lines, as the command may share the output. */
static void write_some(struct trace_loop *loop)
{
	const uint8_t *start = loop->output.data + loop->written;
	size_t size = MIN(held(loop), (size_t)PIPE_BUF);
	const uint8_t *newline = memrchr(start, '\n', size);
	ssize_t count = write(STDOUT_FILENO, start, newline ? (size_t)(newline + 1 - start) : size);

	if (count >= 0)
		loop->written += (size_t)count;
	else if (errno == EPIPE)
		loop->signal_number = SIGPIPE;
	else if (errno != EAGAIN && errno != EINTR && !loop->error)
		loop->error = error_usage("standard output: %s", strerror(errno));
}

static bool has_output(const struct trace_loop *loop)
{
	return loop->signal_number != SIGPIPE && !loop->error;
}

/* Waits for a signal, for room in the output, or for events if `reads`. False ends the loop. */
static bool take_turn(struct trace_loop *loop, bool reads, int timeout)
{
	struct pollfd files[] = {
		{ .fd = loop->signals, .events = POLLIN },
		{ .fd = STDOUT_FILENO, .events = held(loop) ? POLLOUT : 0 },
		{ .fd = reads ? loop->events : -1, .events = POLLIN },
	};

	poll(files, ARRAY_SIZE(files), timeout);
	if (files[0].revents && trace_loop_is_interrupted(loop))
		return false;
	if (files[1].revents & (POLLERR | POLLHUP | POLLNVAL))
		loop->signal_number = SIGPIPE;
	else if (files[1].revents)
		write_some(loop);
	if (files[2].revents) {
		/*
		 * Waking for each event would cost more than the probes do. By then most tasks have
		 * left their CPU too, which is when the kernel notes their present names.
		 */
		if (!loop->is_behind)
			poll(files, 1, GATHER_MILLISECONDS);
		loop->is_behind = read_events(loop, MAX_HELD_WHILE_RUNNING);
	}
	return has_output(loop);
}

void trace_loop_run(struct trace_loop *loop, int64_t milliseconds)
{
	int64_t now = now_in_milliseconds(), next_check = loop->process ? now : INT64_MAX;
	int64_t end = milliseconds ? now + milliseconds : INT64_MAX;

	for (; now < end && !loop->command->has_ended; now = now_in_milliseconds()) {
		if (now >= next_check) {
			if (!process_is_running(loop->process))
				return;
			next_check = now + PROCESS_CHECK_MILLISECONDS;
		}
		if (!take_turn(loop, !held(loop),
		               (int)MIN(MIN(end, next_check) - now, (int64_t)INT_MAX)))
			return;
	}
}

void trace_loop_drain(struct trace_loop *loop)
{
	while (has_output(loop) && read_events(loop, MAX_HELD_AT_THE_END)) {
		bool goes_on = true;

		while (goes_on && held(loop) >= MAX_HELD_AT_THE_END / 2)
			goes_on = take_turn(loop, false, -1);
		if (!goes_on)
			break;
	}
	trace_decoder_finish(loop->decoder, &loop->output);
}
