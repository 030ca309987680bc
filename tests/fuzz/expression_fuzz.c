/* DWARF expressions: any bytes give pieces that keep to facts/variable.h. */
#include <assert.h>

#include "index/dwarf/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct dwarf_file file = { .addr = { data, size } };
	struct dwarf dwarf = { .file = &file };
	struct dwarf_unit unit = { .dwarf = &dwarf, .file = &file, .format = { 5, 8, 4 } };
	struct section section = { .name = ".data", .size = UINT32_MAX };
	struct address_map map = address_map_of(&(section_vec){ &section, 1, 1 }, false, &arena);
	struct expression_context context = { &unit, &map, &arena,
		                              simple_piece(&arena, BASE_FRAME, 0) };
	struct location location;

	evaluate_expression(&context, (struct bytes){ data, size }, &location);
	assert(location.piece_count >= 1 && location.piece_count <= MAX_PIECES);
	for (const struct piece *piece = location.pieces;
	     piece < location.pieces + location.piece_count; piece++) {
		assert(piece->base < BASE_COUNT && piece->loads <= MAX_LOADS && piece->offsets);
		assert(piece->bit_shift + piece->bit_count <= 64 &&
		       !(piece->in_memory && piece->bit_count));
		assert(piece->size || location.piece_count == 1);
	}
	return 0;
}
