/* The parser of a spec's arguments. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/str.h"
#include "plan/argument_spec.h"
#include "random.h"

static struct arena arena;

static const struct argument_spec *parse(const char *text)
{
	const struct argument_spec *spec;
	struct error *error = argument_parse(text, &arena, &spec);

	if (error)
		fail_msg("%s", error->message);
	return spec;
}

/* Every path, separated by blanks. */
static const char *paths_of(const char *text)
{
	const struct argument_spec *spec = parse(text);
	const char *all = "";

	vec_for_each(path, &spec->expression.paths)
		all = arena_printf(&arena, "%s%s%s", all, *all ? " " : "",
		                   path_string(path, path->count, &arena));
	return all;
}

static void assert_refused(const char *text, const char *complaint)
{
	const struct argument_spec *spec;
	CLEANUP(error_free_p) struct error *error = argument_parse(text, &arena, &spec);

	if (!error || !strstr(error->message, complaint))
		fail_msg("'%s' gave: %s", text, error ? error->message : "no error");
}

static void takes_a_name_a_path_and_a_cast(void **state)
{
	const struct argument_spec *spec = parse("n=file->f_path.dentry[0x10]:x16[4]");

	(void)state;
	assert_string_equal(spec->name, "n");
	assert_string_equal(paths_of(spec->text), "file->f_path.dentry[16]");
	assert_string_equal(spec->expression.cast.text, "x16");
	assert_int_equal(spec->expression.cast.size, 2);
	assert_int_equal(spec->expression.cast.count, 4);
	assert_int_equal(parse("flags:x")->expression.cast.size, 0);
}

static void alternatives_multiply_in_order_of_preference(void **state)
{
	(void)state;
	assert_string_equal(paths_of("task->__state|state"), "task->__state task->state");
	assert_string_equal(paths_of("p|q->a|b.c"), "p->a.c p->b.c q->a.c q->b.c");
	assert_string_equal(paths_of("i->sec|(time.tv_sec)"), "i->sec i->time.tv_sec");
}

static void casts_bind_as_in_c_or_as_in_the_kernel(void **state)
{
	(void)state;
	assert_string_equal(paths_of("((struct t *)sk)->n"), "((struct t *)sk)->n");
	assert_string_equal(paths_of("( const struct  t* )sk->n"), "((struct t *)sk->n)");
	assert_string_equal(paths_of("(t)sk->n"), "((t *)sk)->n");
	assert_string_equal(paths_of("(t)(a->b)->n"), "((t *)a->b)->n");
	assert_string_equal(paths_of("(t)$retval->n"), "((t *)$retval)->n");
	assert_string_equal(paths_of("(t,a.b[1])w->n"), "(t,a.b[1])(w)->n");
	assert_string_equal(paths_of("container_of(p->w, struct t, w)->n"),
	                    "container_of(p->w, struct t, w)->n");
	assert_string_equal(paths_of("*p->q"), "(*p->q)");
	assert_string_equal(paths_of("(**p).q"), "(*(*p)).q");
	assert_string_equal(paths_of("*(long unsigned int **)p"), "(*((unsigned long **)p))");
	assert_string_equal(paths_of("(t)a|(u)b->n"), "((t *)a)->n ((u *)b)->n");
	/* Without an operand after them, parentheses only group. */
	assert_string_equal(paths_of("(file)->f_inode"), "file->f_inode");
	assert_string_equal(paths_of("(a)|b"), "a b");
	assert_string_equal(paths_of("container_of"), "container_of");
}

static void user_goes_on_either_side_of_the_cast(void **state)
{
	(void)state;
	assert_true(parse("buf:string@user")->expression.is_user);
	assert_true(parse("buf@user:string")->expression.is_user);
	assert_string_equal(parse("@user")->raw_fetch, "@user");
}

static void the_kernels_own_syntax_is_left_alone(void **state)
{
	const char *raw[] = { "%di", "+8(%si)", "-u4($arg1)", "@jiffies", "$comm", "\\\"a=b\"" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(raw); i++)
		assert_string_equal(parse(raw[i])->raw_fetch, raw[i]);
	assert_string_equal(parse("+0(%di):b1@2/8")->raw_type, "b1@2/8");
	assert_int_equal(parse("$retval->len")->kind, ARGUMENT_EXPRESSION);
	assert_int_equal(parse("$params:x")->kind, ARGUMENT_PARAMS);
}

