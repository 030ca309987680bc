#include "kernel/named_arguments.h"

#include "base/str.h"
#include "query/site.h"
#include "target/btf.h"
#include "target/debug.h"

enum {
	MAX_QUALIFIERS = 64,
	MAX_ANONYMOUS_MEMBERS = 1024, /* searched in one look-up; only a corrupt cache comes near */
};

/* pahole keeps a function whose name in the DWARF is a symbol's, with or without code. */
static const struct scope *outermost_scope(const struct symbol_hit *hit)
{
	struct image *image = hit->image;
	const struct body *body = body_starting_at(image, hit->symbol.place);

	if (body && streq(instance_function(image, body, 0)->name, hit->symbol.name)) {
		scope_vec scopes = image_scopes(image, body);
		return scopes.count ? scopes.items : NULL;
	}

	prototype_vec folded =
		image_prototypes(image, hit->symbol.name, target_arena(image->target));
	return folded.count ? folded.items[0].scope : NULL;
}

/* btf_find_by_name_kind takes the first. */
static const struct scope *btf_scope(struct image *image, const char *name)
{
	u32_vec found = btf_find(image, BTF_FUNC, name);

	return found.count ? btf_function_scope(image, found.items[0]) : NULL;
}

static bool describe_function(struct image *image, const struct scope *scope,
                              struct btf_function *function)
{
	if (!scope)
		return false;
	*function = (struct btf_function){ .presence = BTF_PRESENT, .image = image };
	function->parameters = scope->variables.items;
	function->is_variadic = scope->is_variadic;
	function->result = scope->result;
	vec_for_each(variable, &scope->variables)
		function->parameter_count += variable->is_parameter;
	return true;
}

struct btf_function btf_find_function(struct kernel *kernel, const char *symbol)
{
	struct btf_function function = { .presence = BTF_ABSENT };

	if (!kernel->features.btf_arguments || !symbol || strpbrk(symbol, ":."))
		return function;

	/* bpf_find_btf_id searches vmlinux first, whichever image has the symbol. */
	struct image *vmlinux = target_kernel(kernel->target);
	bool has_real_btf = image_btf_header(vmlinux);
	if (has_real_btf && describe_function(vmlinux, btf_scope(vmlinux, symbol), &function))
		return function;

	symbol_hit_vec hits = target_symbols(kernel->target, NULL, MATCH_EXACT, symbol);
	vec_for_each(hit, &hits) {
		enum btf_status status = image_btf_status(hit->image);
		const struct scope *scope = NULL;

		if (status == BTF_USABLE)
			scope = btf_scope(hit->image, symbol);
		else if (status == BTF_NONE && has_real_btf)
			continue;
		else if (image_has(hit->image, FACT_PROTOTYPES))
			scope = outermost_scope(hit);
		else
			function.presence = BTF_UNKNOWN;
		if (describe_function(hit->image, scope, &function))
			break;
	}
	return function;
}

/* btf_type_skip_modifiers */
static type_id skip_modifiers(struct image *image, type_id id)
{
	for (unsigned i = 0; i < MAX_QUALIFIERS; i++) {
		const struct type *type = image_type(image, id);
		if (type->kind < TYPE_TYPEDEF || type->kind > TYPE_ATOMIC)
			return id;
		id = type->target;
	}
	return VOID_TYPE;
}

static const struct type *plain_type(struct image *image, type_id id)
{
	return image_type(image, skip_modifiers(image, id));
}

/* What `id` may be: itself, or its tag's definitions. A module's BTF extends the kernel's. */
static tag_definition_vec definitions_of(struct image **image, type_id id,
                                         struct tag_definition *itself)
{
	struct image *kernel = target_kernel((*image)->target);

	itself->type = skip_modifiers(*image, id);
	if (image_type(*image, itself->type)->kind != TYPE_TAG)
		return (tag_definition_vec){ .items = itself, .count = 1 };

	tag_definition_vec found = image_tag_definitions(*image, itself->type, NO_UNIT);
	if (found.count || !kernel)
		return found;
	*image = kernel;
	return image_tag_definitions(kernel, itself->type, NO_UNIT);
}

/* btf_find_struct_member: turns a struct or union into its member. */
static bool enter_member(struct btf_value *value, const char *name, unsigned *budget)
{
	struct tag_definition itself = { 0 };
	struct image *image = value->image;
	tag_definition_vec definitions = definitions_of(&image, value->type, &itself);

	vec_for_each(definition, &definitions) {
		const struct type *type = image_type(image, definition->type);
		if (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION)
			continue;
		vec_for_each(member, &type->members) {
			struct btf_value inner = { image, member->type, member->bit_size,
				                   member->bit_offset % 8 };
			bool found = *member->name
			                     ? streq(member->name, name)
			                     : *budget && (--*budget,
			                                   enter_member(&inner, name, budget));
			if (found) {
				*value = inner;
				return true;
			}
		}
	}
	return false;
}

