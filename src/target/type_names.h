/*
 * The types of an image that a name leads to, from its DWARF or else from its BTF. Unless
 * image_knows_type_names, finding none means nothing. Results live as long as the target.
 */
#pragma once

#include "target/target.h"

/* C has one name space for tags, and another for typedefs and enumerators. */
enum name_kind {
	NAME_OF_TAG,
	NAME_OF_TYPEDEF,
	NAME_OF_ENUMERATOR
};

bool image_knows_type_names(struct image *image);

/*
 * The structs, unions and enums with this tag, those local to a function too; or the typedefs; or
 * the enums that have this enumerator.
 */
tag_definition_vec image_types_named(struct image *image, enum name_kind kind, const char *name);

/* The target's modules that may have such a type, by name. */
image_vec target_modules_naming(struct target *target, enum name_kind kind, const char *name);
/*
 * Those whose BTF takes the name from the kernel's strings, which the function above misses. It
 * reads all of those strings: ask only when nothing else has the name.
 */
image_vec target_modules_naming_by_base(struct target *target, const char *name);

/* Every typedef, and every struct, union and enum that has a tag or an enumerator. Slow. */
u64_vec image_named_types(struct image *image);