static void errors_name_their_cause(void **state)
{
	(void)state;
	assert_refused("", "expected a variable");
	assert_refused("a->", "expected a member at the end");
	assert_refused("a[+]", "expected a number, an enum constant or a variable at '+]'");
	assert_refused("a[99999999999]", "too large");
	assert_refused("(u32)a", "not a pointer or a struct");
	assert_refused("(unsigned long)a", "not a pointer or a struct");
	assert_refused("(struct t *)", "expected a variable");
	assert_refused("(t,)a", "expected a member");
	assert_refused("container_of(a, int, b)", "struct TAG");
	assert_refused("*********a", "nested");
	assert_refused("a+1", "at '+1'");
	assert_refused("a:u24", "unknown type 'u24'");
	assert_refused("a:b4@6/8", "unknown type");
	assert_refused("a:u8[65]", "from 1 to 64");
	assert_refused("1x=a", "not a C identifier");
	assert_refused("common_pid=a", "for itself");
	assert_refused("a23456789012345678901234567890123=a", "longer than 32");
	assert_refused("all=$params", "one name");
	assert_refused("$vars:string", "to a number");
	assert_refused("\\\"a\nb\"", "0x0a");
	assert_refused("\\\"a b\"", "0x20");
	assert_refused("a|b.c|d.e|f.g|h.i|j.k|l.m|n", "combinations");
	assert_refused("(((((((((a)))))))))", "nested");
}

static void any_path_prints_as_it_was_written(void **state)
{
	(void)state;
	for (int round = 0; round < 2000; round++) {
		const char *text = arena_printf(&arena, "v%u", random_below(100));

		for (unsigned steps = random_below(MAX_PATH_STEPS); steps; steps--) {
			unsigned kind = random_below(3), number = random_below(1000);

			text = kind ? arena_printf(&arena, "%s%s_m%u", text, kind == 1 ? "->" : ".",
			                           number)
			            : arena_printf(&arena, "%s[%d]", text, (int)number - 500);
		}
		assert_string_equal(paths_of(text), text);
		arena_free(&arena);
	}
}

static void token_soup_is_refused_or_well_formed(void **state)
{
	const char *tokens[] = { "a",
		                 "b1",
		                 "->",
		                 ".",
		                 "[",
		                 "]",
		                 "3",
		                 "|",
		                 "(",
		                 ")",
		                 ":",
		                 "u8",
		                 "=",
		                 "-",
		                 "x",
		                 "@",
		                 "@user",
		                 "$retval",
		                 "*",
		                 ",",
		                 "(t)",
		                 "(t *)",
		                 "container_of(" };
	unsigned accepted = 0;

	(void)state;
	for (int round = 0; round < 100000; round++) {
		const struct argument_spec *spec;
		const char *text = round % 2 ? "a" : "";

		for (unsigned count = random_below(7); count; count--)
			text = arena_printf(&arena, "%s%s", text,
			                    tokens[random_below(ARRAY_SIZE(tokens))]);

		CLEANUP(error_free_p) struct error *error = argument_parse(text, &arena, &spec);
		if (!error && spec->kind == ARGUMENT_EXPRESSION) {
			accepted++;
			assert_in_range(spec->expression.paths.count, 1, MAX_PATHS);
			vec_for_each(path, &spec->expression.paths)
				vec_for_each(step, path)
					assert_int_equal(step->kind == STEP_VARIABLE,
					                 step == path->items);
		}
		arena_free(&arena);
	}
	assert_true(accepted > 1000);
}

static int free_arena(void **state)
{
	(void)state;
	arena_free(&arena);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(takes_a_name_a_path_and_a_cast),
		cmocka_unit_test(alternatives_multiply_in_order_of_preference),
		cmocka_unit_test(casts_bind_as_in_c_or_as_in_the_kernel),
		cmocka_unit_test(user_goes_on_either_side_of_the_cast),
		cmocka_unit_test(the_kernels_own_syntax_is_left_alone),
		cmocka_unit_test(errors_name_their_cause),
		cmocka_unit_test(any_path_prints_as_it_was_written),
		cmocka_unit_test(token_soup_is_refused_or_well_formed),
	};

	return cmocka_run_group_tests(tests, NULL, free_arena);
}
