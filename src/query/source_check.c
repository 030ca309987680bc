#include "query/source_check.h"

#include "base/str.h"
#include "query/source_text.h"
#include "target/debug.h"

enum {
	/* A header with a longer list of line chunks is in too many of them to read all. */
	MAX_CHUNK_LIST_SIZE = 256
};

/* What follows the identifier `name` in a line, or NULL. */
static const char *after_identifier(const char *line, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = line; length && (at = strstr(at, name)); at++)
		if ((at == line || !is_identifier_char(at[-1])) && !is_identifier_char(at[length]))
			return at + length;
	return NULL;
}

/* The first line that starts in column 0 and has "NAME(", unless it is a prototype; or 0. */
static size_t find_definition(const string_vec *code, const char *name)
{
	vec_for_each(line, code) {
		const char *rest =
			is_identifier_char(**line) ? after_identifier(*line, name) : NULL;

		if (rest && *rest == '(' && !strchr(rest, ';'))
			return (size_t)(line - code->items) + 1;
	}
	return 0;
}

static bool starts_with_macro_call(const char *line)
{
	const char *end = line;

	while (is_identifier_char(*end))
		end++;
	return end > line && *end == '(';
}

/* A macro can define a function without showing its name, on any line of the macro's call. */
static bool may_be_in_macro_call(const char *line)
{
	return may_hold_statement(line) && strpbrk(line, "(),_ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static struct error *check_function(const struct function *function, const string_vec *code)
{
	if (!function->line)
		return NULL;

	const char *line = function->line <= code->count ? code->items[function->line - 1] : "";
	if (after_identifier(line, function->name) || starts_with_macro_call(line))
		return NULL;

	size_t found = find_definition(code, function->name);
	if (found)
		return error_new("%s is on line %zu, and the debug info has it on line %u",
		                 function->name, found, function->line);
	if (!may_be_in_macro_call(line))
		return error_new("%s is not on line %u, where the debug info has it",
		                 function->name, function->line);
	return NULL;
}

static struct error *check_statements(const struct file_hit *hit, uint32_t first,
                                      const string_vec *code, struct arena *arena)
{
	line_vec rows = file_lines(hit, first, UINT32_MAX, arena);

	vec_for_each(row, &rows) {
		if (row->line > code->count)
			return error_new("it has only %zu lines, but line %u has code", code->count,
			                 row->line);

		const char *line = code->items[row->line - 1];
		if (row->is_statement && !line[strspn(line, " \t")])
			return error_new(
				"line %u is blank or a comment, but has code in the kernel",
				row->line);
	}
	return NULL;
}

static struct error *check_file(const struct file_hit *hit, const string_vec *code,
                                struct arena *arena)
{
	u32_vec ids = file_functions(hit);
	uint32_t last_function = 1;

	/* A Rust function's name is a path, and a closure has none in the source. */
	if (ends_with(hit->row.path, ".rs"))
		ids.count = 0;
	vec_for_each(id, &ids) {
		const struct function *function = image_function(hit->image, *id);

		TRY(check_function(function, code));
		last_function = MAX(last_function, function->line);
	}
	/* Lines that were added or removed before the last function have moved its name. */
	return check_statements(hit,
	                        hit->row.line_chunks.size > MAX_CHUNK_LIST_SIZE ? last_function : 1,
	                        code, arena);
}

struct error *check_source_lines(struct image *image, const struct source_file *file,
                                 const string_vec *lines)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	file_hit_vec hits = target_files(image->target, image, source_file_name(file->path));
	string_vec code = without_comments(lines, &scratch);

	vec_for_each(hit, &hits)
		if (streq(hit->row.path, file->path))
			TRY(check_file(hit, &code, &scratch));
	return NULL;
}
