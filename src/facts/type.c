#include "facts/type.h"

#include "base/hash.h"
#include "base/reader.h"

enum {
	TAGGED_SHIFT = 4,
	KIND_MASK = (1 << TAGGED_SHIFT) - 1
};

/* What follows the name; in the byte of enum type_flag. */
enum {
	HAS_TARGET = 0x40,
	HAS_SCOPE = 0x80
};

/* Appends a name, and returns the address after it, with room reserved for four numbers. */
static inline uint8_t *put_name(struct buffer *out, const char *name)
{
	size_t size = *name ? strlen(name) + 1 : 1;

	return mempcpy(buffer_reserve(out, size + (size_t)4 * LONGEST_VARINT), name, size);
}

/* Most of the time of indexing a module is spent here: each of its units repeats most types. */
void type_pack(const struct type *type, struct buffer *out)
{
	uint64_t bit_offset = 0;

	buffer_put_u8(out, (uint8_t)(type->kind | type->tagged << TAGGED_SHIFT));
	buffer_put_u8(out, (uint8_t)(type->flags | (type->target ? HAS_TARGET : 0) |
	                             (type->scope ? HAS_SCOPE : 0)));

	uint8_t *end = put_varint(put_name(out, type->name), type->size);
	if (type->target)
		end = put_u64(end, type->target);
	if (type->scope)
		end = put_varint(end, type->scope);
	out->size = (size_t)(put_varint(end, type->members.count) - out->data);
	for (size_t i = 0; i < type->members.count; i++) {
		struct member member = type->members.items[i];

		end = put_name(out, member.name);
		if (type->kind == TYPE_ENUM)
			end = put_varint(end, member.bit_offset - bit_offset);
		else
			end = put_varint(put_varint(put_u64(end, member.type),
			                            member.bit_offset - bit_offset),
			                 member.bit_size);
		out->size = (size_t)(end - out->data);
		bit_offset = member.bit_offset;
	}
}

static bool is_definition(enum type_kind kind, const char *name)
{
	return (kind == TYPE_STRUCT || kind == TYPE_UNION || kind == TYPE_ENUM) && *name;
}

enum type_kind type_record_kind(struct type_record record)
{
	return record.packed.size ? record.packed.data[0] & KIND_MASK : TYPE_VOID;
}

bool type_record_is_definition(struct type_record record)
{
	const uint8_t *start = record.packed.data;

	return record.packed.size > 2 &&
	       is_definition(start[0] & KIND_MASK, (const char *)start + 2);
}

type_id type_identify(const struct type *type, struct bytes packed)
{
	const type_id content_mask = ((type_id)1 << TAG_PREFIX_SHIFT) - 1;
	type_id id = hash_bytes(packed.data, packed.size, 0);

	if (type->kind == TYPE_TAG || is_definition(type->kind, type->name))
		id = (hash_string(type->name) & ~content_mask) | (id & content_mask);
	return id == VOID_TYPE ? 1 : id;
}

const struct type *type_unpack(struct bytes packed, struct arena *arena)
{
	struct reader in = reader_of(packed);
	struct type *type = arena_new(arena, struct type);
	uint8_t kinds = read_u8(&in);
	uint8_t flags = read_u8(&in);
	uint64_t bit_offset = 0;

	type->kind = kinds & KIND_MASK;
	type->tagged = kinds >> TAGGED_SHIFT;
	type->flags = flags & ~(HAS_TARGET | HAS_SCOPE);
	type->name = read_string(&in);
	type->size = read_varint(&in);
	type->target = flags & HAS_TARGET ? read_u64(&in) : VOID_TYPE;
	type->scope = flags & HAS_SCOPE ? read_varint(&in) : 0;
	type->members.count = read_count(&in);
	type->members.items = arena_array(arena, struct member, type->members.count);
	vec_for_each(member, &type->members) {
		member->name = read_string(&in);
		member->type = type->kind == TYPE_ENUM ? VOID_TYPE : read_u64(&in);
		member->bit_offset = bit_offset += read_varint(&in);
		member->bit_size = type->kind == TYPE_ENUM ? 0 : (uint32_t)read_varint(&in);
	}
	return in.failed || reader_left(&in) ? NULL : type;
}

bool type_list_references(struct type_record record, u64_vec *references)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct type *type = type_unpack(record.packed, &arena);

	if (!type || type_identify(type, record.packed) != record.id)
		return false;
	if (type->target != VOID_TYPE)
		vec_push(references, type->target);
	vec_for_each(member, &type->members)
		if (member->type != VOID_TYPE)
			vec_push(references, member->type);
	return true;
}

bool definition_lists_unit(const struct tag_definition *definition, uint32_t unit)
{
	return u32_vec_has(&definition->units, unit);
}
