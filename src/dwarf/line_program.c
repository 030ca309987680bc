#include "dwarf/line_program.h"

#include <dwarf.h>

#include "base/hash.h"
#include "dwarf/die.h"

static void add_file(struct dwarf_unit *unit, const string_vec *folders, uint64_t folder,
                     struct line_file file)
{
	/* Directory 0 is the compilation directory, in every DWARF version. */
	file.folder = folder && folder < folders->count ? folders->items[folder] : "";
	vec_push_in(&unit->dwarf->arena, &unit->line_header->files, file);
}

static void read_dwarf4_files(struct dwarf_unit *unit, struct reader *in, string_vec *folders)
{
	const char *name;

	vec_push(folders, "");
	while (*(name = read_string(in)))
		vec_push(folders, name);
	add_file(unit, folders, 0, (struct line_file){ 0 });
	while (*(name = read_string(in))) {
		add_file(unit, folders, read_varint(in), (struct line_file){ .name = name });
		read_varint(in); /* time */
		read_varint(in); /* size */
	}
}

/* DWARF 5's directory_entry_format and file_name_entry_format. */
struct entry_format {
	size_t count;
	struct {
		uint64_t content;
		struct form form;
	} items[UINT8_MAX];
};

static void read_entry_format(struct reader *in, struct unit_format format,
                              struct entry_format *entry_format)
{
	entry_format->count = read_u8(in);
	for (size_t i = 0; i < entry_format->count; i++) {
		entry_format->items[i].content = read_varint(in);
		struct form form = entry_format->items[i].form = form_of(read_varint(in), format);
		if (form.class == FORM_ABSENT || (form.layout == LAYOUT_NUMBER && !form.size))
			reader_fail(in);
	}
}

static struct line_file read_entry(const struct dwarf_unit *unit, struct reader *in,
                                   const struct entry_format *entry_format, uint64_t *folder)
{
	struct line_file file = { .name = "" };

	for (size_t i = 0; i < entry_format->count && !in->failed; i++) {
		struct form form = entry_format->items[i].form;
		struct bytes bytes = { 0 };
		uint64_t number = read_form(in, form, &bytes);
		uint64_t content = entry_format->items[i].content;

		if (content == DW_LNCT_path)
			file.name = form.class == FORM_STRING
			                    ? (const char *)bytes.data
			                    : unit_string(unit, form.class, number);
		else if (content == DW_LNCT_directory_index)
			*folder = number;
		else if (content == DW_LNCT_MD5 && bytes.size == MD5_SIZE)
			file.md5 = bytes.data;
	}
	return file;
}

static void read_dwarf5_files(struct dwarf_unit *unit, struct reader *in, struct unit_format format,
                              string_vec *folders)
{
	struct entry_format entry_format;
	uint64_t folder = 0;

	read_entry_format(in, format, &entry_format);
	for (size_t left = read_count(in); left; left--)
		vec_push(folders, read_entry(unit, in, &entry_format, &folder).name);
	read_entry_format(in, format, &entry_format);

	size_t count = read_count(in);
	vec_reserve_in(&unit->dwarf->arena, &unit->line_header->files, count);
	while (count--) {
		struct line_file file = read_entry(unit, in, &entry_format, &folder);
		add_file(unit, folders, folder, file);
	}
}

static bool read_header(struct dwarf_unit *unit, uint64_t offset)
{
	struct line_header *header = unit->line_header;
	struct reader in = dwarf_reader_at(unit->file, unit->file->line, offset);
	struct unit_format format = unit->format;
	AUTO_VEC string_vec folders = { 0 };

	format.offset_size = read_initial_length(&in);
	uint64_t version = read_fixed(&in, 2);
	if (version < 2 || version > 5)
		return false;
	if (version == 5)
		read_bytes(&in, 2); /* the sizes of an address and of a segment selector */

	uint64_t length = read_fixed(&in, format.offset_size);
	struct reader program = in;
	read_bytes(&program, length);
	in.end = program.next;

	header->instruction_size = read_u8(&in);
	if (version >= 4)
		read_u8(&in); /* operations in an instruction: only VLIW has several */
	header->starts_as_statement = read_u8(&in) != 0;
	header->line_base = (int8_t)read_u8(&in);
	header->line_range = read_u8(&in);
	header->opcode_base = read_u8(&in);
	header->operand_counts = read_bytes(&in, header->opcode_base - 1U);
	if (version == 5)
		read_dwarf5_files(unit, &in, format, &folders);
	else
		read_dwarf4_files(unit, &in, &folders);
	if (in.failed || program.failed || !header->line_range)
		return false;
	header->program = program;
	return dwarf_spend(unit->dwarf, folders.count + header->files.count);
}

