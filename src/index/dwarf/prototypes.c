/* Reads the prototypes of functions that gcc merged into identical ones (-fipa-icf). */
#include <dwarf.h>

#include "base/hash.h"
#include "base/str.h"
#include "facts/table_pack.h"
#include "index/dwarf/worker.h"

static struct scope read_prototype(struct worker *worker, struct die *die, size_t index)
{
	struct scope scope = { .instance = (uint32_t)index, .parent = NO_PARENT };
	struct found_variable found;
	struct die child;

	die_for_each_child(&child, die) {
		if (die_tag(&child) != DW_TAG_formal_parameter)
			continue;
		if (worker_read_variable(worker, &child, &found))
			vec_push_in(&worker->scratch, &scope.variables, found.variable);
		else
			scope.has_own_convention = true;
	}
	return scope;
}

static void add_prototypes(struct worker *worker, const u64_vec *refs, const char *prefix,
                           uint32_t unit_id, scope_vec *scopes)
{
	struct die die;

	vec_for_each(ref, refs) {
		const char *name =
			die_at(worker->unit, *ref, &die) ? die_string(&die, AT_NAME) : NULL;

		if (!name || !starts_with(name, prefix) ||
		    !dwarf_spend(&worker->dwarf, strlen(name) / 8))
			continue;
		if (scopes->count == UNIT_PROTOTYPE_NAMES)
			vec_push(scopes, { .instance = UNIT_PROTOTYPE_NAMES, .parent = NO_PARENT });
		vec_push_in(&worker->scratch, &scopes->items[UNIT_PROTOTYPE_NAMES].variables,
		            { .name = name, .type = type_of(&worker->types, &die) });
		vec_push(scopes, read_prototype(worker, &die, scopes->count));
		/* Every unit that has the name is listed, so each gets a hash of its own. */
		vec_push_in(&worker->results, &worker->facts->externals,
		            { hash_bytes(name, strlen(name), unit_id + 1), global_name_key(name),
		              true });
	}
}

void worker_read_prototypes(struct worker *worker, const struct codeless_functions *functions,
                            uint32_t unit_id, scope_vec *scopes)
{
	add_prototypes(worker, &functions->folded, "", unit_id, scopes);
	/*
	 * A merged system call wrapper has no inlined copy of __do_sys_NAME to give its parameters.
	 */
	if (functions->folded.count)
		add_prototypes(worker, &functions->inlined, "__do_sys_", unit_id, scopes);
}
