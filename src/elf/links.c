/* Reads the sections that name a separate debug file or a dwz supplementary file. */
#include "base/build_id.h"
#include "elf/internal.h"

/* The section's CRC is not needed: the build-id shows whether two files belong together. */
struct error *elf_debug_link(struct elf_image *elf, struct elf_link *link)
{
	struct section_data data;

	TRY(elf_read_section(elf, ".gnu_debuglink", NULL, &data));

	struct reader in = reader_of(data.bytes);
	const char *path = read_string(&in);
	*link = (struct elf_link){ *path ? path : NULL, elf->build_id };
	return NULL;
}

struct error *elf_dwz_link(struct elf_image *elf, struct elf_link *link)
{
	bool is_standard = elf_has_section(elf, ".debug_sup");
	const char *name = is_standard ? ".debug_sup" : ".gnu_debugaltlink";
	struct section_data data;

	*link = (struct elf_link){ 0 };
	TRY(elf_read_section(elf, name, NULL, &data));
	if (!data.bytes.size)
		return NULL;

	struct reader in = elf_reader(elf, data.bytes);
	if (is_standard)
		read_bytes(&in, 3); /* version and is_supplementary */
	const char *path = read_string(&in);
	struct bytes id = read_bytes(&in, is_standard ? read_varint(&in) : reader_left(&in));
	if (in.failed || !id.size)
		return error_new("%s is corrupt", name);
	*link = (struct elf_link){ path, hex_string(&elf->arena, id) };
	return NULL;
}

/* A DWARF 5 supplementary file has no build-id note. Both files' .debug_sup hold a checksum. */
struct error *elf_dwz_id(struct elf_image *elf, const char **id)
{
	struct elf_link link = { 0 };

	if (!elf->build_id)
		TRY(elf_dwz_link(elf, &link));
	*id = elf->build_id ?: link.build_id;
	return NULL;
}
