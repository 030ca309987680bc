#include "dwarf/abbrev.h"

#include <dwarf.h>

/* Compilers number abbreviations from 1, and use a few hundred. */
enum {
	MAX_ABBREV_CODE = 1 << 16
};

static const uint8_t standard_names[] = {
	[DW_AT_abstract_origin] = AT_ABSTRACT_ORIGIN,
	[DW_AT_addr_base] = AT_ADDR_BASE,
	[DW_AT_bit_offset] = AT_BIT_OFFSET,
	[DW_AT_bit_size] = AT_BIT_SIZE,
	[DW_AT_byte_size] = AT_BYTE_SIZE,
	[DW_AT_call_column] = AT_CALL_COLUMN,
	[DW_AT_call_file] = AT_CALL_FILE,
	[DW_AT_call_line] = AT_CALL_LINE,
	[DW_AT_calling_convention] = AT_CALLING_CONVENTION,
	[DW_AT_comp_dir] = AT_COMP_DIR,
	[DW_AT_const_value] = AT_CONST_VALUE,
	[DW_AT_count] = AT_COUNT,
	[DW_AT_data_bit_offset] = AT_DATA_BIT_OFFSET,
	[DW_AT_data_member_location] = AT_DATA_MEMBER_LOCATION,
	[DW_AT_decl_column] = AT_DECL_COLUMN,
	[DW_AT_decl_file] = AT_DECL_FILE,
	[DW_AT_decl_line] = AT_DECL_LINE,
	[DW_AT_declaration] = AT_DECLARATION,
	[DW_AT_dwo_name] = AT_DWO_NAME,
	[DW_AT_encoding] = AT_ENCODING,
	[DW_AT_entry_pc] = AT_ENTRY_PC,
	[DW_AT_external] = AT_EXTERNAL,
	[DW_AT_inline] = AT_INLINE,
	[DW_AT_frame_base] = AT_FRAME_BASE,
	[DW_AT_high_pc] = AT_HIGH_PC,
	[DW_AT_import] = AT_IMPORT,
	[DW_AT_language] = AT_LANGUAGE,
	[DW_AT_linkage_name] = AT_LINKAGE_NAME,
	[DW_AT_location] = AT_LOCATION,
	[DW_AT_loclists_base] = AT_LOCLISTS_BASE,
	[DW_AT_low_pc] = AT_LOW_PC,
	[DW_AT_name] = AT_NAME,
	[DW_AT_producer] = AT_PRODUCER,
	[DW_AT_ranges] = AT_RANGES,
	[DW_AT_rnglists_base] = AT_RNGLISTS_BASE,
	[DW_AT_sibling] = AT_SIBLING,
	[DW_AT_specification] = AT_SPECIFICATION,
	[DW_AT_stmt_list] = AT_STMT_LIST,
	[DW_AT_str_offsets_base] = AT_STR_OFFSETS_BASE,
	[DW_AT_type] = AT_TYPE,
	[DW_AT_upper_bound] = AT_UPPER_BOUND,
};

static enum attribute_name name_of(uint64_t code)
{
	switch (code) {
	case ATTRIBUTE_GNU_ANNOTATION:
		return AT_ANNOTATION;
	case DW_AT_GNU_dwo_name:
		return AT_DWO_NAME;
	case DW_AT_GNU_entry_view:
		return AT_ENTRY_VIEW;
	case DW_AT_GNU_locviews:
		return AT_LOCVIEWS;
	default:
		return code < ARRAY_SIZE(standard_names) ? standard_names[code] : AT_IGNORED;
	}
}

/* Sizes that depend on the unit. */
enum {
	ADDRESS_SIZED = 0xfe,
	OFFSET_SIZED = 0xff
};

