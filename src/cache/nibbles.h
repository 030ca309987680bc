/*
 * A body's JSON at less than half its size, in a form that plain SQL can undo with hex() and
 * replace(): a nibble for each digit, and one for each common run of punctuation.
 */
#pragma once

#include "base/buffer.h"

/* Appends to `out`. False if the text is not in the shape that facts/body_pack.h describes. */
MUST_CHECK bool nibbles_from_json(const char *json, struct buffer *out);
/* Replaces the contents of `out`, and gives them. Any bytes decode to some text. */
const char *nibbles_to_json(struct bytes nibbles, struct buffer *out);
