/* Splits text into lines, whatever system or serial console ended them. */
#pragma once

#include "base/macros.h"

#define BYTE_ORDER_MARK "\ufeff" /* in UTF-8 */

struct text_line {
	struct bytes text;
	struct bytes ending; /* any number of CRs, then LF if there is one */
};

/* Takes the first line off `rest`. False if nothing is left. */
bool take_line(struct bytes *rest, struct text_line *line);
