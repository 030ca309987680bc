#include "values/walk.h"

#include <inttypes.h>

#include "base/str.h"
#include "query/enumerators.h"
#include "target/debug.h"

/* One step of a path, with what it takes to explain a failure. */
struct walk {
	struct value *value;
	const step_vec *path;
	size_t index;
	struct c_type scope;
	struct arena *arena;
};

/* "'file->f_pos' (loff_t) " and a complaint about it. */
static const char *about_value(const struct walk *walk, const char *complaint)
{
	return arena_printf(walk->arena, "'%s' (%s) %s",
	                    path_string(walk->path, walk->index, walk->arena),
	                    c_type_declaration(walk->value->type, "", walk->arena), complaint);
}

static struct problem missing_member(const struct walk *walk, enum member_search search,
                                     const struct step *step)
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
	return (struct problem){ arena_printf(arena, "%s has no member '%s'", type, step->name),
		                 PROBLEM_NO_MEMBER, parent, step->name };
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
		return missing_member(walk, search, step);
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

/* Nothing checks the index against the array's length, as nothing does in C. */
static struct problem step_by_variable(const struct walk *walk, const struct read *index)
{
	struct value *value = walk->value;
	struct problem problem = step_to_element(walk, 0);
	uint64_t size;

	if (problem.reason)
		return problem;
	if (!c_type_size(value->type, &size) || !size)
		return invalid("its elements have no known size");

	struct operand element = operand_address(value_first_byte(value));
	if (!element.unavailable && read_is_constant(index)) {
		chain_add(&element.chain, (int64_t)((uint64_t)index->chain.last.offset * size));
	} else if (!element.unavailable) {
		struct read first = operand_to_number(value->object.arch, element);
		struct read offset = read_of_constant(0);

		offset.chain = chain_of_arithmetic(OPERATOR_MULTIPLY, *index,
		                                   read_of_constant(size), walk->arena);
		element.chain = chain_of_arithmetic(OPERATOR_ADD, first, offset, walk->arena);
		element.chain.last.is_user = first.chain.last.is_user;
	}
	element.in_memory = true;
	element.width = 0;
	value->object.pieces = one_operand(element, walk->arena);
	value->bit_offset = 0;
	return NO_PROBLEM;
}

/* Takes the error. */
static struct problem problem_of(struct error *error, struct arena *arena)
{
	const char *text =
		arena_concat(arena, error->message, error->hint ? "; " : "", error->hint ?: "");

	error_free(error);
	return invalid(text);
}

static struct problem step_by_index(const struct walk *walk, const struct step *step)
{
	struct enumerator constant = { .value = (uint64_t)step->index };
	const step_vec *name = step->index_path;

	if (step->index_read)
		return step_by_variable(walk, step->index_read);
	if (name && name->count > 1)
		return invalid("the index of a member must be a constant");

	struct error *error =
		name ? find_enumerator(walk->scope, name->items->name, &constant) : NULL;
	if (error)
		return problem_of(error, walk->arena);
	if ((int64_t)constant.value != (int32_t)constant.value)
		return invalid("the index is too large");
	return step_to_element(walk, (int64_t)constant.value);
}

static struct problem step_through_pointer(const struct walk *walk)
{
	const struct type *bare = c_type_bare(walk->value->type);

	if (bare->kind != TYPE_POINTER && bare->kind != TYPE_ARRAY)
		return invalid(about_value(walk, "is not a pointer"));
	if (c_type_bare(c_type_target(walk->value->type))->kind == TYPE_VOID)
		return invalid(about_value(walk, "points at void: cast it first"));
	value_enter(walk->value, walk->arena);
	return NO_PROBLEM;
}

static struct problem step_to_address(const struct walk *walk)
{
	struct value *value = walk->value;
	bool points_to_user = value->points_to_user;

	if (value->bit_size)
		return invalid(about_value(walk, "is a bitfield, which has no address"));
	*value = value_of(c_type_pointer_to(value->type),
	                  one_operand(operand_address(value_first_byte(value)), walk->arena));
	value->points_to_user = points_to_user;
	return NO_PROBLEM;
}

static struct problem take_step(const struct walk *walk);

/* offsetof: walks the members from an object at address 0. */
static struct problem walk_members(struct walk *walk, struct c_type container)
{
	*walk->value =
		value_of(container, one_operand(operand_unavailable("offsetof"), walk->arena));
	for (; walk->index < walk->path->count; walk->index++) {
		enum step_kind kind = walk->path->items[walk->index].kind;

		if (c_type_bare(walk->value->type)->kind == TYPE_POINTER)
			return invalid(
				about_value(walk, "is a pointer, so what follows is not a member"));
		if (kind != STEP_DOT && kind != STEP_INDEX)
			return invalid("only '.' and '[' lead to a member");

		struct problem problem = take_step(walk);
		if (problem.reason)
			return problem;
	}
	return NO_PROBLEM;
}

struct problem member_at_path(struct c_type type, const step_vec *path, struct arena *arena,
                              struct c_member *member)
{
	struct value value;
	struct walk walk = { &value, path, 1, c_type_with_id(type, VOID_TYPE), arena };
	struct problem problem = walk_members(&walk, type);

	*member = (struct c_member){ "", value.type, value.bit_offset, value.bit_size };
	return problem;
}

static struct problem find_designated(const struct walk *walk, const struct step *step,
                                      struct c_type container, struct value *member)
{
	struct type_name name = step->type;
	step_vec path = { 0 };

