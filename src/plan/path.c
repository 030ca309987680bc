#include "plan/path.h"

#include "base/str.h"
#include "base/string_list.h"
#include "plan/path_filter.h"
#include "plan/placement.h"
#include "query/entries.h"
#include "query/split_functions.h"
#include "query/variables.h"

enum {
	MAX_LISTED_LINES = 6,
	ROLE_COUNT = PATH_RETURN + 1
};

/* The probes of each role are planned as a spec of their own, and then joined. */
struct path_planner {
	const struct plan *plan;
	struct arena *arena;
	struct argument_pool *pool;
	struct spec specs[ROLE_COUNT];
	site_vec sites[ROLE_COUNT];
	struct planned_spec planned[ROLE_COUNT];
	string_vec doubtful_lines;
};

const char *path_event_suffix(const struct path_point *point)
{
	static const char *const suffixes[] = {
		[PATH_ENTRY] = "_entry", [PATH_BLOCK] = "_block", [PATH_RETURN] = ""
	};

	return suffixes[point->role];
}

static bool is_plain_result(const struct argument_spec *spec)
{
	const path_vec *paths = &spec->expression.paths;

	return spec->kind == ARGUMENT_EXPRESSION && paths->count == 1 && paths->items->count == 1 &&
	       streq(paths->items->items->name, RETVAL_NAME);
}

bool is_path_result(const struct argument *argument)
{
	return is_plain_result(argument->spec);
}

static void add_parts(const struct site *entry, struct arena *arena, site_vec *copies)
{
	struct entry_query query = { .name = entry->function,
		                     .image = entry->at.image,
		                     .no_inlines = true,
		                     .with_split_parts = true };
	site_vec found = { 0 };

	find_entries(entry->at.image->target, &query, arena, &found, NULL);
	vec_for_each(copy, &found)
		if (copy->body && is_part_at(copy->at.image, copy->at.place) &&
		    site_function(copy) == site_function(entry))
			vec_push_in(arena, copies, *copy);
}

static bool has_lines(const struct site *entry)
{
	return entry->body && site_function(entry)->file != NO_FILE;
}

static void note_bodies_without_lines(const site_vec *entries, struct arena *arena,
                                      string_vec *notes)
{
	size_t count = 0;

	vec_for_each(entry, entries)
		count += !has_lines(entry);
	if (count)
		vec_push_in(arena, notes,
		            arena_printf(arena, "%zu function%s left out, as no lines are known",
		                         count, plural(count)));
}

/* Groups the entries, with the bodies that they call for the rest of their lines. */
static struct error *functions_with_parts(const site_vec *entries, struct arena *arena,
                                          source_function_vec *functions)
{
	CLEANUP(map_free) struct map by_body = { 0 };
	site_vec copies = { 0 };

	vec_for_each(entry, entries) {
		vec_push_in(arena, &copies, *entry);
		if (!has_lines(entry))
			continue;
		TRY(image_require(entry->at.image, FACT_CALLS));
		map_slot(&by_body, (uintptr_t)entry->body)->pointer = entry;
		add_parts(entry, arena, &copies);
	}
	TRY(functions_of_entries(&copies, arena, functions));
	vec_for_each(function, functions) {
		vec_for_each(copy, &function->copies) {
			const struct site *entry = map_get(&by_body, (uintptr_t)copy->body).pointer;

			if (entry)
				*copy = *entry;
			else
				copy->is_entry = false;
		}
	}
	return NULL;
}

static void add_site(struct path_planner *planner, struct site site, struct path_point point)
{
	site.path = arena_copy(planner->arena, &point, sizeof(point));
	vec_push_in(planner->arena, &planner->sites[point.role], site);
}

static void add_block(struct path_planner *planner, const struct path_graph *graph, uint32_t index)
{
	const struct basic_block *block = &graph->blocks.items[index];
	const struct site *entry = graph->function.copies.items;

	while (!entry->is_entry)
		entry++;
	add_site(planner,
	         (struct site){ .at = { block->copy->at.image,
	                                graph->places[index] ?: block->range.start },
	                        .body = block->copy->body,
	                        .function = entry->function,
	                        .found_as = entry->found_as,
	                        .file = graph->function.file->path,
	                        .line = block->lines.count ? block->lines.items->line
	                                                   : graph->function.line },
	         (struct path_point){ PATH_BLOCK, graph, .block = index });
	if (graph->probes[index] == BLOCK_REFUSED)
		vec_for_each(line, &block->lines)
			vec_push_in(planner->arena, &planner->doubtful_lines,
			            arena_printf(planner->arena, "%u", line->line));
}