/* get_bitoffset_of_field: enters "a.b". Leaves `*path` after the next ->, or NULL at the end. */
static enum refusal enter_dotted_members(struct btf_value *value, char **path, const char **why)
{
	for (bool is_arrow = false; *path && !is_arrow;) {
		char *name = *path;
		char *end = strpbrk(name, ".-");
		unsigned budget = MAX_ANONYMOUS_MEMBERS;

		is_arrow = end && *end == '-';
		if (is_arrow && end[1] != '>')
			return refuse(why, REFUSED_BAD_ARGUMENT, "a member's name has a stray -");
		*path = end ? end + 1 + is_arrow : NULL;
		if (end)
			*end = '\0';
		if (!enter_member(value, name, &budget))
			return refuse(why, REFUSED_BAD_ARGUMENT, "there is no member of that name");
	}
	return ACCEPTED;
}

enum refusal btf_follow_members(struct btf_value *value, char *path, unsigned *loads,
                                const char **why)
{
	while (path) {
		const struct type *pointer = plain_type(value->image, value->type);

		if (pointer->kind != TYPE_POINTER)
			return refuse(why, REFUSED_BAD_ARGUMENT,
			              "-> follows something that is not a pointer");
		value->type = pointer->target;
		++*loads;
		UNLESS_REFUSED(enter_dotted_members(value, &path, why));
	}
	return ACCEPTED;
}

enum refusal btf_enter_members(struct btf_value *value, char *path, unsigned *loads,
                               const char **why)
{
	UNLESS_REFUSED(enter_dotted_members(value, &path, why));
	return btf_follow_members(value, path, loads, why);
}

/* bpf_find_btf_id: the kernel's struct, else that of a module. */
enum btf_presence btf_find_struct(struct kernel *kernel, const char *name, struct btf_value *value)
{
	struct type tag = { .kind = TYPE_TAG, .tagged = TYPE_STRUCT, .name = name };
	struct image *vmlinux = target_kernel(kernel->target);

	*value = (struct btf_value){ .type = target_make_type(kernel->target, &tag) };
	if (!vmlinux || !image_has(vmlinux, FACT_TYPES))
		return BTF_UNKNOWN;
	if (image_tag_definitions(vmlinux, value->type, NO_UNIT).count) {
		value->image = vmlinux;
		return BTF_PRESENT;
	}

	image_vec modules = target_modules_defining(kernel->target, value->type);
	vec_for_each(module, &modules) {
		if (image_tag_definitions(*module, value->type, NO_UNIT).count) {
			value->image = *module;
			return BTF_PRESENT;
		}
	}
	modules = target_modules(kernel->target);
	vec_for_each(module, &modules)
		if (!image_has(*module, FACT_TYPES))
			return BTF_UNKNOWN;
	return BTF_ABSENT;
}

enum refusal btf_check_container(struct btf_value container, char *path, const char **why)
{
	UNLESS_REFUSED(enter_dotted_members(&container, &path, why));
	if (path)
		return refuse(why, REFUSED_BAD_ARGUMENT, "the member in a cast cannot have ->");
	if (container.bit_offset)
		return refuse(why, REFUSED_BAD_ARGUMENT,
		              "the member in a cast must start on a byte");
	return ACCEPTED;
}

static const char *integer_type(bool is_signed, uint64_t bits)
{
	static const char *const names[2][4] = { { "u8", "u16", "u32", "u64" },
		                                 { "s8", "s16", "s32", "s64" } };

	return names[is_signed][(bits > 8) + (bits > 16) + (bits > 32)];
}

const char *btf_field_type(const struct btf_value *value)
{
	struct tag_definition itself = { 0 };
	struct image *image = value->image;
	tag_definition_vec definitions = definitions_of(&image, value->type, &itself);
	const struct type *type =
		image_type(image, definitions.count ? definitions.items[0].type : VOID_TYPE);

	if (value->bit_size)
		return integer_type(false, value->bit_size + value->bit_offset);
	if (type->kind == TYPE_ENUM)
		return integer_type(true, MAX(type->size, 4) * 8);
	if (type->kind == TYPE_INTEGER && type->size <= 8)
		return integer_type(type->flags & TYPE_IS_SIGNED, type->size * 8);
	return NULL;
}

/* btf_type_is_char_ptr and btf_type_is_char_array: any unsigned byte is a character. */
enum btf_string btf_string_kind(const struct btf_value *value)
{
	const struct type *type = plain_type(value->image, value->type);
	const struct type *element = plain_type(value->image, type->target);

	if (element->kind != TYPE_INTEGER || element->size != 1 || element->flags & TYPE_IS_SIGNED)
		return BTF_NOT_STRING;
	if (type->kind == TYPE_ARRAY)
		return BTF_CHAR_ARRAY;
	return type->kind == TYPE_POINTER ? BTF_CHAR_POINTER : BTF_NOT_STRING;
}
