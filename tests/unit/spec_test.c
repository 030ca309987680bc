#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/str.h"
#include "plan/event_name.h"
#include "random.h"

static struct arena arena;

static void put(struct buffer *out, const char *label, const char *text)
{
	if (text)
		buffer_printf(out, "%s%s(%s)", out->size ? " " : "", label, text);
}

/* The parts of a spec in one line, or its error. */
static const char *parsed(const char *text)
{
	CLEANUP(buffer_free) struct buffer out = { 0 };
	struct spec spec;
	CLEANUP(error_free_p) struct error *error = spec_parse(text, &arena, &spec);
	const char *number = arena_printf(&arena, "%u", spec.number);

	put(&out, "error", error ? error->message : NULL);
	put(&out, "optional", spec.is_optional ? "" : NULL);
	put(&out, "group", spec.group);
	put(&out, "event", spec.event);
	put(&out, "module", spec.module);
	vec_for_each(function, &spec.functions)
		put(&out, "function", *function);
	put(&out, "file", spec.file);
	put(&out, "offset", spec.point == POINT_OFFSET ? number : NULL);
	put(&out, "line", spec.point == POINT_LINE ? number : NULL);
	put(&out, "return", spec.point == POINT_RETURN ? "" : NULL);
	put(&out, "pattern", spec.pattern);
	put(&out, "every", spec.point == POINT_EVERY_LINE ? "" : NULL);
	put(&out, "label", spec.label);
	put(&out, "call", spec.point == POINT_CALL ? "" : NULL);
	put(&out, "latency", spec.point == POINT_LATENCY ? "" : NULL);
	put(&out, "path", spec.point == POINT_PATH ? "" : NULL);
	put(&out, "if", spec.filter ? filter_op_text(spec.filter->op) : NULL);
	vec_for_each(action, &spec.actions)
		put(&out, "do", action->field ?: "stack");
	if (spec.arguments.count)
		put(&out, "arguments", arena_printf(&arena, "%zu", spec.arguments.count));
	return arena_strdup(&arena, buffer_string(&out));
}

