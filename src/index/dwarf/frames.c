#include "index/dwarf/frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/map.h"
#include "base/str.h"

enum {
	MAX_SAVED_STATES = 32
};

struct rule {
	uint64_t reg_plus_one; /* 0 if it is no register plus an offset */
	uint64_t offset;
};

/* A common information entry. */
struct common {
	Dwarf_CIE entry;
	uint8_t pointer_encoding;
	struct rule initial;
};

struct frame_machine {
	const struct frame_section *section;
	const struct common *common;
	struct rule rule;
	struct rule saved[MAX_SAVED_STATES];
	size_t saved_count;
	struct range left; /* of the function */
	table *rows;       /* NULL for a common entry's instructions */
};

static struct reader reader_between(const struct frame_section *section, const uint8_t *start,
                                    const uint8_t *end)
{
	return (struct reader){ .next = start,
		                .end = MAX(start, end),
		                .big_endian = section->big_endian };
}

/* Gives the rule to the next `distance` bytes of code. */
static void advance(struct frame_machine *machine, uint64_t distance)
{
	table *rows = machine->rows;
	struct rule rule = machine->rule;

	distance = MIN(distance, machine->left.end - machine->left.start);
	if (!rows || !distance)
		return;
	if (!rows->count || vec_last(rows)->first != rule.reg_plus_one ||
	    vec_last(rows)->second != rule.offset)
		vec_push(rows, { machine->left.start, rule.reg_plus_one, rule.offset });
	machine->left.start += distance;
}

/* Steps over an instruction about some other register. False if it is unknown. */
static bool skip_instruction(struct reader *in, uint8_t opcode)
{
	switch (opcode) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state:
	case DW_CFA_restore ... UINT8_MAX:
		return true;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
	case DW_CFA_register:
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
	case DW_CFA_GNU_negative_offset_extended:
		read_varint(in);
		__attribute__((fallthrough));
	case DW_CFA_offset ... DW_CFA_restore - 1:
	case DW_CFA_restore_extended:
	case DW_CFA_undefined:
	case DW_CFA_same_value:
	case DW_CFA_GNU_args_size:
		read_varint(in);
		return true;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		read_varint(in);
		read_bytes(in, read_varint(in));
		return true;
	default:
		return false;
	}
}

static bool run_instruction(struct frame_machine *machine, struct reader *in)
{
	uint64_t code_unit = machine->common->entry.code_alignment_factor;
	uint64_t data_unit = (uint64_t)machine->common->entry.data_alignment_factor;
	struct rule *rule = &machine->rule;
	uint8_t opcode = read_u8(in);

	switch (opcode) {
	case DW_CFA_advance_loc ... DW_CFA_offset - 1:
		advance(machine, (opcode - DW_CFA_advance_loc) * code_unit);
		break;
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		advance(machine, read_fixed(in, 1U << (opcode - DW_CFA_advance_loc1)) * code_unit);
		break;
	case DW_CFA_def_cfa:
		rule->reg_plus_one = read_varint(in) + 1;
		__attribute__((fallthrough));
	case DW_CFA_def_cfa_offset:
		rule->offset = read_varint(in);
		break;
	case DW_CFA_def_cfa_sf:
		rule->reg_plus_one = read_varint(in) + 1;
		__attribute__((fallthrough));
	case DW_CFA_def_cfa_offset_sf:
		rule->offset = (uint64_t)read_sleb(in) * data_unit;
		break;
	case DW_CFA_def_cfa_register:
		rule->reg_plus_one = read_varint(in) + 1;
		break;
	case DW_CFA_def_cfa_expression:
		read_bytes(in, read_varint(in));
		rule->reg_plus_one = 0;
		break;
	case DW_CFA_remember_state:
		if (machine->saved_count == MAX_SAVED_STATES)
			return false;
		machine->saved[machine->saved_count++] = *rule;
		break;
	case DW_CFA_restore_state:
		if (!machine->saved_count)
			return false;
		*rule = machine->saved[--machine->saved_count];
		break;
	default:
		return skip_instruction(in, opcode);
	}
	return true;
}

static void run(struct frame_machine *machine, struct reader in)
{
	while (reader_left(&in)) {
		if (!run_instruction(machine, &in) || in.failed) {
			machine->rule = (struct rule){ 0 };
			return;
		}
	}
}

