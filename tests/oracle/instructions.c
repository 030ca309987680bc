/*
 * instructions ARCH: reads `objdump -d --insn-width=8` of a linked file, and prints each
 * instruction to which our decoder gives another length or another branch target, then how many
 * were compared.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/arch.h"

enum {
	MAX_BYTES = 16
};

/* objdump prints a group of several bytes as one little-endian number. */
static size_t parse_bytes(const char *hex, uint8_t *code)
{
	size_t size = 0;

	while (*hex != '\t') {
		size_t count = strspn(hex, "0123456789abcdef") / 2;
		uint64_t group = strtoull(hex, NULL, 16);

		for (size_t i = 0; i < count && size < MAX_BYTES; i++, group >>= 8)
			code[size++] = (uint8_t)group;
		hex += 2 * count ?: 1;
	}
	return size;
}

/* The address before "<symbol>", or 0. */
static uint64_t printed_target(const char *text)
{
	const char *start = strstr(text, " <");

	while (start && start > text && strchr("0123456789abcdef", start[-1]))
		start--;
	return start ? strtoull(start, NULL, 16) : 0;
}

/* Other instructions that name an address load it, or load from it. */
static bool looks_like_branch(const char *mnemonic)
{
	size_t length = strcspn(mnemonic, " \t");

	return mnemonic[0] == 'b' || memchr(mnemonic, 'j', length);
}

static bool agrees(struct instruction ours, size_t size, uint64_t address, const char *text)
{
	uint64_t target = printed_target(text);

	if (ours.length != size)
		return false;
	if (ours.classes & CLASS_DIRECT)
		return target == address + (uint64_t)(int64_t)ours.displacement;
	return !target || !looks_like_branch(text) || ours.classes & (CLASS_NOP | CLASS_LEAVES) ||
	       target == address + size;
}

int main(int argc, char **argv)
{
	const struct arch *arch = argc == 2 ? arch_by_name(argv[1]) : NULL;
	uint8_t code[2 * MAX_BYTES] = { 0 };
	size_t compared = 0, previous = 0;
	char line[1024];

	if (!arch || !arch->code)
		return 2;
	while (fgets(line, sizeof(line), stdin)) {
		const char *hex = strchr(line, '\t'), *text = hex ? strchr(hex + 1, '\t') : NULL;

		/* What objdump cannot decode, it prints as data. */
		if (!text || text[1] == '.' || strstr(text, "out of bounds"))
			continue;

		size_t size = parse_bytes(hex + 1, code + previous);
		struct instruction ours = arch->code->decode(code + previous, MAX_BYTES);
		if (arch->code->decode_pair)
			arch->code->decode_pair((struct bytes){ code, previous + size }, &ours);
		if (!agrees(ours, size, strtoull(line, NULL, 16), text + 1))
			printf("%u %+d: %s", ours.length, ours.displacement, line);
		memmove(code, code + previous, size);
		previous = size;
		compared++;
	}
	printf("%zu\n", compared);
	return 0;
}
