/* The Unicode blanks that web pages, mail and word processors put into pasted text. */
#pragma once

/*
 * Turns each into a space, in place, and removes those that have no width. Text between double
 * quotes is a string that the user means as it is, and is kept.
 */
void normalize_blanks(char *text);
