#include "lookup/layout.h"

#include "base/str.h"
#include "target/debug.h"

enum {
	MAX_MEMBERS = 1 << 16 /* corrupt types could nest without end */
};

struct builder {
	struct arena *arena;
	size_t member_count;
	unsigned depth;
};

static uint64_t first_bit(const struct layout *member)
{
	return 8 * member->offset + member->bit_offset;
}

/* `next` is NULL at the struct's end, `end_bit`. The storage units so far end at `units_end`. */
static struct hole hole_after(const struct layout *member, const struct layout *next,
                              uint64_t units_end, uint64_t end_bit)
{
	uint64_t start = first_bit(member) + (member->bit_size ?: 8 * member->size);
	uint64_t end = next ? first_bit(next) : end_bit;

	if (end <= start || (!member->has_size && next))
		return (struct hole){ 0 };

	/* The whole bytes lie between the two storage units. */
	uint64_t from = MAX(units_end, (start + 7) / 8);
	uint64_t to = next ? next->offset : end / 8;
	uint64_t bytes = to > from ? to - from : 0;
	return (struct hole){ bytes, end - start - 8 * bytes };
}

static void find_holes(layout_vec *members, uint64_t end)
{
	uint64_t units_end = 0;

	vec_for_each(member, members) {
		/* A narrow bitfield can lie within the unit of a wider one before it. */
		units_end = MAX(member->bit_size ? units_end : 0, member->offset + member->size);
		member->hole = hole_after(member, member == vec_last(members) ? NULL : member + 1,
		                          units_end, 8 * end);
	}
}

static struct layout make_member(struct builder *builder, const struct c_member *member);

static void add_members(struct builder *builder, struct c_type definition, struct layout *layout)
{
	const struct type *bare = c_type_bare(definition);

	layout->body = bare->kind;
	builder->depth++;
	vec_for_each(member, &bare->members)
		if (builder->depth < MAX_TYPE_DEPTH && builder->member_count++ < MAX_MEMBERS)
			vec_push_in(builder->arena, &layout->members,
			            make_member(builder,
			                        &(struct c_member){
							member->name,
							c_type_with_id(definition, member->type),
							8 * layout->offset + member->bit_offset,
							member->bit_size }));
	builder->depth--;
	if (bare->kind == TYPE_STRUCT)
		find_holes(&layout->members, layout->offset + bare->size);
}

static struct layout describe(struct c_type type, const char *name, struct arena *arena)
{
	struct layout layout = { .name = name,
		                 .type = type,
		                 .c_type = c_type_declaration(type, "", arena),
		                 .declaration = c_type_declaration(type, name, arena) };
	const struct type *bare = c_type_bare(type);

	layout.has_size = c_type_size(type, &layout.size);
	if (!layout.has_size)
		layout.size = 0;
	/* A flexible array member takes no room. */
	layout.has_size |=
		bare->kind == TYPE_ARRAY && !(bare->flags & TYPE_HAS_LENGTH && bare->size);
	return layout;
}

/* What a declaration spells as "struct {...}", unless a pointer leads to it. */
static bool find_untagged(struct c_type *type)
{
	for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
		const struct type *found = image_type(type->image, type->id);

		if (found->kind != TYPE_ARRAY && found->kind != TYPE_CONST &&
		    found->kind != TYPE_VOLATILE)
			return type_has_members(found) && !*found->name;
		type->id = found->target;
	}
	return false;
}

static struct layout make_member(struct builder *builder, const struct c_member *member)
{
	struct layout layout = describe(member->type, member->name, builder->arena);
	uint64_t unit = member->bit_size && layout.size ? layout.size : 1;
	struct c_type inner = member->type;

	layout.offset = member->bit_offset / 8 / unit * unit;
	layout.bit_offset = (uint32_t)(member->bit_offset - 8 * layout.offset);
	layout.bit_size = member->bit_size;
	/* With -fms-extensions, an anonymous member can have a tag. */
	if (!*member->name)
		inner = c_type_defined(inner);
	if (*member->name
	            ? find_untagged(&inner)
	            : type_has_members(c_type_bare(inner)) && c_type_bare(inner)->kind != TYPE_TAG)
		add_members(builder, inner, &layout);
	return layout;
}

struct layout layout_of_member(const struct c_member *member, struct arena *arena)
{
	return make_member(&(struct builder){ .arena = arena }, member);
}

struct layout layout_of_type(struct c_type type, const char *name, struct arena *arena)
{
	struct layout layout = describe(type, name, arena);
	c_type_vec definitions = c_type_definitions(type, arena);

	if (definitions.count == 1 && type_has_members(c_type_bare(definitions.items[0])))
		add_members(&(struct builder){ .arena = arena }, definitions.items[0], &layout);
	layout.constants = enum_constants(type, arena);
	if (layout.constants.count)
		layout.body = TYPE_ENUM;
	return layout;
}

bool layouts_agree(const struct layout *a, const struct layout *b)
{
	if (!streq(a->declaration, b->declaration) || a->size != b->size ||
	    first_bit(a) != first_bit(b) || a->bit_size != b->bit_size ||
	    a->members.count != b->members.count || a->constants.count != b->constants.count)
		return false;
	for (size_t i = 0; i < a->members.count; i++)
		if (!layouts_agree(&a->members.items[i], &b->members.items[i]))
			return false;
	for (size_t i = 0; i < a->constants.count; i++)
		if (!streq(a->constants.items[i].name, b->constants.items[i].name) ||
		    a->constants.items[i].value != b->constants.items[i].value)
			return false;
	return true;
}

static void add_named_members(const struct layout *layout, struct arena *arena, layout_vec *found)
{
	vec_for_each(member, &layout->members)
		if (*member->name)
			vec_push_in(arena, found, *member);
		else
			add_named_members(member, arena, found);
}

layout_vec named_members(const struct layout *layout, struct arena *arena)
{
	layout_vec found = { 0 };

	add_named_members(layout, arena, &found);
	return found;
}

struct hole_totals count_holes(const struct layout *layout)
{
	struct hole_totals totals = { 0 };

	vec_for_each(member, &layout->members) {
		if (member == vec_last(&layout->members)) {
			totals.padding = member->hole;
			break;
		}
		totals.holes += member->hole.bytes != 0;
		totals.bytes += member->hole.bytes;
		totals.bit_holes += member->hole.bits != 0;
		totals.bits += member->hole.bits;
	}
	return totals;
}