static const struct form standard_forms[] = {
	[DW_FORM_addr] = { FORM_ADDRESS, LAYOUT_NUMBER, ADDRESS_SIZED },
	[DW_FORM_addrx] = { FORM_ADDRESS_INDEX, LAYOUT_ULEB, 0 },
	[DW_FORM_addrx1] = { FORM_ADDRESS_INDEX, LAYOUT_NUMBER, 1 },
	[DW_FORM_addrx2] = { FORM_ADDRESS_INDEX, LAYOUT_NUMBER, 2 },
	[DW_FORM_addrx3] = { FORM_ADDRESS_INDEX, LAYOUT_NUMBER, 3 },
	[DW_FORM_addrx4] = { FORM_ADDRESS_INDEX, LAYOUT_NUMBER, 4 },
	[DW_FORM_block] = { FORM_BLOCK, LAYOUT_BLOCK, 0 },
	[DW_FORM_block1] = { FORM_BLOCK, LAYOUT_BLOCK, 1 },
	[DW_FORM_block2] = { FORM_BLOCK, LAYOUT_BLOCK, 2 },
	[DW_FORM_block4] = { FORM_BLOCK, LAYOUT_BLOCK, 4 },
	[DW_FORM_data1] = { FORM_CONSTANT, LAYOUT_NUMBER, 1 },
	[DW_FORM_data2] = { FORM_CONSTANT, LAYOUT_NUMBER, 2 },
	[DW_FORM_data4] = { FORM_CONSTANT, LAYOUT_NUMBER, 4 },
	[DW_FORM_data8] = { FORM_CONSTANT, LAYOUT_NUMBER, 8 },
	[DW_FORM_data16] = { FORM_BLOCK, LAYOUT_BYTES, 16 },
	[DW_FORM_exprloc] = { FORM_BLOCK, LAYOUT_BLOCK, 0 },
	[DW_FORM_flag] = { FORM_CONSTANT, LAYOUT_NUMBER, 1 },
	[DW_FORM_flag_present] = { FORM_CONSTANT, LAYOUT_NUMBER, 0 },
	[DW_FORM_implicit_const] = { FORM_CONSTANT, LAYOUT_NUMBER, 0 },
	[DW_FORM_line_strp] = { FORM_LINE_STRING_OFFSET, LAYOUT_NUMBER, OFFSET_SIZED },
	[DW_FORM_loclistx] = { FORM_LIST_INDEX, LAYOUT_ULEB, 0 },
	[DW_FORM_ref1] = { FORM_UNIT_REFERENCE, LAYOUT_NUMBER, 1 },
	[DW_FORM_ref2] = { FORM_UNIT_REFERENCE, LAYOUT_NUMBER, 2 },
	[DW_FORM_ref4] = { FORM_UNIT_REFERENCE, LAYOUT_NUMBER, 4 },
	[DW_FORM_ref8] = { FORM_UNIT_REFERENCE, LAYOUT_NUMBER, 8 },
	[DW_FORM_ref_addr] = { FORM_FILE_REFERENCE, LAYOUT_NUMBER, OFFSET_SIZED },
	[DW_FORM_ref_sig8] = { FORM_SIGNATURE, LAYOUT_NUMBER, 8 },
	[DW_FORM_ref_sup4] = { FORM_DWZ_REFERENCE, LAYOUT_NUMBER, 4 },
	[DW_FORM_ref_sup8] = { FORM_DWZ_REFERENCE, LAYOUT_NUMBER, 8 },
	[DW_FORM_ref_udata] = { FORM_UNIT_REFERENCE, LAYOUT_ULEB, 0 },
	[DW_FORM_rnglistx] = { FORM_LIST_INDEX, LAYOUT_ULEB, 0 },
	[DW_FORM_sdata] = { FORM_CONSTANT, LAYOUT_SLEB, 0 },
	[DW_FORM_sec_offset] = { FORM_SECTION_OFFSET, LAYOUT_NUMBER, OFFSET_SIZED },
	[DW_FORM_string] = { FORM_STRING, LAYOUT_STRING, 0 },
	[DW_FORM_strp] = { FORM_STRING_OFFSET, LAYOUT_NUMBER, OFFSET_SIZED },
	[DW_FORM_strp_sup] = { FORM_DWZ_STRING_OFFSET, LAYOUT_NUMBER, OFFSET_SIZED },
	[DW_FORM_strx] = { FORM_STRING_INDEX, LAYOUT_ULEB, 0 },
	[DW_FORM_strx1] = { FORM_STRING_INDEX, LAYOUT_NUMBER, 1 },
	[DW_FORM_strx2] = { FORM_STRING_INDEX, LAYOUT_NUMBER, 2 },
	[DW_FORM_strx3] = { FORM_STRING_INDEX, LAYOUT_NUMBER, 3 },
	[DW_FORM_strx4] = { FORM_STRING_INDEX, LAYOUT_NUMBER, 4 },
	[DW_FORM_udata] = { FORM_CONSTANT, LAYOUT_ULEB, 0 },
};

