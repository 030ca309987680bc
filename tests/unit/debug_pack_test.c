/* Packing and unpacking the DWARF facts gives back what went in. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "facts/body_pack.h"
#include "facts/table_pack.h"
#include "index/dwarf/worker.h"

enum {
	ROUNDS = 300
};

static struct arena arena;
static struct chunk_writer writer = { .arena = &arena };

/* Seeded, and more often small than large, as real numbers are. */
static uint32_t below(uint32_t limit)
{
	static uint64_t counter;
	uint64_t random = hash_bytes(&counter, sizeof(counter), 1);

	counter++;
	return (uint32_t)(random >> 32 >> (random % 2 ? random % 31 : 0)) % limit;
}

static struct range any_range(void)
{
	place_t start = place_in(1 + below(3), below(1 << 24));

	return (struct range){ start, start + below(5000) };
}

static const struct range *any_ranges(uint32_t *count)
{
	struct range *ranges = arena_array(&arena, struct range, *count = below(4));

	for (size_t i = 0; i < *count; i++)
		ranges[i] = any_range();
	return ranges;
}

static void *unpack(struct chunk chunk)
{
	struct bytes plain;

	assert_true(decompress_bytes(&writer.compressor, &arena, chunk.packed, &plain));

	void *unpacked = chunk_unpack(chunk.kind, chunk.key, plain, &arena);
	assert_non_null(unpacked);
	/* A truncated chunk must fail to unpack. */
	plain.size = below((uint32_t)plain.size);
	assert_null(chunk_unpack(chunk.kind, chunk.key, plain, &arena));
	return unpacked;
}

static struct instance any_instance(const struct body *body)
{
	uint32_t index = (uint32_t)body->instances.count;
	struct instance instance = { .parent = index ? index - 1 - below(index) : NO_PARENT,
		                     .entry = any_range().start };

	instance.ranges = any_ranges(&instance.range_count);
	/* Most inlined functions only call another. */
	if (index && below(2)) {
		instance = *vec_last(&body->instances);
		instance.parent = index - 1;
	}
	instance.function = below(90000);
	instance.entry_view = below(70);
	instance.call_file = below(3000) - 1;
	instance.call_line = below(9000);
	instance.called_from_definition = below(2);
	return instance;
}

static void bodies_round_trip(void **state)
{
	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		CLEANUP(buffer_free) struct buffer text = { 0 };
		struct body body = { 0 };
		uint32_t more = below(12);

		do
			vec_push_in(&arena, &body.instances, any_instance(&body));
		while (more--);
		body_pack(&body, &text);

		struct body_row row = { .entry = body.instances.items[0].entry,
			                .instances = buffer_bytes(&text) };
		const struct body *read = body_unpack(0, &row, &arena);
		assert_non_null(read);
		assert_int_equal(read->instances.count, body.instances.count);
		for (size_t i = 0; i < body.instances.count; i++) {
			const struct instance *a = &body.instances.items[i],
					      *b = &read->instances.items[i];
			assert_true(a->function == b->function && a->parent == b->parent &&
			            a->entry == b->entry && a->entry_view == b->entry_view);
			assert_true(a->call_file == b->call_file && a->call_line == b->call_line &&
			            a->called_from_definition == b->called_from_definition);
			assert_int_equal(a->range_count, b->range_count);
			assert_memory_equal(a->ranges, b->ranges,
			                    a->range_count * sizeof(struct range));
		}
		text.data[below((uint32_t)text.size)] = 0xdd;
		assert_null(body_unpack(0, &row, &arena));
	}
}

static void lines_round_trip(void **state)
{
	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct line_page page = { .unit = below(3000) };
		place_t place = any_range().start;

		for (uint32_t left = 1 + below(40); left; left--)
			vec_push_in(&arena, &page.rows,
			            { place += below(300), below(600) - 1, below(UINT32_MAX),
			              (uint16_t)below(99), true, below(2) });
		page.end = place + 1;

		const struct line_page *read = unpack(lines_pack(&page, &writer));
		assert_true(read->unit == page.unit && read->end == page.end &&
		            read->rows.count == page.rows.count);
		for (size_t i = 0; i < page.rows.count; i++) {
			const struct line_row *a = &page.rows.items[i], *b = &read->rows.items[i];
			assert_true(a->place == b->place && a->file == b->file &&
			            a->line == b->line && a->view == b->view &&
			            a->ends_prologue == b->ends_prologue);
		}
	}
}

