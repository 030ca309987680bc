/*
 * Parses a .BTF section.
 *
 * libbpf cannot do this job. It parses split BTF only on top of its base, whereas a module is
 * indexed without its kernel. Version 1.1 also reads split BTF only from a path, and knows neither
 * .BTF.base nor the layout section, by which kinds newer than the parser are skipped.
 */
#pragma once

#include "base/error.h"
#include "facts/btf.h"

/* The first two are the kernel's own. */
enum {
	MAX_BTF_TYPES = 0xfffff,
	MAX_BTF_STRINGS = 0xffffff, /* bytes */
	MAX_BTF_SIZE = 64 << 20,
};

/* Its memory is an arena's, or the section's. */
struct btf_file {
	btf_type_vec types;   /* without void */
	struct bytes strings; /* empty, or ending with a NUL */
	bool is_split;        /* its type numbers and string offsets continue those of a base */
	bool has_signed_enums;
};

static inline bool btf_defines_tag(const struct btf_type *type)
{
	return type->name && type->kind >= BTF_STRUCT && type->kind <= BTF_ENUM;
}

/* A FWD for such a type. It keeps the size, which tells it from one that the BTF itself has. */
struct btf_type btf_declaration_of(const struct btf_type *definition);

/* Unless the result is split, all of its type numbers and string offsets are in range. */
MUST_CHECK struct error *parse_btf(struct bytes section, struct arena *arena,
                                   struct btf_file *file);

/*
 * The same for a .BTF that continues a distilled base, .BTF.base. The result holds both and is not
 * split. The base only names the kernel's structs, unions and enums, so they become declarations.
 */
MUST_CHECK struct error *parse_btf_with_base(struct bytes section, struct bytes base,
                                             struct arena *arena, struct btf_file *file);
