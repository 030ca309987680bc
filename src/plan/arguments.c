#include "plan/arguments.h"

#include "base/str.h"
#include "plan/field_names.h"
#include "plan/latency.h"
#include "plan/name_hints.h"
#include "values/read_value.h"

enum {
	MAX_EXPANDED_MEMBERS = 8, /* of a struct in $params or $vars */
};

void argument_pool_free(struct argument_pool *pool)
{
	string_map_free(&pool->strings);
	map_free(&pool->c_types);
}

static const char *intern(struct argument_pool *pool, const char *string)
{
	return string_map_intern(&pool->strings, string, pool->string_arena);
}

static const char *declaration_of(struct argument_pool *pool, struct c_type type)
{
	if (!type.image)
		return NULL;

	union map_value *slot = map_slot(&pool->c_types, type.id);
	if (!slot->pointer)
		slot->pointer = (void *)c_type_declaration(type, "", pool->string_arena);
	return slot->pointer;
}

static void choose_display(struct argument *argument, const struct evaluation *evaluation,
                           struct arena *arena)
{
	struct cast cast = argument->spec->expression.cast;
	const struct read *read = &evaluation->read;
	struct c_type enum_type;

	argument->display = cast.display;
	argument->display_size = read->bit_size ? (read->bit_size + 7) / 8 : read->size;
	if (argument->spec->kind == ARGUMENT_RAW)
		argument->display_size = cast.size ?: UNTYPED_ERRNO_SIZE;
	if (!cast.text && evaluation->type.image)
		argument->display =
			display_of_type(evaluation->type, read, evaluation->is_result, &enum_type);
	if (argument->display == DISPLAY_ENUM)
		argument->enum_type = arena_copy(arena, &enum_type, sizeof(enum_type));
}

struct argument argument_keep(struct argument_pool *pool, const struct argument_spec *spec,
                              const char *name, const struct evaluation *evaluation)
{
	struct argument argument = { .spec = spec,
		                     .name = intern(pool, name),
		                     .c_type = declaration_of(pool, evaluation->type),
		                     .unavailable = intern(pool, evaluation->problem.reason) };

	if (argument.unavailable)
		return argument;
	argument.read = evaluation->read;
	choose_display(&argument, evaluation, pool->arena);
	if (evaluation->pointee.image)
		argument.pointee =
			arena_copy(pool->arena, &evaluation->pointee, sizeof(struct c_type));
	read_keep(&argument.read, pool->arena);
	return argument;
}

/* How one argument of the spec has fared at the sites so far. */
struct outcome {
	bool exists;
	struct problem user_error;
	bool seeks_module_statics;
};

struct resolver {
	const struct plan *plan;
	const argument_spec_vec *specs;
	const char **field_names;
	struct outcome *outcomes;
	struct argument_pool *pool;
};

/* One site's arguments while they are collected. */
struct collector {
	const struct resolver *resolver;
	const struct planned_site *site;
	struct arena scratch;
	struct names names;
	struct string_map taken;     /* field names */
	struct string_map variables; /* that have a field already */
	argument_vec arguments;      /* in `scratch` */
};

static void add_argument(struct collector *collector, const struct argument_spec *spec,
                         const char *name, struct evaluation evaluation)
{
	vec_push_in(&collector->scratch, &collector->arguments,
	            argument_keep(collector->resolver->pool, spec, name, &evaluation));
}

static void add_value(struct collector *collector, const struct argument_spec *spec,
                      const char *name, struct value value)
{
	add_argument(collector, spec, take_field_name(&collector->taken, name, &collector->scratch),
	             evaluate_value(&collector->names.context, value, spec->expression.cast));
}

/* A struct of a few members, which one field cannot hold, gets a field for each. */
static void add_variable(struct collector *collector, const struct argument_spec *spec,
                         const struct named_value *variable)
{
	struct arena *scratch = &collector->scratch;
	c_member_vec members = { 0 };

	if (is_large_aggregate(variable->value.type))
		members = c_type_members(variable->value.type, scratch);
	if (!members.count || members.count > MAX_EXPANDED_MEMBERS) {
		add_value(collector, spec, variable->name, variable->value);
		return;
	}
	vec_for_each(member, &members) {
		struct value value = variable->value;

		value_take_member(&value, member);
		add_value(collector, spec,
		          arena_printf(scratch, "%s_%s", variable->name, member->name), value);
	}
}

/* $params and $vars. */
static void add_expansion(struct collector *collector, const struct argument_spec *spec)
{
	const struct names *names = &collector->names;

	if (!names->context.function && !names->is_syscall) {
		const char *name = spec->kind == ARGUMENT_PARAMS ? "params" : "vars";

		add_argument(collector, spec,
		             take_field_name(&collector->taken, name, &collector->scratch),
		             (struct evaluation){
				     .problem = unavailable(why_no_variables(&names->context)) });
		return;
	}

	named_value_vec variables = names_locals(names, spec->kind == ARGUMENT_PARAMS);
	vec_for_each(variable, &variables)
		if (!string_map_slot(&collector->variables, variable->name)->number++)
			add_variable(collector, spec, variable);
}

