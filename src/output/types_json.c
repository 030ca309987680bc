/* dbgidx type --json. docs/json.md lists the keys. */
#include "output/json.h"
#include "output/types.h"
#include "target/debug.h"

static json_t *number(uint64_t value)
{
	return json_integer((json_int_t)value);
}

/* jansson has no number above INT64_MAX. */
static json_t *constant_value(const struct enumerator *constant)
{
	return constant->is_signed || constant->value <= INT64_MAX ? number(constant->value)
	                                                           : json_hex(constant->value);
}

static void set_size(json_t *object, const struct layout *layout)
{
	json_set(object, "size", layout->has_size ? number(layout->size) : json_null());
}

static void set_body(json_t *object, const struct layout *layout, struct arena *arena);

static void set_member(json_t *object, const struct layout *member, struct arena *arena)
{
	json_set(object, "offset", number(member->offset));
	set_size(object, member);
	json_set(object, "c_type", json_safe_string(member->c_type));
	if (member->bit_size) {
		json_set(object, "bit_offset", number(member->bit_offset));
		json_set(object, "bit_size", number(member->bit_size));
	}
	set_body(object, member, arena);
}

static json_t *named_object(const char *name)
{
	return json_pack("{s:o}", "name", json_safe_string(name));
}

static void set_body(json_t *object, const struct layout *layout, struct arena *arena)
{
	if (!layout->body)
		return;

	json_t *list = json_array();
	layout_vec members = named_members(layout, arena);
	vec_for_each(member, &members) {
		json_t *item = named_object(member->name);

		set_member(item, member, arena);
		json_array_append_new(list, item);
	}
	vec_for_each(constant, &layout->constants) {
		json_t *item = named_object(constant->name);

		json_set(item, "value", constant_value(constant));
		json_array_append_new(list, item);
	}
	json_set(object, layout->body == TYPE_ENUM ? "enumerators" : "members", list);
}

static json_t *answer_json(const struct type_answer *answer)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	json_t *object = named_object(answer->name);
	struct c_type origin = answer->origin;

	json_set(object, "kind", json_string(answer_kind_name(answer)));
	json_set(object, "module", json_module(origin.image));
	if (answer->has_namesakes && origin.unit != NO_UNIT)
		json_set(object, "file",
		         json_safe_string(image_unit(origin.image, origin.unit)->path));
	if (answer->kind == ANSWER_MEMBER) {
		set_member(object, &answer->layout, &arena);
		return object;
	}
	set_size(object, &answer->layout);
	if (answer->kind != ANSWER_TYPE)
		json_set(object, "c_type", json_safe_string(answer->layout.c_type));
	if (answer->kind == ANSWER_CONSTANT)
		json_set(object, "value", constant_value(&answer->constant));
	else
		set_body(object, &answer->layout, &arena);
	return object;
}

static void put_result(struct json_stream *stream, const struct type_result *result)
{
	vec_for_each(answer, &result->answers)
		json_put(stream, NULL, answer_json(answer));
	vec_for_each(name, &result->names)
		json_put(stream, NULL, named_object(*name));
	if (result->error)
		json_put(stream, NULL,
		         json_pack("{s:o, s:o}", "query", json_safe_string(result->operand),
		                   "error", json_safe_string(result->error->message)));
}

void format_types_json(struct buffer *out, const struct type_results *results)
{
	struct json_stream stream = { .out = out };

	json_open_object(&stream, NULL, NULL);
	json_open_array(&stream, "kernels");
	for (size_t first = 0; first < results->all.count; first += results->operand_count) {
		json_open_object(&stream, NULL, json_kernel(results->all.items[first].target));
		json_open_array(&stream, "types");
		for (size_t i = 0; i < results->operand_count; i++)
			put_result(&stream, &results->all.items[first + i]);
		json_close(&stream);
		json_close(&stream);
	}
	json_close(&stream);
	json_close(&stream);
}
