/* Reads what scope_pack.c writes. */
#include "facts/scope_layout.h"
#include "facts/scope_pack.h"

struct scope_reader {
	struct reader streams[SCOPE_STREAM_COUNT];
	struct arena *arena;
	u64_vec types;
	variable_vec declarations;
	struct scope_cursor last;
	const struct piece *registers[WHOLE_REGISTER];
};

static const int64_t no_offset;

/* Every loop is driven by STREAM_SCOPES, so failing that stream stops them all. */
static void fail(struct scope_reader *reader)
{
	reader_fail(&reader->streams[STREAM_SCOPES]);
}

/* Checks a count of items that each take at least one byte of `stream`. */
static size_t checked_count(struct scope_reader *reader, uint64_t count, enum scope_stream stream)
{
	if (count <= reader_left(&reader->streams[stream]))
		return count;
	fail(reader);
	return 0;
}

static type_id type_of_code(struct scope_reader *reader, uint64_t code)
{
	if (code == 0)
		return VOID_TYPE;
	if (code == 1)
		return *vec_push(&reader->types, read_u64(&reader->streams[STREAM_TYPES]));
	if (code - 2 < reader->types.count)
		return reader->types.items[code - 2];
	fail(reader);
	return VOID_TYPE;
}

static struct variable read_declaration(struct scope_reader *reader)
{
	uint64_t code = read_varint(&reader->streams[STREAM_SCOPES]);

	if (code == 0) {
		struct variable variable = { .name = read_string(&reader->streams[STREAM_NAMES]) };
		uint64_t flags = read_varint(&reader->streams[STREAM_DECLARATIONS]);

		variable.type = type_of_code(reader, flags >> TYPE_SHIFT);
		variable.is_parameter = flags & IS_PARAMETER;
		variable.is_declaration = flags & IS_DECLARATION;
		variable.is_external = flags & IS_EXTERNAL;
		if (!variable.is_parameter)
			variable.line = reader->last.line +=
				(uint32_t)read_zigzag(&reader->streams[STREAM_LINES]);
		vec_push(&reader->declarations, variable);
	}

	uint64_t number = code == 0   ? reader->declarations.count
	                  : code == 1 ? reader->last.declaration + 1
	                              : code - 1;
	reader->last.declaration = number;
	if (number - 1 < reader->declarations.count)
		return reader->declarations.items[number - 1];
	fail(reader);
	return (struct variable){ .name = "" };
}

static void read_piece(struct scope_reader *reader, struct piece *piece)
{
	struct reader *in = &reader->streams[STREAM_PIECES];
	uint8_t flags = read_u8(in);

	piece->base = MIN(flags & BASE_MASK, BASE_UNKNOWN);
	piece->in_memory = flags & IN_MEMORY;
	piece->size = flags & HAS_SIZE ? (uint32_t)read_varint(in) : 0;
	piece->offsets = &no_offset;
	if (piece->base >= BASE_OPTIMIZED_OUT)
		return;
	if (piece->base == BASE_REGISTER || piece->base == BASE_ENTRY_REGISTER)
		piece->reg = (uint16_t)read_varint(in);
	if (piece->base == BASE_PLACE)
		piece->place = reader->last.data += (uint64_t)read_zigzag(in);
	if (flags & HAS_LOADS) {
		uint8_t loads = read_u8(in);
		piece->loads = loads >> 4;
		piece->load_size = loads & 0x0f;
	}
	if (flags & HAS_BITS) {
		piece->bit_shift = read_u8(in);
		piece->bit_count = read_u8(in);
	}
	if (piece->load_size > 8 || piece->bit_shift + piece->bit_count > 64)
		fail(reader);

	int64_t *offsets = arena_array(reader->arena, int64_t, piece->loads + 1U);
	for (size_t i = 0; i <= piece->loads; i++)
		offsets[i] = read_zigzag(in);
	piece->offsets = offsets;
}

static const struct piece *whole_register(struct scope_reader *reader, uint16_t reg)
{
	if (!reader->registers[reg]) {
		struct piece piece = { .base = BASE_REGISTER, .reg = reg, .offsets = &no_offset };
		reader->registers[reg] = arena_copy(reader->arena, &piece, sizeof(piece));
	}
	return reader->registers[reg];
}

static void read_pieces(struct scope_reader *reader, struct location *location)
{
	uint8_t code = read_u8(&reader->streams[STREAM_PIECES]);

	if (code >= WHOLE_REGISTER) {
		location->piece_count = 1;
		location->pieces = whole_register(reader, code - WHOLE_REGISTER);
		return;
	}
	location->piece_count = (uint32_t)checked_count(reader, code, STREAM_PIECES);
	if (!location->piece_count)
		fail(reader);

	struct piece *pieces = arena_array(reader->arena, struct piece, location->piece_count);
	for (size_t i = 0; i < location->piece_count; i++)
		read_piece(reader, &pieces[i]);
	location->pieces = pieces;
}