static void reads_every_form(void **state)
{
	static const char *const examples[][2] = {
		{ "vfs_read", "function(vfs_read)" },
		{ " ?a|b*\t", "optional() function(a) function(b*)" },
		{ "io:rd=vfs_read", "group(io) event(rd) function(vfs_read)" },
		{ "dm-mod:dev_create", "module(dm-mod) function(dev_create)" },
		{ "vfs_read:12", "function(vfs_read) line(12)" },
		{ "vfs_read:0", "function(vfs_read)" },
		{ "g:e=9p:f@a/b.c:3",
		  "group(g) event(e) module(9p) function(f) file(a/b.c) line(3)" },
		{ "f:3@b.c", "function(f) file(b.c) line(3)" },
		{ "f+0x10", "function(f) offset(16)" },
		{ "f+0x10/0x40", "function(f) offset(16)" },
		{ "? f.cold+0x9/0x340 [dm_mod] a",
		  "optional() module(dm_mod) function(f.cold) offset(9) arguments(1)" },
		{ "e=f+0x9 [loop 0123abcd]", "event(e) module(loop) function(f) offset(9)" },
		{ "vfs_[rw]", "function(vfs_[rw])" },
		{ "f+0%return", "function(f) return()" },
		{ "f%return@b.c", "function(f) file(b.c) return()" },
		{ "fs/open.c:120", "file(fs/open.c) line(120)" },
		{ "@open.c:120", "file(open.c) line(120)" },
		{ "serial:8250_core.c:7", "module(serial) file(8250_core.c) line(7)" },
		{ "f.isra.0:2", "function(f.isra.0) line(2)" },
		{ "f\\.cold:2", "function(f.cold) line(2)" },
		{ "f;a=b+*;", "function(f) pattern(a=b+*;)" },
		{ "open.c;x\\ =\\ \\*p", "file(open.c) pattern(x = \\*p)" },
		{ "f@a\\+b\\@c.c", "function(f) file(a+b@c.c)" },
		{ "f a  n=b->c:u8\t$params", "function(f) arguments(3)" },
		{ "f a # b c", "function(f) arguments(1)" },
		{ "m:*", "module(m) function(*)" },
		{ "m:f:*", "module(m) function(f) every()" },
		{ "f@a.c:out", "function(f) file(a.c) label(out)" },
		{ "f%call", "function(f) call()" },
		{ "f%latency", "function(f) latency()" },
		{ "f%path", "function(f) path()" },
		{ "f if=%di do=%si", "function(f) arguments(2)" },
		{ "f a if a<1 || a>2 && !(b ~ 'x do #') # c", "function(f) if(||) arguments(1)" },
		{ "f if a == -EIO do stack, hist(a)", "function(f) if(==) do(stack) do(a)" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		assert_string_equal(parsed(examples[i][0]), examples[i][1]);
}

static void names_each_mistake(void **state)
{
	static const char *const examples[][2] = {
		{ "", "name is missing" },
		{ "a||b", "name is missing" },
		{ "9e=f", "cannot name an event" },
		{ "a.b:e=f", "cannot name a group" },
		{ "f:12x", "a line number or a function must follow" },
		{ "f:", "a line number or a function must follow" },
		{ "f+-1", "not an offset" },
		{ "f+99999999999", "too large" },
		{ "f+0x100000000/0x200000000", "too large" },
		{ "m:f+4/8 [m]", "module is given twice" },
		{ "f+4%return", "only one of" },
		{ "f%ret", "only 'return'" },
		{ "f@a.c@b.c", "twice" },
		{ "f if", "expected a field's name at the end" },
		{ "f if a = 1", "expected one of ==" },
		{ "f if a->b == 1", "fields, not expressions" },
		{ "f if a == 1 b", "expected &&, || or 'do' at 'b'" },
		{ "f if a == 1.2.3", "not an IPv4 address" },
		{ "f do stack if a == 1", "expected ',' or the end" },
		{ "f do print", "expected 'stack' or 'hist(FIELD)'" },
		{ "f;", "nothing follows ';'" },
		{ "fs/open.c", "needs :LINE" },
		{ "open.c:0", "count from 1" },
		{ "open.c:vfs_open", "not the name of a module" },
		{ "a|m:b", "before all the alternatives" },
		{ "f s=\\\"a b", "quote is not closed" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		if (!strstr(parsed(examples[i][0]), examples[i][1]))
			fail_msg("%s gave %s", examples[i][0], parsed(examples[i][0]));
}

static void has_a_length_limit(void **state)
{
	char *text = arena_alloc(&arena, MAX_SPEC_LENGTH + 2, 1);

	(void)state;
	memset(text, 'f', MAX_SPEC_LENGTH);
	assert_true(starts_with(parsed(text), "function(fff"));
	text[MAX_SPEC_LENGTH] = 'f';
	assert_string_equal(parsed(text), "error(a spec can have at most 16384 bytes)");
}

static const char *escaped(const char *text)
{
	char *copy = arena_alloc(&arena, 2 * strlen(text) + 1, 1);

	for (char *out = copy; *text; *out++ = *text++)
		if (strchr("=@+:;%|. ", *text))
			*out++ = '\\';
	return copy;
}

static void escaped_text_comes_back(void **state)
{
	(void)state;
	for (int round = 0; round < 2000; round++) {
		const char *function = random_text(&arena, "ab_*=@+:;%|. ", 1, 8);
		const char *file = random_text(&arena, "ab/=@+:;%|. ", 1, 8);

		assert_string_equal(parsed(arena_printf(&arena, "m:%s@%s:%d", escaped(function),
		                                        escaped(file), round + 1)),
		                    arena_printf(&arena, "module(m) function(%s) file(%s) line(%d)",
		                                 function, file, round + 1));
	}
}

static void a_printed_name_comes_back(void **state)
{
	(void)state;
	for (int round = 0; round < 2000; round++) {
		CLEANUP(buffer_free) struct buffer text = { 0 };
		const char *name = random_text(&arena, "ab_=@+:;%|# ", 1, 8);

		append_spec_name(&text, name);
		buffer_append_string(&text, "+1");
		assert_string_equal(parsed(buffer_string(&text)),
		                    arena_printf(&arena, "function(%s) offset(1)", name));
	}
}

static void a_pasted_place_comes_back(void **state)
{
	(void)state;
	for (unsigned round = 0; round < 2000; round++) {
		const char *symbol = random_text(&arena, "abc_.1", 1, 8);
		const char *module = random_text(&arena, "ab_9", 1, 8);

		assert_string_equal(parsed(arena_printf(&arena, "%s+0x%x/0x%x [%s]", symbol, round,
		                                        round + 1, module)),
		                    arena_printf(&arena, "module(%s) function(%s) offset(%u)",
		                                 module, symbol, round));
	}
}

static void any_spec_has_legal_event_names(void **state)
{
	size_t accepted = 0;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		const char *text =
			arena_printf(&arena, "%s%s", random_text(&arena, "ab1_.*", 1, 80),
		                     random_text(&arena, "a1=@+:;%|./\\ ?", 1, 4));
		struct spec spec;
		CLEANUP(error_free_p) struct error *error = spec_parse(text, &arena, &spec);

		if (error)
			continue;
		const char *name = event_base_name(
			&spec, &(struct site){ .function = random_text(&arena, "a1.$", 1, 90) },
			&arena);
		assert_null(check_event_name(name));
		assert_null(check_event_name(event_name_with(name, "_4294967295", &arena)));
		assert_null(check_event_name(event_name_hashed(name, spec.key, 0, &arena)));
		accepted++;
	}
	assert_in_range(accepted, 2000, 18000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_every_form),
		cmocka_unit_test(names_each_mistake),
		cmocka_unit_test(has_a_length_limit),
		cmocka_unit_test(escaped_text_comes_back),
		cmocka_unit_test(a_printed_name_comes_back),
		cmocka_unit_test(a_pasted_place_comes_back),
		cmocka_unit_test(any_spec_has_legal_event_names),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(&arena);
	return failed;
}
