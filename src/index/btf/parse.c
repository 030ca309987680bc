#include "index/btf/parse.h"

#include "base/str.h"

enum {
	BTF_MAGIC = 0xeb9f,
	BTF_VERSION = 1,
	FIRST_HEADER_SIZE = 24,
	LAYOUT_HEADER_SIZE = 32,
	LAYOUT_ENTRY_SIZE = 4,
};

/* The fields of btf_type.info, and of an offset in a struct that has the kind flag. */
enum {
	LOW_24_BITS = 0xffffff,
	TOP_BYTE_SHIFT = 24,
	INFO_KIND_MASK = 0x7f,
	KIND_FLAG_SHIFT = 31,
};

/* The bytes that follow a struct btf_type: a fixed number, and some for each of `vlen` items. */
struct layout {
	uint8_t fixed;
	uint8_t each;
};

static const struct layout known_layouts[BTF_KIND_COUNT] = {
	[BTF_INT] = { 4, 0 },     [BTF_ARRAY] = { 12, 0 },   [BTF_STRUCT] = { 0, 12 },
	[BTF_UNION] = { 0, 12 },  [BTF_ENUM] = { 0, 8 },     [BTF_FUNC_PROTO] = { 0, 8 },
	[BTF_VAR] = { 4, 0 },     [BTF_DATASEC] = { 0, 12 }, [BTF_DECL_TAG] = { 4, 0 },
	[BTF_ENUM64] = { 0, 12 },
};

struct parser {
	struct reader types;
	struct bytes layouts;
	struct arena *arena;
	struct btf_file *file;
};

static uint32_t read_u32(struct reader *in)
{
	return (uint32_t)read_fixed(in, sizeof(uint32_t));
}

/* Reads an offset and a length from the header. */
static struct bytes read_extent(struct reader *header, struct bytes body)
{
	uint32_t offset = read_u32(header), size = read_u32(header);

	if (offset <= body.size && size <= body.size - offset)
		return (struct bytes){ body.data + offset, size };
	reader_fail(header);
	return (struct bytes){ body.data, 0 };
}

static struct error *parse_header(struct parser *parser, struct bytes section)
{
	struct reader in = reader_of(section);
	uint64_t magic = read_fixed(&in, sizeof(uint16_t));

	if (section.size > MAX_BTF_SIZE)
		return error_new("it is larger than %d MiB", MAX_BTF_SIZE >> 20);
	in.big_endian = magic == __builtin_bswap16(BTF_MAGIC);
	if (magic != BTF_MAGIC && !in.big_endian)
		return error_new("it does not start with BTF's magic number");

	uint8_t version = read_u8(&in), flags = read_u8(&in);
	uint32_t size = read_u32(&in);
	if (in.failed || size < FIRST_HEADER_SIZE || size > section.size)
		return error_new("its header is truncated");
	if (version != BTF_VERSION || flags)
		return error_new("version %u with flags %#x is unknown", version, flags);

	struct bytes body = { in.end - (section.size - size), section.size - size };
	parser->types = reader_of(read_extent(&in, body));
	parser->types.big_endian = in.big_endian;
	parser->file->strings = read_extent(&in, body);
	if (size >= LAYOUT_HEADER_SIZE)
		parser->layouts = read_extent(&in, body);
	return in.failed ? error_new("it is truncated") : NULL;
}

static bool find_layout(const struct parser *parser, size_t kind, struct layout *layout)
{
	if (kind && kind < BTF_KIND_COUNT) {
		*layout = known_layouts[kind];
		return true;
	}
	if (!kind || kind >= parser->layouts.size / LAYOUT_ENTRY_SIZE)
		return false;

	const uint8_t *entry = parser->layouts.data + kind * LAYOUT_ENTRY_SIZE;
	*layout = (struct layout){ entry[0], entry[1] };
	return true;
}

/* Without the kind flag, a struct's bitfield has an INT of its own, which holds its width. */
static void read_integer(struct btf_type *type, struct reader *in, struct arena *arena)
{
	uint32_t word = read_u32(in);
	struct btf_member bits = { .bit_size = word & 0xff, .value = word >> 16 & 0xff };

	type->flags = word >> TOP_BYTE_SHIFT & (BTF_IS_SIGNED | BTF_IS_CHAR | BTF_IS_BOOL);
	if (bits.value || bits.bit_size != type->size * UINT64_C(8))
		vec_push_in(arena, &type->members, bits);
}

static struct btf_member read_member(struct reader *in, enum btf_kind kind, bool kind_flag)
{
	struct btf_member member = { 0 };

	if (kind == BTF_DATASEC) {
		member.type = read_u32(in);
		read_u64(in);
		return member;
	}
	member.name = read_u32(in);
	if (kind == BTF_ENUM) {
		member.value = kind_flag ? (uint64_t)(int64_t)(int32_t)read_u32(in) : read_u32(in);
	} else if (kind == BTF_ENUM64) {
		member.value = read_u32(in);
		member.value |= (uint64_t)read_u32(in) << 32;
	} else {
		member.type = read_u32(in);
	}
	if (kind == BTF_STRUCT || kind == BTF_UNION) {
		uint32_t offset = read_u32(in);

		member.value = kind_flag ? offset & LOW_24_BITS : offset;
		member.bit_size = kind_flag ? offset >> TOP_BYTE_SHIFT : 0;
	}
	return member;
}