static struct piece piece_of_base(enum value_base base, unsigned depth);

static struct piece any_operand(unsigned depth)
{
	static const enum value_base bases[] = { BASE_CONSTANT, BASE_REGISTER, BASE_FRAME,
		                                 BASE_PLACE, BASE_COMPUTED };
	struct piece operand = piece_of_base(bases[below(depth ? 5 : 4)], depth);

	operand.in_memory = false;
	return operand;
}

/* A computed one has no computation at depth 0. */
static struct piece piece_of_base(enum value_base base, unsigned depth)
{
	struct piece piece = *simple_piece(&arena, base, 0);

	piece.size = below(2) * below(64);
	if (base == BASE_COMPUTED && depth) {
		struct computation computation = { below(OPERATOR_COUNT), any_operand(depth - 1),
			                           any_operand(depth - 1) };

		piece.computation = arena_copy(&arena, &computation, sizeof(computation));
	}
	if (!piece_has_value(&piece))
		return piece;
	piece.reg = piece.base == BASE_REGISTER || piece.base == BASE_ENTRY_REGISTER
	                    ? (uint16_t)below(200)
	                    : 0;
	if (base == BASE_PLACE)
		piece.place = any_range().start;
	piece.in_memory = below(2);
	piece.loads = (uint8_t)(below(2) * below(MAX_LOADS + 1));
	piece.load_size = piece.loads ? 1 << below(4) : 0;
	piece.bit_count = (uint8_t)(below(2) * below(33));
	piece.bit_shift = piece.bit_count ? (uint8_t)below(32) : 0;

	int64_t *offsets = arena_array(&arena, int64_t, piece.loads + 1U);
	for (size_t i = 0; i <= piece.loads; i++)
		offsets[i] = (int64_t)below(2) * ((int64_t)below(UINT32_MAX) - 100);
	piece.offsets = offsets;
	return piece;
}

static struct variable any_variable(void)
{
	static const char *const names[] = { "i", "inode", "flags" };
	struct variable variable = { names[below(3)], below(4), 0,        below(2),
		                     below(2),        below(2), below(4), NULL };
	struct location *locations = arena_array(&arena, struct location, variable.location_count);

	for (struct location *location = locations; location < locations + variable.location_count;
	     location++) {
		struct piece *pieces =
			arena_array(&arena, struct piece, location->piece_count = 1 + below(2));
		for (size_t i = 0; i < location->piece_count; i++)
			pieces[i] = piece_of_base(below(BASE_COUNT), below(4));
		location->pieces = pieces;
		if (variable.location_count > 1 || below(2))
			*location = (struct location){ any_range(), below(9), below(9),
				                       location->piece_count, pieces };
	}
	variable.line = variable.is_parameter ? 0 : below(3);
	variable.locations = locations;
	return variable;
}

static scope_vec any_scopes(void)
{
	scope_vec scopes = { 0 };

	for (uint32_t i = 0, instances = 0, count = 1 + below(6); i < count; i++) {
		struct scope scope = { .parent = i && below(2) ? below(i) : NO_PARENT };

		if (scope.parent == NO_PARENT) {
			scope = (struct scope){ instances++, NO_PARENT,
				                .result = i ? VOID_TYPE : below(4),
				                .is_variadic = below(2),
				                .has_own_convention = below(2) };
		} else {
			scope.instance = scopes.items[scope.parent].instance;
			scope.ranges = any_ranges(&scope.range_count);
		}
		for (uint32_t left = below(5); left; left--)
			vec_push_in(&arena, &scope.variables, any_variable());
		vec_push_in(&arena, &scopes, scope);
	}
	return scopes;
}

static void assert_same_piece(const struct piece *x, const struct piece *y)
{
	const struct computation *first = piece_computation(x), *second = piece_computation(y);

	assert_true(x->size == y->size && x->base == y->base && x->in_memory == y->in_memory &&
	            x->reg == y->reg);
	assert_true(x->loads == y->loads && x->load_size == y->load_size &&
	            x->bit_shift == y->bit_shift && x->bit_count == y->bit_count);
	assert_memory_equal(x->offsets, y->offsets, (x->loads + 1U) * sizeof(int64_t));
	if (!first || !second) {
		assert_true(x->place == y->place);
		return;
	}
	assert_int_equal(first->op, second->op);
	assert_same_piece(&first->left, &second->left);
	assert_same_piece(&first->right, &second->right);
}

