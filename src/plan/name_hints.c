#include "plan/name_hints.h"

#include "base/spelling.h"
#include "base/str.h"
#include "base/string_list.h"
#include "values/names.h"

enum {
	MAX_SEARCHED_SITES = 64,
	MAX_NESTING = 3,
	MAX_SEARCHED_MEMBERS = 20000,
	MAX_LISTED_NAMES = 12,
	MAX_SUGGESTED_NAMES = 3,
};

/* How a name is like the missing one, best first. */
enum likeness {
	SAME_NAME,
	ONE_TYPO,
	SAME_STEM,
	SAME_STEM_NESTED,
	SEVERAL_TYPOS,
	UNLIKE
};

/* The names that are most like one. */
struct best_names {
	const char *wanted;
	struct arena *arena;
	enum likeness likeness;
	string_vec names;
	size_t searched;
};

/* A member's name without the prefix that its struct gives all of them: "state" in skc_state. */
static const char *stem(const char *name)
{
	name += strspn(name, "_");

	const char *underscore = strchr(name, '_');
	return underscore && underscore[1] ? underscore + 1 : name;
}

static bool have_same_stem(const char *a, const char *b)
{
	return streq(stem(a), stem(b)) || streq(stem(a), b) || streq(a, stem(b));
}

/* Macros such as sk_state stand for a nested member that has another prefix. */
static enum likeness likeness_of(const char *wanted, const char *name, bool is_nested)
{
	if (streq(wanted, name))
		return SAME_NAME;
	if (is_nested)
		return have_same_stem(wanted, name) ? SAME_STEM_NESTED : UNLIKE;

	unsigned limit = typo_limit(wanted), distance = edit_distance(wanted, name, limit);
	if (distance <= 1)
		return ONE_TYPO;
	if (streq(wanted, stem(name)) || streq(stem(wanted), name))
		return SAME_STEM;
	return distance <= limit ? SEVERAL_TYPOS : UNLIKE;
}

static void consider(struct best_names *best, const char *outer, const char *name)
{
	enum likeness likeness = likeness_of(best->wanted, name, *outer);

	if (likeness == UNLIKE || likeness > best->likeness)
		return;
	if (likeness < best->likeness)
		best->names.count = 0;
	best->likeness = likeness;
	vec_push_in(best->arena, &best->names, arena_concat(best->arena, outer, name));
}

static void search_members(struct best_names *best, struct c_type type, const char *outer,
                           unsigned depth)
{
	c_member_vec members = c_type_members(type, best->arena);

	vec_for_each(member, &members) {
		if (best->searched++ > MAX_SEARCHED_MEMBERS)
			return;
		consider(best, outer, member->name);
		if (depth < MAX_NESTING && type_has_members(c_type_bare(member->type)))
			search_members(best, member->type,
			               arena_concat(best->arena, outer, member->name, "."),
			               depth + 1);
	}
}

/* `lead` goes before each nested name, so that it is a whole argument. */
static struct error *hint_with(struct error *error, const struct best_names *best, const char *lead,
                               const char *what, const string_vec *all)
{
	CLEANUP(buffer_free) struct buffer list = { 0 };

	for (size_t i = 0; i < MIN(best->names.count, (size_t)MAX_SUGGESTED_NAMES); i++) {
		const char *name = best->names.items[i];

		buffer_printf(&list, "%s%s%s", i ? ", " : "", strchr(name, '.') ? lead : "", name);
	}
	if (list.size && all->count > MAX_LISTED_NAMES)
		return error_hint(error, "did you mean %s?", buffer_string(&list));

	const char *guess =
		list.size ? arena_printf(best->arena, "did you mean %s?\n", buffer_string(&list))
			  : "";
	list.size = 0;
	append_string_list(&list, all, MAX_LISTED_NAMES);
	return error_hint(error, "%s%s: %s", guess, what,
	                  list.size ? buffer_string(&list) : "none");
}

/* What the argument has before a member's name: "sk->". */
static const char *text_before(const struct argument_spec *spec, const char *member,
                               struct arena *arena)
{
	vec_for_each(path, &spec->expression.paths)
		for (size_t i = 1; i < path->count; i++)
			if (path->items[i].name == member)
				return arena_concat(arena, path_string(path, i, arena),
				                    path->items[i].kind == STEP_ARROW ? "->" : ".");
	return "";
}

struct error *hint_at_members(struct error *error, const struct argument_spec *spec,
                              const struct problem *problem)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct best_names best = { problem->member, &arena, .likeness = UNLIKE };
	c_member_vec members = c_type_members(problem->parent, &arena);
	string_vec names = { 0 };

	vec_for_each(member, &members)
		vec_push_in(&arena, &names, member->name);
	search_members(&best, problem->parent, "", 0);
	return hint_with(error, &best, text_before(spec, problem->member, &arena), "its members",
	                 &names);
}

static string_vec variables_at(const struct planned_site *sites, size_t count, struct arena *arena)
{
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	string_vec names = { 0 };

	for (size_t i = 0; i < MIN(count, (size_t)MAX_SEARCHED_SITES); i++) {
		struct names here = names_at(&sites[i].site, sites[i].place, PROBE_KPROBE, arena);
		named_value_vec locals = names_locals(&here, false);

		vec_for_each(local, &locals)
			if (!string_map_slot(&seen, local->name)->number++)
				vec_push_in(arena, &names, local->name);
	}
	return names;
}

static const char *variable_of(const struct argument_spec *spec)
{
	return spec->expression.paths.items[0].items[0].name;
}

struct error *hint_at_variables(struct error *error, const struct argument_spec *spec,
                                const struct planned_site *sites, size_t count)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct best_names best = { variable_of(spec), &arena, .likeness = UNLIKE };
	string_vec names = variables_at(sites, count, &arena);

	/* Every short name is one typo from every other. */
	if (strlen(best.wanted) > 2)
		vec_for_each(name, &names)
			consider(&best, "", *name);
	return hint_with(error, &best, "", "variables in scope", &names);
}

const string_vec *variables_of_spec(const struct planned_spec *planned, struct arena *arena)
{
	string_vec names = variables_at(planned->sites.items, MIN(planned->sites.count, 1U), arena);

	vec_for_each(name, &names)
		*name = arena_strdup(arena, *name);
	return planned->sites.count ? arena_copy(arena, &names, sizeof(names)) : NULL;
}

bool is_stray_argument(const struct planned_spec *stray, const string_vec *variables)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct argument_spec *argument;
	CLEANUP(error_free_p)
	struct error *error = argument_parse(stray->spec->text, &arena, &argument);

	if (error)
		return false;
	if (argument->kind != ARGUMENT_EXPRESSION || streq(variable_of(argument), RETVAL_NAME))
		return stray->status == SPEC_MISSING;
	vec_for_each(name, variables)
		if (streq(*name, variable_of(argument)))
			return true;
	return false;
}
