/* The BTF parser, on what the installed pahole cannot write. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "index/btf/parse.h"
#include "random.h"

#define INFO(kind, count) ((uint32_t)(kind) << 24 | (count))
#define KIND_FLAG 0x80000000u

enum {
	FUTURE_KIND = 40,
	LAYOUT_SIZE = 4 * (FUTURE_KIND + 1)
};

static struct arena arena;
static const char strings[] = "\0int\0pair\0low";
static const uint32_t types[] = {
	1, INFO(BTF_INT, 0),
	4, 1 << 24 | 32, /* [1] a signed int */
	0, INFO(FUTURE_KIND, 2),
	7, 7,
	7, 7, /* [2] with one word and two items */
	5, INFO(BTF_STRUCT, 1) | KIND_FLAG,
	8, 10,
	1, 3 << 24 | 33, /* [3] low:3 at bit 33 */
	0, INFO(BTF_ENUM64, 1),
	8, 10,
	2, 1, /* [4] low = 0x100000002 */
	1, INFO(BTF_INT, 0),
	4, 2 << 16 | 5, /* [5] five bits from bit 2 */
};

static uint8_t *put(uint8_t *out, uint32_t value, size_t size, bool big_endian)
{
	put_fixed(out, value, size, big_endian);
	return out + size;
}

/* A header of more than 24 bytes has the layout section. */
static struct bytes make_btf(uint32_t header_size, bool big_endian)
{
	const uint32_t header[] = { header_size,     0,
		                    sizeof(types),   sizeof(types) + LAYOUT_SIZE,
		                    sizeof(strings), sizeof(types),
		                    LAYOUT_SIZE };
	size_t size = header_size + sizeof(types) + LAYOUT_SIZE + sizeof(strings);
	uint8_t *data = arena_array(&arena, uint8_t, size);
	uint8_t *out = put(data, 0xeb9f, 2, big_endian);

	*out = 1;
	out += 2;
	for (size_t i = 0; i < ARRAY_SIZE(header); i++)
		out = put(out, header[i], 4, big_endian);
	out = data + header_size;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		out = put(out, types[i], 4, big_endian);
	out[LAYOUT_SIZE - 4] = out[LAYOUT_SIZE - 3] = 4;
	memcpy(out + LAYOUT_SIZE, strings, sizeof(strings));
	return (struct bytes){ data, size };
}

static void reads_longer_headers_and_either_byte_order(void **state)
{
	(void)state;
	for (unsigned variant = 0; variant < 4; variant++) {
		struct btf_file file;

		assert_null(parse_btf(make_btf(variant & 2 ? 48 : 32, variant & 1), &arena, &file));
		assert_int_equal(file.types.count, 5);
		assert_false(file.is_split);

		const struct btf_type *type = file.types.items;
		assert_int_equal(type[0].flags, BTF_IS_SIGNED);
		assert_int_equal(type[0].members.count, 0);
		assert_int_equal(type[1].kind, BTF_OTHER);
		assert_int_equal(type[2].members.items->value, 33);
		assert_int_equal(type[2].members.items->bit_size, 3);
		assert_int_equal(type[3].kind, BTF_ENUM);
		assert_int_equal(type[3].members.items->value, 0x100000002);
		assert_int_equal(type[4].members.items->value, 2);
		assert_int_equal(type[4].members.items->bit_size, 5);
	}
}

static void refuses_a_kind_that_has_no_layout(void **state)
{
	struct btf_file file;
	CLEANUP(error_free_p) struct error *error = parse_btf(make_btf(24, false), &arena, &file);

	(void)state;
	assert_non_null(error);
	assert_string_equal(error->message, "a type is of the unknown kind 40");
}

static void refuses_every_truncation(void **state)
{
	struct bytes whole = make_btf(32, false);
	struct btf_file file;

	(void)state;
	for (size_t size = 0; size < whole.size; size++) {
		CLEANUP(error_free_p)
		struct error *error = parse_btf((struct bytes){ whole.data, size }, &arena, &file);

		assert_non_null(error);
	}
}

static void gives_no_reference_that_is_out_of_range(void **state)
{
	(void)state;
	for (unsigned round = 0; round < 5000; round++) {
		struct bytes btf = make_btf(32, false);
		struct btf_file file;

		((uint8_t *)btf.data)[random_below(btf.size)] = (uint8_t)random_below(256);

		CLEANUP(error_free_p) struct error *error = parse_btf(btf, &arena, &file);
		if (error || file.is_split)
			continue;
		vec_for_each(type, &file.types) {
			assert_true(type->name < file.strings.size &&
			            type->type <= file.types.count);
			vec_for_each(member, &type->members)
				assert_true(member->name < file.strings.size &&
				            member->type <= file.types.count);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_longer_headers_and_either_byte_order),
		cmocka_unit_test(refuses_a_kind_that_has_no_layout),
		cmocka_unit_test(refuses_every_truncation),
		cmocka_unit_test(gives_no_reference_that_is_out_of_range),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(&arena);
	return failures;
}
