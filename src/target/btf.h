/*
 * An image's BTF. A module's types are numbered on from its kernel's, so every reader here also
 * gives the kernel's types by number. Searches by name find only the image's own.
 */
#pragma once

#include "facts/btf.h"
#include "facts/variable.h"
#include "target/target.h"

enum btf_status {
	BTF_NOT_CACHED, /* unknown: an older dbgidx, a separate debug file, or unreadable BTF */
	BTF_NONE,
	BTF_LACKS_BASE,    /* it is split, and its kernel's is not cached */
	BTF_OF_OTHER_BASE, /* it is split, and was not made against this kernel's */
	BTF_USABLE,
};

/* Unless this is BTF_USABLE, the other readers find nothing. */
enum btf_status image_btf_status(struct image *image);

/* Whether BTF is what tells of the image's types and functions, for lack of DWARF. */
static inline bool image_relies_on_btf(struct image *image)
{
	return !image_has(image, FACT_VARIABLES) && image_btf_status(image) == BTF_USABLE;
}

/* NULL unless it is usable. */
const struct btf_header *image_btf_header(struct image *image);
bool btf_is_from_clang(struct image *image);

/* Never NULL: a number that is out of range gives one of kind BTF_OTHER. */
const struct btf_type *btf_type_at(struct image *image, uint32_t number);
/* NULL if no string starts there. */
const char *btf_string_at(struct image *image, uint32_t offset);
/* The number of the image's first own type. */
uint32_t btf_first_number(struct image *image);

/* The numbers of the types of this kind and name, ascending. Beside DWARF, only FUNCs and FWDs. */
u32_vec btf_find(struct image *image, enum btf_kind kind, const char *name);
/* The same for the enums that have an enumerator of this name. */
u32_vec btf_find_enums_with(struct image *image, const char *enumerator);

/* NULL if the kernel has no metadata for it. */
const struct syscall_metadata *image_syscall_metadata(struct image *image, const char *name);

/* btf_types.c: BTF as the facts that DWARF gives. */

/* An id that image_type takes, for any image of the target. */
type_id btf_type_id(struct image *image, uint32_t number);
/* For image_type: the type behind such an id; NULL for any other id. */
const struct type *btf_type_by_id(struct target *target, type_id id);
/* For image_tag_definitions. */
tag_definition_vec btf_tag_definitions(struct image *image, const struct type *tag);
/* For target_modules_defining: the keys that a tag may have in CHUNK_BTF_TAGS. */
u64_vec btf_tag_keys(struct target *target, type_id tag);
/* A FUNC's parameters, without locations, and its result. NULL if it has no FUNC_PROTO. */
const struct scope *btf_function_scope(struct image *image, uint32_t function);
/*
 * The same for the wrapper of a system call with arguments, which takes `regs`; else NULL. Its FUNC
 * may be that of the weak stub in sys_ni.c, which has the same type, and on x86 another name for
 * it.
 */
const struct scope *btf_wrapper_scope(struct image *image, uint32_t function);
