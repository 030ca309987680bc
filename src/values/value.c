#include "values/value.h"

#include <inttypes.h>

/* One step of a path, with what it takes to explain a failure. */
struct walk {
	struct value *value;
	const step_vec *path;
	size_t index;
	struct arena *arena;
};

struct problem more_telling_error(struct problem first, struct problem second)
{
	bool is_closer = first.kind == PROBLEM_NO_VARIABLE && second.kind != PROBLEM_NO_VARIABLE;

	return !first.reason || is_closer ? second : first;
}

struct value value_of(struct c_type type, operand_vec pieces)
{
	struct value value = { .type = type, .object = { type.image->arch, pieces, 0 } };

	/* A size can take a search for the type's definition, so only ask where it matters. */
	if (value.object.arch->big_endian && !c_type_size(type, &value.object.size))
		value.object.size = 0;
	return value;
}

struct operand value_bits(const struct value *value, uint64_t width, uint64_t count)
{
	struct bit_range number = { value->bit_offset, width };

	return operand_select(&value->object, low_order_bits(value->object.arch, number, count));
}

void value_enter(struct value *value, struct arena *arena)
{
	if (c_type_bare(value->type)->kind != TYPE_ARRAY) {
		const struct arch *arch = value->object.arch;
		uint64_t bits = arch->pointer_size * UINT64_C(8);
		struct operand target = operand_follow(arch, value_bits(value, bits, bits),
		                                       value->points_to_user, arena);

		value->object.pieces = one_operand(target, arena);
		value->bit_offset = 0;
	}
	value->type = c_type_target(value->type);
}

void value_take_member(struct value *value, const struct c_member *member)
{
	value->type = member->type;
	value->bit_offset += member->bit_offset;
	value->bit_size = member->bit_size;
}

/* "'file->f_pos' (loff_t) " and a complaint about it. */
static const char *about_value(const struct walk *walk, const char *complaint)
{
	return arena_printf(walk->arena, "'%s' (%s) %s",
	                    path_string(walk->path, walk->index, walk->arena),
	                    c_type_declaration(walk->value->type, "", walk->arena), complaint);
}

static struct problem missing_member(const struct walk *walk, enum member_search search,
                                     const char *name)
{
	struct arena *arena = walk->arena;
	struct c_type parent = walk->value->type;
	const char *type = c_type_declaration(parent, "", arena);

	if (search == MEMBER_UNDEFINED)
		return unavailable(
			arena_printf(arena, "%s is only declared in the cached files", type));
	if (search == MEMBER_AMBIGUOUS)
		return unavailable(arena_printf(
			arena, "%s is only declared here, and its definitions differ", type));
	return (struct problem){ arena_printf(arena, "%s has no member '%s'", type, name),
		                 PROBLEM_NO_MEMBER, parent };
}

static struct problem step_to_member(const struct walk *walk, const struct step *step)
{
	struct value *value = walk->value;
	const struct type *bare = c_type_bare(value->type);
	bool is_indirect = bare->kind == TYPE_POINTER || bare->kind == TYPE_ARRAY;
	struct c_member member;

	if (!type_has_members(is_indirect ? c_type_bare(c_type_target(value->type)) : bare))
		return invalid(about_value(walk, "has no members"));
	if (is_indirect != (step->kind == STEP_ARROW))
		return invalid(about_value(walk, is_indirect ? "needs '->', not '.'"
		                                             : "needs '.', not '->'"));
	if (is_indirect)
		value_enter(value, walk->arena);

	enum member_search search = c_type_member(value->type, step->name, walk->arena, &member);
	if (search != MEMBER_FOUND)
		return missing_member(walk, search, step->name);
	value_take_member(value, &member);
	return NO_PROBLEM;
}

/* Lengths of 0 and 1 are the old way to declare a flexible array member. */
static bool is_out_of_bounds(const struct type *array, int64_t index)
{
	return index < 0 || (array->flags & TYPE_HAS_LENGTH && array->size > 1 &&
	                     (uint64_t)index >= array->size);
}

static struct problem step_to_element(const struct walk *walk, int64_t index)
{
	struct value *value = walk->value;
	const struct type *bare = c_type_bare(value->type);
	uint64_t size = 0;

	if (bare->kind != TYPE_POINTER && bare->kind != TYPE_ARRAY)
		return invalid(about_value(walk, "is neither an array nor a pointer"));
	if (bare->kind == TYPE_ARRAY && is_out_of_bounds(bare, index))
		return invalid(about_value(
			walk, arena_printf(walk->arena, "has no element %" PRId64, index)));
	if (index && (!c_type_size(c_type_target(value->type), &size) || size > INT32_MAX))
		return invalid(about_value(walk, "has elements of unknown size"));

	value_enter(value, walk->arena);
	if (bare->kind == TYPE_ARRAY)
		value->bit_offset += (uint64_t)index * size * 8;
	else
		chain_add(&value->object.pieces.items[0].chain, index * (int64_t)size);
	return NO_PROBLEM;
}

struct problem value_walk(struct value *value, const step_vec *path, struct arena *arena)
{
	struct walk walk = { value, path, 1, arena };

	for (; walk.index < path->count; walk.index++) {
		const struct step *step = &path->items[walk.index];
		struct problem problem = step->kind == STEP_INDEX
		                                 ? step_to_element(&walk, step->index)
		                                 : step_to_member(&walk, step);
		if (problem.reason)
			return problem;
	}
	return NO_PROBLEM;
}