static enum refusal return_refusal(const struct plan *plan, const struct site *entry)
{
	return kernel_verdict(plan->kernel, (struct probe_point){ entry->at, PROBE_KRETPROBE,
	                                                          plan->options.time })
	        .refusal;
}

/* Where the return is refused, that one site tells so, and the body gets no other. */
static void add_function(struct path_planner *planner, const struct source_function *function)
{
	struct source_function accepted = *function;
	bool has_entry = false;

	accepted.copies = (site_vec){ 0 };
	vec_for_each(copy, &function->copies) {
		if (copy->is_entry && return_refusal(planner->plan, copy)) {
			add_site(planner, *copy, (struct path_point){ .role = PATH_RETURN });
			continue;
		}
		has_entry |= copy->is_entry;
		vec_push_in(planner->arena, &accepted.copies, *copy);
	}
	if (!has_entry)
		return;

	const struct path_graph *graph =
		path_graph_of(planner->plan->kernel, planner->plan->options.time, &accepted);
	for (uint32_t i = 0; i < graph->blocks.count; i++) {
		const struct basic_block *block = &graph->blocks.items[i];

		if (block->starts_body && !block->is_in_part) {
			add_site(planner, *block->copy,
			         (struct path_point){ PATH_ENTRY, graph, .block = i });
			add_site(planner, *block->copy,
			         (struct path_point){ PATH_RETURN, graph,
			                              .block = FUNCTION_RETURN });
		} else if (graph->probes[i] == BLOCK_PROBED || graph->probes[i] == BLOCK_REFUSED) {
			add_block(planner, graph, i);
		}
	}
}

/* What names $retval is read at the return, and all else at the entry. */
static void divide_spec(struct path_planner *planner, const struct spec *spec)
{
	static const enum spec_point points[] = { [PATH_ENTRY] = POINT_ENTRY,
		                                  [PATH_BLOCK] = POINT_OFFSET,
		                                  [PATH_RETURN] = POINT_RETURN };

	for (enum path_role role = PATH_ENTRY; role <= PATH_RETURN; role++) {
		planner->specs[role] = *spec;
		planner->specs[role].point = points[role];
		planner->specs[role].arguments = (argument_spec_vec){ 0 };
		planner->planned[role].spec = &planner->specs[role];
	}
	vec_for_each(argument, &spec->arguments) {
		enum path_role role = argument_needs_return(*argument) ? PATH_RETURN : PATH_ENTRY;

		vec_push_in(planner->arena, &planner->specs[role].arguments, *argument);
	}
}

static bool returns_value(const struct planned_site *site)
{
	const struct scope *scope = instance_scope(site->site.at.image, site->site.body, 0);

	return scope && c_type_bare((struct c_type){ site->site.at.image, site->site.body->unit,
	                                             scope->result })
	                                ->kind != TYPE_VOID;
}

/* A function that has a result gets $retval, unless the spec has it already. */
static struct error *resolve_returns(struct path_planner *planner)
{
	argument_spec_vec given = planner->specs[PATH_RETURN].arguments, with_result = { 0 };
	const struct argument_spec *result = NULL;

	vec_for_each(argument, &given) {
		vec_push_in(planner->arena, &with_result, *argument);
		result = is_plain_result(*argument) ? *argument : result;
	}
	if (!result) {
		TRY(argument_parse(RETVAL_NAME, planner->arena, &result));
		vec_push_in(planner->arena, &with_result, result);
	}
	vec_for_each(site, &planner->planned[PATH_RETURN].sites)
		TRY(resolve_arguments(planner->plan, returns_value(site) ? &with_result : &given,
		                      site, 1, planner->pool));
	return NULL;
}

/* clang's CFI is right only at calls, unless the kernel asks it for more. */
static struct frame_rule find_frame(const struct planned_site *site, struct path_point *point)
{
	struct image *image = site->site.at.image;
	const struct calling_convention *convention = image->arch->convention;
	struct frame_rule rule = { convention->stack_pointer, 0 };

	point->has_frame = true;
	if (point->role == PATH_RETURN)
		return (struct frame_rule){ rule.reg, (int32_t)(convention->entry_cfa_offset -
			                                        convention->return_address_size) };
	if (point->role == PATH_ENTRY)
		return (struct frame_rule){ rule.reg, (int32_t)convention->entry_cfa_offset };
	point->has_frame =
		starts_with(image_unit(image, site->site.body->unit)->producer, "GNU C") &&
		image_frame_at(image, site->place, &rule);
	return point->has_frame ? rule : (struct frame_rule){ convention->stack_pointer, 0 };
}