static void assert_same_location(const struct location *a, const struct location *b)
{
	assert_memory_equal(&a->range, &b->range, sizeof(a->range));
	assert_true(a->start_view == b->start_view && a->end_view == b->end_view &&
	            a->piece_count == b->piece_count);
	for (size_t i = 0; i < a->piece_count; i++)
		assert_same_piece(&a->pieces[i], &b->pieces[i]);
}

static void assert_same_scope(const struct scope *a, const struct scope *b)
{
	assert_true(a->instance == b->instance && a->parent == b->parent &&
	            a->result == b->result && a->range_count == b->range_count);
	assert_true(a->is_variadic == b->is_variadic &&
	            a->has_own_convention == b->has_own_convention);
	assert_memory_equal(a->ranges, b->ranges, a->range_count * sizeof(struct range));
	assert_int_equal(a->variables.count, b->variables.count);
	for (size_t i = 0; i < a->variables.count; i++) {
		const struct variable *x = &a->variables.items[i], *y = &b->variables.items[i];
		assert_string_equal(x->name, y->name);
		assert_true(x->type == y->type && x->line == y->line &&
		            x->location_count == y->location_count);
		assert_true(x->is_parameter == y->is_parameter &&
		            x->is_declaration == y->is_declaration &&
		            x->is_external == y->is_external);
		for (size_t j = 0; j < x->location_count; j++)
			assert_same_location(&x->locations[j], &y->locations[j]);
	}
}

static void scopes_round_trip(void **state)
{
	CLEANUP(scope_packer_free) struct scope_packer packer = { .writer = &writer };

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		scope_vec bodies[] = { any_scopes(), any_scopes() };

		scope_packer_add(&packer, &bodies[0]);
		scope_packer_add(&packer, &bodies[1]);

		const struct scope_page *read =
			unpack(scope_packer_finish(&packer, CHUNK_SCOPES, 7));
		assert_true(read->first_id == 7 && read->bodies.count == 2);
		for (size_t body = 0; body < 2; body++) {
			assert_int_equal(read->bodies.items[body].count, bodies[body].count);
			for (size_t i = 0; i < bodies[body].count; i++)
				assert_same_scope(&bodies[body].items[i],
				                  &read->bodies.items[body].items[i]);
		}
	}
}

static void a_table_keeps_equal_keys_in_one_chunk(void **state)
{
	AUTO_VEC table rows = { 0 };
	AUTO_VEC chunk_vec chunks = { 0 };
	size_t next = 0;

	(void)state;
	for (int i = 0; i < 5000; i++)
		vec_push(&rows, { below(700), below(UINT32_MAX), below(9) });
	table_pack(&rows, CHUNK_TAGS, &writer, &chunks);
	assert_true(chunks.count > 1);
	vec_for_each(chunk, &chunks) {
		const table *read = unpack(*chunk);
		assert_true(next == 0 || rows.items[next - 1].key < chunk->key);
		assert_memory_equal(read->items, rows.items + next,
		                    read->count * sizeof(struct table_row));
		next += read->count;
	}
	assert_int_equal(next, rows.count);
}

static void a_source_file_has_one_spelling(void **state)
{
	(void)state;
	assert_string_equal(source_path(&arena, "/src", "./include//linux", "fs.h"),
	                    "include/linux/fs.h");
	assert_string_equal(source_path(&arena, "/src", "/src/fs/ext4/..", "open.c"), "fs/open.c");
	assert_string_equal(source_path(&arena, "/src", "ignored", "/srcs/a.c"), "/srcs/a.c");
	assert_string_equal(source_path(&arena, "/src/build", "../../x/..", "a.c"), "../../a.c");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bodies_round_trip),
		cmocka_unit_test(lines_round_trip),
		cmocka_unit_test(scopes_round_trip),
		cmocka_unit_test(a_table_keeps_equal_keys_in_one_chunk),
		cmocka_unit_test(a_source_file_has_one_spelling),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	chunk_writer_free(&writer);
	arena_free(&arena);
	return failed;
}
