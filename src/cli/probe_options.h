/* The command line of `dbgidx probe`. */
#pragma once

#include "cli/format_option.h"
#include "cli/session.h"

struct spec_file {
	const char *path;
	size_t position; /* how many operands come before it */
};

struct probe_options {
	struct common_options common; /* its arena holds the vectors below */
	struct selection selection;
	struct plan_options plan;
	VEC(struct spec_file) files;
	enum format format;
	bool strict;
	bool quiet;
	const char *filter; /* perf's --filter */
	/* For perf's -F, -L and -V: the command that does the job, and the options only it has. */
	const struct command *delegate;
	string_vec delegated_options;
};

/* Exits on wrong usage. */
void parse_probe_options(int argc, char **argv, struct probe_options *options);
void probe_options_free(struct probe_options *options);

/* Runs options->delegate with the same options and operands. */
enum exit_status run_delegate(struct probe_options *options);
