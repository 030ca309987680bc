/*
 * bpftrace cannot read a file before it attaches, so BEGIN finds the build-ids in the kernel's
 * memory. On another build it reads from the wrong places, which cannot hold the right ids either.
 */
#include <inttypes.h>

#include "base/str.h"
#include "base/string_list.h"
#include "output/bpftrace.h"
#include "output/quoting.h"

enum {
	MAX_NOTES_SIZE = 4096,
	MAX_LOADED_MODULES = 512,
	BUILD_ID_OFFSET = 16,     /* in its note, after the header and "GNU" */
	MAX_CHECKED_MODULES = 16, /* more would be too much for the verifier */
};

static struct expr_builder builder_for(const struct bpftrace_program *program)
{
	return (struct expr_builder){ .kernel = program->plan->kernel, .arena = program->arena };
}

/* Whether the image's build-id is at `address`, as far as whole words of four bytes tell. */
static const char *build_id_test(const struct bpftrace_program *program, const struct image *image,
                                 const char *address)
{
	const char *hex = image->identity.build_id, *test = "";

	for (size_t at = 0; strlen(hex + 2 * at) >= 2 * sizeof(uint32_t); at += sizeof(uint32_t)) {
		uint32_t word =
			(uint32_t)strtoul(arena_strndup(program->arena, hex + 2 * at, 8), NULL, 16);

		test = arena_printf(
			program->arena, "%s%s*(uint32 *)(%s + %zu) == 0x%08" PRIx32, test,
			!at      ? ""
			: at % 8 ? " && "
				 : " &&\n\t\t    ",
			address, at, image->arch->big_endian ? word : __builtin_bswap32(word));
	}
	return test;
}

static place_t symbol_place(struct image *image, const char *name)
{
	symbol_hit_vec hits = target_symbols(image->target, image, MATCH_EXACT, name);

	return hits.count == 1 ? hits.items->symbol.place : NOWHERE;
}

/* Empty if they are not known. */
static struct range kernel_notes(struct image *vmlinux)
{
	const section_vec *sections = image_sections(vmlinux);

	for (uint32_t i = 0; i < sections->count; i++)
		if (streq(sections->items[i].name, ".notes"))
			return (struct range){ place_in(i + 1, 0),
				               place_in(i + 1, (uint32_t)sections->items[i].size) };
	return (struct range){ symbol_place(vmlinux, "__start_notes"),
		               symbol_place(vmlinux, "__stop_notes") };
}

/* From the start of the text, which every build has, so that the program compiles on all. */
static const char *kernel_address(const struct bpftrace_program *program, struct image *vmlinux,
                                  place_t place)
{
	struct anchor anchor;

	if (place == NOWHERE ||
	    !kernel_name_from_text(program->plan->kernel, vmlinux, place, &anchor))
		return NULL;
	return arena_printf(program->arena, "kaddr(\"%s\") + 0x%" PRIx64, anchor.symbol,
	                    (uint64_t)anchor.offset);
}

static bool append_kernel_search(struct buffer *out, const struct bpftrace_program *program)
{
	struct image *vmlinux = target_kernel(program->plan->kernel->target);
	struct range notes = vmlinux ? kernel_notes(vmlinux) : (struct range){ 0 };
	const char *start = kernel_address(program, vmlinux, notes.start);

	if (!start || notes.end - notes.start - 1 >= MAX_NOTES_SIZE ||
	    !*build_id_test(program, vmlinux, ""))
		return false;
	buffer_printf(out,
	              "\t// Look for the kernel's build-id in its ELF notes.\n"
	              "\t$i = 0;\n"
	              "\twhile ($i < %" PRIu64 ") {\n"
	              "\t\t$id = %s + (uint64)$i;\n"
	              "\t\tif (%s) {\n"
	              "\t\t\t@builds_found++;\n"
	              "\t\t}\n"
	              "\t\t$i += 4;\n"
	              "\t}\n",
	              notes.end - notes.start, start, build_id_test(program, vmlinux, "$id"));
	return true;
}

