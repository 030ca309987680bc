#include "facts/scope_pack.h"

#include "base/hash.h"
#include "facts/scope_layout.h"

enum {
	FULL_SIZE = 32 << 10
};

/* 0 is void, 1 is a type that is new to the chunk, and N + 2 is the chunk's Nth type. */
static uint64_t type_code(struct scope_packer *packer, type_id type)
{
	if (type == VOID_TYPE)
		return 0;

	union map_value *number = map_slot(&packer->types, type);
	if (number->number)
		return number->number;
	number->number = packer->types.count + 1;
	buffer_put_u64(&packer->writer->streams[STREAM_TYPES], type);
	return 1;
}

static uint64_t declaration_number(struct scope_packer *packer, const struct variable *variable)
{
	struct buffer *streams = packer->writer->streams;
	uint64_t flags = (variable->is_parameter ? IS_PARAMETER : 0) |
	                 (variable->is_declaration ? IS_DECLARATION : 0) |
	                 (variable->is_external ? IS_EXTERNAL : 0);
	/* Copies of one declaration share the name's address. */
	uint64_t identity[] = { (uintptr_t)variable->name, variable->type, variable->line, flags };
	union map_value *number =
		map_slot(&packer->declarations, hash_bytes(identity, sizeof(identity), 0));

	if (!number->number) {
		number->number = packer->declarations.count;
		buffer_put_string(&streams[STREAM_NAMES], variable->name);
		buffer_put_varint(&streams[STREAM_DECLARATIONS],
		                  type_code(packer, variable->type) << TYPE_SHIFT | flags);
		if (!variable->is_parameter) {
			buffer_put_zigzag(&streams[STREAM_LINES],
			                  (int32_t)(variable->line - packer->last.line));
			packer->last.line = variable->line;
		}
	}
	return number->number;
}

static void put_piece(struct scope_packer *packer, const struct piece *piece)
{
	struct buffer *out = &packer->writer->streams[STREAM_PIECES];

	buffer_put_u8(out, (uint8_t)(piece->base | (piece->in_memory ? IN_MEMORY : 0) |
	                             (piece->size ? HAS_SIZE : 0) | (piece->loads ? HAS_LOADS : 0) |
	                             (piece->bit_count ? HAS_BITS : 0)));
	if (piece->size)
		buffer_put_varint(out, piece->size);
	if (piece->base >= BASE_OPTIMIZED_OUT)
		return;
	if (piece->base == BASE_REGISTER || piece->base == BASE_ENTRY_REGISTER)
		buffer_put_varint(out, piece->reg);
	if (piece->base == BASE_PLACE) {
		buffer_put_zigzag(out, (int64_t)(piece->place - packer->last.data));
		packer->last.data = piece->place;
	}
	if (piece->loads)
		buffer_put_u8(out, (uint8_t)(piece->loads << 4 | piece->load_size));
	if (piece->bit_count) {
		buffer_put_u8(out, piece->bit_shift);
		buffer_put_u8(out, piece->bit_count);
	}
	for (size_t i = 0; i <= piece->loads; i++)
		buffer_put_zigzag(out, piece->offsets[i]);
}

static void put_pieces(struct scope_packer *packer, const struct location *location)
{
	struct buffer *out = &packer->writer->streams[STREAM_PIECES];
	const struct piece *first = location->pieces;

	if (location->piece_count == 1 && first->base == BASE_REGISTER &&
	    first->reg < WHOLE_REGISTER && !first->size && !first->in_memory && !first->loads &&
	    !first->bit_count && !first->offsets[0]) {
		buffer_put_u8(out, (uint8_t)(WHOLE_REGISTER + first->reg));
		return;
	}
	buffer_put_u8(out, (uint8_t)location->piece_count);
	for (size_t i = 0; i < location->piece_count; i++)
		put_piece(packer, &location->pieces[i]);
}

static void put_range(struct scope_packer *packer, place_t near, struct range range)
{
	struct buffer *streams = packer->writer->streams;

	buffer_put_zigzag(&streams[STREAM_STARTS], (int64_t)(range.start - near));
	buffer_put_varint(&streams[STREAM_SIZES], range.end - range.start);
}

