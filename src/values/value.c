#include "values/value.h"

#include <inttypes.h>

/* One step of a path, with what it takes to explain a failure. */
struct walk {
	struct value *value;
	const step_vec *path;
	size_t index;
	struct arena *arena;
};

void value_enter(struct value *value, struct arena *arena)
{
	if (c_type_bare(value->type)->kind != TYPE_ARRAY) {
		struct operand pointer = value_bits(value, 64);

		value->parts = one_part(operand_follow(pointer, value->points_to_user), arena);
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
	                    path_text(walk->path, walk->index, walk->arena),
	                    c_type_declaration(walk->value->type, "", walk->arena), complaint);
}

static struct problem missing_member(const struct walk *walk, enum member_search search,
                                     const char *name)
{
	struct arena *arena = walk->arena;
	struct c_type parent = walk->value->type;
	const char *type = c_type_declaration(parent, "", arena);

	if (search == MEMBER_UNDEFINED)
		return gap(arena_printf(arena, "%s is only declared in the cached files", type));
	if (search == MEMBER_AMBIGUOUS)
		return gap(arena_printf(
			arena, "%s is only declared here, and its definitions differ", type));

	struct problem problem = mistake(arena_printf(arena, "%s has no member '%s'", type, name));
	problem.lacks_member = true;
	problem.parent = parent;
	return problem;
}

static struct problem step_to_member(const struct walk *walk, const struct step *step)
{
	struct value *value = walk->value;
	const struct type *bare = c_type_bare(value->type);
	bool is_indirect = bare->kind == TYPE_POINTER || bare->kind == TYPE_ARRAY;
	struct c_member member;

	if (!type_has_members(is_indirect ? c_type_bare(c_type_target(value->type)) : bare))
		return mistake(about_value(walk, "has no members"));
	if (is_indirect != (step->kind == STEP_ARROW))
		return mistake(about_value(walk, is_indirect ? "needs '->', not '.'"
		                                             : "needs '.', not '->'"));
	if (is_indirect)
		value_enter(value, walk->arena);

	enum member_search search = c_type_member(value->type, step->name, walk->arena, &member);
	if (search != MEMBER_FOUND)
		return missing_member(walk, search, step->name);
	value_take_member(value, &member);
	return gap(NULL);
}

/* Lengths of 0 and 1 are the old way to declare an array that runs on. */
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
		return mistake(about_value(walk, "is neither an array nor a pointer"));
	if (bare->kind == TYPE_ARRAY && is_out_of_bounds(bare, index))
		return mistake(about_value(
			walk, arena_printf(walk->arena, "has no element %" PRId64, index)));
	if (index && (!c_type_size(c_type_target(value->type), &size) || size > INT32_MAX))
		return mistake(about_value(walk, "has elements of unknown size"));

	value_enter(value, walk->arena);
	if (bare->kind == TYPE_ARRAY)
		value->bit_offset += (uint64_t)index * size * 8;
	else
		operand_add(&value->parts.items[0], index * (int64_t)size);
	return gap(NULL);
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
	return gap(NULL);
}
