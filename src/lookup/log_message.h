/* Finds the references to code inside a message of the kernel, or an event of a tracer. */
#pragma once

#include "lookup/log_line.h"
#include "lookup/log_ref.h"

/* What a line turned out to be, by its last reference. */
enum message_form {
	MESSAGE_OTHER,
	MESSAGE_FRAME,           /* of a backtrace */
	MESSAGE_PROGRAM_COUNTER, /* a backtrace may repeat it */
};

/* Appends the references, in `arena`. `in_stack`: a frame or "Call Trace:" came before the line. */
enum message_form scan_message(const struct log_line *line, bool in_stack, struct arena *arena,
                               log_ref_vec *refs);
