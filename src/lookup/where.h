/* The back end of `where`: symbolizes addresses, kprobe definitions and kernel logs. */
#pragma once

#include "lookup/kernel_log.h"
#include "query/locate.h"
#include "query/symbolize.h"

/* One report of a log, to be looked up in one kernel. */
struct where_query {
	struct target *target;
	struct suggester *suggester;
	bool return_addresses; /* take an address for one, where the text does not tell */
	const struct kernel_log *log;
	const struct log_report *report;
	/* These start as 0, and are set at the report's first address. */
	bool has_sought_offset, has_kernel_offset;
	uint64_t kernel_offset;
};

/* A reference with what the log and the code add to it. */
struct located {
	struct symbol_ref ref;
	image_place_vec places;
	bool lacks_offset;
	bool is_guess;          /* read the other way, as instruction or not, it has another line */
	bool assumes_no_kaslr;  /* a run-time address was taken for a link-time one */
	bool suggests_mismatch; /* it is not where this build would have printed it */
};

/* One place of a reference, symbolized. */
struct symbolized {
	const struct located *located;
	const struct symbol_ref *ref;
	struct image_place at;
	struct symbol_offset shown; /* as %pS prints it, even for a return address */
	uint32_t probe_shift;       /* how far the kernel moves a probe here: see struct verdict */
	frame_vec stack;
	frame_vec entered; /* for definitions only: see entered_functions */
	string_vec texts;  /* empty, or the source line of each frame of `stack`, or NULL */
};

/* What one reference of a log leads to. */
struct where_answer {
	struct error *error; /* the caller takes it */
	struct located located;
	struct symbolized *results; /* one for each of the places, once they are symbolized */
};

/* These two fill in answers that start as { 0 }, in `arena`. One may be left unlocated. */
void locate_log_ref(struct where_query *query, const struct log_ref *ref, struct arena *arena,
                    struct where_answer *answer);

/* A definition is symbolized where the kernel puts its probe. */
void symbolize_answers(struct where_answer *answers, size_t count, struct arena *arena);
