/* Reads the top level of one compilation unit: its tags, globals and functions. */
#include <dwarf.h>

#include "facts/table_pack.h"
#include "index/dwarf/unit_filter.h"
#include "index/dwarf/worker.h"

/* dwz and other languages nest a few levels of imports and namespaces. */
#define MAX_TOP_LEVELS 64

struct top_level {
	struct worker *worker;
	u64_vec variables;
	u64_vec named_types; /* to be read once all tags are known */
	struct codeless_functions codeless;
	struct map imported;
	unsigned depth;
};

static void scan(struct top_level *top, struct die *parent);

static void scan_import(struct top_level *top, const struct die *die)
{
	die_ref ref = die_reference(die, AT_IMPORT);
	struct die partial;

	if (ref && map_add(&top->imported, ref) && die_at(die->unit, ref, &partial) &&
	    die_tag(&partial) == DW_TAG_partial_unit)
		scan(top, &partial);
}

static void scan(struct top_level *top, struct die *parent)
{
	struct worker *worker = top->worker;
	struct die child;

	if (top->depth == MAX_TOP_LEVELS) {
		dwarf_fail(&worker->dwarf, "imports nest deeper than " STRINGIFY(MAX_TOP_LEVELS));
		return;
	}
	top->depth++;
	die_for_each_child(&child, parent) {
		switch (die_tag(&child)) {
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
			type_reader_add_tag(&worker->types, &child);
			break;
		case DW_TAG_enumeration_type:
		case DW_TAG_typedef:
			if (die_tag(&child) == DW_TAG_typedef || !die_has(&child, AT_NAME))
				vec_push(&top->named_types, die_ref_of(&child));
			else
				type_reader_add_tag(&worker->types, &child);
			break;
		case DW_TAG_subprogram:
			if (die_has(&child, AT_LOW_PC) || die_has(&child, AT_RANGES))
				vec_push(&worker->functions, die_ref_of(&child));
			else if (!die_has(&child, AT_DECLARATION) && !child.unit->is_rust)
				vec_push(die_has(&child, AT_INLINE) ? &top->codeless.inlined
				                                    : &top->codeless.folded,
				         die_ref_of(&child));
			break;
		case DW_TAG_variable:
			vec_push(&top->variables, die_ref_of(&child));
			break;
		case DW_TAG_imported_unit:
			scan_import(top, &child);
			break;
		case DW_TAG_namespace:
			scan(top, &child);
			break;
		default:
			break;
		}
	}
	top->depth--;
}

/* A definition replaces the declaration of the same name. */
static void add_global(struct worker *worker, struct map *numbers, variable_vec *globals,
                       struct variable variable)
{
	union map_value *number = map_slot(numbers, hash_string(variable.name));

	variable.line = 0;
	if (!number->number || !globals->items) {
		vec_push_in(&worker->scratch, globals, variable);
		number->number = globals->count;
	} else if (globals->items[number->number - 1].is_declaration) {
		globals->items[number->number - 1] = variable;
	} else if (!variable.is_declaration) {
		/* Statics of several sources, which link-time optimization has joined. */
		vec_push_in(&worker->scratch, globals, variable);
	}
}

/*
 * A Rust static has no C name, unless it is #[no_mangle]. Its own unit can still use its last name,
 * if no other static there has that.
 */
static void name_rust_static(struct worker *worker, const struct map *name_counts,
                             const struct die *die, struct variable *variable)
{
	if (!die_has(die, AT_LINKAGE_NAME))
		return;
	variable->is_external = false;
	if (map_get(name_counts, hash_string(variable->name)).number > 1)
		variable->name = rust_path_of(&worker->types.paths, die);
}

static void read_variables(const struct top_level *top, variable_vec *globals)
{
	struct worker *worker = top->worker;
	CLEANUP(map_free) struct map numbers = { 0 };
	CLEANUP(map_free) struct map name_counts = { 0 };
	struct found_variable found;
	struct die die;

	vec_for_each(ref, &top->variables)
		if (worker->unit->is_rust && die_at(worker->unit, *ref, &die) &&
		    worker_read_variable(worker, &die, &found))
			map_slot(&name_counts, hash_string(found.variable.name))->number++;
	vec_for_each(ref, &top->variables) {
		if (!die_at(worker->unit, *ref, &die) ||
		    !worker_read_variable(worker, &die, &found))
			continue;
		if (worker->unit->is_rust && die_has(&die, AT_NAME))
			name_rust_static(worker, &name_counts, &die, &found.variable);
		add_global(worker, &numbers, globals, found.variable);
	}
}