	name.pointers = 0;
	vec_push_in(walk->arena, &path,
	            { STEP_VARIABLE, .name = type_name_string(name, walk->arena) });
	vec_for_each(each, step->member)
		vec_push_in(walk->arena, &path, *each);

	struct walk inner = { member, &path, 1, walk->scope, walk->arena };
	struct problem problem = walk_members(&inner, container);
	return !problem.reason && member->bit_size
	               ? invalid(about_value(&inner, "is a bitfield, which has no address"))
	               : problem;
}

/* As the kernel's macro asserts. A wrong member would give a plausible value from elsewhere. */
static bool may_point_at(struct c_type pointer, struct c_type member)
{
	const struct type *target = c_type_bare(c_type_target(pointer));
	const struct type *wanted = c_type_bare(member);

	if (wanted->kind == TYPE_ARRAY)
		wanted = c_type_bare(c_type_target(member));
	return !type_has_members(target) ||
	       (type_has_members(wanted) && streq(target->name, wanted->name));
}

static bool can_hold_address(const struct value *value)
{
	const struct type *bare = c_type_bare(value->type);

	return bare->kind == TYPE_POINTER || bare->kind == TYPE_ARRAY ||
	       (bare->kind == TYPE_INTEGER && bare->size == value->object.arch->pointer_size &&
	        !value->bit_size);
}

static struct problem not_a_struct(const struct step *cast, struct c_type type, struct arena *arena)
{
	const char *meaning = c_type_declaration(c_type_defined(type), "", arena);

	if (c_type_bare(type)->kind == TYPE_POINTER)
		return invalid(arena_printf(arena, "(%s) is not a struct: write (%s)",
		                            cast->type.name, meaning));
	return invalid(
		arena_printf(arena,
	                     "(%s) is not a pointer or a struct; to record a number as another "
	                     "type, write :u32 or the like after it",
	                     cast->type.name));
}

/* Moves to a pointer of type `pointer`, to what the value points at less `offset` bytes. */
static void repoint(struct value *value, struct c_type pointer, int64_t offset, struct arena *arena)
{
	bool points_to_user = value->points_to_user;

	value_enter(value, arena);

	struct operand address = operand_address(value_first_byte(value));
	chain_add(&address.chain, -offset);
	*value = value_of(pointer, one_operand(address, arena));
	value->points_to_user = points_to_user;
}

/* Most kernels' debug info does not say which pointers are __percpu, so any one is taken. */
static struct problem step_to_this_cpu(const struct walk *walk)
{
	struct value *value = walk->value;
	struct type plain = *c_type_bare(value->type);
	const struct pointer_chain *chain = &value->object.pieces.items[0].chain;

	if (value->object.pieces.count && chain->last.is_per_cpu &&
	    (!chain->load_count || !value->object.pieces.items[0].in_memory))
		return invalid(about_value(walk, "means this CPU's copy already"));
	if (plain.kind != TYPE_POINTER)
		return invalid(about_value(walk, "is not a pointer"));
	plain.flags &= ~TYPE_IS_PERCPU;
	value->type.id = target_make_type(value->type.image->target, &plain);
	repoint(value, value->type, 0, walk->arena);
	value->object.pieces.items[0].chain.last.is_per_cpu = true;
	return NO_PROBLEM;
}

/* A cast is only an offset, so nothing checks that the pointer really leads to such a type. */
static struct problem step_by_cast(const struct walk *walk, const struct step *step)
{
	struct value *value = walk->value;
	struct value member = { 0 };
	struct c_type pointer;

	if (!can_hold_address(value))
		return invalid(about_value(walk, "is not a pointer, an array or an address"));

	struct error *error = type_name_resolve(step->type, walk->scope, &pointer);
	if (error)
		return problem_of(error, walk->arena);
	if (step->needs_struct && !type_has_members(c_type_bare(c_type_target(pointer))))
		return not_a_struct(step, c_type_target(pointer), walk->arena);
	if (step->member) {
		struct problem problem =
			find_designated(walk, step, c_type_target(pointer), &member);

		if (problem.reason)
			return problem;
		if (step->kind == STEP_CONTAINER_OF && !may_point_at(value->type, member.type))
			return invalid(about_value(
				walk,
				arena_printf(walk->arena,
			                     "does not point at that member's type, %s",
			                     c_type_declaration(member.type, "", walk->arena))));
	}
	repoint(value, pointer, (int64_t)(member.bit_offset / 8), walk->arena);
	return NO_PROBLEM;
}

static struct problem take_step(const struct walk *walk)
{
	const struct step *step = &walk->path->items[walk->index];

	switch (step->kind) {
	case STEP_INDEX:
		return step_by_index(walk, step);
	case STEP_THIS_CPU:
		return step_to_this_cpu(walk);
	case STEP_DEREFERENCE:
		return step_through_pointer(walk);
	case STEP_ADDRESS:
		return step_to_address(walk);
	case STEP_CAST:
	case STEP_CONTAINER_OF:
	case STEP_MEMBER_CAST:
		return step_by_cast(walk, step);
	default:
		return step_to_member(walk, step);
	}
}

struct problem value_walk(struct value *value, const step_vec *path, struct c_type scope,
                          struct arena *arena)
{
	struct walk walk = { value, path, 1, scope, arena };
	struct problem problem = NO_PROBLEM;

	for (; walk.index < path->count && !problem.reason; walk.index++)
		problem = take_step(&walk);
	return problem;
}
