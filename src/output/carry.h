/* What the formats need that carry definitions to a host in a language of their own. */
#pragma once

#include "plan/plan.h"

/* Whether the kernel would read the site's line as the words that it was made of. */
bool site_is_plain(const struct planned_site *site);

/* The modules whose builds the site's line is made for: its own, and those that have its @SYMs. */
image_vec site_modules(struct target *target, const struct planned_site *site, struct arena *arena);

/* Appends text with \xNN for every byte that is not printable ASCII. */
void append_ascii(struct buffer *out, const char *text);

/* NAME_HASH, with NAME cut so that it has at most `limit` characters. */
const char *hashed_event_name(struct arena *arena, const char *name, const char *salt,
                              size_t limit);