static struct range read_range(struct scope_reader *reader, place_t near)
{
	place_t start = near + (uint64_t)read_zigzag(&reader->streams[STREAM_STARTS]);

	return (struct range){ start,
		               start + (uint32_t)read_varint(&reader->streams[STREAM_SIZES]) };
}

static void read_locations(struct scope_reader *reader, struct location *locations, size_t count)
{
	struct reader *views = &reader->streams[STREAM_VIEWS];
	place_t near = reader->last.place;
	uint32_t near_view = reader->last.view;

	for (struct location *location = locations; location < locations + count; location++) {
		struct range range = location->range = read_range(reader, near);

		location->start_view =
			(uint32_t)read_zigzag(views) + (range.start == near ? near_view : 0);
		location->end_view = (uint32_t)read_varint(views) +
		                     (range.end == range.start ? location->start_view : 0);
		read_pieces(reader, location);
		near = range.end;
		near_view = location->end_view;
	}
	reader->last.place = locations[0].range.start;
	reader->last.view = locations[0].start_view;
}

static void read_variable(struct scope_reader *reader, struct variable *variable)
{
	*variable = read_declaration(reader);

	uint64_t code = read_varint(&reader->streams[STREAM_SCOPES]);
	size_t count = checked_count(reader, code ? code - 1 : 1, STREAM_PIECES);
	if (!count)
		return;

	struct location *locations = arena_array(reader->arena, struct location, count);
	if (code)
		read_locations(reader, locations, count);
	else
		read_pieces(reader, locations);
	variable->locations = locations;
	variable->location_count = (uint32_t)count;
}

static void read_block(struct scope_reader *reader, const scope_vec *scopes, struct scope *scope)
{
	struct reader *in = &reader->streams[STREAM_SCOPES];
	size_t index = (size_t)(scope - scopes->items);
	uint64_t distance = read_varint(in);
	place_t near = reader->last.place;

	if (distance == 0 || distance > index) {
		fail(reader);
		return;
	}
	scope->parent = (uint32_t)(index - distance);
	scope->instance = scopes->items[scope->parent].instance;
	scope->range_count = (uint32_t)checked_count(reader, read_varint(in), STREAM_SIZES);

	struct range *ranges = arena_array(reader->arena, struct range, scope->range_count);
	for (size_t i = 0; i < scope->range_count; i++) {
		ranges[i] = read_range(reader, near);
		near = ranges[i].end;
	}
	scope->ranges = ranges;
	if (scope->range_count)
		reader->last.place = ranges[0].start;
}

static scope_vec read_body(struct scope_reader *reader)
{
	struct reader *in = &reader->streams[STREAM_SCOPES];
	scope_vec scopes = { .count = read_count(in) };
	uint32_t instances = 0;

	scopes.items = arena_array(reader->arena, struct scope, scopes.count);
	vec_for_each(scope, &scopes) {
		uint64_t flags = read_varint(in);

		scope->is_variadic = flags & IS_VARIADIC;
		scope->has_own_convention = flags & HAS_OWN_CONVENTION;
		if (flags & IS_BLOCK) {
			read_block(reader, &scopes, scope);
		} else {
			scope->parent = NO_PARENT;
			scope->instance = instances++;
			if (scope->instance == 0)
				scope->result = type_of_code(reader, read_varint(in));
		}
		scope->variables.count =
			checked_count(reader, flags >> VARIABLE_COUNT_SHIFT, STREAM_SCOPES);
		scope->variables.items =
			arena_array(reader->arena, struct variable, scope->variables.count);
		vec_for_each(variable, &scope->variables)
			read_variable(reader, variable);
	}
	return scopes;
}

void *scopes_unpack(struct reader *in, uint64_t key, struct arena *arena)
{
	struct scope_page *page = arena_new(arena, struct scope_page);
	struct scope_reader reader = { .arena = arena };

	open_streams(in, reader.streams, SCOPE_STREAM_COUNT);
	page->first_id = key;
	while (reader_left(&reader.streams[STREAM_SCOPES]))
		vec_push_in(arena, &page->bodies, read_body(&reader));
	close_streams(in, reader.streams, SCOPE_STREAM_COUNT);
	vec_free(&reader.types);
	vec_free(&reader.declarations);
	return page;
}

bool scopes_list_types(struct bytes plain, u64_vec *types)
{
	struct reader in = reader_of(plain);
	struct reader streams[STREAM_TYPES + 1];

	open_streams(&in, streams, ARRAY_SIZE(streams));
	while (reader_left(&streams[STREAM_TYPES]))
		vec_push(types, read_u64(&streams[STREAM_TYPES]));
	return !in.failed && !streams[STREAM_TYPES].failed;
}
