#include "store/columns.h"

enum {
	SECTION_IS_CODE = 1,
	SECTION_IS_WRITABLE = 2,
	SYMBOL_FIELD_MASK = 3,
	SYMBOL_BINDING_SHIFT = 2,
	SYMBOL_NOT_IN_KALLSYMS = 16,
	SYMBOL_PADDING_SHIFT = 5,
};

uint64_t section_flags(const struct section *section)
{
	return (section->is_code ? SECTION_IS_CODE : 0) |
	       (section->is_writable ? SECTION_IS_WRITABLE : 0);
}

uint64_t symbol_flags(const struct symbol *symbol, uint16_t padding)
{
	return symbol->type | symbol->binding << SYMBOL_BINDING_SHIFT |
	       (symbol->in_kallsyms ? 0 : SYMBOL_NOT_IN_KALLSYMS) | padding << SYMBOL_PADDING_SHIFT;
}

struct bytes column_bytes_copy(struct arena *arena, sqlite3_stmt *row, int column)
{
	return arena_copy_bytes(arena, column_bytes(row, column));
}

struct section read_section(struct arena *arena, sqlite3_stmt *row)
{
	uint32_t flags = column_u32(row, 3);

	return (struct section){ .name = arena_strdup(arena, column_text(row, 0)),
		                 .address = column_u64(row, 1),
		                 .size = column_u64(row, 2),
		                 .is_code = flags & SECTION_IS_CODE,
		                 .is_writable = flags & SECTION_IS_WRITABLE };
}

struct symbol read_symbol(struct arena *arena, sqlite3_stmt *row)
{
	uint32_t flags = column_u32(row, 5);
	uint32_t type = flags & SYMBOL_FIELD_MASK;
	uint32_t binding = flags >> SYMBOL_BINDING_SHIFT & SYMBOL_FIELD_MASK;

	return (struct symbol){ .name = arena_strdup(arena, column_text(row, NAME_COLUMN)),
		                .place = column_u64(row, 3),
		                .size = column_u32(row, 4),
		                .type = MIN(type, SYMBOL_OBJECT),
		                .binding = MIN(binding, BINDING_WEAK),
		                .in_kallsyms = !(flags & SYMBOL_NOT_IN_KALLSYMS) };
}

uint32_t read_padding(sqlite3_stmt *row)
{
	return column_u32(row, 5) >> SYMBOL_PADDING_SHIFT;
}

struct function_row read_function(struct arena *arena, sqlite3_stmt *row)
{
	return (struct function_row){
		.function = { .name = arena_strdup(arena, column_text(row, NAME_COLUMN)),
		              .file = column_u32(row, 4),
		              .line = column_u32(row, 5) },
		.id = column_u32(row, 3),
		.bodies = column_bytes_copy(arena, row, 6),
	};
}

struct file_row read_file(struct arena *arena, sqlite3_stmt *row)
{
	return (struct file_row){
		.path = arena_printf(arena, "%s%s", column_text(row, 4),
		                     column_text(row, NAME_COLUMN)),
		.id = column_u32(row, 3),
		.line_chunks = column_bytes_copy(arena, row, 5),
	};
}

struct body_row read_body(sqlite3_stmt *row)
{
	return (struct body_row){
		.unit = column_u32(row, 0),
		.entry = column_u64(row, 1),
		.instances = column_bytes(row, 2),
	};
}
