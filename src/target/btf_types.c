/*
 * target/btf.h: BTF as types and scopes. A type's id is made from its number rather than from its
 * content, so that a query converts only the types that it looks at.
 */
#include "base/str.h"
#include "target/btf.h"
#include "target/debug.h"
#include "target/target_state.h"

enum {
	MAX_TYPE_TAGS = 64,
	/* Without a sign in the BTF, 0x80000000 is far more often a flag than a negative number. */
	LOWEST_UNMARKED_ENUMERATOR = -0x10000,
};

/* What an id stands for. */
struct btf_reference {
	struct image *image;
	uint32_t number;
	const struct type *type;   /* once it is converted */
	const struct scope *scope; /* the same for a FUNC */
	const struct scope *wrapper_scope;
};

static const char *name_at(struct image *image, uint32_t offset)
{
	return btf_string_at(image, offset) ?: "?";
}

static type_id reference_id(struct image *image, uint32_t number)
{
	struct target *target = image->target;

	if (number < btf_first_number(image))
		image = target_kernel(target);

	type_id id = hash_bytes(&number, sizeof(number), hash_string(image->identity.build_id)) | 1;
	union map_value *slot = map_slot(&target->btf_references, id);
	if (!slot->pointer)
		slot->pointer =
			arena_copy(target_arena(target),
		                   &(struct btf_reference){ .image = image, .number = number },
		                   sizeof(struct btf_reference));
	return id;
}

/* Type tags, such as __user and __rcu, do not change a value. */
static const struct btf_type *skip_type_tags(struct image *image, uint32_t *number)
{
	const struct btf_type *type = btf_type_at(image, *number);

	for (unsigned i = 0; type->kind == BTF_TYPE_TAG && i < MAX_TYPE_TAGS; i++)
		type = btf_type_at(image, *number = type->type);
	return type;
}

type_id btf_type_id(struct image *image, uint32_t number)
{
	const struct btf_type *type = skip_type_tags(image, &number);

	if (!number)
		return VOID_TYPE;
	if (type->kind != BTF_FWD)
		return reference_id(image, number);

	/* Another image may define it, and knows it by the id of this content. */
	struct type tag = { .kind = TYPE_TAG,
		            .tagged = TYPE_STRUCT,
		            .name = name_at(image, type->name) };
	if (type->flags & (BTF_DECLARES_UNION | BTF_DECLARES_ENUM))
		tag.tagged = type->flags & BTF_DECLARES_UNION ? TYPE_UNION : TYPE_ENUM;
	return target_make_type(image->target, &tag);
}

/* Before version 1.24, pahole gives no character type a sign. Linux 6.2 made char unsigned. */
static bool is_signed_character(const struct image *image, const char *name)
{
	if (streq(name, "char"))
		return image->arch->char_is_signed && image->identity.release &&
		       strverscmp(image->identity.release, "6.2") < 0;
	return streq(name, "signed char");
}

/* pahole does not mark the character types. */
static unsigned integer_flags(const struct image *image, const struct btf_type *integer,
                              const char *name)
{
	bool is_signed = integer->flags & BTF_IS_SIGNED || is_signed_character(image, name);
	bool is_char =
		integer->flags & BTF_IS_CHAR || (integer->size == 1 && ends_with(name, "char"));

	return (is_signed ? TYPE_IS_SIGNED : 0) | (is_char ? TYPE_IS_CHAR : 0) |
	       (integer->flags & BTF_IS_BOOL ? TYPE_IS_BOOL : 0);
}

static bool enum_is_signed(struct image *image, const struct btf_type *type)
{
	const struct btf_header *kernel = image_btf_header(target_kernel(image->target));

	if (image_btf_header(image)->has_signed_enums || (kernel && kernel->has_signed_enums))
		return type->flags & BTF_IS_SIGNED;
	/* Flags ascend, so a first value of 0x80000000 is INT_MIN. */
	if (type->members.count > 1 && (int32_t)type->members.items[0].value == INT32_MIN)
		return true;
	vec_for_each(member, &type->members)
		if ((int32_t)member->value < 0 &&
		    (int32_t)member->value >= LOWEST_UNMARKED_ENUMERATOR)
			return true;
	return false;
}

