#include "dwarf/operation.h"

#include <dwarf.h>

/* Operands have the forms that attributes have. */
enum {
	UNKNOWN,
	NONE = 0xff
};

static const uint8_t operand_forms[256][2] = {
	[DW_OP_addr] = { DW_FORM_addr },
	[DW_OP_deref] = { NONE },
	[DW_OP_const1u... DW_OP_const1s] = { DW_FORM_data1 },
	[DW_OP_const2u... DW_OP_const2s] = { DW_FORM_data2 },
	[DW_OP_const4u... DW_OP_const4s] = { DW_FORM_data4 },
	[DW_OP_const8u... DW_OP_const8s] = { DW_FORM_data8 },
	[DW_OP_constu] = { DW_FORM_udata },
	[DW_OP_consts] = { DW_FORM_sdata },
	[DW_OP_dup... DW_OP_over] = { NONE },
	[DW_OP_pick] = { DW_FORM_data1 },
	[DW_OP_swap... DW_OP_plus] = { NONE },
	[DW_OP_plus_uconst] = { DW_FORM_udata },
	[DW_OP_shl... DW_OP_xor] = { NONE },
	[DW_OP_bra] = { DW_FORM_data2 },
	[DW_OP_eq... DW_OP_ne] = { NONE },
	[DW_OP_skip] = { DW_FORM_data2 },
	[DW_OP_lit0... DW_OP_reg31] = { NONE },
	[DW_OP_breg0... DW_OP_breg31] = { DW_FORM_sdata },
	[DW_OP_regx] = { DW_FORM_udata },
	[DW_OP_fbreg] = { DW_FORM_sdata },
	[DW_OP_bregx] = { DW_FORM_udata, DW_FORM_sdata },
	[DW_OP_piece] = { DW_FORM_udata },
	[DW_OP_deref_size... DW_OP_xderef_size] = { DW_FORM_data1 },
	[DW_OP_nop... DW_OP_push_object_address] = { NONE },
	[DW_OP_call2] = { DW_FORM_data2 },
	[DW_OP_call4] = { DW_FORM_data4 },
	[DW_OP_call_ref] = { DW_FORM_ref_addr },
	[DW_OP_form_tls_address... DW_OP_call_frame_cfa] = { NONE },
	[DW_OP_bit_piece] = { DW_FORM_udata, DW_FORM_udata },
	[DW_OP_implicit_value] = { DW_FORM_block },
	[DW_OP_stack_value] = { NONE },
	[DW_OP_implicit_pointer] = { DW_FORM_ref_addr, DW_FORM_sdata },
	[DW_OP_addrx... DW_OP_constx] = { DW_FORM_udata },
	[DW_OP_entry_value] = { DW_FORM_block },
	[DW_OP_const_type] = { DW_FORM_udata, DW_FORM_block1 },
	[DW_OP_regval_type] = { DW_FORM_udata, DW_FORM_udata },
	[DW_OP_deref_type... DW_OP_xderef_type] = { DW_FORM_data1, DW_FORM_udata },
	[DW_OP_convert... DW_OP_reinterpret] = { DW_FORM_udata },
	[DW_OP_GNU_push_tls_address] = { NONE },
	[DW_OP_GNU_uninit] = { NONE },
	[DW_OP_GNU_parameter_ref] = { DW_FORM_data4 },
	[DW_OP_GNU_variable_value] = { DW_FORM_ref_addr },
};

/* GNU extensions that DWARF 5 standardized. */
static const uint8_t standard_codes[256] = {
	[DW_OP_GNU_implicit_pointer] = DW_OP_implicit_pointer,
	[DW_OP_GNU_entry_value] = DW_OP_entry_value,
	[DW_OP_GNU_const_type] = DW_OP_const_type,
	[DW_OP_GNU_regval_type] = DW_OP_regval_type,
	[DW_OP_GNU_deref_type] = DW_OP_deref_type,
	[DW_OP_GNU_convert] = DW_OP_convert,
	[DW_OP_GNU_reinterpret] = DW_OP_reinterpret,
	[DW_OP_GNU_addr_index] = DW_OP_addrx,
	[DW_OP_GNU_const_index] = DW_OP_constx,
};

static struct operation generalize(struct operation operation)
{
	uint64_t code = operation.code, operand = operation.first;

	switch (code) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return (struct operation){ .code = DW_OP_constu, .first = code - DW_OP_lit0 };
	case DW_OP_reg0 ... DW_OP_reg31:
		return (struct operation){ .code = DW_OP_regx, .first = code - DW_OP_reg0 };
	case DW_OP_breg0 ... DW_OP_breg31:
		return (struct operation){ .code = DW_OP_bregx,
			                   .first = code - DW_OP_breg0,
			                   .second = operand };
	case DW_OP_const1s:
		operand = (uint64_t)(int8_t)operand;
		break;
	case DW_OP_const2s:
		operand = (uint64_t)(int16_t)operand;
		break;
	case DW_OP_const4s:
		operand = (uint64_t)(int32_t)operand;
		break;
	default:
		if (code < DW_OP_const1u || code > DW_OP_consts)
			return operation;
	}
	return (struct operation){ .code = DW_OP_constu, .first = operand };
}

bool read_operation(struct reader *in, struct unit_format format, struct operation *operation)
{
	uint8_t code = read_u8(in);
	struct operation read = { .code = standard_codes[code] ?: code };
	const uint8_t *forms = operand_forms[read.code];

	if (forms[0] == UNKNOWN)
		return false;
	if (forms[0] != NONE)
		read.first = read_form(in, form_of(forms[0], format), &read.block);
	if (forms[1])
		read.second = read_form(in, form_of(forms[1], format), &read.block);
	*operation = generalize(read);
	return !in->failed;
}
