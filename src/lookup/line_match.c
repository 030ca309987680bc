/*
 * As in patience diff, a key that occurs equally often in both versions pairs its lines. A line
 * without such a key moved as far as the paired lines around it did.
 */
#include "lookup/line_match.h"

#include "base/str.h"
#include "query/source_text.h"
#include "query/statements.h"

enum {
	MAX_COPIES = 16 /* more copies of an inline function add nothing to its outline */
};

static int compare_keys(const void *a, const void *b)
{
	const struct line_key *x = a, *y = b;

	return strcmp(x->name, y->name) ?: COMPARE(x->line, y->line);
}

static void add_fact_keys(line_key_vec *keys, const struct site *copy, struct arena *arena)
{
	const struct function *own = site_function(copy);
	scope_vec scopes = image_scopes(copy->at.image, copy->body);

	vec_for_each(callee, &copy->body->instances)
		if (callee->parent == copy->instance && callee->call_file == own->file &&
		    callee->call_line > own->line)
			vec_push_in(
				arena, keys,
				{ arena_concat(
					  arena,
					  image_function(copy->at.image, callee->function)->name,
					  "()"),
			          callee->call_line - own->line });
	vec_for_each(scope, &scopes) {
		if (scope->instance != copy->instance)
			continue;
		/* Macros name their variables so, and many lines have the same ones. */
		vec_for_each(variable, &scope->variables)
			if (variable->line > own->line && *variable->name != '_')
				vec_push_in(arena, keys,
				            { variable->name, variable->line - own->line });
	}
}

static void add_text(struct function_outline *outline, uint32_t first, const string_vec *text,
                     struct arena *arena)
{
	string_vec code = without_comments(text, arena);
	uint32_t last = function_last_line(&code, first, first + *vec_last(&outline->with_code));

	for (uint32_t line = MAX(first, 1); line <= MIN(last, code.count); line++) {
		vec_push_in(arena, &outline->text, code.items[line - 1]);
		if (may_hold_statement(code.items[line - 1]))
			vec_push_in(arena, &outline->keys,
			            { without_blanks(code.items[line - 1], arena), line - first });
	}
}

struct function_outline outline_function(const struct source_function *function,
                                         const string_vec *text, struct arena *arena)
{
	struct source_function sample = *function;
	struct function_outline outline = { 0 };

	sample.copies.count = MIN(sample.copies.count, MAX_COPIES);

	struct statements statements = function_statements(&sample, arena);
	vec_push_in(arena, &outline.with_code, 0);
	vec_for_each(site, &statements.sites)
		if (site->line > statements.opening_line)
			vec_push_in(arena, &outline.with_code, site->line - function->line);
	vec_sort(&outline.with_code, compare_u32);

	if (text->count)
		add_text(&outline, function->line, text, arena);
	else
		vec_for_each(copy, &sample.copies)
			add_fact_keys(&outline.keys, copy, arena);
	vec_sort_unique(&outline.keys, compare_keys);
	return outline;
}

bool outline_has_code(const struct function_outline *outline, uint32_t line)
{
	return u32_vec_has(&outline->with_code, line);
}

struct pair {
	uint32_t line;
	int64_t shift; /* to the line in the other version */
	size_t count;  /* of the lines with this key: the fewer, the surer */
};
typedef VEC(struct pair) pair_vec;

static size_t count_name(const line_key_vec *keys, size_t first, const char *name)
{
	size_t end = first;

	while (end < keys->count && streq(keys->items[end].name, name))
		end++;
	return end - first;
}

static int compare_pairs(const void *a, const void *b)
{
	const struct pair *x = a, *y = b;
	int order = COMPARE(x->line, y->line) ?: COMPARE(x->shift != 0, y->shift != 0);

	return order ?: COMPARE(x->count, y->count) ?: COMPARE(x->shift, y->shift);
}