/* add_notes_attrs lists a module's notes in section order. -1 if it has no such note. */
static int build_id_note_index(struct image *module)
{
	int index = 0;

	vec_for_each(section, image_sections(module)) {
		if (streq(section->name, ".note.gnu.build-id"))
			return index;
		index += starts_with(section->name, ".note") && section->size;
	}
	return -1;
}

/* Gives false, and appends nothing, if the types or the symbols for it are not cached. */
static bool append_module_test(struct buffer *out, const struct bpftrace_program *program,
                               struct image *module)
{
	struct expr_builder builder = builder_for(program);
	int index = build_id_note_index(module);
	int64_t notes = expr_offsetof(&builder, "module", "notes_attrs") -
	                expr_offsetof(&builder, "module", "list");
	int64_t note = expr_offsetof(&builder, "module_notes_attrs",
	                             arena_printf(program->arena, "attrs[%d].private", index));

	if (builder.unavailable || index < 0 || !*build_id_test(program, module, ""))
		return false;
	buffer_append_string(out, "\t\t// ");
	append_ascii(out, module->identity.name);
	buffer_printf(out,
	              "\n\t\t$id = *(uint64 *)(*(uint64 *)($module + %" PRId64 ") + %" PRId64
	              ") + %d;\n"
	              "\t\tif (%s) {\n"
	              "\t\t\t@builds_found++;\n"
	              "\t\t}\n",
	              notes, note, BUILD_ID_OFFSET, build_id_test(program, module, "$id"));
	return true;
}

/* Gives the number of modules that it looks for, and adds the others to `unchecked`. */
static size_t append_module_search(struct buffer *out, const struct bpftrace_program *program,
                                   string_vec *unchecked)
{
	struct image *vmlinux = target_kernel(program->plan->kernel->target);
	const char *list =
		vmlinux && program->modules.count
			? kernel_address(program, vmlinux, symbol_place(vmlinux, "modules"))
			: NULL;
	CLEANUP(buffer_free) struct buffer tests = { 0 };
	size_t count = 0;

	vec_for_each(module, &program->modules) {
		if (list && count < MAX_CHECKED_MODULES &&
		    append_module_test(&tests, program, *module))
			count++;
		else
			vec_push_in(program->arena, unchecked, (*module)->identity.name);
	}
	if (count)
		buffer_printf(out,
		              "\t// And for each module's, in the list of those that are loaded.\n"
		              "\t$modules = %s;\n"
		              "\t$module = *(uint64 *)$modules;\n"
		              "\t$i = 0;\n"
		              "\twhile ($i < %d && $module != $modules) {\n"
		              "%s"
		              "\t\t$module = *(uint64 *)$module;\n"
		              "\t\t$i++;\n"
		              "\t}\n",
		              list, MAX_LOADED_MODULES, buffer_string(&tests));
	return count;
}

void append_build_check(struct buffer *out, struct bpftrace_program *program)
{
	CLEANUP(buffer_free) struct buffer names = { 0 };
	string_vec unchecked = { 0 };
	size_t count = append_kernel_search(out, program);

	if (!count)
		vec_push_in(program->arena, &unchecked, "the kernel");
	count += append_module_search(out, program, &unchecked);
	append_string_list(&names, &unchecked, 4);
	program->is_unguarded = unchecked.count;
	if (unchecked.count)
		vec_push_in(program->arena, program->notes,
		            arena_printf(
				    program->arena,
				    "the program cannot read the build-id of %s, so there it would "
				    "record wrong values on another build",
				    buffer_string(&names)));
	if (!count) {
		buffer_append_string(out, "\t" GATE " = 1;\n");
		return;
	}
	vec_push_in(program->arena, &program->private_maps, "@builds_found");
	buffer_printf(out,
	              "\tif (@builds_found == %zu) {\n"
	              "\t\t" GATE " = 1;\n"
	              "\t} else {\n"
	              "\t\tprintf(\"This program is for another build of the kernel%s\\n\");\n"
	              "\t\texit();\n"
	              "\t}\n",
	              count,
	              program->modules.count ? " or of a module, or the module is not loaded."
	                                     : ".");
}
