/* Relocations of a debug section that is large enough to be divided between threads. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <elf.h>

#include "base/memory.h"
#include "elf/elf.h"

enum {
	FIELDS = 100000,
	PER_FIELD = 3, /* not a power of two, so that some tasks would end inside a field's group */
};

#define NAMES "\0.debug_info"

struct object {
	Elf64_Ehdr header;
	Elf64_Shdr sections[5];
	Elf64_Sym symbols[1];
	Elf64_Rela relocations[FIELDS][PER_FIELD];
	uint32_t fields[FIELDS];
	char names[sizeof(NAMES)];
};

#define SECTION(type, member, ...)                                               \
	(Elf64_Shdr)                                                             \
	{                                                                        \
		.sh_type = (type), .sh_offset = offsetof(struct object, member), \
		.sh_size = sizeof(object->member), __VA_ARGS__                   \
	}

/* Each field's relocations are of one type, and have the addends 1, 2 and 3. */
static struct object *make_object(uint32_t type)
{
	struct object *object = xcalloc(1, sizeof(*object));

	object->header = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
		             EV_CURRENT },
		.e_type = ET_REL,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct object, sections),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = ARRAY_SIZE(object->sections),
		.e_shstrndx = 1,
	};
	object->sections[1] = SECTION(SHT_STRTAB, names);
	object->sections[2] = SECTION(SHT_SYMTAB, symbols, .sh_link = 1);
	object->sections[3] = SECTION(SHT_PROGBITS, fields, .sh_name = 1);
	object->sections[4] = SECTION(SHT_RELA, relocations, .sh_link = 2, .sh_info = 3);
	memcpy(object->names, NAMES, sizeof(NAMES));
	for (size_t field = 0; field < FIELDS; field++)
		for (int i = 0; i < PER_FIELD; i++)
			object->relocations[field][i] = (Elf64_Rela){ 4 * field, type, i + 1 };
	return object;
}

/* The worst order in which threads could finish. */
static void run_backwards(struct runner *runner, size_t count, runner_task *task, void *context)
{
	(void)runner;
	while (count--)
		task(context, count, 0);
}

static void expect_fields(uint32_t type, int32_t step)
{
	AUTO_FREE struct object *object = make_object(type);
	CLEANUP(elf_image_close_p) struct elf_image *elf = NULL;
	struct elf_source source = { -1, (const uint8_t *)object, sizeof(*object) };
	struct section_data data;

	assert_null(elf_image_open(source, &elf));
	assert_null(
		elf_read_section(elf, ".debug_info", &(struct runner){ 1, run_backwards }, &data));

	struct reader in = reader_of(data.bytes);
	for (int32_t field = 0; field < FIELDS; field++)
		assert_int_equal(read_fixed(&in, 4), (uint32_t)(PER_FIELD + step * field));
}

static void the_relocations_of_one_field_are_applied_in_order(void **state)
{
	(void)state;
	expect_fields(R_X86_64_32, 0);
}

static void a_pc_relative_type_subtracts_the_address_of_its_field(void **state)
{
	(void)state;
	expect_fields(R_X86_64_PC32, -4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_relocations_of_one_field_are_applied_in_order),
		cmocka_unit_test(a_pc_relative_type_subtracts_the_address_of_its_field),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
