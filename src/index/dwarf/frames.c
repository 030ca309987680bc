#include "index/dwarf/frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/map.h"
#include "base/str.h"

enum {
	MAX_SAVED_STATES = 32
};

struct cfa_rule {
	uint64_t reg_plus_one; /* 0 unless the CFA is a register plus an offset */
	uint64_t offset;
};

/* A Common Information Entry. */
struct cie {
	Dwarf_CIE entry;
	uint8_t pointer_encoding;
	struct cfa_rule initial;
};

struct frame_machine {
	const struct frame_section *section;
	const struct cie *cie;
	struct cfa_rule rule;
	struct cfa_rule saved[MAX_SAVED_STATES];
	size_t saved_count;
	struct range left; /* the part of the function that has no rule yet */
	table *rows;       /* NULL while a CIE's instructions run */
};

static struct reader reader_between(const struct frame_section *section, const uint8_t *start,
                                    const uint8_t *end)
{
	return (struct reader){ .next = start,
		                .end = MAX(start, end),
		                .big_endian = section->big_endian };
}

/* Applies the current rule to the next `distance` bytes of code. */
static void advance(struct frame_machine *machine, uint64_t distance)
{
	table *rows = machine->rows;
	struct cfa_rule rule = machine->rule;

	distance = MIN(distance, machine->left.end - machine->left.start);
	if (!rows || !distance)
		return;
	if (!rows->count || vec_last(rows)->first != rule.reg_plus_one ||
	    vec_last(rows)->second != rule.offset)
		vec_push(rows, { machine->left.start, rule.reg_plus_one, rule.offset });
	machine->left.start += distance;
}

/* Skips an instruction that does not affect the CFA. False if it is unknown. */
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
	uint64_t code_unit = machine->cie->entry.code_alignment_factor;
	uint64_t data_unit = (uint64_t)machine->cie->entry.data_alignment_factor;
	struct cfa_rule *rule = &machine->rule;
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
			machine->rule = (struct cfa_rule){ 0 };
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

static struct cie read_cie(const struct frame_section *section, const Dwarf_CIE *entry)
{
	struct cie cie = { .entry = *entry, .pointer_encoding = DW_EH_PE_absptr };
	struct frame_machine machine = { .section = section, .cie = &cie };

	/* C has no personality routines, so the encoding is all that an augmentation can hold. */
	if (starts_with(entry->augmentation, "zR") && entry->augmentation_data_size)
		cie.pointer_encoding = entry->augmentation_data[0];
	else if (*entry->augmentation && !streq(entry->augmentation, "S"))
		cie.pointer_encoding = DW_EH_PE_omit;
	run(&machine,
	    reader_between(section, entry->initial_instructions, entry->initial_instructions_end));
	cie.initial = machine.rule;
	return cie;
}

/* A Frame Description Entry, which covers one function. */
struct fde {
	struct range range;
	struct reader instructions;
	const struct cie *cie;
};
typedef VEC(struct fde) fde_vec;

static void add_fde(const struct frame_section *section, struct address_map *code,
                    const struct cie *cie, const Dwarf_FDE *entry, fde_vec *fdes)
{
	struct fde fde = { .instructions = reader_between(section, entry->start, entry->end),
		           .cie = cie };
	struct reader *in = &fde.instructions;
	uint64_t start = read_pointer(section, in, cie->pointer_encoding);
	uint64_t size = read_pointer(section, in, cie->pointer_encoding & 0x0f);

	if (cie->entry.augmentation[0] == 'z')
		read_bytes(in, read_varint(in));
	if (!in->failed && size && range_of_addresses(code, start, start + size, &fde.range))
		vec_push(fdes, fde);
}

static void find_fdes(const struct frame_section *section, struct address_map *code,
                      struct arena *arena, fde_vec *fdes)
{
	const unsigned char ident[EI_NIDENT] = {
		[EI_CLASS] = section->address_size == 8 ? ELFCLASS64 : ELFCLASS32,
		[EI_DATA] = section->big_endian ? ELFDATA2MSB : ELFDATA2LSB,
	};
	Elf_Data data = { .d_buf = (void *)section->bytes.data, .d_size = section->bytes.size };
	CLEANUP(map_free) struct map cies = { 0 };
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
			struct cie cie = read_cie(section, &entry.cie);
			map_slot(&cies, offset)->pointer = arena_copy(arena, &cie, sizeof(cie));
			continue;
		}

		const struct cie *cie = map_get(&cies, entry.fde.CIE_pointer).pointer;
		if (cie)
			add_fde(section, code, cie, &entry.fde, fdes);
	}
}

static int compare_fdes(const void *left, const void *right)
{
	const struct fde *a = left, *b = right;

	return COMPARE(a->range.start, b->range.start);
}

void read_frames(const struct frame_section *section, struct address_map code, table *rows)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	AUTO_VEC fde_vec fdes = { 0 };
	place_t end = NOWHERE;

	find_fdes(section, &code, &arena, &fdes);
	vec_sort(&fdes, compare_fdes);
	vec_for_each(fde, &fdes) {
		struct frame_machine machine = { section, fde->cie, fde->cie->initial,
			                         .left = fde->range, .rows = rows };

		if (fde->range.start < end)
			continue;
		if (rows->count && fde->range.start == end)
			rows->count--;
		run(&machine, fde->instructions);
		advance(&machine, UINT64_MAX);
		end = fde->range.end;
		vec_push(rows, { .key = end });
	}
}
