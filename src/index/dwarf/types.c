#include "index/dwarf/types.h"

#include <dwarf.h>

#include "base/hash.h"
#include "base/str.h"

enum {
	MAX_DIMENSIONS = 32,
	BATCH = 32
};

/* Keeps those of the batch that are new. */
static void end_batch(struct type_reader *reader)
{
	const uint8_t *next = reader->packed.data;

	vec_for_each(record, &reader->batch) {
		if (map_add(&reader->recorded, record->id)) {
			record->packed.data = arena_copy(reader->arena, next, record->packed.size);
			vec_push(&reader->records, *record);
		}
		next += record->packed.size;
	}
	reader->batch.count = reader->packed.size = 0;
}

/* Asking whether a type is new misses the CPU's cache, so that waits until the slot is fetched. */
static type_id record(struct type_reader *reader, const struct type *type)
{
	size_t start = reader->packed.size;

	type_pack(type, &reader->packed);

	struct bytes packed = { reader->packed.data + start, reader->packed.size - start };
	type_id id = type_identify(type, packed);
	map_prefetch(&reader->recorded, id);
	vec_push(&reader->batch, { id, .packed.size = packed.size });
	if (reader->batch.count == BATCH)
		end_batch(reader);
	dwarf_spend(reader->unit->dwarf, packed.size / 8);
	return id;
}

/* A name in .debug_str is known by its offset, which spares a miss of the CPU's cache. */
static uint64_t name_key(struct bytes strings, const char *name)
{
	uintptr_t offset = (uintptr_t)name - (uintptr_t)strings.data;

	if (offset < strings.size)
		return offset + 1;
	return *name ? hash_string(name) : 0;
}

/* The same for equal types of one file, and much cheaper than packing one to get its id. */
static uint64_t quick_hash(struct type_reader *reader, const struct type *type)
{
	struct bytes strings = reader->unit->file->str;
	u64_vec *words = &reader->words;

	words->count = 0;
	vec_reserve(words, 4 * type->members.count + 5);

	uint64_t *word = words->items;
	*word++ = (uint64_t)type->kind << 32 | type->flags;
	*word++ = name_key(strings, type->name);
	*word++ = type->size;
	*word++ = type->scope;
	*word++ = type->target;
	vec_for_each(member, &type->members) {
		*word++ = name_key(strings, member->name);
		*word++ = member->type;
		*word++ = member->bit_offset;
		*word++ = member->bit_size;
	}
	return hash_bytes(words->items, (size_t)(word - words->items) * sizeof(*word), 0);
}

/* Records a type with the members from index `first` on, and pops those. */
static type_id record_with_members(struct type_reader *reader, struct type *type, size_t first)
{
	type->members.count = reader->members.count - first;
	type->members.items = type->members.count ? reader->members.items + first : NULL;
	reader->members.count = first;

	/* Each unit repeats most of the types of the others. */
	union map_value *known = map_slot(&reader->by_quick_hash, quick_hash(reader, type));
	if (known->number)
		dwarf_spend(reader->unit->dwarf, type->members.count);
	else
		known->number = record(reader, type);
	return known->number;
}

static const char *name_of(const struct die *die)
{
	return die_string(die, AT_NAME) ?: "";
}

static const char *tag_name(struct type_reader *reader, const struct die *die)
{
	return rust_path_of(&reader->paths, die) ?: "";
}

static enum type_kind kind_of(unsigned tag)
{
	switch (tag) {
	case DW_TAG_base_type:
		return TYPE_INTEGER;
	case DW_TAG_pointer_type:
		return TYPE_POINTER;
	case DW_TAG_array_type:
		return TYPE_ARRAY;
	case DW_TAG_structure_type:
		return TYPE_STRUCT;
	case DW_TAG_union_type:
		return TYPE_UNION;
	case DW_TAG_enumeration_type:
		return TYPE_ENUM;
	case DW_TAG_typedef:
		return TYPE_TYPEDEF;
	case DW_TAG_const_type:
		return TYPE_CONST;
	case DW_TAG_volatile_type:
		return TYPE_VOLATILE;
	case DW_TAG_restrict_type:
		return TYPE_RESTRICT;
	case DW_TAG_atomic_type:
		return TYPE_ATOMIC;
	case DW_TAG_subroutine_type:
		return TYPE_FUNCTION;
	default:
		return TYPE_FOREIGN;
	}
}

