#include "query/c_type.h"

#include "base/str.h"
#include "target/debug.h"

enum {
	MAX_MEMBER_VISITS = 1 << 20 /* corrupt types could nest anonymous members without end */
};

static bool is_transparent(enum type_kind kind)
{
	return kind == TYPE_TYPEDEF || kind == TYPE_CONST || kind == TYPE_VOLATILE ||
	       kind == TYPE_RESTRICT || kind == TYPE_ATOMIC;
}

static type_id bare_id(struct c_type type)
{
	for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
		const struct type *found = image_type(type.image, type.id);

		if (!is_transparent(found->kind))
			return type.id;
		type.id = found->target;
	}
	return VOID_TYPE;
}

const struct type *c_type_bare(struct c_type type)
{
	return image_type(type.image, bare_id(type));
}

struct c_type c_type_target(struct c_type type)
{
	return c_type_with_id(type, c_type_bare(type)->target);
}

bool type_has_members(const struct type *bare)
{
	enum type_kind kind = bare->kind == TYPE_TAG ? bare->tagged : bare->kind;

	return kind == TYPE_STRUCT || kind == TYPE_UNION;
}

bool type_is_enum(const struct type *bare)
{
	return (bare->kind == TYPE_TAG ? bare->tagged : bare->kind) == TYPE_ENUM;
}

const char *c_type_origin(struct c_type type)
{
	const char *name = type.image->identity.name;

	if (type.unit == NO_UNIT)
		return name;
	return arena_concat(target_arena(type.image->target), is_module(type.image) ? name : "",
	                    is_module(type.image) ? ":" : "",
	                    image_unit(type.image, type.unit)->path);
}

bool definition_lists_unit(const struct tag_definition *definition, uint32_t unit)
{
	return u32_vec_has(&definition->units, unit);
}

/* Appends the definition that the tag's own unit has, else all of its image's. */
static void add_definitions(struct c_type tag, struct arena *arena, c_type_vec *found)
{
	tag_definition_vec definitions = image_tag_definitions(tag.image, tag.id);

	vec_for_each(definition, &definitions) {
		if (definition_lists_unit(definition, tag.unit)) {
			vec_push_in(arena, found, c_type_with_id(tag, definition->type));
			return;
		}
	}
	vec_for_each(definition, &definitions) {
		struct c_type type = c_type_with_id(tag, definition->type);

		if (definition->units.count)
			type.unit = definition->units.items[0];
		vec_push_in(arena, found, type);
	}
}

c_type_vec c_type_definitions(struct c_type type, struct arena *arena)
{
	c_type_vec found = { 0 };

	type.id = bare_id(type);
	if (image_type(type.image, type.id)->kind != TYPE_TAG) {
		vec_push_in(arena, &found, type);
		return found;
	}
	add_definitions(type, arena, &found);
	if (found.count)
		return found;

	struct image *kernel = target_kernel(type.image->target);
	if (kernel && kernel != type.image)
		add_definitions((struct c_type){ kernel, NO_UNIT, type.id }, arena, &found);
	if (found.count)
		return found;

	image_vec modules = target_modules_defining(type.image->target, type.id);
	vec_for_each(module, &modules)
		if (*module != type.image)
			add_definitions((struct c_type){ *module, NO_UNIT, type.id }, arena,
			                &found);
	return found;
}

struct c_type c_type_defined(struct c_type type)
{
	type.id = bare_id(type);
	if (c_type_bare(type)->kind != TYPE_TAG)
		return type;

	c_type_vec definitions = c_type_definitions(type, target_arena(type.image->target));
	if (!definitions.count)
		return type;

	const struct type *first = c_type_bare(definitions.items[0]);
	vec_for_each(definition, &definitions) {
		const struct type *other = c_type_bare(*definition);

		if (other->size != first->size || other->flags != first->flags)
			return type;
	}
	return definitions.items[0];
}

bool c_type_is_defined(struct c_type type)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	return c_type_definitions(type, &arena).count;
}

bool c_type_size(struct c_type type, uint64_t *size)
{
	uint64_t count = 1;

	for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
		type = c_type_defined(type);

		const struct type *bare = c_type_bare(type);
		switch (bare->kind) {
		case TYPE_ARRAY:
			if (!(bare->flags & TYPE_HAS_LENGTH) ||
			    __builtin_mul_overflow(count, bare->size, &count))
				return false;
			type.id = bare->target;
			continue;
		case TYPE_POINTER:
			return !__builtin_mul_overflow(count, type.image->arch->pointer_size, size);
		case TYPE_INTEGER:
		case TYPE_FLOAT:
		case TYPE_ENUM:
		case TYPE_STRUCT:
		case TYPE_UNION:
			return !__builtin_mul_overflow(count, bare->size, size);
		default:
			return false;
		}
	}
	return false;
}

struct member_walk {
	const char *only; /* the name to keep, or NULL for all */
	struct arena *arena;
	c_member_vec found;
	size_t visits;
};

static void walk_members(struct member_walk *walk, struct c_type type, uint64_t bit_offset,
                         unsigned depth)
{
	const struct type *bare = c_type_bare(type);

	if (!type_has_members(bare) || depth > MAX_TYPE_DEPTH)
		return;
	vec_for_each(member, &bare->members) {
		struct c_member found = { member->name, c_type_with_id(type, member->type),
			                  bit_offset + member->bit_offset, member->bit_size };

		if (++walk->visits > MAX_MEMBER_VISITS)
			return;
		if (!*member->name)
			walk_members(walk, c_type_defined(found.type), found.bit_offset, depth + 1);
		else if (!walk->only || streq(member->name, walk->only))
			vec_push_in(walk->arena, &walk->found, found);
	}
}

static bool members_agree(const struct c_member *a, const struct c_member *b)
{
	return a->bit_offset == b->bit_offset && a->bit_size == b->bit_size &&
	       a->type.id == b->type.id;
}

enum member_search c_type_member(struct c_type type, const char *name, struct arena *arena,
                                 struct c_member *member)
{
	c_type_vec definitions = c_type_definitions(type, arena);
	struct member_walk walk = { .only = name, .arena = arena };

	if (!definitions.count)
		return MEMBER_UNDEFINED;
	vec_for_each(definition, &definitions)
		walk_members(&walk, *definition, 0, 0);
	if (!walk.found.count)
		return MEMBER_ABSENT;
	if (walk.found.count != definitions.count)
		return MEMBER_AMBIGUOUS;

	*member = walk.found.items[0];
	vec_for_each(other, &walk.found) {
		if (!members_agree(member, other))
			return MEMBER_AMBIGUOUS;
		/* They agree on the member's tag, but each may mean another struct by it. */
		if (other->type.unit != member->type.unit)
			member->type.unit = NO_UNIT;
	}
	return MEMBER_FOUND;
}

c_member_vec c_type_members(struct c_type type, struct arena *arena)
{
	c_type_vec definitions = c_type_definitions(type, arena);
	struct member_walk walk = { .arena = arena };

	if (definitions.count)
		walk_members(&walk, definitions.items[0], 0, 0);
	return walk.found;
}

struct c_type c_type_pointer_to(struct c_type type)
{
	struct type pointer = { .kind = TYPE_POINTER,
		                .name = "",
		                .size = type.image->arch->pointer_size,
		                .target = type.id };

	return c_type_with_id(type, target_make_type(type.image->target, &pointer));
}

struct c_type c_type_of_struct(struct c_type scope, const char *name)
{
	struct type tag = { .kind = TYPE_TAG, .tagged = TYPE_STRUCT, .name = name };

	return c_type_with_id(scope, target_make_type(scope.image->target, &tag));
}
