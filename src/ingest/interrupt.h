/*
 * Ctrl-C ends the program at once, except that an open transaction is finished first. SQLite's
 * journal would roll back half a transaction, but only for a user who can write to the cache, and
 * not in a copy of the file.
 */
#pragma once

/* Installs the handlers. A second signal never waits. */
void interrupts_manage(void);

/* A file that a signal removes before it ends the program; NULL for none. Not copied. */
void interrupts_discard(const char *path);

/* Call these around a transaction, on any thread, but on only one at a time. */
void interrupts_hold(void);
void interrupts_release(void);
