/* Reads what scope_pack.c writes. */
#include "facts/scope_layout.h"
#include "facts/scope_pack.h"

struct scope_reader {
	struct reader streams[SCOPE_STREAM_COUNT];
	struct arena *arena;
	u64_vec types;
	variable_vec declarations;
	struct scope_cursor last;
	struct range_model model;
	bool is_format_1;
	unsigned operators; /* of the piece that is being read */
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

static void read_piece(struct scope_reader *reader, struct piece *piece);

static bool is_operand(const struct piece *piece)
{
	return piece_has_value(piece) && !piece->in_memory && piece->base != BASE_ENTRY_REGISTER;
}

static const struct computation *read_computation(struct scope_reader *reader)
{
	struct computation *computation = arena_new(reader->arena, struct computation);
	uint8_t op = read_u8(&reader->streams[STREAM_PIECES]);

	if (op < OPERATOR_COUNT && reader->operators++ < MAX_OPERATORS) {
		computation->op = op;
		read_piece(reader, &computation->left);
		read_piece(reader, &computation->right);
		if (is_operand(&computation->left) && is_operand(&computation->right))
			return computation;
	}
	fail(reader);
	return NULL;
}

static void read_piece(struct scope_reader *reader, struct piece *piece)
{
	struct reader *in = &reader->streams[STREAM_PIECES];
	uint8_t flags = read_u8(in);

	piece->base = MIN(flags & BASE_MASK, BASE_UNKNOWN);
	piece->in_memory = flags & IN_MEMORY;
	piece->size = flags & HAS_SIZE ? (uint32_t)read_varint(in) : 0;
	piece->offsets = &no_offset;
	if ((flags & BASE_MASK) == HAS_COMPUTATION) {
		piece->base = BASE_COMPUTED;
		piece->computation = read_computation(reader);
	}
	if (!piece_has_value(piece))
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
	for (size_t i = 0; i < location->piece_count; i++) {
		reader->operators = 0;
		read_piece(reader, &pieces[i]);
	}
	location->pieces = pieces;
}

/* Cache format 1 stored every distance, and for a location both views. */
static void read_format_1_range(struct scope_reader *reader, bool has_views, struct bound *start,
                                struct bound *end)
{
	struct reader *streams = reader->streams;
	struct bound near = reader->model.near;

	*start = (struct bound){ near.place + (uint64_t)read_zigzag(&streams[STREAM_STARTS]), 0 };
	*end = (struct bound){ start->place + (uint32_t)read_varint(&streams[STREAM_SIZES]), 0 };
	if (!has_views) {
		start->view = near.view;
		return;
	}
	start->view = (uint32_t)read_zigzag(&streams[STREAM_VIEWS]) +
	              (start->place == near.place ? near.view : 0);
	end->view = (uint32_t)read_varint(&streams[STREAM_VIEWS]) +
	            (end->place == start->place ? start->view : 0);
}

static void read_predicted_range(struct scope_reader *reader, unsigned code, struct bound *start,
                                 struct bound *end)
{
	struct reader *streams = reader->streams;
	unsigned ends = code >> END_SHIFT & END_MASK;

	*start = predict_start(&reader->model, code & START_MASK);
	if ((code & START_MASK) == START_IS_STORED)
		start->place += (uint64_t)read_zigzag(&streams[STREAM_STARTS]);
	if (code & HAS_START_VIEW)
		start->view += (uint32_t)read_zigzag(&streams[STREAM_VIEWS]);
	*end = predict_end(&reader->model, ends, *start);
	if (ends == END_IS_STORED)
		end->place += (uint32_t)read_varint(&streams[STREAM_SIZES]);
	if (code & HAS_END_VIEW)
		end->view += (uint32_t)read_zigzag(&streams[STREAM_VIEWS]);
	if (end->place - start->place > UINT32_MAX)
		fail(reader);
}

/* Sets the range and the views, and gives how the pieces are stored. */
static inline unsigned read_range(struct scope_reader *reader, bool has_views, bool is_first,
                                  struct location *location)
{
	unsigned code = PIECES_ARE_STORED << PIECES_SHIFT;
	struct bound start, end;

	if (reader->is_format_1)
		read_format_1_range(reader, has_views, &start, &end);
	else
		read_predicted_range(reader, code = read_u8(&reader->streams[STREAM_RANGES]),
		                     &start, &end);
	model_add_range(&reader->model, start, end, is_first);
	location->range = (struct range){ start.place, end.place };
	location->start_view = start.view;
	location->end_view = end.view;
	return code >> PIECES_SHIFT;
}

static void read_locations(struct scope_reader *reader, struct location *locations, size_t count)
{
	model_start_list(&reader->model);
	for (struct location *location = locations; location < locations + count; location++) {
		unsigned how = read_range(reader, true, location == locations, location);
		const struct location *like =
			how == PIECES_ARE_STORED
				? NULL
				: predict_pieces(&reader->model, how, location->range.start);

		if (like) {
			location->piece_count = like->piece_count;
			location->pieces = like->pieces;
		} else if (how == PIECES_ARE_STORED) {
			read_pieces(reader, location);
		} else {
			fail(reader);
		}
		model_add_pieces(&reader->model, location, how);
	}
}

/* The stream that has at least a byte for each range. */
static enum scope_stream range_stream(const struct scope_reader *reader)
{
	return reader->is_format_1 ? STREAM_SIZES : STREAM_RANGES;
}

static void read_variable(struct scope_reader *reader, struct variable *variable)
{
	*variable = read_declaration(reader);

	uint64_t code = read_varint(&reader->streams[STREAM_SCOPES]);
	size_t count = code ? checked_count(reader, code - 1, range_stream(reader))
	                    : checked_count(reader, 1, STREAM_PIECES);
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

	if (distance == 0 || distance > index) {
		fail(reader);
		return;
	}
	scope->parent = (uint32_t)(index - distance);
	scope->instance = scopes->items[scope->parent].instance;
	scope->range_count = (uint32_t)checked_count(reader, read_varint(in), range_stream(reader));

	struct range *ranges = arena_array(reader->arena, struct range, scope->range_count);
	model_start_list(&reader->model);
	for (size_t i = 0; i < scope->range_count; i++) {
		struct location bare;

		read_range(reader, false, i == 0, &bare);
		ranges[i] = bare.range;
	}
	scope->ranges = ranges;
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

	open_streams(in, reader.streams, STREAM_RANGES);
	reader.is_format_1 = !reader_left(in);
	open_streams(in, &reader.streams[STREAM_RANGES], !reader.is_format_1);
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
