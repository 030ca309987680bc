#include "query/split_functions.h"

#include "base/str.h"
#include "query/named.h"
#include "query/symbol_name.h"
#include "target/code.h"
#include "target/debug.h"
#include "target/symbols.h"

enum head_kind {
	NO_HEAD,
	INLINED_HEAD,
	OUT_OF_LINE_HEAD
};

bool is_inlined_piece(const struct body *body, uint32_t instance)
{
	const struct instance *copy = &body->instances.items[instance];

	return copy->called_from_definition && copy->parent != NO_PARENT &&
	       body->instances.items[copy->parent].function == copy->function;
}

bool is_borrowed_piece(struct image *image, const struct body *body, uint32_t instance)
{
	const struct instance *copy = &body->instances.items[instance];

	if (!copy->called_from_definition || copy->parent == NO_PARENT)
		return false;

	/* A macro that defines two functions puts both, and a real call, at one position. */
	const struct function *host =
		image_function(image, body->instances.items[copy->parent].function);
	return host->line != copy->call_line || host->file != copy->call_file;
}

bool is_piece_at(struct image *image, place_t place)
{
	struct symbol_group group = image_symbols_at(image, place);
	bool has_piece = false;

	for (size_t i = 0; i < group.count && group.symbols[0].place == place; i++) {
		if (symbol_role(group.symbols[i].name) == ROLE_SPLIT)
			has_piece = true;
		else if (group.symbols[i].type == SYMBOL_FUNCTION)
			return false;
	}
	return has_piece;
}

/* The call to a piece has no source position, so it can lie outside its head's ranges. */
static enum head_kind head_before(struct image *image, place_t call, const char *function)
{
	struct symbol_group group = image_symbols_at(image, call);
	const struct body *body = image_body_at(image, call);

	for (size_t i = 0; i < group.count; i++)
		if (symbol_belongs_to(&group.symbols[i], function))
			return OUT_OF_LINE_HEAD;
	for (size_t i = 0; body && i < body->instances.count; i++)
		if (streq(instance_name(image, &body->instances.items[i]), function))
			return i ? INLINED_HEAD : OUT_OF_LINE_HEAD;
	return NO_HEAD;
}

/* Identical pieces of several functions are folded into one, which then has all their names. */
static bool is_shared(struct image *image, place_t piece, const char *function)
{
	struct symbol_group group = image_symbols_at(image, piece);

	for (size_t i = 0; i < group.count; i++)
		if (symbol_role(group.symbols[i].name) == ROLE_SPLIT &&
		    !symbol_belongs_to(&group.symbols[i], function))
			return true;
	return false;
}

struct piece_calls piece_calls(struct image *image, place_t piece, const struct heads *heads)
{
	u64_vec callers = image_split_callers(image, piece);
	bool has_heads = heads->out_of_line || (heads->inlined && !heads->without_inlined);
	struct piece_calls calls = { .is_entry = true };

	/* Without the code, any head may lead to it; a shared one's callers may be anyone's. */
	if (!callers.count || is_shared(image, piece, heads->function))
		return (struct piece_calls){ .is_entry = !has_heads };
	vec_for_each(call, &callers) {
		enum head_kind head = head_before(image, *call, heads->function);
		if (head == NO_HEAD)
			vec_push(&calls.headless, *call);
		else if (head == OUT_OF_LINE_HEAD || !heads->without_inlined)
			calls.is_entry = false;
	}
	if (calls.is_entry)
		vec_free(&calls.headless);
	return calls;
}
