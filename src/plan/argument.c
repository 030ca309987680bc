/* A spec's arguments at all of its sites: what is a gap at one site is a mistake at all. */
#include "plan/argument.h"

#include "base/str.h"
#include "plan/fields.h"
#include "values/evaluate.h"
#include "values/reading.h"

enum {
	MAX_EXPANDED_MEMBERS = 8, /* of a struct in $params or $vars */
	MAX_LISTED_SITES = 64,    /* whose variables an error lists */
};

/* How one spec has fared at the sites so far. */
struct record {
	bool exists;
	struct problem mistake;
	bool seeks_module_statics;
};

struct resolver {
	const argument_spec_vec *specs;
	const char **field_names;
	struct record *records;
	struct arena *arena;
};

/* One site's $params and $vars. */
struct expansion {
	const struct resolver *resolver;
	const struct names *names;
	struct string_map taken;     /* field names */
	struct string_map variables; /* that have a field already */
	struct field_room room;
	argument_vec *arguments;
};

static void add_field(struct expansion *expansion, const char *name, struct value value,
                      struct cast cast)
{
	struct arena *arena = expansion->resolver->arena;
	struct argument argument = { .name = claim_field_name(&expansion->taken, name, arena) };

	evaluate_value(&expansion->names->context, value, cast, &argument);
	take_field_room(&expansion->room, &argument);
	vec_push_in(arena, expansion->arguments, argument);
}

/* A struct of a few members, which one field cannot hold, gets a field for each. */
static void add_variable(struct expansion *expansion, const struct named_value *variable,
                         const struct argument_spec *spec)
{
	struct arena *arena = expansion->resolver->arena;
	c_member_vec members = { 0 };

	if (is_large_aggregate(variable->value.type))
		members = c_type_members(variable->value.type, arena);
	if (!members.count || members.count > MAX_EXPANDED_MEMBERS) {
		add_field(expansion, variable->name, variable->value, spec->cast);
		return;
	}
	vec_for_each(member, &members) {
		struct value value = variable->value;

		value_take_member(&value, member);
		add_field(expansion, arena_printf(arena, "%s_%s", variable->name, member->name),
		          value, spec->cast);
	}
}

static void expand(struct expansion *expansion, const struct argument_spec *spec)
{
	const struct names *names = expansion->names;
	struct arena *arena = expansion->resolver->arena;

	if (!names->context.function && !names->is_syscall) {
		const char *name = spec->kind == ARGUMENT_PARAMS ? "params" : "vars";
		struct argument argument = {
			.name = claim_field_name(&expansion->taken, name, arena),
			.unavailable = "there is no debug info for this function"
		};

		vec_push_in(arena, expansion->arguments, argument);
		return;
	}

	named_value_vec variables = names_locals(names, spec->kind == ARGUMENT_PARAMS);
	vec_for_each(variable, &variables)
		if (!string_map_slot(&expansion->variables, variable->name)->number++)
			add_variable(expansion, variable, spec);
}

/* `name:string $params` has no second field for `name`. */
static void reserve_field(struct expansion *expansion, const struct argument_spec *spec,
                          const char *name)
{
	string_map_slot(&expansion->taken, name)->number = 1;
	if (spec->kind == ARGUMENT_PATH && spec->paths.items[0].count == 1 &&
	    streq(spec->paths.items[0].items[0].name, name))
		string_map_slot(&expansion->variables, name)->number = 1;
}

static void record_problem(struct record *record, struct problem problem, bool has_debug_info)
{
	if (!problem.is_mistake)
		record->exists |= has_debug_info || !problem.reason;
	else if (!record->mistake.reason || record->mistake.lacks_variable > problem.lacks_variable)
		record->mistake = problem;
}

