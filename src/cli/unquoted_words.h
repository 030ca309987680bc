/* perf takes `FUNC ARG` as two words too. Here each word is a spec, so such words get a hint. */
#pragma once

#include "cli/spec_input.h"
#include "plan/plan.h"

/* Start with { 0 }. */
struct unquoted_words {
	string_vec hints;
	const struct planned_spec *last; /* a glob's further parts are passed over */
	size_t next;                     /* the index of the spec that is checked next */
	const char *quoted;          /* the last function, with the words that seem its arguments */
	const string_vec *variables; /* at that function; NULL if no argument can follow */
	bool has_hint;               /* the last of `hints` is for that function */
	struct string_map by_key;    /* the variables at each spec */
	struct arena arena;
};

/* Call it for each spec of one plan, in order, while the spec has its sites. */
void check_next_word(struct unquoted_words *words, const struct spec_input *input,
                     const struct planned_spec *planned);
void unquoted_words_free(struct unquoted_words *words);