static void add_frame_field(struct path_planner *planner, struct planned_site *site)
{
	static const struct argument_spec spec = { .text = FRAME_FIELD,
		                                   .kind = ARGUMENT_EXPRESSION };
	struct path_point *point = arena_copy(planner->arena, site->site.path, sizeof(*point));
	struct frame_rule rule = find_frame(site, point);
	uint8_t size = site->site.at.image->arch->pointer_size;
	argument_vec arguments = { 0 };

	point->frame_offset = rule.offset;
	site->site.path = point;
	vec_push_in(planner->arena, &arguments,
	            { .spec = &spec,
	              .name = FRAME_FIELD,
	              .read = { .chain = { .base = CHAIN_REGISTER, .reg = rule.reg },
	                        .format = READ_HEX,
	                        .size = size },
	              .display_size = size });
	vec_for_each(argument, &site->arguments)
		vec_push_in(planner->arena, &arguments, *argument);
	site->arguments = arguments;
	planner->plan->options.backend->encode_arguments(planner->plan, site, planner->arena);
}

static struct error *check_fields(const struct planned_spec *planned)
{
	vec_for_each(site, &planned->sites)
		vec_for_each(argument, &site->arguments)
			if (streq(argument->name, FRAME_FIELD))
				return error_new("%%path has a field %s of its own", FRAME_FIELD);
	return NULL;
}

static void note_doubtful_lines(struct path_planner *planner, struct planned_spec *planned)
{
	CLEANUP(buffer_free) struct buffer list = { 0 };

	if (!planner->doubtful_lines.count)
		return;
	sort_unique_strings(&planner->doubtful_lines);
	append_string_list(&list, &planner->doubtful_lines, MAX_LISTED_LINES);
	vec_push_in(
		planner->arena, &planned->notes,
		arena_printf(planner->arena,
	                     "a block cannot be probed, so a path has '?' after line%s %s where "
	                     "that may have run",
	                     plural(planner->doubtful_lines.count), buffer_string(&list)));
}

static struct error *plan_roles(struct path_planner *planner, const struct spec *spec)
{
	struct planned_spec *entry = &planner->planned[PATH_ENTRY];

	divide_spec(planner, spec);
	for (enum path_role role = PATH_ENTRY; role <= PATH_RETURN; role++)
		place_sites(planner->plan, &planner->sites[role], &planner->planned[role]);
	if (!entry->sites.count)
		return NULL;
	TRY(resolve_arguments(planner->plan, &entry->spec->arguments, entry->sites.items,
	                      entry->sites.count, planner->pool));
	TRY(resolve_returns(planner));
	for (enum path_role role = PATH_ENTRY; role <= PATH_RETURN; role++) {
		TRY(check_fields(&planner->planned[role]));
		vec_for_each(site, &planner->planned[role].sites)
			add_frame_field(planner, site);
	}
	TRY(check_path_filter(spec->filter, planner->planned));
	for (enum path_role role = PATH_ENTRY; role <= PATH_RETURN; role++) {
		planner->specs[role].filter =
			path_filter(spec->filter, role, planner->planned, planner->arena);
		TRY(resolve_filters(planner->plan, &planner->planned[role]));
	}
	return NULL;
}

struct error *plan_paths(const struct plan *plan, const site_vec *entries,
                         struct planned_spec *planned, struct argument_pool *pool)
{
	struct arena *arena = target_arena(plan->kernel->target);
	struct path_planner planner = { .plan = plan, .arena = arena, .pool = pool };
	source_function_vec functions;

	if (planned->spec->actions.count)
		return error_hint(
			error_new("%%path takes no 'do'"),
			"give it to another spec, on the function's entry or its %%return");
	TRY(functions_with_parts(entries, arena, &functions));
	vec_for_each(function, &functions)
		add_function(&planner, function);
	TRY(plan_roles(&planner, planned->spec));
	for (enum path_role role = PATH_ENTRY; role <= PATH_RETURN; role++)
		vec_for_each(site, &planner.planned[role].sites)
			vec_push_in(arena, &planned->sites, *site);
	choose_printed_sites(plan, planned);
	note_bodies_without_lines(entries, arena, &planned->notes);
	note_doubtful_lines(&planner, planned);
	return NULL;
}