/* A list starts near the list before, and each further location near the end of the last. */
static void put_locations(struct scope_packer *packer, const struct variable *variable)
{
	struct buffer *views = &packer->writer->streams[STREAM_VIEWS];
	place_t near = packer->last.place;
	uint32_t near_view = packer->last.view;

	for (size_t i = 0; i < variable->location_count; i++) {
		const struct location *location = &variable->locations[i];
		struct range range = location->range;

		put_range(packer, near, range);
		buffer_put_zigzag(views, (int32_t)(location->start_view -
		                                   (range.start == near ? near_view : 0)));
		buffer_put_varint(views,
		                  location->end_view -
		                          (range.end == range.start ? location->start_view : 0));
		put_pieces(packer, location);
		near = range.end;
		near_view = location->end_view;
	}
	packer->last.place = variable->locations[0].range.start;
	packer->last.view = variable->locations[0].start_view;
}

static void put_variable(struct scope_packer *packer, const struct variable *variable)
{
	struct buffer *out = &packer->writer->streams[STREAM_SCOPES];
	size_t known = packer->declarations.count;
	uint64_t declaration = declaration_number(packer, variable);
	bool is_fixed =
		variable->location_count == 1 && variable->locations[0].range.start == NOWHERE;

	/* 0 is a new declaration, 1 is the one after the last, and N + 1 is the Nth. */
	buffer_put_varint(out, declaration > known                           ? 0
	                       : declaration == packer->last.declaration + 1 ? 1
	                                                                     : declaration + 1);
	packer->last.declaration = declaration;
	/* 0 is one location that holds everywhere. */
	buffer_put_varint(out, is_fixed ? 0 : variable->location_count + 1ULL);
	if (is_fixed)
		put_pieces(packer, variable->locations);
	else if (variable->location_count)
		put_locations(packer, variable);
}

static void put_block(struct scope_packer *packer, const struct scope *scope, size_t index)
{
	struct buffer *out = &packer->writer->streams[STREAM_SCOPES];
	place_t near = packer->last.place;

	buffer_put_varint(out, index - scope->parent);
	buffer_put_varint(out, scope->range_count);
	for (size_t i = 0; i < scope->range_count; i++) {
		put_range(packer, near, scope->ranges[i]);
		near = scope->ranges[i].end;
	}
	if (scope->range_count)
		packer->last.place = scope->ranges[0].start;
}

void scope_packer_add(struct scope_packer *packer, const scope_vec *scopes)
{
	struct buffer *out = &packer->writer->streams[STREAM_SCOPES];

	packer->body_count++;
	buffer_put_varint(out, scopes->count);
	vec_for_each(scope, scopes) {
		bool is_block = scope->parent != NO_PARENT;

		buffer_put_varint(out,
		                  scope->variables.count << VARIABLE_COUNT_SHIFT |
		                          (is_block ? IS_BLOCK : 0) |
		                          (scope->is_variadic ? IS_VARIADIC : 0) |
		                          (scope->has_own_convention ? HAS_OWN_CONVENTION : 0));
		if (is_block)
			put_block(packer, scope, (size_t)(scope - scopes->items));
		else if (scope->instance == 0)
			buffer_put_varint(out, type_code(packer, scope->result));
		vec_for_each(variable, &scope->variables)
			put_variable(packer, variable);
	}
}

bool scope_packer_is_full(const struct scope_packer *packer)
{
	size_t size = 0;

	for (size_t i = 0; i < SCOPE_STREAM_COUNT; i++)
		size += packer->writer->streams[i].size;
	return size >= FULL_SIZE;
}

struct chunk scope_packer_finish(struct scope_packer *packer, enum chunk_kind kind, uint64_t key)
{
	map_clear(&packer->declarations);
	map_clear(&packer->types);
	packer->body_count = 0;
	packer->last = (struct scope_cursor){ 0 };
	return chunk_writer_finish(packer->writer, SCOPE_STREAM_COUNT, kind, key);
}

void scope_packer_free(struct scope_packer *packer)
{
	map_free(&packer->declarations);
	map_free(&packer->types);
}
