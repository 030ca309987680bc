#include "arch/x86_64/decode.h"

#include "base/reader.h"

enum {
	MAX_LENGTH = 15
};

/*
 * What follows each opcode, sixteen to a row, as in the opcode maps of Intel's manual:
 *
 *   .  nothing           m  ModRM               p  it is a prefix    r  it is a REX prefix
 *   b  8 bits            B  ModRM, 8 bits       w  16 bits           e  16 and 8 bits
 *   z  16 or 32 bits     Z  ModRM, the same     v  16, 32 or 64      a  an address
 *   j  32 bits           t  ModRM, and for test 8 bits (T: 16 or 32)
 *   c  ModRM that names a register whatever its mode                 x  another map
 *   J  ModRM, 32 bits
 */
static const char one_byte_forms[] = "mmmmbz..mmmmbz.x"
				     "mmmmbz..mmmmbz.."
				     "mmmmbzp.mmmmbzp."
				     "mmmmbzp.mmmmbzp."
				     "rrrrrrrrrrrrrrrr"
				     "................"
				     "..xmppppzZbB...."
				     "bbbbbbbbbbbbbbbb"
				     "BZ.Bmmmmmmmmmmmx"
				     "................"
				     "aaaa....bz......"
				     "bbbbbbbbvvvvvvvv"
				     "BBw.xxBZe.w..b.."
				     "mmmm....mmmmmmmm"
				     "bbbbbbbbjj.b...."
				     "p.pp..tT......mm";

static const char two_byte_forms[] = "mmmm.........m.B"
				     "mmmmmmmmmmmmmmmm"
				     "cccc....mmmmmmmm"
				     "........x.x....."
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "BBBBmmm.mmmmmmmm"
				     "jjjjjjjjjjjjjjjj"
				     "mmmmmmmmmmmmmmmm"
				     "...mBmmm...mBmmm"
				     "mmmmmmmmmmBmmmmm"
				     "mmBmBBBm........"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm"
				     "mmmmmmmmmmmmmmmm";

_Static_assert(sizeof(one_byte_forms) == 257 && sizeof(two_byte_forms) == 257, "256 opcodes");

/* Reads the prefixes and the first byte of the opcode, and gives that byte's form. */
static char read_prefixes(struct reader *in, struct x86_instruction *x86)
{
	for (;;) {
		uint8_t byte = read_u8(in);
		char form = one_byte_forms[byte];

		if (form == 'r') {
			x86->rex = byte;
		} else if (form == 'p') {
			x86->rex = 0;
			x86->has_operand_prefix |= byte == 0x66;
			x86->has_address_prefix |= byte == 0x67;
			x86->has_rep_prefix |= byte == 0xf3;
		} else {
			x86->opcode = byte;
			return form;
		}
	}
}

static char read_escaped_opcode(struct reader *in, struct x86_instruction *x86)
{
	uint8_t second = read_u8(in);

	if (two_byte_forms[second] != 'x') {
		x86->map = X86_TWO_BYTE;
		x86->opcode = second;
		return two_byte_forms[second];
	}
	x86->map = X86_THREE_BYTE;
	x86->opcode = read_u8(in);
	return second == 0x3a ? 'B' : 'm';
}

/* `rest` bytes of the prefix remain. */
static char read_vector_opcode(struct reader *in, struct x86_instruction *x86, unsigned map,
                               size_t rest)
{
	read_bytes(in, rest);
	x86->map = X86_VECTOR;
	x86->opcode = read_u8(in);
	switch (map) {
	case 1:
		if (x86->opcode == 0x77) /* vzeroupper */
			return '.';
		return two_byte_forms[x86->opcode] == 'B' ? 'B' : 'm';
	case 3:
	case 8:
		return 'B';
	case 10:
		return 'J';
	default:
		return 'm';
	}
}

static char read_other_map(struct reader *in, struct x86_instruction *x86)
{
	uint8_t next = reader_left(in) ? *in->next : 0;

	switch (x86->opcode) {
	case 0x0f:
		return read_escaped_opcode(in, x86);
	case 0xc5:
		return read_vector_opcode(in, x86, 1, 1);
	case 0xc4:
		return read_vector_opcode(in, x86, next & 0x1f, 2);
	case 0x62:
		return read_vector_opcode(in, x86, next & 7, 3);
	default: /* 8f is pop, or XOP */
		if ((next & 0x1f) < 8)
			return 'm';
		return read_vector_opcode(in, x86, next & 0x1f, 2);
	}
}

static void read_modrm(struct reader *in, struct x86_instruction *x86)
{
	static const uint8_t displacement_sizes[] = { 0, 1, 4 };

	x86->modrm = read_u8(in);

	unsigned mode = x86->modrm >> 6;
	unsigned base = x86->modrm & 7;

	if (mode == 3)
		return;
	if (base == 4)
		base = read_u8(in) & 7;
	read_bytes(in, mode == 0 && base == 5 ? 4 : displacement_sizes[mode]);
}

/* Reads the ModRM part, if the form has one, and gives the size of the immediate. */
static uint8_t read_operands(struct reader *in, struct x86_instruction *x86, char form)
{
	bool is_wide = x86->rex & 8;
	uint8_t word = x86->has_operand_prefix && !is_wide ? 2 : 4;

	if (form == 'm' || form == 't' || (form >= 'A' && form <= 'Z'))
		read_modrm(in, x86);
	switch (form) {
	case 'b':
	case 'B':
	case 'c':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'j':
	case 'J':
		return 4;
	case 'z':
	case 'Z':
		return word;
	case 'v':
		return is_wide ? 8 : word;
	case 'a':
		return x86->has_address_prefix ? 4 : 8;
	case 't':
		return x86->modrm & 0x30 ? 0 : 1;
	case 'T':
		return x86->modrm & 0x30 ? 0 : word;
	default:
		return 0;
	}
}

void x86_decode(const uint8_t *code, size_t size, struct x86_instruction *x86)
{
	struct reader in = { .next = code, .end = code + MIN(size, MAX_LENGTH) };

	*x86 = (struct x86_instruction){ .map = X86_ONE_BYTE };

	char form = read_prefixes(&in, x86);
	if (form == 'x')
		form = read_other_map(&in, x86);
	x86->immediate_size = read_operands(&in, x86, form);
	read_bytes(&in, x86->immediate_size);
	x86->length = (uint8_t)(in.next - code);
	if (in.failed)
		*x86 = (struct x86_instruction){ .map = X86_INVALID, .length = 1 };
}

int32_t x86_branch_displacement(const uint8_t *code, const struct x86_instruction *x86)
{
	struct reader in = { .next = code + x86->length - x86->immediate_size,
		             .end = code + x86->length };
	uint32_t sign = 1U << (8 * x86->immediate_size - 1);
	uint32_t immediate = (uint32_t)read_fixed(&in, x86->immediate_size);

	return (int32_t)((immediate ^ sign) - sign + x86->length);
}
