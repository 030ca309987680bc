/* What every command shares: exit status, messages, output and option parsing. */
#pragma once

#include <argp.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/vec.h"

enum exit_status {
	EXIT_DONE = 0,
	EXIT_INCOMPLETE = 1, /* a spec, name or input failed, and the rest was done */
	EXIT_UNUSABLE = 2,   /* wrong usage, an unusable cache, or output that cannot be written */
};

/* Prints an error and its hint, frees it, and returns its exit status. NULL is allowed. */
enum exit_status report(struct error *error);
/* The same, for a command that continues: `worst` keeps the highest status so far. */
void report_into(enum exit_status *worst, struct error *error);
/* Prints "dbgidx: " and one line on standard error, with control characters escaped. */
void note(const char *format, ...) PRINTF_LIKE(1, 2);
/* Makes `note` print nothing from now on. Errors are still reported. */
void silence_notes(void);

/* Writes to standard output and empties the buffer. Exits if that fails. */
void write_output(struct buffer *output);
/* The same for as many whole lines as the reader takes without making us wait. The rest stays. */
void write_ready_lines(struct buffer *output);

/* The options and operands of every command. */
struct common_options {
	const char *cache; /* --cache, or its default */
	bool json;
	string_vec operands;
	struct arena arena; /* lives as long as the command */
};

/*
 * Parses a command's arguments, or exits. `input` goes to the command's own parser, which may be
 * NULL, and which sees its options but not the operands.
 */
void parse_command(const struct argp *argp, int argc, char **argv, void *input,
                   struct common_options *common);
void common_options_free(struct common_options *common);

/* Exits with a message that points at the command's --help. */
_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* The value of a numeric option. Exits if it is not a number in that range. */
uint64_t number_option(const char *option, const char *text, uint64_t least, uint64_t most);

struct command {
	const char *name;
	const char *summary;
	enum exit_status (*run)(int argc, char **argv);
};
