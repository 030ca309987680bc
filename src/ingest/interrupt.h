/*
 * Ctrl-C ends the program at once, except during a transaction, which is finished first. The
 * journal would undo half of one, but only for a user who can write, and not in a copy of the file.
 */
#pragma once

/* Installs the handlers. A second signal never waits. */
void interrupts_manage(void);

/* A file that a signal removes before it ends the program; NULL for none. Not copied. */
void interrupts_discard(const char *path);

/* Around a transaction, on any thread, one at a time. */
void interrupts_hold(void);
void interrupts_release(void);