static void read_globals(const struct top_level *top, uint32_t unit_id)
{
	struct worker *worker = top->worker;
	AUTO_VEC scope_vec scopes = { 0 };
	struct unit_facts *facts = worker->facts;
	struct scope scope = { .parent = NO_PARENT };

	read_variables(top, &scope.variables);
	vec_push(&scopes, scope);
	worker_read_prototypes(worker, &top->codeless, unit_id, &scopes);
	if (!scope.variables.count && scopes.count == 1)
		return;
	vec_for_each(variable, &scope.variables)
		if (variable->is_external)
			vec_push_in(&worker->results, &facts->externals,
			            { hash_string(variable->name), global_name_key(variable->name),
			              variable->location_count != 0 });
	scope_packer_add(&worker->packer, &scopes);
	facts->globals = scope_packer_finish(&worker->packer, CHUNK_SCOPES, 0).packed;
}

static void read_contents(struct worker *worker, struct die *root, uint32_t unit_id)
{
	struct unit_facts *facts = worker->facts;
	struct top_level top = { .worker = worker };
	const u64_vec *definitions = &worker->types.definitions;
	struct die die;

	type_reader_start_unit(&worker->types, worker->unit);
	worker->functions.count = 0;
	scan(&top, root);
	vec_for_each(ref, &top.named_types)
		if (die_at(worker->unit, *ref, &die))
			type_reader_add_names(&worker->types, &die);
	read_globals(&top, unit_id);
	vec_free(&top.named_types);
	vec_free(&top.codeless.folded);
	vec_free(&top.codeless.inlined);
	vec_free(&top.variables);
	map_free(&top.imported);

	/* Reading one can add the functions nested in it. */
	for (size_t i = 0; i < worker->functions.count && !worker->dwarf.problem; i++)
		if (die_at(worker->unit, worker->functions.items[i], &die))
			worker_read_body(worker, &die);
	worker_flush_scopes(worker);
	worker_read_lines(worker, unit_id);
	worker_find_duplicated_entries(worker);

	type_reader_end_unit(&worker->types);
	facts->definitions.count = definitions->count;
	facts->definitions.items = arena_copy(&worker->results, definitions->items,
	                                      definitions->count * sizeof(type_id));
}

static void read_root(struct worker *worker, struct die *root, uint32_t unit_id)
{
	struct unit_facts *facts = worker->facts;

	facts->split_file = die_string(root, AT_DWO_NAME);
	/* A partial unit is read as part of each unit that imports it. */
	if (facts->split_file || die_tag(root) != DW_TAG_compile_unit)
		return;
	if (worker->only_functions.count && !unit_may_have_functions(root, worker->only_functions))
		return;
	facts->unit.path = source_path(&worker->results, die_string(root, AT_COMP_DIR) ?: "", "",
	                               die_string(root, AT_NAME) ?: "");
	facts->unit.producer = die_string(root, AT_PRODUCER) ?: "";
	read_contents(worker, root, unit_id);
}

void worker_read_unit(struct worker *worker, size_t index, struct unit_facts *facts)
{
	struct die root;

	facts->unit = (struct unit){ .path = "", .producer = "" };
	worker->facts = facts;
	worker->unit = dwarf_start_unit(&worker->dwarf, index);
	if (worker->unit && die_at(worker->unit, worker->unit->root, &root))
		read_root(worker, &root, (uint32_t)index);
	facts->problem = worker->dwarf.problem;

	map_clear(&worker->file_numbers);
	map_clear(&worker->files_by_hash);
	map_clear(&worker->origins);
	map_clear(&worker->declarations);
	arena_free(&worker->scratch);
}

void worker_free(struct worker *worker)
{
	dwarf_free(&worker->dwarf);
	type_reader_free(&worker->types);
	chunk_writer_free(&worker->writer);
	scope_packer_free(&worker->packer);
	map_free(&worker->file_numbers);
	map_free(&worker->files_by_hash);
	map_free(&worker->origins);
	map_free(&worker->declarations);
	vec_free(&worker->functions);
	vec_free(&worker->statements);
	vec_free(&worker->instances);
	vec_free(&worker->scopes);
	vec_free(&worker->ranges);
	vec_free(&worker->locations);
	vec_free(&worker->rows);
}