/* Arguments that were asked for by name get their room first. */
static void resolve_site(const struct resolver *resolver, struct names *names,
                         argument_vec *arguments)
{
	const argument_spec_vec *specs = resolver->specs;
	struct argument *named = arena_array(resolver->arena, struct argument, specs->count);
	struct expansion expansion = { .resolver = resolver,
		                       .names = names,
		                       .arguments = arguments };
	bool expands = false;

	for (size_t i = 0; i < specs->count; i++) {
		named[i].name = resolver->field_names[i];
		expands |= !named[i].name;
		if (!named[i].name)
			continue;
		names->with_module_statics = resolver->records[i].seeks_module_statics;
		record_problem(&resolver->records[i],
		               evaluate_spec(names, specs->items[i], &named[i]),
		               names->context.function);
		take_field_room(&expansion.room, &named[i]);
	}
	if (!expands) {
		*arguments = (argument_vec){ named, specs->count, specs->count };
		return;
	}

	*arguments = (argument_vec){ 0 };
	for (size_t i = 0; i < specs->count; i++)
		if (named[i].name)
			reserve_field(&expansion, specs->items[i], named[i].name);
	for (size_t i = 0; i < specs->count; i++) {
		if (named[i].name)
			vec_push_in(resolver->arena, arguments, named[i]);
		else
			expand(&expansion, specs->items[i]);
	}
	string_map_free(&expansion.taken);
	string_map_free(&expansion.variables);
}

/*
 * A name that no site has may mean a static elsewhere in the module. It is sought only then, so
 * that it never stands in for a local that some sites lack.
 */
static bool widen_search(const struct resolver *resolver)
{
	bool is_wider = false;

	for (size_t i = 0; i < resolver->specs->count; i++) {
		struct record *record = &resolver->records[i];

		if (!record->exists && record->mistake.lacks_variable &&
		    !record->seeks_module_statics)
			is_wider = record->seeks_module_statics = true;
	}
	return is_wider;
}

static struct error *hint_at_names(struct error *error, const char *what, const string_vec *names)
{
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	CLEANUP(buffer_free) struct buffer list = { 0 };

	vec_for_each(name, names)
		if (!string_map_slot(&seen, *name)->number++)
			buffer_printf(&list, "%s%s", list.size ? ", " : "", *name);
	return error_hint(error, "%s: %s", what, list.size ? buffer_string(&list) : "none");
}

static struct error *hint_at_members(struct error *error, struct c_type parent, struct arena *arena)
{
	c_member_vec members = c_type_members(parent, arena);
	string_vec names = { 0 };

	vec_for_each(member, &members)
		vec_push_in(arena, &names, member->name);
	return hint_at_names(error, "its members", &names);
}

static struct error *hint_at_variables(struct error *error, struct kernel *kernel,
                                       const struct argument_site *sites, size_t count,
                                       struct arena *arena)
{
	string_vec names = { 0 };

	for (size_t i = 0; i < MIN(count, MAX_LISTED_SITES); i++) {
		struct names here = names_at(kernel, sites[i].site, sites[i].place, false, arena);
		named_value_vec locals = names_locals(&here, false);

		vec_for_each(local, &locals)
			vec_push_in(arena, &names, local->name);
	}
	return hint_at_names(error, "variables in scope", &names);
}

struct error *arguments_resolve(struct kernel *kernel, const argument_spec_vec *specs,
                                bool is_return, struct argument_site *sites, size_t count,
                                struct arena *arena)
{
	if (!specs->count) {
		for (size_t i = 0; i < count; i++)
			sites[i].arguments = (argument_vec){ 0 };
		return NULL;
	}

	struct resolver resolver = { .specs = specs,
		                     .records = arena_array(arena, struct record, specs->count),
		                     .arena = arena };
	TRY(field_names(specs, arena, &resolver.field_names));
	do {
		for (size_t i = 0; i < count; i++) {
			struct names names =
				names_at(kernel, sites[i].site, sites[i].place, is_return, arena);

			resolve_site(&resolver, &names, &sites[i].arguments);
		}
	} while (widen_search(&resolver));

	for (size_t i = 0; i < specs->count; i++) {
		const struct problem *problem = &resolver.records[i].mistake;

		if (resolver.records[i].exists || !problem->reason)
			continue;

		struct error *error =
			error_new("argument '%s': %s", specs->items[i]->text, problem->reason);
		if (problem->lacks_member)
			return hint_at_members(error, problem->parent, arena);
		return problem->lacks_variable
		               ? hint_at_variables(error, kernel, sites, count, arena)
		               : error;
	}
	return NULL;
}
