/*
 * Compares our DWARF reader with libdw on a linked file: every DIE and each attribute that the
 * index reads, every range, location, line row and source file, and the frame address rules.
 *
 *   dwarf_reader FILE     prints how many of each it compared; exits 1 at the first difference
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/str.h"
#include "dwarf/line_program.h"
#include "dwarf/lists.h"
#include "dwarf/operation.h"
#include "index/dwarf/frames.h"
#include "index/dwarf/index.h"

static struct {
	size_t dies, attributes, ranges, locations, unreadable_lists, lines, files, frames;
} counts;

static uint64_t position;

#define AGREE(condition) \
	((condition) ? (void)0 : errx(1, "at %#" PRIx64 ": not %s", position, #condition))

static const unsigned codes[AT_NAME_COUNT] = {
#define SAME(ours, theirs) [AT_##ours] = DW_AT_##theirs
	SAME(ABSTRACT_ORIGIN, abstract_origin),
	SAME(ADDR_BASE, addr_base),
	[AT_ANNOTATION] = ATTRIBUTE_GNU_ANNOTATION,
	SAME(BIT_OFFSET, bit_offset),
	SAME(BIT_SIZE, bit_size),
	SAME(BYTE_SIZE, byte_size),
	SAME(CALL_COLUMN, call_column),
	SAME(CALL_FILE, call_file),
	SAME(CALL_LINE, call_line),
	SAME(CALLING_CONVENTION, calling_convention),
	SAME(COMP_DIR, comp_dir),
	SAME(CONST_VALUE, const_value),
	SAME(COUNT, count),
	SAME(DATA_BIT_OFFSET, data_bit_offset),
	SAME(DATA_MEMBER_LOCATION, data_member_location),
	SAME(DECL_COLUMN, decl_column),
	SAME(DECL_FILE, decl_file),
	SAME(DECL_LINE, decl_line),
	SAME(DECLARATION, declaration),
	SAME(DWO_NAME, dwo_name),
	SAME(ENCODING, encoding),
	SAME(ENTRY_PC, entry_pc),
	SAME(ENTRY_VIEW, GNU_entry_view),
	SAME(EXTERNAL, external),
	SAME(FRAME_BASE, frame_base),
	SAME(HIGH_PC, high_pc),
	SAME(IMPORT, import),
	SAME(INLINE, inline),
	SAME(LANGUAGE, language),
	SAME(LINKAGE_NAME, linkage_name),
	SAME(LOCATION, location),
	SAME(LOCLISTS_BASE, loclists_base),
	SAME(LOCVIEWS, GNU_locviews),
	SAME(LOW_PC, low_pc),
	SAME(NAME, name),
	SAME(PRODUCER, producer),
	SAME(RANGES, ranges),
	SAME(RNGLISTS_BASE, rnglists_base),
	SAME(SIBLING, sibling),
	SAME(SPECIFICATION, specification),
	SAME(STMT_LIST, stmt_list),
	SAME(STR_OFFSETS_BASE, str_offsets_base),
	SAME(TYPE, type),
	SAME(UPPER_BOUND, upper_bound),
};

static void compare_value(const struct die *ours, enum attribute_name name, Dwarf_Attribute *theirs)
{
	Dwarf_Word number;
	Dwarf_Block block;
	Dwarf_Die target;
	bool flag;

	switch (die_class(ours, name)) {
	case FORM_CONSTANT:
	case FORM_SECTION_OFFSET:
		if (dwarf_formflag(theirs, &flag) == 0)
			AGREE(flag == (die_number(ours, name) != 0));
		else
			AGREE(dwarf_formudata(theirs, &number) != 0
			              ? name == AT_LOCVIEWS ||
			                        die_class(ours, name) == FORM_SECTION_OFFSET
			              : number == die_number(ours, name));
		break;
	case FORM_BLOCK:
		AGREE(dwarf_formblock(theirs, &block) == 0 &&
		      block.length == die_block(ours, name).size);
		AGREE(memcmp(block.data, die_block(ours, name).data, block.length) == 0);
		break;
	case FORM_ADDRESS:
	case FORM_ADDRESS_INDEX:
		AGREE(dwarf_formaddr(theirs, &number) == 0 && number == die_address(ours, name));
		break;
	case FORM_UNIT_REFERENCE:
	case FORM_FILE_REFERENCE:
		AGREE(dwarf_formref_die(theirs, &target) &&
		      dwarf_dieoffset(&target) == die_reference(ours, name));
		break;
	case FORM_LIST_INDEX:
		/* The list itself is compared. */
		AGREE(name == AT_RANGES || name == AT_LOCATION);
		break;
	default:
		AGREE(die_string(ours, name) &&
		      streq(dwarf_formstring(theirs), die_string(ours, name)));
	}
}

struct attribute_walk {
	const struct die *ours;
	size_t matched;
};