/* A heap vector, by line. Each line's best pair is its first, and line 0 has one. */
static pair_vec pair_lines(const line_key_vec *before, const line_key_vec *after)
{
	pair_vec pairs = { 0 };

	vec_push(&pairs, { 0 });
	for (size_t earlier = 0, later = 0, count; earlier < before->count; earlier += count) {
		const char *name = before->items[earlier].name;

		while (later < after->count && strcmp(after->items[later].name, name) < 0)
			later++;
		count = count_name(before, earlier, name);
		if (count != count_name(after, later, name))
			continue;
		for (size_t i = 0; i < count; i++) {
			uint32_t line = before->items[earlier + i].line;

			vec_push(&pairs,
			         { line, (int64_t)after->items[later + i].line - line, count });
		}
	}
	vec_sort(&pairs, compare_pairs);
	return pairs;
}

static bool has_same_text(const struct function_outline *before, uint32_t line,
                          const struct function_outline *after, int64_t shift)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	uint64_t other = (uint64_t)(line + shift);

	return line < before->text.count && other < after->text.count &&
	       streq(without_blanks(before->text.items[line], &scratch),
	             without_blanks(after->text.items[other], &scratch));
}

/* How many of the lines from a pair to `line` have code in only one of the versions. */
static size_t count_differences(const struct function_outline *before, uint32_t line,
                                const struct function_outline *after, struct pair pair)
{
	uint32_t first = MIN(line, pair.line), last = MAX(line, pair.line);
	size_t count = 0;

	vec_for_each(earlier, &before->with_code)
		if (*earlier >= first && *earlier <= last)
			count += !outline_has_code(after, (uint32_t)(*earlier + pair.shift));
	vec_for_each(later, &after->with_code)
		if (*later - pair.shift >= first && *later - pair.shift <= last)
			count += !outline_has_code(before, (uint32_t)(*later - pair.shift));
	return count;
}

static struct line_match found_at(uint32_t line, int64_t shift)
{
	return (struct line_match){ LINE_FOUND, (uint32_t)(line + shift) };
}

static struct line_match match_by_text(const struct function_outline *before, uint32_t line,
                                       const struct function_outline *after, struct pair above,
                                       struct pair below)
{
	int64_t shifts[] = { above.shift, below.shift, 0 };

	for (size_t i = 0; i < ARRAY_SIZE(shifts); i++)
		if (has_same_text(before, line, after, shifts[i]))
			return found_at(line, shifts[i]);
	for (int64_t other = above.line + above.shift + 1; other < below.line + below.shift;
	     other++)
		if (has_same_text(before, line, after, other - line))
			return found_at(line, other - line);
	return (struct line_match){ LINE_REPLACED, above.shift == below.shift
		                                           ? (uint32_t)(line + above.shift)
		                                           : 0 };
}

/* Lines were added or removed between the two pairs. The lines with code show on which side. */
static struct line_match match_by_facts(const struct function_outline *before, uint32_t line,
                                        const struct function_outline *after, struct pair above,
                                        struct pair below)
{
	if (above.shift == below.shift)
		return found_at(line, above.shift);

	bool fits_above = !count_differences(before, line, after, above);
	bool fits_below = !count_differences(before, line, after, below);
	if (fits_above != fits_below)
		return found_at(line, fits_above ? above.shift : below.shift);
	return (struct line_match){ .kind = LINE_UNKNOWN };
}

struct line_match match_line(const struct function_outline *before, uint32_t line,
                             const struct function_outline *after)
{
	AUTO_VEC pair_vec pairs = pair_lines(&before->keys, &after->keys);
	size_t next = vec_upper_bound(&pairs, line, line);
	const struct pair *above = &pairs.items[next - 1];
	uint32_t end = *vec_last(&before->with_code);
	struct pair below = { MAX(end, line), (int64_t)*vec_last(&after->with_code) - end, 1 };

	while (above > pairs.items && above[-1].line == above->line)
		above--;
	if (above->line == line)
		return found_at(line, above->shift);
	if (next < pairs.count)
		below = pairs.items[next];
	return before->text.count ? match_by_text(before, line, after, *above, below)
	                          : match_by_facts(before, line, after, *above, below);
}