/* Fills in what the third word of a struct btf_type, its kind flag and its fixed part mean. */
static void read_kind(struct parser *parser, struct btf_type *type, uint32_t size_or_type,
                      bool kind_flag, struct reader *rest)
{
	switch (type->kind) {
	case BTF_INT:
		type->size = size_or_type;
		read_integer(type, rest, parser->arena);
		break;
	case BTF_ARRAY:
		type->type = read_u32(rest);
		read_u32(rest);
		type->size = read_u32(rest);
		break;
	case BTF_ENUM:
	case BTF_ENUM64:
		type->kind = BTF_ENUM;
		type->size = size_or_type;
		type->flags = kind_flag ? BTF_IS_SIGNED : 0;
		parser->file->has_signed_enums |= kind_flag;
		break;
	case BTF_STRUCT:
	case BTF_UNION:
	case BTF_FLOAT:
	case BTF_DATASEC:
		type->size = size_or_type;
		break;
	case BTF_FWD:
		type->flags = kind_flag ? BTF_DECLARES_UNION : 0;
		break;
	case BTF_OTHER:
		break;
	default:
		type->type = size_or_type;
	}
}

static struct error *parse_type(struct parser *parser)
{
	struct reader *in = &parser->types;
	uint32_t name = read_u32(in), info = read_u32(in), size_or_type = read_u32(in);
	unsigned kind = info >> TOP_BYTE_SHIFT & INFO_KIND_MASK;
	bool kind_flag = info >> KIND_FLAG_SHIFT;
	uint64_t count = info & LOW_24_BITS;
	struct layout layout = { 0 };

	if (!in->failed && !find_layout(parser, kind, &layout))
		return error_new("a type is of the unknown kind %u", kind);

	struct reader rest = reader_of(read_bytes(in, layout.fixed + count * layout.each));
	if (in->failed)
		return error_new("its last type is truncated");
	if (parser->file->types.count == MAX_BTF_TYPES)
		return error_new("it has more than %d types", MAX_BTF_TYPES);
	rest.big_endian = in->big_endian;

	struct btf_type type = { .kind = kind < BTF_KIND_COUNT ? kind : BTF_OTHER, .name = name };
	read_kind(parser, &type, size_or_type, kind_flag, &rest);
	if (type.kind != BTF_OTHER && layout.each && count) {
		type.members.items = arena_array(parser->arena, struct btf_member, count);
		type.members.count = count;
		vec_for_each(member, &type.members)
			*member = read_member(&rest, kind, kind_flag);
	}
	vec_push_in(parser->arena, &parser->file->types, type);
	return NULL;
}

/* Appends the section's types, and sets the strings to the section's. */
static struct error *parse_section(struct bytes section, struct arena *arena, struct btf_file *file)
{
	enum {
		USUAL_TYPE_SIZE = 18
	};
	struct parser parser = { .arena = arena, .file = file };

	TRY(parse_header(&parser, section));
	if (file->strings.size > MAX_BTF_STRINGS)
		return error_new("it has more than %d bytes of strings", MAX_BTF_STRINGS);
	if (file->strings.size && file->strings.data[file->strings.size - 1])
		return error_new("its last string has no end");
	vec_reserve_in(arena, &file->types,
	               MIN(reader_left(&parser.types) / USUAL_TYPE_SIZE, MAX_BTF_TYPES) + 1);
	while (reader_left(&parser.types))
		TRY(parse_type(&parser));
	return NULL;
}

static struct error *check_references(const struct btf_file *file)
{
	vec_for_each(type, &file->types) {
		uint32_t name = type->name, number = type->type;

		vec_for_each(member, &type->members) {
			name = MAX(name, member->name);
			number = MAX(number, member->type);
		}
		if (name >= file->strings.size || number > file->types.count)
			return error_new("type %td refers to a type or string that is not there",
			                 type - file->types.items + 1);
	}
	return NULL;
}

/* A module's DATASEC may have its name in the base. There, the symbol's section tells. */
static void mark_per_cpu_variables(struct btf_file *file)
{
	vec_for_each(type, &file->types) {
		if (type->kind != BTF_DATASEC ||
		    !starts_with((const char *)file->strings.data + type->name, ".data..percpu"))
			continue;
		vec_for_each(member, &type->members)
			if (member->type && file->types.items[member->type - 1].kind == BTF_VAR)
				file->types.items[member->type - 1].flags |= BTF_IS_PER_CPU;
	}
}

struct error *parse_btf(struct bytes section, struct arena *arena, struct btf_file *file)
{
	*file = (struct btf_file){ 0 };
	TRY(parse_section(section, arena, file));
	/* Only a base starts with the empty string. */
	file->is_split = !file->strings.size || file->strings.data[0];
	if (file->is_split)
		return NULL;
	TRY(check_references(file));
	mark_per_cpu_variables(file);
	return NULL;
}

struct btf_type btf_declaration_of(const struct btf_type *definition)
{
	return (struct btf_type){
		.kind = BTF_FWD,
		.flags = (definition->kind == BTF_UNION ? BTF_DECLARES_UNION : 0) |
		         (definition->kind == BTF_ENUM ? BTF_DECLARES_ENUM : 0),
		.name = definition->name,
		.size = definition->size,
	};
}

struct error *parse_btf_with_base(struct bytes section, struct bytes base, struct arena *arena,
                                  struct btf_file *file)
{
	TRY(error_wrap(parse_btf(base, arena, file), ".BTF.base"));
	if (file->is_split)
		return error_new(".BTF.base: it does not start with the empty string");
	vec_for_each(type, &file->types)
		if (btf_defines_tag(type))
			*type = btf_declaration_of(type);

	struct bytes first = file->strings;
	TRY(parse_section(section, arena, file));

	uint8_t *joined = arena_array(arena, uint8_t, first.size + file->strings.size);
	memcpy(mempcpy(joined, first.data, first.size), file->strings.data, file->strings.size);
	file->strings = (struct bytes){ joined, first.size + file->strings.size };
	return check_references(file);
}
