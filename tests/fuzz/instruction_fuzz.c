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
	decode_all(arch_by_name("x86_64")->code, data, size);
	decode_all(arch_by_name("aarch64")->code, data, size);
	return 0;
}