static void apply_encoding(struct type *type, uint64_t encoding)
{
	if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
		type->flags |= TYPE_IS_SIGNED;
	if (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char)
		type->flags |= TYPE_IS_CHAR;
	if (encoding == DW_ATE_boolean)
		type->flags |= TYPE_IS_BOOL;
	if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
	    encoding == DW_ATE_decimal_float)
		type->kind = TYPE_FLOAT;
}

/* The nearest DIE that has this attribute, following DW_AT_type; false if there is none. */
static bool underlying_with(const struct die *die, enum attribute_name name, struct die *found)
{
	*found = *die;
	for (unsigned steps = 0; !die_has(found, name); steps++) {
		die_ref next = die_reference(found, AT_TYPE);
		if (!next || steps == MAX_NESTING || !die_at(found->unit, next, found))
			return false;
	}
	return true;
}

static bool enum_is_signed(struct die *die)
{
	struct die other;

	if (underlying_with(die, AT_ENCODING, &other))
		return die_number(&other, AT_ENCODING) == DW_ATE_signed ||
		       die_number(&other, AT_ENCODING) == DW_ATE_signed_char;
	die_for_each_child(&other, die)
		if (die_attribute(&other, AT_CONST_VALUE)->form.layout == LAYOUT_SLEB &&
		    (int64_t)die_number(&other, AT_CONST_VALUE) < 0)
			return true;
	return false;
}

static uint64_t member_byte_offset(const struct die *die)
{
	if (likely(die_class(die, AT_DATA_MEMBER_LOCATION) != FORM_BLOCK))
		return die_number(die, AT_DATA_MEMBER_LOCATION);

	/* DWARF 2 spells it as an expression. */
	struct reader in = reader_of(die_block(die, AT_DATA_MEMBER_LOCATION));
	return read_u8(&in) == DW_OP_plus_uconst ? read_varint(&in) : 0;
}

/* How far a bitfield lies past its byte offset. */
static uint64_t further_bits(const struct die *die, uint64_t bit_size)
{
	struct die storage;

	if (!die_has(die, AT_BIT_OFFSET))
		return die_number(die, AT_DATA_BIT_OFFSET);

	/* DW_AT_bit_offset counts from the most significant bit of the storage unit. */
	uint64_t from_top = die_number(die, AT_BIT_OFFSET);
	if (die->unit->file->big_endian || !underlying_with(die, AT_BYTE_SIZE, &storage))
		return from_top;
	return 8 * die_number(&storage, AT_BYTE_SIZE) - from_top - bit_size;
}

static void read_enumerators(struct type_reader *reader, struct die *die)
{
	struct die child;

	die_for_each_child(&child, die) {
		/* Only Rust has constants of more than 64 bits, which come as blocks. */
		if (die_tag(&child) != DW_TAG_enumerator ||
		    die_class(&child, AT_CONST_VALUE) != FORM_CONSTANT)
			continue;

		vec_push(&reader->members, { .name = name_of(&child),
		                             .bit_offset = die_number(&child, AT_CONST_VALUE) });
	}
}

static type_id read_aggregate(struct type_reader *reader, struct die *die, uint64_t scope)
{
	struct type type = { .kind = kind_of(die_tag(die)),
		             .name = tag_name(reader, die),
		             .size = die_number(die, AT_BYTE_SIZE),
		             .scope = scope };
	size_t first = reader->members.count;
	struct die child;

	if (type.kind == TYPE_ENUM) {
		type.flags = enum_is_signed(die) ? TYPE_IS_SIGNED : 0;
		read_enumerators(reader, die);
		return record_with_members(reader, &type, first);
	}
	die_for_each_child(&child, die) {
		if (die_tag(&child) != DW_TAG_member)
			continue;

		struct member member = { .name = name_of(&child) };
		member.type = type_of(reader, &child);
		member.bit_offset = 8 * member_byte_offset(&child);
		if (unlikely(die_has(&child, AT_BIT_SIZE) || die_has(&child, AT_DATA_BIT_OFFSET))) {
			member.bit_size = (uint32_t)die_number(&child, AT_BIT_SIZE);
			member.bit_offset += further_bits(&child, member.bit_size);
		}
		vec_push(&reader->members, member);
	}
	return record_with_members(reader, &type, first);
}

