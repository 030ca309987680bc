#include "values/expression.h"

#include <ctype.h>
#include <inttypes.h>

#include "values/scanner.h"

enum {
	MAX_NESTING = 8,
	MAX_POINTER_LEVELS = 4
};

static path_vec single_step(struct arena *arena, struct step step)
{
	step_vec path = { 0 };
	path_vec paths = { 0 };

	vec_push_in(arena, &path, step);
	vec_push_in(arena, &paths, path);
	return paths;
}

static struct error *too_many_paths(void)
{
	return error_new("more than %d combinations of alternatives", MAX_PATHS);
}

/* Continues each of `paths` with each of `tails`. */
static struct error *extend(struct arena *arena, path_vec *paths, const path_vec *tails)
{
	path_vec longer = { 0 };

	if (paths->count * tails->count > MAX_PATHS)
		return too_many_paths();
	vec_for_each(head, paths) {
		vec_for_each(tail, tails) {
			step_vec path = { 0 };

			if (head->count + tail->count > MAX_PATH_STEPS)
				return error_new("more than %d members and casts", MAX_PATH_STEPS);
			vec_for_each(step, head)
				vec_push_in(arena, &path, *step);
			vec_for_each(step, tail)
				vec_push_in(arena, &path, *step);
			vec_push_in(arena, &longer, path);
		}
	}
	*paths = longer;
	return NULL;
}

static struct error *append_step(struct arena *arena, path_vec *paths, struct step step)
{
	path_vec tail = single_step(arena, step);

	return extend(arena, paths, &tail);
}

static struct error *nest(struct scanner *in)
{
	return ++in->depth > MAX_NESTING
	               ? error_new("more than %d nested parentheses and casts", MAX_NESTING)
	               : NULL;
}

static struct error *close_parenthesis(struct scanner *in)
{
	if (!accept(in, ")"))
		return expected(in, "')'");
	in->depth--;
	return NULL;
}

static bool starts_operand(char c)
{
	return (c && strchr("(*&$_", c)) || isalpha((unsigned char)c);
}

static struct error *parse_path(struct scanner *in, enum step_kind first, path_vec *paths);

static struct error *parse_index_path(struct scanner *in, struct step *step)
{
	path_vec paths;

	TRY(nest(in));
	TRY(parse_path(in, STEP_VARIABLE, &paths));
	if (paths.count > 1)
		return error_new("an index cannot have alternatives");
	step->index_path = paths.items;
	if (!accept(in, "]"))
		return expected(in, "']'");
	in->depth--;
	return NULL;
}

static struct error *parse_index(struct scanner *in, struct step *step)
{
	char *end;

	*step = (struct step){ .kind = STEP_INDEX };
	skip_inner_blanks(in);
	if (starts_operand(*in->next))
		return parse_index_path(in, step);
	if (!is_digit(in->next[*in->next == '-']))
		return expected(in, "a number, an enum constant or a variable");

	long long index = strtoll(in->next, &end, 0);
	if (index < INT32_MIN || index > INT32_MAX)
		return error_new("the index is too large");
	in->next = end;
	step->index = index;
	return accept(in, "]") ? NULL : expected(in, "']'");
}

/* The words of a type, and any `*` after them. False if they are not a type's. */
static bool accept_type_name(struct scanner *in, struct type_name *type)
{
	string_vec words = { 0 };

	for (const char *word; (word = accept_identifier(in));)
		vec_push_in(in->arena, &words, word);
	if (!type_name_from_words(&words, type))
		return false;
	while (type->pointers < MAX_POINTER_LEVELS && accept(in, "*"))
		type->pointers++;
	return true;
}

/* As offsetof takes it: NAME { .NAME | [N] }. */
static struct error *parse_member_designator(struct scanner *in, const step_vec **member)
{
	step_vec *steps = arena_new(in->arena, step_vec);

	*member = steps;
	for (bool is_index = false; steps->count < MAX_PATH_STEPS;) {
		struct step step = { .kind = STEP_DOT };

		if (is_index)
			TRY(parse_index(in, &step));
		else if (!(step.name = accept_identifier(in)))
			return expected(in, "a member");
		vec_push_in(in->arena, steps, step);
		is_index = accept(in, "[");
		if (!is_index && !accept(in, "."))
			return NULL;
	}
	return error_new("more than %d members", MAX_PATH_STEPS);
}

