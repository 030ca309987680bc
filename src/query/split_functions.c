#include "query/split_functions.h"

#include "base/str.h"
#include "query/function_symbols.h"
#include "query/named.h"
#include "target/code.h"
#include "target/debug.h"
#include "target/symbols.h"

enum header_kind {
	NO_HEADER,
	INLINED_HEADER,
	OUT_OF_LINE_HEADER
};

bool is_inlined_part(const struct body *body, uint32_t instance)
{
	const struct instance *copy = &body->instances.items[instance];

	return copy->called_from_definition && copy->parent != NO_PARENT &&
	       body->instances.items[copy->parent].function == copy->function;
}

bool is_icf_merged_part(struct image *image, const struct body *body, uint32_t instance)
{
	const struct instance *copy = &body->instances.items[instance];

	if (!copy->called_from_definition || copy->parent == NO_PARENT)
		return false;

	/*
	 * A macro that defines two functions puts both on one line, and a real call between them
	 * too.
	 */
	const struct function *host = instance_function(image, body, copy->parent);
	return host->line != copy->call_line || host->file != copy->call_file;
}

bool is_part_at(struct image *image, place_t place)
{
	struct symbol_group group = image_symbols_at(image, place);
	bool has_part = false;

	for (size_t i = 0; i < group.count && group.symbols[0].place == place; i++) {
		if (symbol_role(group.symbols[i].name) == ROLE_SPLIT)
			has_part = true;
		else if (group.symbols[i].type == SYMBOL_FUNCTION)
			return false;
	}
	return has_part;
}

/* The call to a .part has no source position, so it can lie outside its header's ranges. */
static enum header_kind header_before(struct image *image, place_t call, const char *function)
{
	struct symbol_group group = image_symbols_at(image, call);
	const struct body *body = image_body_at(image, call);

	for (size_t i = 0; i < group.count; i++)
		if (symbol_belongs_to(&group.symbols[i], function))
			return OUT_OF_LINE_HEADER;
	for (uint32_t i = 0; body && i < body->instances.count; i++)
		if (streq(instance_function(image, body, i)->name, function))
			return i ? INLINED_HEADER : OUT_OF_LINE_HEADER;
	return NO_HEADER;
}

/* ICF merges the identical .parts of several functions into one, which has all their symbols. */
static bool is_shared(struct image *image, place_t part, const char *function)
{
	struct symbol_group group = image_symbols_at(image, part);

	for (size_t i = 0; i < group.count; i++)
		if (symbol_role(group.symbols[i].name) == ROLE_SPLIT &&
		    !symbol_belongs_to(&group.symbols[i], function))
			return true;
	return false;
}

struct part_calls part_calls(struct image *image, place_t part,
                             const struct probed_headers *headers)
{
	u64_vec callers = image_split_callers(image, part);
	bool has_headers = headers->out_of_line || (headers->inlined && !headers->without_inlined);
	struct part_calls calls = { .is_entry = true };

	/*
	 * If the callers are unknown, or may be another function's, assume that every header calls
	 * it.
	 */
	if (!callers.count || is_shared(image, part, headers->function))
		return (struct part_calls){ .is_entry = !has_headers };
	vec_for_each(call, &callers) {
		enum header_kind header = header_before(image, *call, headers->function);
		if (header == NO_HEADER)
			vec_push(&calls.direct_calls, *call);
		else if (header == OUT_OF_LINE_HEADER || !headers->without_inlined)
			calls.is_entry = false;
	}
	if (calls.is_entry)
		vec_free(&calls.direct_calls);
	return calls;
}
