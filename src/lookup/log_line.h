/* Removes what syslog, the journal, dmesg, terminals and mail add to a line of a log. */
#pragma once

#include "base/buffer.h"

/*
 * Sets `out` to the line without colours, escapes, NUL bytes and other noise. It may be several
 * lines, where a logger had escaped their newlines.
 */
char *clean_log_line(struct bytes line, struct buffer *out);

struct log_line {
	const char *whole;
	const char *message; /* what follows the prefixes and the indentation */
	bool has_prefix;
	bool is_indented;
	bool has_time;
	uint64_t seconds; /* since boot */
	uint64_t caller;  /* the task or CPU, with CONFIG_PRINTK_CALLER; else 0 */
};

/* Takes one cleaned line, and cuts its trailing blanks. */
struct log_line split_log_line(char *text);

/* Whether it is one of the fields that `journalctl -o export` or `-o verbose` puts by a message. */
bool is_journal_field(const char *message);