static uint64_t read_pointer(const struct frame_section *section, struct reader *in,
                             uint8_t encoding)
{
	uint64_t base = 0;

	if ((encoding & 0xf0) == DW_EH_PE_pcrel)
		base = section->address + (uint64_t)(in->next - section->bytes.data);
	else if (encoding & 0xf0)
		reader_fail(in);
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		return base + read_fixed(in, section->address_size);
	case DW_EH_PE_udata4:
		return base + read_fixed(in, 4);
	case DW_EH_PE_sdata4:
		return base + (uint64_t)(int32_t)read_fixed(in, 4);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return base + read_fixed(in, 8);
	default:
		reader_fail(in);
		return 0;
	}
}

static struct common read_common(const struct frame_section *section, const Dwarf_CIE *entry)
{
	struct common common = { .entry = *entry, .pointer_encoding = DW_EH_PE_absptr };
	struct frame_machine machine = { .section = section, .common = &common };

	/* C has no personality routines, so the encoding is all that an augmentation can hold. */
	if (starts_with(entry->augmentation, "zR") && entry->augmentation_data_size)
		common.pointer_encoding = entry->augmentation_data[0];
	else if (*entry->augmentation && !streq(entry->augmentation, "S"))
		common.pointer_encoding = DW_EH_PE_omit;
	run(&machine,
	    reader_between(section, entry->initial_instructions, entry->initial_instructions_end));
	common.initial = machine.rule;
	return common;
}

/* A frame description entry: one function's. */
struct description {
	struct range range;
	struct reader instructions;
	const struct common *common;
};
typedef VEC(struct description) description_vec;

static void add_description(const struct frame_section *section, struct address_map *code,
                            const struct common *common, const Dwarf_FDE *entry,
                            description_vec *descriptions)
{
	struct description description = {
		.instructions = reader_between(section, entry->start, entry->end), .common = common
	};
	struct reader *in = &description.instructions;
	uint64_t start = read_pointer(section, in, common->pointer_encoding);
	uint64_t size = read_pointer(section, in, common->pointer_encoding & 0x0f);

	if (common->entry.augmentation[0] == 'z')
		read_bytes(in, read_varint(in));
	if (!in->failed && size &&
	    range_of_addresses(code, start, start + size, &description.range))
		vec_push(descriptions, description);
}

static void find_descriptions(const struct frame_section *section, struct address_map *code,
                              struct arena *arena, description_vec *descriptions)
{
	const unsigned char ident[EI_NIDENT] = {
		[EI_CLASS] = section->address_size == 8 ? ELFCLASS64 : ELFCLASS32,
		[EI_DATA] = section->big_endian ? ELFDATA2MSB : ELFDATA2LSB,
	};
	Elf_Data data = { .d_buf = (void *)section->bytes.data, .d_size = section->bytes.size };
	CLEANUP(map_free) struct map commons = { 0 };
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off offset = 0, next; offset < data.d_size; offset = next) {
		next = offset;
		int result =
			dwarf_next_cfi(ident, &data, section->is_eh_frame, offset, &next, &entry);
		if (result > 0 || next <= offset)
			break;
		if (result < 0)
			continue;
		if (dwarf_cfi_cie_p(&entry)) {
			struct common common = read_common(section, &entry.cie);
			map_slot(&commons, offset)->pointer =
				arena_copy(arena, &common, sizeof(common));
			continue;
		}

		const struct common *common = map_get(&commons, entry.fde.CIE_pointer).pointer;
		if (common)
			add_description(section, code, common, &entry.fde, descriptions);
	}
}

static int compare_descriptions(const void *left, const void *right)
{
	const struct description *a = left, *b = right;

	return COMPARE(a->range.start, b->range.start);
}

void read_frames(const struct frame_section *section, struct address_map code, table *rows)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	AUTO_VEC description_vec descriptions = { 0 };
	place_t end = NOWHERE;

	find_descriptions(section, &code, &arena, &descriptions);
	vec_sort(&descriptions, compare_descriptions);
	vec_for_each(description, &descriptions) {
		struct frame_machine machine = { section, description->common,
			                         description->common->initial,
			                         .left = description->range, .rows = rows };

		if (description->range.start < end)
			continue;
		if (rows->count && description->range.start == end)
			rows->count--;
		run(&machine, description->instructions);
		advance(&machine, UINT64_MAX);
		end = description->range.end;
		vec_push(rows, { .key = end });
	}
}