/*
 * Takes "(TYPE)" or "(TYPE, MEMBER)" if an operand follows it. Otherwise the parentheses hold an
 * expression, as in (file)->f_inode, and nothing is taken.
 */
static struct error *accept_cast(struct scanner *in, struct step *cast, bool *is_cast)
{
	struct scanner ahead = *in;

	*cast = (struct step){ .kind = STEP_CAST };
	*is_cast = false;
	if (!accept(&ahead, "("))
		return NULL;
	ahead.depth++;
	if (!accept_type_name(&ahead, &cast->type))
		return NULL;
	if (!cast->type.pointers && accept(&ahead, ",")) {
		cast->kind = STEP_MEMBER_CAST;
		TRY(parse_member_designator(&ahead, &cast->member));
	}
	if (!accept(&ahead, ")"))
		return cast->member ? expected(&ahead, "')'") : NULL;
	ahead.depth--;
	skip_inner_blanks(&ahead);
	if (!starts_operand(*ahead.next))
		return cast->type.pointers || cast->member ? expected(&ahead, "a variable") : NULL;
	*is_cast = true;
	*in = ahead;
	return NULL;
}

static struct error *check_struct(struct type_name type)
{
	const struct type *scalar = type_name_scalar(type);

	if (!scalar)
		return NULL;
	return error_hint(error_new("(%s) is not a pointer or a struct", type.name),
	                  "to record a number as another type, write :%c%" PRIu64 " after it",
	                  scalar->flags & TYPE_IS_SIGNED ? 's' : 'u', (scalar->size ?: 8) * 8);
}

static struct error *parse_operand(struct scanner *in, enum step_kind kind, path_vec *paths);

/* After "container_of(". */
static struct error *parse_container_of(struct scanner *in, path_vec *paths)
{
	struct step step = { .kind = STEP_CONTAINER_OF };

	TRY(nest(in));
	TRY(parse_path(in, STEP_VARIABLE, paths));
	if (!accept(in, ",") || !accept_type_name(in, &step.type) || step.type.pointers ||
	    type_name_scalar(step.type) || !accept(in, ","))
		return error_new("expected container_of(POINTER, struct TAG, MEMBER)");
	step.type.pointers = 1;
	TRY(parse_member_designator(in, &step.member));
	TRY(close_parenthesis(in));
	return append_step(in->arena, paths, step);
}

/* After "this_cpu(". */
static struct error *parse_this_cpu(struct scanner *in, path_vec *paths)
{
	TRY(nest(in));
	TRY(parse_path(in, STEP_VARIABLE, paths));
	TRY(close_parenthesis(in));
	return append_step(in->arena, paths, (struct step){ .kind = STEP_THIS_CPU });
}

/* After the kernel's (TAG) or (TAG,MEMBER), which binds tighter than ->. */
static struct error *parse_tag_cast(struct scanner *in, struct step cast, path_vec *paths)
{
	TRY(check_struct(cast.type));
	if (cast.type.pointers)
		return error_new("after | or a (TAG), a cast with * needs parentheses around it");
	cast.type.pointers = 1;
	cast.needs_struct = true;
	TRY(nest(in));
	TRY(parse_operand(in, STEP_VARIABLE, paths));
	in->depth--;
	return append_step(in->arena, paths, cast);
}

static struct error *parse_operand(struct scanner *in, enum step_kind kind, path_vec *paths)
{
	bool is_first = kind == STEP_VARIABLE, is_cast = false;
	struct step cast;

	if (is_first)
		TRY(accept_cast(in, &cast, &is_cast));
	if (is_cast)
		return parse_tag_cast(in, cast, paths);
	if (is_first && accept(in, "container_of("))
		return parse_container_of(in, paths);
	if (is_first && (accept(in, "this_cpu(") || accept(in, "this_cpu_ptr(")))
		return parse_this_cpu(in, paths);
	if (accept(in, "(")) {
		TRY(nest(in));
		TRY(parse_path(in, kind, paths));
		return close_parenthesis(in);
	}

