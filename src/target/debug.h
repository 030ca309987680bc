/*
 * An image's debug facts, unpacked on first use. image_has tells whether they are known.
 * Readers that take an id never return NULL: on corruption they give an empty one named "?".
 */
#pragma once

#include "facts/label.h"
#include "facts/line.h"
#include "facts/variable.h"
#include "target/target.h"

#define NO_UNIT UINT32_MAX

const struct function *image_function(struct image *image, uint32_t id);
/* NO_FILE gives one with an empty path. */
const struct source_file *image_file(struct image *image, uint32_t id);
const struct unit *image_unit(struct image *image, uint32_t id);

/* Has at least one instance. */
const struct body *image_body(struct image *image, uint32_t id);
/* The body whose ranges hold a place, or NULL. */
const struct body *image_body_at(struct image *image, place_t place);
/*
 * Where a body's symbol is. That is its entry, except that gcc's DWARF for arm64 starts a function
 * after its patchable nops.
 */
place_t body_start(struct image *image, const struct body *body);
/* The body whose body_start is this place, or NULL. */
const struct body *body_starting_at(struct image *image, place_t place);
/* Those of one inlined copy. None are found without FACT_DUPLICATED_ENTRIES. */
duplicated_entry_vec image_duplicated_entries(struct image *image, const struct body *body,
                                              uint32_t instance, struct arena *arena);
/* Every `instance` in it is a valid index. None are found without FACT_LABELS. */
label_vec image_labels(struct image *image, const struct body *body);
/* The ids of the bodies that hold a copy of a function, ascending. */
u32_vec function_bodies(const struct function_hit *hit);
/* The ids of the functions that a file defines, ascending. */
u32_vec file_functions(const struct file_hit *hit);

/* The row that describes the instruction at `place`; false if there is none. */
bool image_line_at(struct image *image, place_t place, struct line_row *row);
/* The rows that start in a range, in order. */
line_vec image_lines_in(struct image *image, struct range range, struct arena *arena);
/* Every row of a file from line `first` to `last`, by place. */
line_vec file_lines(const struct file_hit *hit, uint32_t first, uint32_t last, struct arena *arena);

/* Every `instance` and `parent` in it is a valid index. */
scope_vec image_scopes(struct image *image, const struct body *body);
/* What a unit defines or declares outside its functions. */
variable_vec image_globals(struct image *image, uint32_t unit);
/* A non-static global, from the unit that defines it, else one that declares it; or NULL. */
const struct variable *image_external(struct image *image, const char *name, uint32_t *unit);
/* The static of this name, if just one unit has one; else NULL. It reads every unit: slow. */
const struct variable *image_only_static(struct image *image, const char *name, uint32_t *unit);

struct prototype {
	const struct scope *scope; /* parameters without locations, and the result */
	uint32_t unit;
};
typedef VEC(struct prototype) prototype_vec;

/* Of the functions of this name whose code the compiler did not describe: see UNIT_GLOBALS. */
prototype_vec image_prototypes(struct image *image, const char *name, struct arena *arena);

/* False if the frame address at `place` is unknown, or is not a register plus an offset. */
bool image_frame_at(struct image *image, place_t place, struct frame_rule *rule);

/* VOID_TYPE gives one of kind TYPE_VOID. */
const struct type *image_type(struct image *image, type_id id);
/* Makes a type that no file need have, as for a cast. image_type then finds it in every image. */
type_id target_make_type(struct target *target, const struct type *type);
/* The definition of a TYPE_TAG that lists this unit; without one, all of the image's, by id. */
tag_definition_vec image_tag_definitions(struct image *image, type_id tag, uint32_t unit);
/* The target's modules that may define a tag, by name. All others do not. */
image_vec target_modules_defining(struct target *target, type_id tag);