static int compare_attribute(Dwarf_Attribute *theirs, void *context)
{
	struct attribute_walk *walk = context;

	for (enum attribute_name name = AT_IGNORED + 1; name < AT_NAME_COUNT; name++) {
		if (codes[name] == theirs->code) {
			AGREE(die_has(walk->ours, name));
			compare_value(walk->ours, name, theirs);
			walk->matched++;
			break;
		}
	}
	return DWARF_CB_OK;
}

static void compare_ranges(const struct die *ours, Dwarf_Die *theirs)
{
	Dwarf_Addr base, start, end;
	struct dwarf_list list;
	struct list_entry entry;

	list_ranges(ours, &list);
	for (ptrdiff_t at = 0; (at = dwarf_ranges(theirs, at, &base, &start, &end)) > 0;
	     counts.ranges++)
		AGREE(list_next(&list, &entry) && entry.start == start && entry.end == end);
	AGREE(!list_next(&list, &entry));
}

/* The same operations, at the same offsets. */
static void compare_expression(const struct die *die, struct bytes ours, const Dwarf_Op *theirs,
                               size_t count)
{
	struct reader in = reader_of(ours);
	struct operation operation;

	for (size_t i = 0; i < count; i++) {
		AGREE((size_t)(in.next - ours.data) == theirs[i].offset &&
		      *in.next == theirs[i].atom);
		AGREE(read_operation(&in, die->unit->format, &operation));
		if (theirs[i].atom >= DW_OP_breg0 && theirs[i].atom <= DW_OP_breg31)
			AGREE(operation.second == theirs[i].number);
		if (theirs[i].atom == DW_OP_fbreg ||
		    (theirs[i].atom >= DW_OP_const1u && theirs[i].atom <= DW_OP_consts))
			AGREE(operation.first == theirs[i].number);
	}
	AGREE(!reader_left(&in));
}

static void compare_locations(const struct die *ours, Dwarf_Die *theirs)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	struct dwarf_list list;
	struct list_entry entry;
	Dwarf_Op *operations;
	size_t count;
	ptrdiff_t at = 0;

	dwarf_attr(theirs, DW_AT_location, &attribute);
	list_locations(ours, &list);
	for (; (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &operations, &count)) >
	       0;
	     counts.locations++) {
		AGREE(list_next(&list, &entry) && entry.start == start && entry.end == end);
		compare_expression(ours, entry.expression, operations, count);
	}
	if (at == 0) {
		AGREE(!list_next(&list, &entry));
		return;
	}
	/* libdw gives up on a list at DW_OP_GNU_uninit, and at nothing else. */
	AGREE(list_next(&list, &entry) &&
	      memchr(entry.expression.data, DW_OP_GNU_uninit, entry.expression.size));
	counts.unreadable_lists++;
}

static void compare_tree(struct die *ours, Dwarf_Die *theirs)
{
	struct attribute_walk walk = { .ours = ours };
	size_t present = 0;
	Dwarf_Die their_child;
	struct die our_child;

	position = die_ref_of(ours);
	AGREE(position == dwarf_dieoffset(theirs) && (int)die_tag(ours) == dwarf_tag(theirs));
	AGREE(dwarf_getattrs(theirs, compare_attribute, &walk, 0) == 1);
	for (enum attribute_name name = AT_IGNORED + 1; name < AT_NAME_COUNT; name++)
		present += die_has(ours, name);
	AGREE(present == walk.matched);
	counts.dies++;
	counts.attributes += present;
	if (die_has(ours, AT_RANGES) || die_has(ours, AT_HIGH_PC))
		compare_ranges(ours, theirs);
	if (die_has(ours, AT_LOCATION) && die_class(ours, AT_LOCATION) != FORM_BLOCK)
		compare_locations(ours, theirs);

	/* Skipping the children must end where walking them does. */
	const uint8_t *skipped = ours->abbrev->has_children ? die_skip_children(ours) : NULL;
	bool they_have_more = dwarf_child(theirs, &their_child) == 0;
	die_for_each_child(&our_child, ours) {
		AGREE(they_have_more);
		compare_tree(&our_child, &their_child);
		they_have_more = dwarf_siblingof(&their_child, &their_child) == 0;
	}
	AGREE(!they_have_more && skipped == ours->subtree_end);
}

static uint64_t row_digest(uint64_t address, const char *file, uint32_t line, bool is_statement,
                           bool ends_prologue)
{
	uint64_t fields[] = { address,
		              hash_string(strrchr(file, '/') ? strrchr(file, '/') + 1 : file), line,
		              is_statement, ends_prologue };

	return hash_bytes(fields, sizeof(fields), 0);
}

