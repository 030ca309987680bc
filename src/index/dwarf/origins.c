/* Finds the abstract origin of a copy of a function. Each origin is read once per unit. */
#include <dwarf.h>

#include "base/hash.h"
#include "index/dwarf/worker.h"

/* Takes from a DIE the attributes that the earlier DIEs in the chain lack. */
static void inherit(struct worker *worker, const struct die *die, struct function *function,
                    struct origin *origin)
{
	if (!function->name) {
		function->name = rust_path_of(&worker->types.paths, die);
		origin->is_rust = die->unit->is_rust;
	}
	if (function->file == NO_FILE && die_has(die, AT_DECL_FILE))
		function->file = worker_file(worker, die->unit, die_number(die, AT_DECL_FILE));
	if (!function->line)
		function->line = (uint32_t)die_number(die, AT_DECL_LINE);
	if (!origin->column)
		origin->column = (uint32_t)die_number(die, AT_DECL_COLUMN);
	if (origin->scope.result == VOID_TYPE)
		origin->scope.result = type_of(&worker->types, die);
	if (die_number(die, AT_CALLING_CONVENTION) > DW_CC_normal)
		origin->scope.has_own_convention = true;
}

static uint32_t add_function(struct worker *worker, struct function function,
                             const struct origin *origin)
{
	struct unit_facts *facts = worker->facts;
	uint64_t file_hash = function.file == NO_FILE ? 0 : facts->files.items[function.file].hash;

	function.name = function.name ?: "";

	size_t length = strlen(function.name);
	dwarf_spend(&worker->dwarf, length / 8);

	/* Each instantiation of a generic Rust function is a function, though they share a name. */
	uint64_t hash = hash_bytes(function.name, length, file_hash + function.line);
	if (origin->is_rust)
		function.name = rust_function_name(function.name, &worker->results);
	vec_push_in(
		&worker->results, &facts->functions,
		{ function, hash, source_position(function.file, function.line, origin->column) });
	return (uint32_t)facts->functions.count - 1;
}

static struct origin *read_origin(struct worker *worker, const struct die *first)
{
	struct origin *origin = arena_new(&worker->scratch, struct origin);
	struct function function = { .file = NO_FILE };
	struct die die = *first;

	origin->scope.parent = NO_PARENT;
	for (unsigned links = 0; links < MAX_LINKS; links++) {
		die_ref next = die_origin(&die);

		inherit(worker, &die, &function, origin);
		if (!next || !die_at(die.unit, next, &die))
			break;
	}
	origin->function = add_function(worker, function, origin);
	return origin;
}

static void read_declarations(struct worker *worker, struct origin *origin, struct die *abstract)
{
	struct die child;

	/* Parameters come first, even where clang lists a static before them. */
	die_for_each_child(&child, abstract) {
		if (die_tag(&child) == DW_TAG_formal_parameter)
			worker_declare(worker, origin, &child);
		else if (die_tag(&child) == DW_TAG_unspecified_parameters)
			origin->scope.is_variadic = true;
		else
			type_reader_add_names(&worker->types, &child);
	}
	die_for_each_child(&child, abstract)
		if (die_tag(&child) == DW_TAG_variable)
			worker_declare(worker, origin, &child);
		else if (die_tag(&child) == DW_TAG_lexical_block &&
		         strstr(worker->facts->unit.producer, "clang"))
			worker_declare_block(worker, origin, &child, 0);
}

const struct origin *worker_origin(struct worker *worker, struct die *die)
{
	die_ref first = die_reference(die, AT_ABSTRACT_ORIGIN), ref = first;
	struct die abstract = *die;

	/* A function that is never inlined or cloned declares its own variables. */
	if (!first)
		return read_origin(worker, die);

	struct origin *origin = map_get(&worker->origins, first).pointer;
	for (unsigned links = 0; !origin; links++) {
		if (!die_at(abstract.unit, ref, &abstract))
			return NULL;

		die_ref next = die_reference(&abstract, AT_ABSTRACT_ORIGIN);
		if (next && links < MAX_LINKS) {
			ref = next;
			origin = map_get(&worker->origins, ref).pointer;
		} else {
			origin = read_origin(worker, &abstract);
			read_declarations(worker, origin, &abstract);
			map_slot(&worker->origins, ref)->pointer = origin;
		}
	}
	if (ref != first)
		map_slot(&worker->origins, first)->pointer = origin;
	return origin;
}