	const char *name =
		is_first && accept(in, RETVAL_NAME) ? RETVAL_NAME : accept_identifier(in);
	if (!name)
		return expected(in, is_first ? "a variable" : "a member");
	*paths = single_step(in->arena, (struct step){ .kind = kind, .name = name });
	return NULL;
}

static struct error *parse_choice(struct scanner *in, enum step_kind kind, path_vec *paths)
{
	*paths = (path_vec){ 0 };
	do {
		path_vec more = { 0 };

		TRY(parse_operand(in, kind, &more));
		if (paths->count + more.count > MAX_PATHS)
			return too_many_paths();
		vec_for_each(path, &more)
			vec_push_in(in->arena, paths, *path);
	} while (accept(in, "|"));
	return NULL;
}

static struct error *parse_postfix(struct scanner *in, enum step_kind first, path_vec *paths)
{
	TRY(parse_choice(in, first, paths));
	for (;;) {
		path_vec tails = { 0 };
		struct step index;

		if (accept(in, "->")) {
			TRY(parse_choice(in, STEP_ARROW, &tails));
		} else if (accept(in, ".")) {
			TRY(parse_choice(in, STEP_DOT, &tails));
		} else if (accept(in, "[")) {
			TRY(parse_index(in, &index));
			tails = single_step(in->arena, index);
		} else {
			return NULL;
		}
		TRY(extend(in->arena, paths, &tails));
	}
}

/* As in C, `*`, `&` and a cast to a pointer apply to all that follows them. */
static struct error *parse_path(struct scanner *in, enum step_kind first, path_vec *paths)
{
	struct scanner start = *in;
	struct step prefix = { .kind = STEP_DEREFERENCE };
	bool is_cast;

	if (first != STEP_VARIABLE)
		return parse_postfix(in, first, paths);
	if (accept(in, "&")) {
		prefix.kind = STEP_ADDRESS;
	} else if (!accept(in, "*")) {
		TRY(accept_cast(in, &prefix, &is_cast));
		if (!is_cast || !prefix.type.pointers) {
			*in = start;
			return parse_postfix(in, first, paths);
		}
	}
	TRY(nest(in));
	TRY(parse_path(in, first, paths));
	in->depth--;
	return append_step(in->arena, paths, prefix);
}

struct error *paths_parse(const char *text, struct arena *arena, path_vec *paths)
{
	struct scanner in = { .next = text, .arena = arena };

	TRY(parse_path(&in, STEP_VARIABLE, paths));
	return *in.next ? expected(&in, "'->', '.', '[', '|' or ':'") : NULL;
}

/* Without the dot before its first member. */
static const char *designator_string(const step_vec *member, struct arena *arena)
{
	return path_string(member, member->count, arena) + 1;
}

static const char *step_string(const char *operand, const struct step *step, struct arena *arena)
{
	struct type_name container = step->type;

	container.pointers = 0;
	switch (step->kind) {
	case STEP_ARROW:
		return arena_concat(arena, operand, "->", step->name);
	case STEP_DOT:
		return arena_concat(arena, operand, ".", step->name);
	case STEP_THIS_CPU:
		return arena_concat(arena, "this_cpu(", operand, ")");
	case STEP_INDEX:
		if (step->index_path)
			return arena_concat(
				arena, operand, "[",
				path_string(step->index_path, step->index_path->count, arena), "]");
		return arena_printf(arena, "%s[%" PRId64 "]", operand, step->index);
	case STEP_DEREFERENCE:
		return arena_concat(arena, "(*", operand, ")");
	case STEP_ADDRESS:
		return arena_concat(arena, "(&", operand, ")");
	case STEP_CAST:
		return arena_concat(arena, "((", type_name_string(step->type, arena), ")", operand,
		                    ")");
	case STEP_CONTAINER_OF:
		return arena_concat(arena, "container_of(", operand, ", ",
		                    type_name_string(container, arena), ", ",
		                    designator_string(step->member, arena), ")");
	case STEP_MEMBER_CAST:
		return arena_concat(arena, "(", type_name_string(container, arena), ",",
		                    designator_string(step->member, arena), ")(", operand, ")");
	default:
		return step->name;
	}
}

const char *path_string(const step_vec *path, size_t count, struct arena *arena)
{
	const char *text = "";

	for (size_t i = 0; i < count; i++)
		text = step_string(text, &path->items[i], arena);
	return text;
}