static uint64_t standard_form_code(uint64_t code, struct unit_format format)
{
	switch (code) {
	case DW_FORM_GNU_ref_alt:
		return format.offset_size == 8 ? DW_FORM_ref_sup8 : DW_FORM_ref_sup4;
	case DW_FORM_GNU_strp_alt:
		return DW_FORM_strp_sup;
	case DW_FORM_GNU_addr_index:
		return DW_FORM_addrx;
	case DW_FORM_GNU_str_index:
		return DW_FORM_strx;
	default:
		return code;
	}
}

struct form form_of(uint64_t code, struct unit_format format)
{
	code = standard_form_code(code, format);

	struct form form = standard_forms[code < ARRAY_SIZE(standard_forms) ? code : 0];
	if (form.size == ADDRESS_SIZED || (code == DW_FORM_ref_addr && format.version == 2))
		form.size = format.address_size;
	else if (form.size == OFFSET_SIZED)
		form.size = format.offset_size;
	return form;
}

uint64_t read_form(struct reader *in, struct form form, struct bytes *bytes)
{
	switch (form.layout) {
	case LAYOUT_NUMBER:
		return form.size ? read_fixed(in, form.size) : 0;
	case LAYOUT_ULEB:
		return read_varint(in);
	case LAYOUT_SLEB:
		return (uint64_t)read_sleb(in);
	case LAYOUT_BYTES:
		*bytes = read_bytes(in, form.size);
		return 0;
	case LAYOUT_STRING:
		bytes->data = (const uint8_t *)read_string(in);
		return 0;
	default:
		*bytes = read_bytes(in, form.size ? read_fixed(in, form.size) : read_varint(in));
		return 0;
	}
}

static uint64_t mask_of(struct form form)
{
	return form.size < sizeof(uint64_t) ? ((uint64_t)1 << 8 * form.size) - 1 : UINT64_MAX;
}

static const char *read_attributes(struct reader *in, struct unit_format format,
                                   struct arena *arena, struct abbrev *abbrev)
{
	struct attribute attributes[MAX_ATTRIBUTES + 1];
	struct segment segments[MAX_SEGMENTS];
	uint8_t kept = 1;

	attributes[0] = (struct attribute){ 0 };
	for (size_t count = 0;; count++) {
		uint64_t name_code = read_varint(in);
		uint64_t form_code = read_varint(in);
		if (!name_code && !form_code)
			break;

		struct form form = form_of(form_code, format);
		if (form.class == FORM_ABSENT)
			return "an attribute has an unknown form";
		if (count == MAX_ATTRIBUTES || abbrev->segment_count == MAX_SEGMENTS)
			return "a DIE has too many attributes";

		uint64_t implied = form_code == DW_FORM_implicit_const
		                           ? (uint64_t)read_sleb(in)
		                           : form_code == DW_FORM_flag_present;
		enum attribute_name name = name_of(name_code);
		if (name != AT_IGNORED) {
			abbrev->attribute_of[name] = kept;
			attributes[kept++] =
				(struct attribute){ form, abbrev->segment_count, abbrev->tail_size,
				                    mask_of(form), implied };
		}
		if (form.layout == LAYOUT_NUMBER || form.layout == LAYOUT_BYTES) {
			abbrev->tail_size += form.size;
		} else {
			segments[abbrev->segment_count++] =
				(struct segment){ abbrev->tail_size, form };
			abbrev->tail_size = 0;
		}
	}
	abbrev->attributes = arena_copy(arena, attributes, kept * sizeof(*attributes));
	if (abbrev->segment_count)
		abbrev->segments =
			arena_copy(arena, segments, abbrev->segment_count * sizeof(*segments));
	return NULL;
}

const char *read_abbrev_table(struct reader *in, struct unit_format format, struct arena *arena,
                              abbrev_table *table)
{
	*table = (abbrev_table){ 0 };
	vec_reserve_in(arena, table, 192);
	for (uint64_t code; (code = read_varint(in)) != 0;) {
		uint64_t tag = read_varint(in);
		if (code >= MAX_ABBREV_CODE || tag == 0 || tag > UINT16_MAX)
			return "an abbreviation is corrupt";

		struct abbrev abbrev = { .tag = (uint16_t)tag, .has_children = read_u8(in) != 0 };
		const char *problem = read_attributes(in, format, arena, &abbrev);
		if (problem)
			return problem;
		if (code >= table->count) {
			vec_reserve_in(arena, table, code + 1 - table->count);
			table->count = code + 1;
		}
		table->items[code] = abbrev;
	}
	return in->failed ? "the abbreviations are truncated" : NULL;
}