/* libdw sorts the rows of all sequences together, so they are compared as sets. */
static void compare_lines(struct dwarf_unit *unit, Dwarf_Die *root)
{
	const struct line_header *header = unit_line_header(unit);
	struct line_program program;
	uint64_t ours = 0, theirs = 0;
	size_t count = 0, file_count;
	Dwarf_Lines *lines;
	Dwarf_Files *files;

	if (!dwarf_hasattr(root, DW_AT_stmt_list))
		return;
	AGREE(dwarf_getsrcfiles(root, &files, &file_count) == 0 &&
	      file_count == header->files.count);
	for (size_t i = 0; i < file_count; i++, counts.files++) {
		const struct line_file *file = &header->files.items[i];
		const char *path = dwarf_filesrc(files, i, NULL, NULL);
		AGREE(!file->name || (ends_with(path, file->name) &&
		                      (*file->name == '/' || strstr(path, file->folder))));
	}
	for (line_program_start(&program, header); line_program_next(&program); counts.lines++) {
		const struct line_state *row = &program.state;
		ours += row_digest(row->address, header->files.items[row->file].name, row->line,
		                   row->is_statement, row->ends_prologue);
	}
	AGREE(dwarf_getsrclines(root, &lines, &count) == 0);
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(lines, i);
		bool is_statement, ends_prologue;
		Dwarf_Addr address;
		int line;

		AGREE(!dwarf_lineaddr(row, &address) && !dwarf_lineno(row, &line) &&
		      !dwarf_linebeginstatement(row, &is_statement) &&
		      !dwarf_lineprologueend(row, &ends_prologue));
		theirs += row_digest(address, dwarf_linesrc(row, NULL, NULL), (uint32_t)line,
		                     is_statement, ends_prologue);
	}
	AGREE(ours == theirs);
}

static void compare_frame_at(Dwarf_CFI *cfi, uint64_t address, const struct table_row *ours)
{
	Dwarf_Frame *frame = NULL;
	Dwarf_Op *rule;
	size_t count;

	position = address;
	AGREE(dwarf_cfi_addrframe(cfi, address, &frame) == 0 &&
	      dwarf_frame_cfa(frame, &rule, &count) == 0);
	AGREE(count == 1 && rule->atom == DW_OP_bregx && rule->number + 1 == ours->first &&
	      rule->number2 == ours->second);
	free(frame);
	counts.frames++;
}

static void compare_frames(struct elf_image *elf, Dwarf *dwarf)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const section_vec *sections = elf_sections(elf);
	struct frame_section section;
	AUTO_VEC table rows = { 0 };

	AGREE(!read_frame_section(elf, &section));

	Dwarf_CFI *cfi =
		section.is_eh_frame ? dwarf_getcfi_elf(dwarf_getelf(dwarf)) : dwarf_getcfi(dwarf);
	read_frames(&section, address_map_of(sections, true, &arena), &rows);
	vec_for_each(row, &rows) {
		if (!row->first)
			continue;

		uint64_t start = section_of(sections, row->key)->address + place_offset(row->key);
		compare_frame_at(cfi, start, row);
		compare_frame_at(cfi, start + (row[1].key - row->key) - 1, row);
	}
	if (section.is_eh_frame)
		dwarf_cfi_end(cfi);
}

int main(int argc, char **argv)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(elf_image_close_p) struct elf_image *elf = NULL;
	struct dwarf_file file = { 0 };
	struct dwarf ours = { .file = &file };
	struct identity identity;
	enum elf_role role;
	struct stat status;
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;

	if (fd < 0 || fstat(fd, &status) != 0)
		errx(2, "usage: dwarf_reader FILE");
	AGREE(!elf_image_open((struct elf_source){ .fd = fd, .size = (uint64_t)status.st_size },
	                      &elf));
	AGREE(!elf_identify(elf, argv[1], &role, &identity));
	AGREE(!read_dwarf_file(elf, NULL, &file) && !dwarf_file_prepare(&file, &arena));

	Dwarf *theirs = dwarf_begin(fd, DWARF_C_READ);
	Dwarf_CU *their_unit = NULL;
	Dwarf_Die their_root;
	size_t index = 0;
	for (; dwarf_get_units(theirs, their_unit, &their_unit, NULL, NULL, &their_root, NULL) == 0;
	     index++) {
		struct dwarf_unit *unit =
			index < file.units.count ? dwarf_start_unit(&ours, index) : NULL;
		struct die root;

		AGREE(unit && die_at(unit, unit->root, &root));
		compare_tree(&root, &their_root);
		compare_lines(unit, &their_root);
		AGREE(!ours.problem);
	}
	AGREE(index == file.units.count);
	compare_frames(elf, theirs);
	printf("dies %zu\nattributes %zu\nranges %zu\nlocations %zu\nunreadable-lists %zu\nlines "
	       "%zu\nfiles %zu\nframes %zu\n",
	       counts.dies, counts.attributes, counts.ranges, counts.locations,
	       counts.unreadable_lists, counts.lines, counts.files, counts.frames);
	dwarf_free(&ours);
	dwarf_end(theirs);
	return 0;
}
