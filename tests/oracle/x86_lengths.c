/*
 * Reads `objdump -d --insn-width=15` and prints each instruction to which our decoder gives
 * another length, then how many were compared.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/x86_64/decode.h"

enum {
	FWAIT = 0x9b,
	NOP = 0x90
};

/* objdump lists an invalid byte, or a prefix that it cannot use, on a line of its own. */
static bool is_instruction(const char *text, const uint8_t *code, size_t size)
{
	static const uint8_t prefixes[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
		                            0x66, 0x67, 0xf0, 0xf2, 0xf3 };
	struct x86_instruction x86;

	if (strstr(text, "(bad)") || strstr(text, ".byte"))
		return false;
	x86_decode(code, size, &x86);
	if (x86.map != X86_INVALID)
		return true;
	for (size_t i = 0; i < size; i++)
		if ((code[i] & 0xf0) != 0x40 && !memchr(prefixes, code[i], sizeof(prefixes)))
			return true;
	return false;
}

int main(void)
{
	char line[1024];
	size_t compared = 0;

	while (fgets(line, sizeof(line), stdin)) {
		char *hex = strchr(line, '\t');
		char *text = hex ? strchr(hex + 1, '\t') : NULL;
		uint8_t code[32];
		size_t size = 0;
		struct x86_instruction x86;

		if (!text)
			continue;
		memset(code, NOP, sizeof(code));
		for (hex++; hex < text && *hex != ' ' && size < 15; hex += 3)
			code[size++] = (uint8_t)strtoul(hex, NULL, 16);
		if (!is_instruction(text, code, size))
			continue;
		x86_decode(code, sizeof(code), &x86);
		/* objdump joins fwait to what follows it; the CPU and the kernel do not. */
		if (x86.map == X86_ONE_BYTE && x86.opcode == FWAIT)
			continue;
		if (x86.length != size)
			printf("%u: %s", x86.length, line);
		compared++;
	}
	printf("%zu\n", compared);
	return 0;
}
