/* The source text of symbolized frames. Each file is read once. */
#pragma once

#include "lookup/where.h"
#include "query/source.h"

/* Start with { sources }. */
struct frame_texts {
	const struct sources *sources;
	struct arena arena;
	struct map files; /* by the address of an image's path; no lines if it could not be read */
};

/* Sets result->texts. A file that cannot be read is an error the first time only. */
MUST_CHECK struct error *read_frame_texts(struct frame_texts *texts, struct symbolized *result);
void frame_texts_free(struct frame_texts *texts);