static void add_enumerators(struct image *image, const struct btf_type *source, struct type *type)
{
	bool is_signed = enum_is_signed(image, source);
	bool needs_extending = is_signed && !(source->flags & BTF_IS_SIGNED);

	type->flags = is_signed ? TYPE_IS_SIGNED : 0;
	vec_for_each(member, &source->members)
		vec_push_in(target_arena(image->target), &type->members,
		            { .name = name_at(image, member->name),
		              .bit_offset = needs_extending
		                                    ? (uint64_t)(int64_t)(int32_t)member->value
		                                    : member->value });
}

static void add_members(struct image *image, const struct btf_type *source, struct type *type)
{
	vec_for_each(member, &source->members) {
		struct member made = { name_at(image, member->name),
			               btf_type_id(image, member->type), member->value,
			               member->bit_size };
		const struct btf_type *integer = btf_type_at(image, member->type);

		if (!made.bit_size && integer->kind == BTF_INT && integer->members.count) {
			made.bit_offset += integer->members.items[0].value;
			made.bit_size = integer->members.items[0].bit_size;
		}
		vec_push_in(target_arena(image->target), &type->members, made);
	}
}

/* A last parameter of type void stands for "...". */
static bool is_variadic(const struct btf_type *prototype)
{
	return prototype->members.count && !vec_last(&prototype->members)->type;
}

static void add_parameters(struct image *image, const struct btf_type *source, struct type *type)
{
	type->flags = is_variadic(source) ? TYPE_IS_VARIADIC : 0;
	for (size_t i = 0; i < source->members.count - is_variadic(source); i++)
		vec_push_in(
			target_arena(image->target), &type->members,
			{ .name = "", .type = btf_type_id(image, source->members.items[i].type) });
}

static bool points_to_per_cpu_data(struct image *image, const struct btf_type *pointer)
{
	const struct btf_type *tag = btf_type_at(image, pointer->type);

	for (unsigned i = 0; tag->kind == BTF_TYPE_TAG && i < MAX_TYPE_TAGS; i++) {
		if (streq(name_at(image, tag->name), "percpu"))
			return true;
		tag = btf_type_at(image, tag->type);
	}
	return false;
}

static enum type_kind kind_of(enum btf_kind kind)
{
	static const enum type_kind kinds[BTF_KIND_COUNT] = {
		[BTF_INT] = TYPE_INTEGER,       [BTF_FLOAT] = TYPE_FLOAT,
		[BTF_PTR] = TYPE_POINTER,       [BTF_ARRAY] = TYPE_ARRAY,
		[BTF_STRUCT] = TYPE_STRUCT,     [BTF_UNION] = TYPE_UNION,
		[BTF_ENUM] = TYPE_ENUM,         [BTF_TYPEDEF] = TYPE_TYPEDEF,
		[BTF_CONST] = TYPE_CONST,       [BTF_VOLATILE] = TYPE_VOLATILE,
		[BTF_RESTRICT] = TYPE_RESTRICT, [BTF_FUNC_PROTO] = TYPE_FUNCTION,
	};

	return kind < BTF_KIND_COUNT && kinds[kind] ? kinds[kind] : TYPE_FOREIGN;
}

static const struct type *convert(struct image *image, const struct btf_type *source)
{
	struct type *type = arena_new(target_arena(image->target), struct type);

	*type = (struct type){ .kind = kind_of(source->kind), .name = "?" };
	if (type->kind == TYPE_FOREIGN)
		return type;
	type->name = name_at(image, source->name);
	type->size = type->kind == TYPE_POINTER ? image->arch->pointer_size : source->size;
	type->target = btf_type_id(image, source->type);
	if (type->kind == TYPE_INTEGER)
		type->flags = integer_flags(image, source, type->name);
	else if (type->kind == TYPE_POINTER)
		type->flags = points_to_per_cpu_data(image, source) ? TYPE_IS_PERCPU : 0;
	else if (type->kind == TYPE_ARRAY)
		type->flags = source->size ? TYPE_HAS_LENGTH : 0;
	else if (type->kind == TYPE_ENUM)
		add_enumerators(image, source, type);
	else if (type->kind == TYPE_FUNCTION)
		add_parameters(image, source, type);
	else
		add_members(image, source, type);
	return type;
}

