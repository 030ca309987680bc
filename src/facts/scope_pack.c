#include "facts/scope_pack.h"

#include "base/hash.h"
#include "facts/scope_layout.h"

enum {
	FULL_SIZE = 26 << 10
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
	const struct computation *computation = piece_computation(piece);

	buffer_put_u8(out, (uint8_t)((computation ? HAS_COMPUTATION : piece->base) |
	                             (piece->in_memory ? IN_MEMORY : 0) |
	                             (piece->size ? HAS_SIZE : 0) | (piece->loads ? HAS_LOADS : 0) |
	                             (piece->bit_count ? HAS_BITS : 0)));
	if (piece->size)
		buffer_put_varint(out, piece->size);
	if (!piece_has_value(piece))
		return;
	if (computation) {
		buffer_put_u8(out, computation->op);
		put_piece(packer, &computation->left);
		put_piece(packer, &computation->right);
	}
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

static bool are_same_piece(const struct piece *a, const struct piece *b);

static bool have_same_base(const struct piece *a, const struct piece *b)
{
	const struct computation *first = piece_computation(a), *second = piece_computation(b);

	if (!first || !second)
		return a->reg == b->reg && a->place == b->place;
	return first->op == second->op && are_same_piece(&first->left, &second->left) &&
	       are_same_piece(&first->right, &second->right);
}

static bool are_same_piece(const struct piece *a, const struct piece *b)
{
	if (a->base != b->base || a->in_memory != b->in_memory || a->size != b->size ||
	    piece_has_value(a) != piece_has_value(b))
		return false;
	return !piece_has_value(a) ||
	       (have_same_base(a, b) && a->loads == b->loads && a->load_size == b->load_size &&
	        a->bit_shift == b->bit_shift && a->bit_count == b->bit_count &&
	        memcmp(a->offsets, b->offsets, (a->loads + 1U) * sizeof(*a->offsets)) == 0);
}

static bool have_same_pieces(const struct location *a, const struct location *b)
{
	if (!b || a->piece_count != b->piece_count)
		return false;
	for (size_t i = 0; i < a->piece_count; i++)
		if (!are_same_piece(&a->pieces[i], &b->pieces[i]))
			return false;
	return true;
}

/* Gives `flag` if the view had to be stored. */
static unsigned put_view(struct scope_packer *packer, uint32_t view, uint32_t predicted,
                         unsigned flag)
{
	if (view == predicted)
		return 0;
	buffer_put_zigzag(&packer->writer->streams[STREAM_VIEWS], (int32_t)(view - predicted));
	return flag;
}

/* Stores what the model does not predict, and gives the range's byte. */
static unsigned put_range(struct scope_packer *packer, struct bound start, struct bound end,
                          bool is_first)
{
	struct buffer *streams = packer->writer->streams;
	struct range_model *model = &packer->model;
	unsigned starts = 0, ends = 0;

	while (starts != START_IS_STORED && predict_start(model, starts).place != start.place)
		starts++;
	while (ends != END_IS_STORED && predict_end(model, ends, start).place != end.place)
		ends++;
	if (starts == START_IS_STORED)
		buffer_put_zigzag(&streams[STREAM_STARTS],
		                  (int64_t)(start.place - model->near.place));
	if (ends == END_IS_STORED)
		buffer_put_varint(&streams[STREAM_SIZES], end.place - start.place);

	unsigned code = starts | ends << END_SHIFT;
	code |= put_view(packer, start.view, predict_start(model, starts).view, HAS_START_VIEW);
	code |= put_view(packer, end.view, predict_end(model, ends, start).view, HAS_END_VIEW);
	model_add_range(model, start, end, is_first);
	return code;
}

static void put_locations(struct scope_packer *packer, const struct variable *variable)
{
	model_start_list(&packer->model);
	for (size_t i = 0; i < variable->location_count; i++) {
		const struct location *location = &variable->locations[i];
		struct bound start = { location->range.start, location->start_view };
		struct bound end = { location->range.end, location->end_view };
		unsigned code = put_range(packer, start, end, i == 0), how = 0;

		while (how != PIECES_ARE_STORED &&
		       !have_same_pieces(location,
		                         predict_pieces(&packer->model, how, start.place)))
			how++;
		if (how == PIECES_ARE_STORED)
			put_pieces(packer, location);
		model_add_pieces(&packer->model, location, how);
		buffer_put_u8(&packer->writer->streams[STREAM_RANGES],
		              (uint8_t)(code | how << PIECES_SHIFT));
	}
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

	buffer_put_varint(out, index - scope->parent);
	buffer_put_varint(out, scope->range_count);
	model_start_list(&packer->model);
	for (size_t i = 0; i < scope->range_count; i++) {
		struct bound start = { scope->ranges[i].start, 0 };
		struct bound end = { scope->ranges[i].end, 0 };

		buffer_put_u8(&packer->writer->streams[STREAM_RANGES],
		              (uint8_t)put_range(packer, start, end, i == 0));
	}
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
	packer->model = (struct range_model){ 0 };
	return chunk_writer_finish(packer->writer, SCOPE_STREAM_COUNT, kind, key);
}

void scope_packer_free(struct scope_packer *packer)
{
	map_free(&packer->declarations);
	map_free(&packer->types);
}
