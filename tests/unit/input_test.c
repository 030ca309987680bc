/* Files that change under the reader. The ELF file is a copy of this program. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <cmocka.h>

#include "input/separate.h"

/* Gives a descriptor to write to. */
static int open_copy(struct elf_file *file)
{
	int self = open("/proc/self/exe", O_RDONLY), copy = memfd_create("copy", 0);
	char path[32];

	assert_true(sendfile(copy, self, NULL, 1 << 30) > 0);
	close(self);
	assert_int_equal(futimens(copy, (struct timespec[]){ { 1, 0 }, { 1, 0 } }), 0);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	assert_null(input_open(path, &file->input));
	assert_null(elf_image_open(file->input.source, &file->elf));
	assert_null(input_check_unchanged(&file->input));
	return copy;
}

static void assert_error(struct error *error, const char *message)
{
	assert_string_equal(error ? error->message : "no error", message);
	error_free(error);
}

static void a_file_that_shrinks_is_an_error(void **state)
{
	CLEANUP(elf_file_close) struct elf_file file = { 0 };
	int copy = open_copy(&file);
	struct section_data data;

	(void)state;
	assert_int_equal(ftruncate(copy, 100), 0);
	assert_error(elf_read_section(file.elf, ".text", NULL, &data),
	             "section .text: the file shrank while it was being read");
	close(copy);
}

static void a_file_that_is_written_to_is_an_error(void **state)
{
	CLEANUP(elf_file_close) struct elf_file file = { 0 };
	int copy = open_copy(&file);

	(void)state;
	assert_int_equal(pwrite(copy, "x", 1, 100), 1);
	assert_error(input_check_unchanged(&file.input),
	             "the file changed while it was being read");
	close(copy);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_that_shrinks_is_an_error),
		cmocka_unit_test(a_file_that_is_written_to_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
