/* The errors for files that are not a kernel or module that can be indexed. */
#include "ingest/state.h"

struct error *reject_content(const struct input_file *input)
{
	switch (input->content) {
	case CONTENT_ELF:
	case CONTENT_BOOT_IMAGE:
		return NULL;
	case CONTENT_ARCHIVE:
		return error_hint(error_new("a package, not a kernel or module"),
		                  "give it to 'dbgidx add'");
	default:
		return error_new(input->source.size ? "not an ELF file" : "empty, not an ELF file");
	}
}

struct error *reject_elf(enum elf_role role, const struct identity *identity)
{
	switch (role) {
	case ELF_ROLE_DWZ:
		return error_new("a dwz supplementary file, not a kernel or module");
	case ELF_ROLE_DWO:
		return error_hint(error_new("split DWARF (.dwo) is not supported"),
		                  "build without CONFIG_DEBUG_INFO_SPLIT");
	case ELF_ROLE_OBJECT:
		return error_new("an object file, not a kernel or module: it has no .modinfo");
	case ELF_ROLE_PROGRAM:
		return error_new("a user-space program or library, not a kernel or module");
	case ELF_ROLE_IMAGE:
		break;
	}
	if (!identity->arch)
		return error_new("unknown architecture");
	if (!identity->build_id)
		return error_hint(error_new("no build-id"), "link it with --build-id");
	return NULL;
}