/* `name:string $params` has no second field for `name`. */
static void reserve_field(struct collector *collector, const struct argument_spec *spec,
                          const char *name)
{
	const step_vec *path = spec->expression.paths.items;

	string_map_slot(&collector->taken, name)->number = 1;
	if (spec->kind == ARGUMENT_EXPRESSION && path->count == 1 && streq(path->items->name, name))
		string_map_slot(&collector->variables, name)->number = 1;
}

static void add_named(struct collector *collector, size_t index)
{
	const struct resolver *resolver = collector->resolver;
	const struct argument_spec *spec = resolver->specs->items[index];
	struct outcome *outcome = &resolver->outcomes[index];
	struct evaluation evaluation = { 0 };

	if (spec->kind == ARGUMENT_EXPRESSION) {
		collector->names.with_module_statics = outcome->seeks_module_statics;
		evaluation = evaluate_argument(&collector->names, &spec->expression);
		evaluation.problem.reason = intern(resolver->pool, evaluation.problem.reason);
		if (is_user_error(evaluation.problem))
			outcome->user_error =
				more_telling_error(outcome->user_error, evaluation.problem);
		else
			outcome->exists |=
				collector->names.context.function || !evaluation.problem.reason;
	}
	add_argument(collector, spec, resolver->field_names[index], evaluation);
}

static void collect_arguments(struct collector *collector)
{
	const struct resolver *resolver = collector->resolver;
	const argument_spec_vec *specs = resolver->specs;
	const struct planned_site *site = collector->site;

	for (size_t i = 0; i < specs->count; i++)
		if (!argument_expands(specs->items[i]))
			reserve_field(collector, specs->items[i], resolver->field_names[i]);
	if (site->is_latency)
		string_map_slot(&collector->taken, DURATION_FIELD)->number = 1;
	for (size_t i = 0; i < specs->count; i++) {
		enum probe_kind kind = argument_probe_kind(site, specs->items[i]);

		if (!i || kind != collector->names.context.kind)
			collector->names =
				names_at(&site->site, site->place, kind, &collector->scratch);
		if (argument_expands(specs->items[i]))
			add_expansion(collector, specs->items[i]);
		else
			add_named(collector, i);
	}
}

/* Only the back end can tell whether raw syntax is valid at a site. */
static void record_raw_outcomes(const struct resolver *resolver, const argument_vec *arguments)
{
	size_t index = 0;

	vec_for_each(argument, arguments) {
		if (argument->spec->kind != ARGUMENT_RAW)
			continue;
		while (resolver->specs->items[index] != argument->spec)
			index++;

		struct outcome *outcome = &resolver->outcomes[index];
		if (argument->is_invalid)
			outcome->user_error = more_telling_error(outcome->user_error,
			                                         invalid(argument->unavailable));
		else
			outcome->exists = true;
	}
}

static void resolve_site(const struct resolver *resolver, struct planned_site *site)
{
	struct collector collector = { .resolver = resolver, .site = site };
	struct arena *arena = resolver->pool->arena;

	collect_arguments(&collector);

	size_t count = collector.arguments.count;
	site->arguments = (argument_vec){ arena_copy(arena, collector.arguments.items,
		                                     count * sizeof(struct argument)),
		                          count, count };
	vec_for_each(argument, &site->arguments)
		if (argument->display == DISPLAY_FUNCTION &&
		    resolver->plan->options.names_functions)
			argument->read.format = READ_SYMBOL;
	string_map_free(&collector.taken);
	string_map_free(&collector.variables);
	arena_free(&collector.scratch);

	resolver->plan->options.backend->encode_arguments(resolver->plan, site, arena);
	record_raw_outcomes(resolver, &site->arguments);
}

/*
 * A name that no site has may mean a static elsewhere in the module. It is sought only then, so
 * that it never stands in for a local that some sites lack.
 */
static bool widen_search(const struct resolver *resolver)
{
	bool is_wider = false;

	for (size_t i = 0; i < resolver->specs->count; i++) {
		struct outcome *outcome = &resolver->outcomes[i];

		if (!outcome->exists && outcome->user_error.kind == PROBLEM_NO_VARIABLE &&
		    !outcome->seeks_module_statics)
			is_wider = outcome->seeks_module_statics = true;
	}
	return is_wider;
}

struct error *resolve_arguments(const struct plan *plan, const argument_spec_vec *specs,
                                struct planned_site *sites, size_t count,
                                struct argument_pool *pool)
{
	CLEANUP(arena_free) struct arena scratch = { 0 };
	struct resolver resolver = { .plan = plan, .specs = specs, .pool = pool };

	if (!specs->count)
		return NULL;
	resolver.outcomes = arena_array(&scratch, struct outcome, specs->count);
	TRY(field_names(specs, &scratch, &resolver.field_names));
	do {
		for (size_t i = 0; i < count; i++)
			resolve_site(&resolver, &sites[i]);
	} while (widen_search(&resolver));

	for (size_t i = 0; i < specs->count; i++) {
		const struct problem *problem = &resolver.outcomes[i].user_error;

		if (resolver.outcomes[i].exists || !problem->reason)
			continue;

		struct error *error =
			error_new("argument '%s': %s", specs->items[i]->text, problem->reason);
		if (problem->kind == PROBLEM_NO_MEMBER)
			return hint_at_members(error, specs->items[i], problem);
		return problem->kind == PROBLEM_NO_VARIABLE
		               ? hint_at_variables(error, specs->items[i], sites, count)
		               : error;
	}
	return NULL;
}