const struct line_header *unit_line_header(struct dwarf_unit *unit)
{
	struct die root;

	if (unit->line_header)
		return unit->line_header;

	struct line_header *header = unit->line_header =
		arena_new(&unit->dwarf->arena, struct line_header);
	header->working_folder = "";
	header->program = reader_of((struct bytes){ 0 });
	if (!die_at(unit, unit->root, &root))
		return header;
	if (die_string(&root, AT_COMP_DIR))
		header->working_folder = die_string(&root, AT_COMP_DIR);
	if (die_has(&root, AT_STMT_LIST) && !read_header(unit, die_number(&root, AT_STMT_LIST))) {
		dwarf_fail(unit->dwarf, "a line table's header is corrupt");
		header->files.count = 0;
	}
	return header;
}

void line_program_start(struct line_program *program, const struct line_header *header)
{
	*program = (struct line_program){ .header = header,
		                          .in = header->program,
		                          .state.ends_sequence = true };
}

static void advance(struct line_program *program, uint64_t instructions)
{
	program->state.address += instructions * program->header->instruction_size;
	if (instructions)
		program->state.view = 0;
}

/* True if it yields a row. */
static bool run_extended(struct line_program *program)
{
	struct reader operands = reader_of(read_bytes(&program->in, read_varint(&program->in)));
	uint8_t opcode = read_u8(&operands);

	operands.big_endian = program->in.big_endian;
	if (opcode == DW_LNE_set_address) {
		program->state.address = read_fixed(&operands, reader_left(&operands));
		program->state.view = 0;
	}
	program->state.ends_sequence = opcode == DW_LNE_end_sequence;
	return program->state.ends_sequence;
}

/* True if it yields a row. */
static bool run_standard(struct line_program *program, uint8_t opcode)
{
	const struct line_header *header = program->header;
	struct line_state *state = &program->state;
	struct reader *in = &program->in;

	switch (opcode) {
	case 0:
		return run_extended(program);
	case DW_LNS_copy:
		return true;
	case DW_LNS_advance_pc:
		advance(program, read_varint(in));
		break;
	case DW_LNS_advance_line:
		state->line += (uint32_t)read_sleb(in);
		break;
	case DW_LNS_set_file:
		state->file = read_varint(in);
		break;
	case DW_LNS_set_column:
		state->column = (uint32_t)read_varint(in);
		break;
	case DW_LNS_negate_stmt:
		state->is_statement = !state->is_statement;
		break;
	case DW_LNS_const_add_pc:
		advance(program, (UINT8_MAX - header->opcode_base) / header->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		/* The only advance that does not reset the view number. */
		state->address += read_fixed(in, 2);
		break;
	case DW_LNS_set_prologue_end:
		state->ends_prologue = true;
		break;
	default:
		for (uint8_t left = header->operand_counts.data[opcode - 1]; left; left--)
			read_varint(in);
	}
	return false;
}

bool line_program_next(struct line_program *program)
{
	const struct line_header *header = program->header;
	struct line_state *state = &program->state;

	state->view++;
	state->ends_prologue = false;
	if (state->ends_sequence)
		*state = (struct line_state){ .file = 1,
			                      .line = 1,
			                      .is_statement = header->starts_as_statement };
	while (reader_left(&program->in)) {
		uint8_t opcode = read_u8(&program->in);

		if (opcode >= header->opcode_base) {
			uint8_t special = opcode - header->opcode_base;
			advance(program, special / header->line_range);
			state->line += (uint32_t)(header->line_base + special % header->line_range);
			return true;
		}
		if (run_standard(program, opcode))
			return true;
	}
	return false;
}