static type_id read_function_type(struct type_reader *reader, struct die *die)
{
	struct type type = { .kind = TYPE_FUNCTION, .name = "", .target = type_of(reader, die) };
	size_t first = reader->members.count;
	struct die child;

	die_for_each_child(&child, die) {
		if (die_tag(&child) == DW_TAG_formal_parameter)
			vec_push(&reader->members, { .name = "", .type = type_of(reader, &child) });
		else if (die_tag(&child) == DW_TAG_unspecified_parameters)
			type.flags |= TYPE_IS_VARIADIC;
	}
	return record_with_members(reader, &type, first);
}

static struct type read_dimension(const struct die *die)
{
	struct type type = { .kind = TYPE_ARRAY, .name = "" };
	enum attribute_name bound = die_has(die, AT_COUNT) ? AT_COUNT : AT_UPPER_BOUND;

	if (die_class(die, bound) == FORM_CONSTANT) {
		type.flags = TYPE_HAS_LENGTH;
		type.size = die_number(die, bound) + (bound == AT_UPPER_BOUND);
	}
	return type;
}

static type_id read_array(struct type_reader *reader, struct die *die)
{
	die_ref dimensions[MAX_DIMENSIONS];
	type_id id = type_of(reader, die);
	size_t count = 0;
	struct die child;

	die_for_each_child(&child, die)
		if (die_tag(&child) == DW_TAG_subrange_type && count < MAX_DIMENSIONS)
			dimensions[count++] = die_ref_of(&child);
	if (!count || count == MAX_DIMENSIONS)
		return record(reader, &(struct type){ .kind = TYPE_FOREIGN, .name = "array" });
	while (count && die_at(die->unit, dimensions[--count], &child)) {
		struct type type = read_dimension(&child);
		type.target = id;
		id = record(reader, &type);
	}
	return id;
}

/* Gives the tag, and leaves the definition for later. */
static type_id read_tag(struct type_reader *reader, const struct die *die, const char *name,
                        bool is_local)
{
	struct type tag = { .kind = TYPE_TAG, .tagged = kind_of(die_tag(die)), .name = name };

	if (!die_number(die, AT_DECLARATION)) {
		tag.scope = is_local ? die_ref_of(die) - die->unit->start : 0;
		vec_push(&reader->pending, die_ref_of(die));
		vec_push(&reader->pending, tag.scope);
	}
	return record(reader, &tag);
}

static bool is_percpu_tag(const struct die *annotation)
{
	return streq(name_of(annotation), "btf_type_tag") &&
	       die_class(annotation, AT_CONST_VALUE) >= FORM_STRING &&
	       streq(die_string(annotation, AT_CONST_VALUE), "percpu");
}

/* clang makes a pointer's type tags its children. gcc links them in a chain. */
static bool is_percpu(struct die *pointer)
{
	die_ref next = die_reference(pointer, AT_ANNOTATION);
	struct die tag;

	die_for_each_child(&tag, pointer)
		if (die_tag(&tag) == TAG_LLVM_ANNOTATION && is_percpu_tag(&tag))
			return true;
	for (; next && dwarf_spend(pointer->unit->dwarf, 1) && die_at(pointer->unit, next, &tag);
	     next = die_reference(&tag, AT_ANNOTATION))
		if (die_tag(&tag) == TAG_GNU_ANNOTATION && is_percpu_tag(&tag))
			return true;
	return false;
}

