/* Reads a function's labels. */
#include "index/dwarf/worker.h"

void worker_read_label(struct worker *worker, const struct die *die, uint32_t instance)
{
	struct label label = { .body = (uint32_t)worker->facts->bodies.count,
		               .instance = instance };
	struct die declaration = *die;

	for (unsigned links = 0; links < MAX_LINKS && !die_has(&declaration, AT_NAME); links++) {
		die_ref origin = die_reference(&declaration, AT_ABSTRACT_ORIGIN);

		if (!origin || !die_at(declaration.unit, origin, &declaration))
			return;
	}
	label.name = die_string(&declaration, AT_NAME);
	label.line = (uint32_t)die_number(&declaration, AT_DECL_LINE);
	if (die_has(die, AT_LOW_PC))
		label.place = place_of_address(&worker->code, die_address(die, AT_LOW_PC));
	if (label.name && dwarf_spend(&worker->dwarf, strlen(label.name) / 8))
		vec_push_in(&worker->results, &worker->facts->labels, label);
}
