/* The instruction rules, against encodings from the assembler, and the packed form of code. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "arch/arch.h"
#include "facts/code.h"
#include "random.h"

#define X86(bytes) arch_by_name("x86_64")->code->decode((const uint8_t *)(bytes), sizeof(bytes) - 1)

static struct instruction arm64(uint32_t word)
{
	uint8_t code[] = { word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff, word >> 24 };

	return arch_by_name("aarch64")->code->decode(code, sizeof(code));
}

static void x86_branches_give_their_targets(void **state)
{
	(void)state;
	assert_int_equal(X86("\xeb\xfe").displacement, 0);                   /* jmp . */
	assert_int_equal(X86("\x0f\x84\x00\x01\x00\x00").displacement, 262); /* je .+262 */
	assert_int_equal(X86("\x2e\xe8\xf0\xff\xff\xff").displacement, -10); /* cs call .-10 */
}

static void x86_has_the_lengths_that_libraries_get_wrong(void **state)
{
	(void)state;
	assert_int_equal(X86("\x0f\x01\xee\x90").length, 3);         /* rdpkru */
	assert_int_equal(X86("\x0f\x01\xe8\x90").length, 3);         /* serialize */
	assert_int_equal(X86("\x67\x0f\xb9\x40\x16\x90").length, 5); /* ud1 0x16(%eax),%eax */
}

static void a_hypervisor_prefix_belongs_to_the_next_instruction(void **state)
{
	struct instruction cpuid = X86("\x0f\x0bxen\x0f\xa2\x90");

	(void)state;
	assert_int_equal(cpuid.length, 7);
	assert_true(cpuid.classes & CLASS_UNSTEPPABLE);
}

static void an_instruction_that_is_cut_short_is_unsteppable(void **state)
{
	(void)state;
	assert_int_equal(X86("\xe8\x00\x00").length, 1);
	assert_true(X86("\xe8\x00\x00").classes & CLASS_UNSTEPPABLE);
}

static void arm64_branches_give_their_targets(void **state)
{
	(void)state;
	assert_int_equal(arm64(0x17ffffff).displacement, -4);  /* b .-4 */
	assert_int_equal(arm64(0x54000100).displacement, 32);  /* b.eq .+32 */
	assert_int_equal(arm64(0xb5ffffc0).displacement, -8);  /* cbnz x0, .-8 */
	assert_int_equal(arm64(0x3607ffa0).displacement, -12); /* tbz w0, #0, .-12 */
}

static void every_variant_of_a_machine_has_its_own_name(void **state)
{
	(void)state;
	for (unsigned variant = 0; variant <= 4 * UINT16_MAX; variant++) {
		const struct arch *arch =
			arch_of_elf((uint16_t)(variant / 4), variant & 2 ? 8 : 4, variant & 1);

		if (arch)
			assert_ptr_equal(arch_by_name(arch->name), arch);
	}
}

static void check_round_trip(unsigned unit)
{
	uint32_t flags[CODE_CHUNK_SPAN] = { 0 };
	size_t count = random_below(CODE_CHUNK_SPAN / unit + 1);
	size_t starts = 0;
	struct buffer packed = { 0 };
	struct arena arena = { 0 };

	for (size_t i = random_below(MAX_INSTRUCTION_UNITS); i < count;
	     i += 1 + random_below(MAX_INSTRUCTION_UNITS), starts++)
		flags[i] = (uint32_t)(INSN_START | random_below(random_below(2) ? 8 : INSN_START));
	code_pack(flags, count, unit, &packed);

	const struct code_chunk *chunk =
		chunk_unpack(CHUNK_CODE, place_in(1, 0), buffer_bytes(&packed), &arena);
	assert_non_null(chunk);
	assert_int_equal(chunk->instructions.count, starts);
	vec_for_each(instruction, &chunk->instructions)
		assert_int_equal(instruction->flags, flags[instruction->offset / unit]);

	packed.size--;
	assert_null(chunk_unpack(CHUNK_CODE, place_in(1, 0), buffer_bytes(&packed), &arena));
	buffer_free(&packed);
	arena_free(&arena);
}

static void any_flags_survive_packing_and_a_short_chunk_is_corrupt(void **state)
{
	(void)state;
	for (int round = 1; round <= 100; round++)
		check_round_trip(round % 2 ? 1 : 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_branches_give_their_targets),
		cmocka_unit_test(x86_has_the_lengths_that_libraries_get_wrong),
		cmocka_unit_test(a_hypervisor_prefix_belongs_to_the_next_instruction),
		cmocka_unit_test(an_instruction_that_is_cut_short_is_unsteppable),
		cmocka_unit_test(arm64_branches_give_their_targets),
		cmocka_unit_test(every_variant_of_a_machine_has_its_own_name),
		cmocka_unit_test(any_flags_survive_packing_and_a_short_chunk_is_corrupt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
