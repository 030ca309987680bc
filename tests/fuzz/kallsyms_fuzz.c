/* The search for kallsyms in a kernel's read-only data. What it accepts must be a sorted table. */
#include "boot/kallsyms.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct kallsyms_table table;
	bool big_endian = size % 2;
	struct error *error =
		kallsyms_decode((struct bytes){ data, size }, big_endian, &arena, &table);

	if (error) {
		error_free(error);
		return 0;
	}
	kallsyms_rebase(&table, (uint64_t)1 << 40);
	for (size_t i = 0; i < table.entries.count; i++) {
		const struct kallsyms_entry *entry = &table.entries.items[i];

		if (!entry->name[0] || !entry->type || (i && entry->address < entry[-1].address))
			abort();
	}
	return 0;
}