static type_id read_type(struct type_reader *reader, struct die *die)
{
	struct type type = { .kind = kind_of(die_tag(die)), .name = name_of(die) };

	switch (type.kind) {
	case TYPE_STRUCT:
	case TYPE_UNION:
	case TYPE_ENUM:
		if (*type.name)
			return read_tag(reader, die, tag_name(reader, die),
			                die->unit == reader->unit);
		return read_aggregate(reader, die, 0);
	case TYPE_ARRAY:
		return read_array(reader, die);
	case TYPE_FUNCTION:
		return read_function_type(reader, die);
	case TYPE_INTEGER:
		apply_encoding(&type, die_number(die, AT_ENCODING));
		type.size = die_number(die, AT_BYTE_SIZE);
		break;
	case TYPE_FOREIGN:
		type.size = die_number(die, AT_BYTE_SIZE);
		break;
	case TYPE_POINTER:
		type.size = die_number(die, AT_BYTE_SIZE) ?: die->unit->format.address_size;
		type.flags = is_percpu(die) ? TYPE_IS_PERCPU : 0;
		type.target = type_of(reader, die);
		break;
	default:
		type.target = type_of(reader, die);
	}
	return record(reader, &type);
}

/* Not inlined, to keep type_of small: most calls of it find the type already read. */
__attribute__((noinline)) static type_id read_new_type(struct type_reader *reader,
                                                       const struct die *die, die_ref ref)
{
	struct dwarf *dwarf = die->unit->dwarf;
	struct die target;

	if (unlikely(!ref))
		return die_has(die, AT_TYPE) ? record(reader, &(struct type){ .kind = TYPE_FOREIGN,
		                                                              .name = "type unit" })
		                             : VOID_TYPE;

	/* This also stops a cycle of types, which valid C can form only through a tag. */
	if (reader->depth == MAX_NESTING)
		dwarf_fail(dwarf, "types nest deeper than " STRINGIFY(MAX_NESTING));
	if (dwarf->problem || !die_at(die->unit, ref, &target))
		return VOID_TYPE;
	reader->depth++;
	type_id id = read_type(reader, &target);
	reader->depth--;
	map_slot(&reader->ids, ref)->number = id;
	if (die_tag(&target) == DW_TAG_typedef ||
	    (die_tag(&target) == DW_TAG_enumeration_type && !*name_of(&target)))
		vec_push(&reader->definitions, id);
	return id;
}

type_id type_of(struct type_reader *reader, const struct die *die)
{
	die_ref ref = die_reference(die, AT_TYPE);

	return map_get(&reader->ids, ref).number ?: read_new_type(reader, die, ref);
}

void type_reader_add_names(struct type_reader *reader, const struct die *die)
{
	enum type_kind kind = kind_of(die_tag(die));
	bool declares_names =
		kind == TYPE_TYPEDEF || kind == TYPE_ENUM ||
		((kind == TYPE_STRUCT || kind == TYPE_UNION) && die_has(die, AT_NAME));

	if (declares_names && !map_get(&reader->ids, die_ref_of(die)).number)
		read_new_type(reader, die, die_ref_of(die));
}

void type_reader_start_unit(struct type_reader *reader, struct dwarf_unit *unit)
{
	reader->unit = unit;
	reader->definitions.count = reader->pending.count = 0;
	map_clear(&reader->ids);
	rust_paths_free(&reader->paths);
}

void type_reader_add_tag(struct type_reader *reader, const struct die *die)
{
	const char *name = tag_name(reader, die);

	if (*name) {
		type_id id = read_tag(reader, die, name, false);
		map_slot(&reader->ids, die_ref_of(die))->number = id;
	}
}

void type_reader_end_unit(struct type_reader *reader)
{
	struct die die;

	/* Reading one can add others. */
	for (size_t i = 0; i < reader->pending.count && !reader->unit->dwarf->problem; i += 2)
		if (die_at(reader->unit, reader->pending.items[i], &die))
			vec_push(&reader->definitions,
			         read_aggregate(reader, &die, reader->pending.items[i + 1]));
	end_batch(reader);
}

void type_reader_free(struct type_reader *reader)
{
	vec_free(&reader->records);
	map_free(&reader->recorded);
	map_free(&reader->by_quick_hash);
	vec_free(&reader->words);
	vec_free(&reader->batch);
	vec_free(&reader->definitions);
	map_free(&reader->ids);
	vec_free(&reader->pending);
	rust_paths_free(&reader->paths);
	vec_free(&reader->members);
	buffer_free(&reader->packed);
}