const struct type *btf_type_by_id(struct target *target, type_id id)
{
	struct btf_reference *reference = map_get(&target->btf_references, id).pointer;

	if (reference && !reference->type)
		reference->type =
			convert(reference->image, btf_type_at(reference->image, reference->number));
	return reference ? reference->type : NULL;
}

tag_definition_vec btf_tag_definitions(struct image *image, const struct type *tag)
{
	enum btf_kind kind = tag->tagged == TYPE_STRUCT  ? BTF_STRUCT
	                     : tag->tagged == TYPE_UNION ? BTF_UNION
	                                                 : BTF_ENUM;
	u32_vec numbers = tag->scope ? (u32_vec){ 0 } : btf_find(image, kind, tag->name);
	tag_definition_vec definitions = { 0 };

	vec_for_each(number, &numbers)
		vec_push_in(target_arena(image->target), &definitions,
		            { .type = btf_type_id(image, *number) });
	return definitions;
}

u64_vec btf_tag_keys(struct target *target, type_id tag)
{
	struct image *kernel = target_kernel(target);
	u32_vec declared = { 0 };
	u64_vec keys = { 0 };

	vec_push_in(target_arena(target), &keys, tag >> TAG_PREFIX_SHIFT);
	if (image_btf_header(kernel))
		declared = btf_find(kernel, BTF_FWD, image_type(kernel, tag)->name);
	if (declared.count)
		vec_push_in(target_arena(target), &keys,
		            btf_base_tag_key(btf_type_at(kernel, declared.items[0])->name));
	return keys;
}

static struct scope *make_scope(struct image *image, const struct btf_type *prototype)
{
	struct arena *arena = target_arena(image->target);
	struct scope *scope = arena_new(arena, struct scope);

	*scope = (struct scope){ .parent = NO_PARENT,
		                 .result = btf_type_id(image, prototype->type),
		                 .is_variadic = is_variadic(prototype) };
	for (size_t i = 0; i < prototype->members.count - scope->is_variadic; i++) {
		const struct btf_member *parameter = &prototype->members.items[i];

		vec_push_in(arena, &scope->variables,
		            { .name = name_at(image, parameter->name),
		              .type = btf_type_id(image, parameter->type),
		              .is_parameter = true });
	}
	return scope;
}

const struct scope *btf_function_scope(struct image *image, uint32_t function)
{
	const struct btf_type *prototype = btf_type_at(image, btf_type_at(image, function)->type);

	if (prototype->kind != BTF_FUNC_PROTO)
		return NULL;

	type_id id = reference_id(image, function);
	struct btf_reference *reference = map_get(&image->target->btf_references, id).pointer;
	if (!reference->scope)
		reference->scope = make_scope(image, prototype);
	return reference->scope;
}

static bool wraps_call_with_arguments(struct image *image, const char *name)
{
	const char *prefix = image->arch->syscall_prefix;

	if (!prefix || !starts_with(name, prefix) || !starts_with(name + strlen(prefix), "sys_"))
		return false;

	const struct syscall_metadata *call =
		image_syscall_metadata(image, name + strlen(prefix) + strlen("sys_"));
	return call && call->count;
}

const struct scope *btf_wrapper_scope(struct image *image, uint32_t function)
{
	const struct btf_type *type = btf_type_at(image, function);

	if (!wraps_call_with_arguments(image, btf_string_at(image, type->name) ?: ""))
		return NULL;

	const struct scope *stated = btf_function_scope(image, function);
	if (!stated || stated->variables.count != 1)
		return NULL;

	type_id id = reference_id(image, function);
	struct btf_reference *reference = map_get(&image->target->btf_references, id).pointer;
	if (!reference->wrapper_scope) {
		struct scope *scope = make_scope(image, btf_type_at(image, type->type));

		vec_for_each(parameter, &scope->variables)
			parameter->name = "regs";
		reference->wrapper_scope = scope;
	}
	return reference->wrapper_scope;
}
