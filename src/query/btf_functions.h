/*
 * What BTF tells of the code at a site, for an image without DWARF. A FUNC has a name but no
 * address, so it counts only where it is certain to describe that very symbol. Results live as long
 * as the target.
 */
#pragma once

#include "query/site.h"

struct btf_prototype {
	const struct scope *scope; /* NULL unless it is certain */
	const char *why_not;       /* NULL if there is a scope, or the image has no BTF to go by */
};

struct btf_prototype site_btf_prototype(const struct site *site);

/* The parameters that the source gives to "__do_sys_NAME" and the like; NULL if unknown. */
const struct scope *btf_syscall_prototype(struct image *image, const char *function);

/* A variable that the BTF of the image has, with its place. As a rule these are per-CPU. */
const struct variable *btf_variable(struct image *image, const char *name);

/* One line on what an image without DWARF lacks, and why its BTF is not used if it is not. */
const char *missing_dwarf_note(struct image *image, struct arena *arena);
