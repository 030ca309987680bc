/* What kind of section a place is in. Each test is false of NULL, which stands for no section. */
#pragma once

#include "base/str.h"
#include "target/target.h"

static inline const struct section *section_at(struct image *image, place_t place)
{
	return section_of(image_sections(image), place);
}

/* The first byte of the section of this name, or NOWHERE. */
static inline place_t section_start(struct image *image, const char *name)
{
	const section_vec *sections = image_sections(image);

	for (uint32_t i = 0; i < sections->count; i++)
		if (streq(sections->items[i].name, name))
			return place_in(i + 1, 0);
	return NOWHERE;
}

static inline bool is_code_section(const struct section *section)
{
	return section && section->is_code;
}

/* It is freed after boot, or once its module has loaded. */
static inline bool is_init_section(const struct section *section)
{
	return section && starts_with(section->name, ".init");
}

/* Code that stays for as long as its module is loaded. */
static inline bool is_core_text(const struct section *section)
{
	return is_code_section(section) && section->size && !is_init_section(section);
}

static inline bool is_per_cpu_section(const struct section *section)
{
	return section && starts_with(section->name, ".data..percpu");
}
