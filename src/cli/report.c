/* Writes results to standard output, and notes and errors to standard error. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/str.h"
#include "cli/cli.h"

static bool is_quiet;

void silence_notes(void)
{
	is_quiet = true;
}

static void print_line(const char *prefix, const char *text)
{
	CLEANUP(buffer_free) struct buffer line = { 0 };

	buffer_append_string(&line, prefix);
	append_printable(&line, text);
	buffer_put_u8(&line, '\n');
	fwrite(line.data, 1, line.size, stderr);
}

void note(const char *format, ...)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };
	va_list arguments;

	if (is_quiet)
		return;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	print_line("dbgidx: ", buffer_string(&text));
}

enum exit_status report(struct error *error)
{
	CLEANUP(error_free_p) struct error *owned = error;

	if (!owned)
		return EXIT_DONE;
	print_line("dbgidx: ", owned->message);
	for (char *rest = owned->hint; rest;)
		print_line("  ", strsep(&rest, "\n"));
	return owned->kind == ERROR_INPUT ? EXIT_INCOMPLETE : EXIT_UNUSABLE;
}

void report_into(enum exit_status *worst, struct error *error)
{
	enum exit_status status = report(error);

	*worst = MAX(*worst, status);
}

static _Noreturn void exit_on_write_error(void)
{
	/* Exit silently if the reader has closed the pipe, even when SIGPIPE is ignored. */
	if (errno == EPIPE)
		_exit(128 + SIGPIPE);
	is_quiet = false;
	note("standard output: %s", strerror(errno));
	_exit(EXIT_UNUSABLE);
}

void write_output(struct buffer *output)
{
	if ((output->size && fwrite(output->data, 1, output->size, stdout) != output->size) ||
	    fflush(stdout) != 0)
		exit_on_write_error();
	output->size = 0;
}

void write_ready_lines(struct buffer *output)
{
	struct pollfd out = { STDOUT_FILENO, .events = POLLOUT };
	size_t done = 0;

	/* A pipe that polls as writable has room for PIPE_BUF bytes, and maybe for no more. */
	while (done < output->size && poll(&out, 1, 0) > 0) {
		const uint8_t *start = output->data + done;
		const uint8_t *last =
			memrchr(start, '\n', MIN(output->size - done, (size_t)PIPE_BUF));

		if (!last)
			break;

		ssize_t written = write(STDOUT_FILENO, start, (size_t)(last + 1 - start));
		if (written < 0)
			exit_on_write_error();
		done += (size_t)written;
	}
	if (done) {
		output->size -= done;
		memmove(output->data, output->data + done, output->size);
	}
}
