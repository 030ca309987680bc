#include "index/dwarf/globals.h"

#include "facts/scope_pack.h"

enum {
	VARIABLES_PER_CHUNK = 256 /* a query for one global unpacks them all */
};

struct joiner {
	struct scope_packer packer;
	struct arena arena;
	struct string_map names;
	size_t variable_count;
};

static scope_vec unpack_unit(struct joiner *joiner, const struct unit_facts *unit)
{
	struct bytes plain;

	if (!unit->globals.size || !decompress_bytes(&joiner->packer.writer->compressor,
	                                             &joiner->arena, unit->globals, &plain))
		return (scope_vec){ 0 };

	const struct scope_page *page = chunk_unpack(CHUNK_GLOBALS, 0, plain, &joiner->arena);
	return page ? page->bodies.items[0] : (scope_vec){ 0 };
}

static void add_unit(struct joiner *joiner, const struct unit_facts *unit)
{
	scope_vec scopes = unpack_unit(joiner, unit);

	vec_for_each(scope, &scopes) {
		joiner->variable_count += scope->variables.count;
		/* The packer knows a repeated declaration by the address of its name. */
		vec_for_each(variable, &scope->variables) {
			union map_value *name = string_map_slot(&joiner->names, variable->name);

			name->pointer = name->pointer ?: (void *)variable->name;
			variable->name = name->pointer;
		}
	}
	scope_packer_add(&joiner->packer, &scopes);
}

void join_globals(const struct unit_facts *units, size_t unit_count, struct chunk_writer *writer,
                  chunk_vec *chunks)
{
	for (size_t next = 0, first; next < unit_count;) {
		struct joiner joiner = { .packer.writer = writer };

		for (first = next;
		     next < unit_count && joiner.variable_count < VARIABLES_PER_CHUNK;)
			add_unit(&joiner, &units[next++]);
		vec_push(chunks, scope_packer_finish(&joiner.packer, CHUNK_GLOBALS, first));
		scope_packer_free(&joiner.packer);
		string_map_free(&joiner.names);
		arena_free(&joiner.arena);
	}
}
