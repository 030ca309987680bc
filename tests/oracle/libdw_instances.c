/*
 * Prints every function and inline instance of a linked file as libdw reads it, a row each:
 *
 *	NAME  CALLER  ENTRY  CALL-FILE  CALL-LINE  START-END,...  WORKING-FOLDER
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

struct unit {
	Dwarf_Files *files;
	const char *folder;
};

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

/* Gives its name; NULL if it has no code. */
static const char *print_instance(const struct unit *unit, Dwarf_Die *die, const char *caller)
{
	Dwarf_Addr entry, base, start, end;
	const char *name = dwarf_diename(die);
	const char *file = NULL;

	if (dwarf_entrypc(die, &entry) != 0 && dwarf_ranges(die, 0, &base, &entry, &end) <= 0)
		return NULL;
	if (dwarf_hasattr(die, DW_AT_call_file))
		file = dwarf_filesrc(unit->files, number_of(die, DW_AT_call_file), NULL, NULL);
	printf("%s\t%s\t%" PRIx64 "\t%s\t%" PRIu64 "\t", name ?: "", caller, entry, file ?: "",
	       number_of(die, DW_AT_call_line));
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		printf("%" PRIx64 "-%" PRIx64 ",", start, end);
	printf("\t%s\n", unit->folder ?: "");
	return name ?: "";
}

static void walk(const struct unit *unit, Dwarf_Die *parent, const char *caller)
{
	Dwarf_Die die;

	for (int done = dwarf_child(parent, &die); !done; done = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram) {
			const char *name = print_instance(unit, &die, "");

			if (name)
				walk(unit, &die, name);
		} else if (tag == DW_TAG_inlined_subroutine) {
			walk(unit, &die, print_instance(unit, &die, caller) ?: caller);
		} else if (tag == DW_TAG_lexical_block) {
			walk(unit, &die, caller);
		}
	}
}

int main(int argc, char **argv)
{
	Dwarf *dwarf = argc == 2 ? dwarf_begin(open(argv[1], O_RDONLY), DWARF_C_READ) : NULL;
	Dwarf_Attribute attribute;
	Dwarf_Die die;

	if (!dwarf) {
		fprintf(stderr, "libdw_instances FILE: %s\n", dwarf_errmsg(-1));
		return 1;
	}
	for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;) {
		struct unit unit = { .folder = dwarf_formstring(
					     dwarf_attr(&die, DW_AT_comp_dir, &attribute)) };

		dwarf_getsrcfiles(&die, &unit.files, NULL);
		walk(&unit, &die, "");
	}
	return dwarf_end(dwarf);
}
