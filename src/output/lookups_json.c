/* The JSON of sym, where, funcs and lines. */
#include "output/lookups.h"

static void set_position(json_t *object, const char *file, uint32_t line)
{
	json_set(object, "file", json_safe_string(file));
	json_set(object, "line", file ? json_integer(line) : json_null());
}

static json_t *json_result(const char *operand)
{
	json_t *object = json_object();

	json_set(object, "query", json_safe_string(operand));
	return object;
}

static void start_kernel(struct lookup_output *out, struct target *target, const char *key,
                         bool several_kernels)
{
	(void)several_kernels;
	if (out->json.depth) {
		json_close(&out->json);
		json_close(&out->json);
	} else {
		out->json.out = &out->buffer;
		json_open_object(&out->json, NULL, NULL);
		json_open_array(&out->json, "kernels");
	}
	json_open_object(&out->json, NULL, json_kernel(target));
	json_open_array(&out->json, key);
}

static void finish(struct lookup_output *out)
{
	while (out->json.depth)
		json_close(&out->json);
}

static void put_failure(struct lookup_output *out, const char *operand, const struct error *error)
{
	json_t *object = json_result(operand);

	json_set(object, "error", json_safe_string(error->message));
	json_put(&out->json, NULL, object);
}

static void put_symbol(struct lookup_output *out, const char *operand,
                       const struct symbol_info *info)
{
	const struct symbol *symbol = info->symbol;
	string_vec paths = image_paths(info->image);
	json_t *object = json_result(operand);

	json_set(object, "name", json_safe_string(info->name));
	json_set(object, "module", json_module(info->image));
	json_set(object, "build_id", json_safe_string(info->image->identity.build_id));
	json_set(object, "paths", json_string_array(&paths));
	json_set(object, "section", json_safe_string(info->section));
	json_set(object, "start", symbol ? json_hex(info->start) : json_null());
	json_set(object, "end", symbol ? json_hex(info->start + info->size) : json_null());
	json_set(object, "size", symbol ? json_integer((json_int_t)info->size) : json_null());
	json_set(object, "type", json_safe_string(symbol ? symbol_type_name(symbol) : "inlined"));
	json_set(object, "binding", json_safe_string(symbol ? symbol_binding_name(symbol) : NULL));
	json_set(object, "function",
	         json_safe_string(info->function ? info->function->name : NULL));
	set_position(object, info->source, info->function ? info->function->line : 0);
	json_set(object, "aliases", json_string_array(&info->aliases));
	json_set(object, "clones", json_string_array(&info->clones));
	json_set(object, "inlined_copies", json_integer((json_int_t)info->inlined_copies));
	json_put(&out->json, NULL, object);
}

static void set_frame(json_t *object, const struct frame *frame)
{
	json_set(object, "function", json_safe_string(frame->function));
	set_position(object, frame->file, frame->line);
}

static json_t *json_frames(const frame_vec *frames)
{
	json_t *array = json_array();

	vec_for_each(frame, frames) {
		json_t *object = json_object();

		set_frame(object, frame);
		json_array_append_new(array, object);
	}
	return array;
}

static void put_place(struct lookup_output *out, const struct symbolized *result)
{
	const struct symbol_ref *ref = result->ref;
	struct image_place at = result->at;
	const struct section *section = section_of(image_sections(at.image), at.place);
	json_t *object = json_result(ref->text);
	json_t *stack = json_frames(&result->stack);

	json_set(object, "module", json_module(at.image));
	json_set(object, "symbol", json_safe_string(result->shown.symbol));
	json_set(object, "offset", json_integer(result->shown.offset));
	json_set(object, "size", json_integer(result->shown.size));
	json_set(object, "section", json_safe_string(section ? section->name : NULL));
	json_set(object, "address", json_hex(place_address(at.image, at.place)));
	set_frame(object, result->stack.items);
	json_set(object, "inlined", json_boolean(result->stack.count > 1));
	json_set(object, "stack", stack);
	for (size_t i = 0; i < result->texts.count; i++)
		json_set(json_array_get(stack, i), "text",
		         json_safe_string(result->texts.items[i]));
	if (ref->event) {
		json_set(object, "event", json_safe_string(*ref->event ? ref->event : NULL));
		json_set(object, "enters", json_frames(&result->entered));
	}
	if (result->probe_shift)
		json_set(object, "past_endbr", json_true());
	if (ref->is_return_address)
		json_set(object, "return_address", json_true());
	if (result->located->is_guess)
		json_set(object, "guessed", json_true());
	if (result->located->lacks_offset)
		json_set(object, "no_offset", json_true());
	if (ref->is_unreliable)
		json_set(object, "unreliable", json_true());
	json_put(&out->json, NULL, object);
}

static void put_function(struct lookup_output *out, const struct listed_function *function)
{
	json_t *object = json_object();

	json_set(object, "name", json_safe_string(function->name));
	json_set(object, "module", json_module(function->image));
	json_set(object, "inlined_only", json_boolean(function->is_inlined_only));
	json_set(object, "refused", json_boolean(function->is_refused));
	json_put(&out->json, NULL, object);
}

static void put_lines(struct lookup_output *out, const char *operand,
                      const struct line_listing *listing)
{
	json_t *object = json_result(operand);
	json_t *lines = json_array();

	vec_for_each(number, &listing->lines) {
		enum refusal refusal = listing->refusals[number - listing->lines.items];
		json_t *line = json_object();

		json_set(line, "line", json_integer(*number));
		if (listing->function)
			json_set(line, "relative", json_integer(*number - listing->base));
		if (listing->text.count)
			json_set(line, "text", json_safe_string(listing->text.items[*number - 1]));
		json_set(line, "refused", json_safe_string(refusal ? refusal_code(refusal) : NULL));
		if (refusal)
			json_set(line, "reason", json_safe_string(refusal_message(refusal)));
		json_array_append_new(lines, line);
	}
	json_set(object, "function", json_safe_string(listing->function));
	set_position(object, listing->file->path,
	             listing->function ? listing->base : listing->first);
	json_set(object, "lines", lines);
	json_put(&out->json, NULL, object);
}

const struct lookup_format lookup_json_format = {
	.start_kernel = start_kernel,
	.symbol = put_symbol,
	.place = put_place,
	.function = put_function,
	.lines = put_lines,
	.failure = put_failure,
	.finish = finish,
};
