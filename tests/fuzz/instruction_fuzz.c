/* Any bytes decode to an instruction that lies within them, on every architecture. */
#include <stdlib.h>

#include "arch/arch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void decode_all(const struct code_rules *rules, const uint8_t *code, size_t size)
{
	for (size_t offset = 0; offset + rules->unit <= size; offset += rules->unit) {
		struct instruction instruction = rules->decode(code + offset, size - offset);

		if (!instruction.length || instruction.length % rules->unit ||
		    instruction.length > MAX_INSTRUCTION_UNITS * rules->unit ||
		    instruction.length > size - offset)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "x86_64", "aarch64", "s390x", "ppc64le", "riscv64" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		decode_all(arch_by_name(names[i])->code, data, size);
	return 0;
}
