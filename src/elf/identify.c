/* Finds what kind of ELF file an image is, and a kernel's or module's name and release. */
#include "base/banner.h"
#include "base/file_name.h"
#include "base/str.h"
#include "elf/internal.h"

enum {
	MODULE_NAME_LIMIT = 56 /* MODULE_NAME_LEN */
};

static struct error *read_banner_at(struct elf_image *elf, const struct file_section *section,
                                    uint64_t offset, const char **banner)
{
	uint8_t bytes[BANNER_LIMIT];

	if (!holds_bytes(section) || offset >= section->header.sh_size)
		return NULL;

	size_t size = MIN(sizeof(bytes), section->header.sh_size - offset);
	TRY(read_at(elf, section->header.sh_offset + offset, size, bytes));
	*banner = banner_at(&elf->arena, (struct bytes){ bytes, size });
	return NULL;
}

static struct error *banner_by_kallsyms(struct elf_image *elf, const char **banner)
{
	vec_for_each(symbol, &elf->symbols) {
		uint32_t index = elf->index_of_number.items[place_section(symbol->place) - 1];

		if (streq(symbol->name, "linux_banner"))
			return read_banner_at(elf, &elf->all.items[index],
			                      place_offset(symbol->place), banner);
	}
	return NULL;
}

static struct error *search_for_banner(struct elf_image *elf, const char **banner)
{
	uint64_t budget = elf->source.size;

	vec_for_each(section, &elf->all) {
		struct bytes bytes;

		if (!section->number || !holds_bytes(section) || section->header.sh_size > budget)
			continue;
		budget -= section->header.sh_size;
		TRY(read_stored(elf, section, NULL, &bytes));
		*banner = find_banner(&elf->arena, bytes);
		if (*banner)
			break;
	}
	return NULL;
}

/*
 * A kernel has the linux_banner symbol, or the banner string if it is stripped. A separate debug
 * file has only the symbol.
 */
static struct error *identify_kernel(struct elf_image *elf, enum elf_role *role,
                                     struct identity *identity)
{
	*role = ELF_ROLE_PROGRAM;
	TRY(load_symbol_table(elf));
	/* Global symbols come last. */
	for (size_t i = elf->table.count; i-- > 1;) {
		struct table_symbol symbol = table_symbol(elf, i);

		if (symbol.section && streq(symbol.name, "linux_banner")) {
			*role = ELF_ROLE_IMAGE;
			TRY(read_banner_at(elf, symbol.section,
			                   symbol.value - symbol.section->address,
			                   &identity->banner));
			break;
		}
	}
	if (elf->has_only_kallsyms) {
		*role = ELF_ROLE_IMAGE;
		TRY(banner_by_kallsyms(elf, &identity->banner));
	}
	/* A relocatable ppc64 kernel names an interpreter, as a program does. */
	if (!identity->banner && (*role == ELF_ROLE_IMAGE || !find_section(elf, ".interp") ||
	                          find_section(elf, "__ex_table")))
		TRY(search_for_banner(elf, &identity->banner));
	if (identity->banner) {
		*role = ELF_ROLE_IMAGE;
		identity->release = banner_release(&elf->arena, identity->banner);
	}
	identity->name = "vmlinux";
	return NULL;
}

/* get_modinfo */
static const char *modinfo_value(struct arena *arena, struct bytes modinfo, const char *key)
{
	size_t key_length = strlen(key);

	for (size_t start = 0; start < modinfo.size;) {
		const char *entry = (const char *)modinfo.data + start;
		size_t length = strnlen(entry, modinfo.size - start);

		if (length > key_length && memcmp(entry, key, key_length) == 0)
			return arena_strndup(arena, entry + key_length, length - key_length);
		start += length + 1;
	}
	return NULL;
}

/* Old modules have no name in .modinfo. In struct module it follows a state and a list_head. */
static struct error *name_in_struct_module(struct elf_image *elf, const char **name)
{
	const struct file_section *section = find_section(elf, ".gnu.linkonce.this_module");
	size_t offset = (size_t)3 * elf->word_size;
	char bytes[MODULE_NAME_LIMIT + 1] = "";

	if (!section || !holds_bytes(section) ||
	    section->header.sh_size < offset + MODULE_NAME_LIMIT)
		return NULL;
	TRY(read_at(elf, section->header.sh_offset + offset, MODULE_NAME_LIMIT, bytes));
	*name = *bytes ? arena_strdup(&elf->arena, bytes) : NULL;
	return NULL;
}

/* From the NAME.mod.c that modpost generated, or else from the file's name. */
static struct error *guess_name(struct elf_image *elf, const char *path, const char **name)
{
	TRY(load_symbol_table(elf));
	for (size_t i = 1; i < elf->table.count; i++) {
		struct table_symbol symbol = table_symbol(elf, i);

		if (symbol.type == STT_FILE && ends_with(symbol.name, ".mod.c"))
			path = symbol.name;
	}
	path = last_component(path);
	*name = arena_strndup(&elf->arena, path, *path ? strcspn(path + 1, ".") + 1 : 0);
	return NULL;
}

static struct error *identify_module(struct elf_image *elf, const char *path,
                                     struct identity *identity)
{
	const struct file_section *section = find_section(elf, ".modinfo");
	struct bytes modinfo = { 0 };

	if (section)
		TRY(read_stored(elf, section, NULL, &modinfo));
	identity->banner = modinfo_value(&elf->arena, modinfo, "vermagic=");
	if (identity->banner)
		identity->release = arena_strndup(&elf->arena, identity->banner,
		                                  strcspn(identity->banner, " "));

	const char *name = modinfo_value(&elf->arena, modinfo, "name=");
	if (!name)
		TRY(name_in_struct_module(elf, &name));
	if (!name)
		TRY(guess_name(elf, path, &name));
	identity->name = dashes_to_underscores(arena_strdup(&elf->arena, name));
	return NULL;
}

static bool has_code_or_data(const struct elf_image *elf)
{
	vec_for_each(section, &elf->all)
		if (section->number && section->header.sh_type != SHT_NOTE)
			return true;
	return false;
}

static enum elf_role role_of_object(const struct elf_image *elf, const char *path)
{
	if (find_section(elf, ".gnu.linkonce.this_module") || find_section(elf, ".modinfo"))
		return ELF_ROLE_IMAGE;
	if (find_section(elf, ".debug_info.dwo") && !has_code_or_data(elf))
		return ELF_ROLE_DWO;
	if (!has_code_or_data(elf) &&
	    (find_section(elf, ".debug_info") || find_section(elf, ".debug_str")))
		return ELF_ROLE_DWZ;
	return is_module_file_name(path) ? ELF_ROLE_IMAGE : ELF_ROLE_OBJECT;
}

struct error *elf_identify(struct elf_image *elf, const char *path, enum elf_role *role,
                           struct identity *identity)
{
	*identity = (struct identity){ .build_id = elf->build_id,
		                       .kind = elf_image_kind(elf),
		                       .arch = elf->arch ? elf->arch->name : NULL };
	if (is_relocatable(elf)) {
		*role = role_of_object(elf, path);
		if (*role == ELF_ROLE_IMAGE)
			TRY(identify_module(elf, path, identity));
	} else if (elf->type == ET_EXEC || elf->type == ET_DYN) {
		TRY(identify_kernel(elf, role, identity));
	} else {
		*role = ELF_ROLE_PROGRAM;
	}
	elf->release = identity->release;
	return NULL;
}
