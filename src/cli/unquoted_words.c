#include "cli/unquoted_words.h"

#include "plan/name_hints.h"

static bool is_operand(const struct spec_input *input, size_t index)
{
	return index < input->origins.count && !input->origins.items[index].file;
}

/* A repeated spec may have no sites any more. */
static const string_vec *variables_once(struct unquoted_words *words,
                                        const struct planned_spec *planned)
{
	union map_value *known =
		string_map_slot(&words->by_key, arena_strdup(&words->arena, planned->spec->key));

	if (!known->pointer)
		known->pointer = (void *)variables_of_spec(planned, &words->arena);
	return known->pointer;
}

void check_next_word(struct unquoted_words *words, const struct spec_input *input,
                     const struct planned_spec *planned)
{
	struct arena *arena = &words->arena;
	size_t index = words->next;

	if (planned == words->last)
		return;
	words->last = planned;
	words->next++;
	if (!is_operand(input, index)) {
		words->variables = NULL;
	} else if (words->variables && is_stray_argument(planned, words->variables)) {
		words->quoted = arena_concat(arena, words->quoted, " ", planned->spec->text);
		words->hints.count -= words->has_hint;
		vec_push_in(
			arena, &words->hints,
			arena_printf(arena,
		                     "each word is a spec of its own; for arguments, quote them "
		                     "together: '%s'",
		                     words->quoted));
		words->has_hint = true;
	} else {
		words->quoted = planned->spec->text;
		words->variables =
			is_operand(input, index + 1) ? variables_once(words, planned) : NULL;
		words->has_hint = false;
	}
}

void unquoted_words_free(struct unquoted_words *words)
{
	string_map_free(&words->by_key);
	arena_free(&words->arena);
}
