/*
 * What a query reads: one kernel build with its modules, or modules without their kernel.
 *
 * All that is returned here, and by the image_* readers, lives as long as the target. The readers
 * cannot fail: on a corrupt cache they find nothing, and snapshot_finish tells why. A command
 * asks that before it prints a result.
 */
#pragma once

#include "arch/arch.h"
#include "base/error.h"
#include "base/map.h"
#include "facts/image.h"

struct target;

/* A cached kernel or module. A target has one of these for a build-id: compare the pointers. */
struct image {
	struct identity identity;
	const struct arch *arch;
	struct target *target;
	struct image_state *state; /* private to this folder */
};
typedef VEC(struct image *) image_vec;

/* A byte of a kernel or of a module. Everything that refers to one embeds this. */
struct image_place {
	struct image *image;
	place_t place;
};

static inline bool is_module(const struct image *image)
{
	return image->identity.kind == IMAGE_MODULE;
}

/*
 * Whether the cache has this kind of fact for the image. If not, its readers find nothing, which
 * must not be taken for "there is none".
 */
bool image_has(const struct image *image, enum fact fact);
/* NULL if it has. Otherwise the error names what is unknown, and says which file to add. */
MUST_CHECK struct error *image_require(const struct image *image, enum fact fact);

/* The name of the package that has the image's DWARF, or its names in several distributions. */
const char *image_debug_package(const struct image *image);
/* By the kernel's banner, for its modules too. False if the kernel is not cached. */
bool image_is_from_clang(const struct image *image);
/* Takes the error, and adds the hint that names the file and package with the image's DWARF. */
RETURNS_ERROR struct error *error_hint_debug_package(struct error *error,
                                                     const struct image *image);
/* `only`, or else the kernel or an image that -m chose, if that has no DWARF; otherwise NULL. */
struct image *target_image_without_dwarf(struct target *target, struct image *only);

/* The order of all output: the kernel, then modules by name. It does not depend on the cache. */
int compare_images(const struct image *a, const struct image *b);

const section_vec *image_sections(struct image *image);
/* A kernel's link-time address; in a module, the offset in the section. */
uint64_t place_address(struct image *image, place_t place);
/* Every path that it was added from, sorted. */
string_vec image_paths(struct image *image);

/* For results that should live as long as the target. */
struct arena *target_arena(struct target *target);
/* An empty table, which is freed with the target. */
struct map *target_new_map(struct target *target);

/*
 * What a target has read lives as long as it does, unless a walk along the code calls these to keep
 * its memory small. The first may free all line rows, variables, scopes, frame rules,
 * instructions and jumps; the second, all bodies. They are read again if they are asked for.
 */
void target_forget_code(struct target *target);
void target_forget_bodies(struct target *target);
/*
 * Makes the target as it was when it was chosen, with new images. It frees all that was read and
 * put in its arena since the call before, so a command calls it before and after each of many
 * kernels.
 */
void target_reset(struct target *target);
/* Takes the error, and shows it to the user after the answers, once however often it is given. */
void target_note(struct target *target, struct error *note);

const char *target_release(struct target *target);
const struct arch *target_arch(struct target *target);
/* NULL if it is not cached. */
struct image *target_kernel(struct target *target);
/* The winning build of each module, by name. Slow for one query: prefer the look-ups. */
image_vec target_modules(struct target *target);
/*
 * The images that -m chose; empty without -m. Where only some of several kernels have the module,
 * the others get an image with no parts and an empty build-id, in which nothing is found.
 */
image_vec target_selection(struct target *target);

/* Whether -m chose the image, or was not given. */
bool target_selects(struct target *target, const struct image *image);
/* One of the modules whose part is too old or too poor for a fact; NULL if there is none. */
struct image *target_module_lacking(struct target *target, enum fact fact);

/* Whether the name is that of a module here, even an ambiguous or built-in one, or is "vmlinux". */
bool target_has_image(struct target *target, const char *name);
/* By whole name, '-' and '_' alike; "vmlinux" is the kernel. The error says where else it is. */
MUST_CHECK struct error *target_find_image(struct target *target, const char *name,
                                           struct image **image);

/*
 * Other builds of this kernel's modules, superseded or shadowed by one in updates/. Where
 * nothing tells which build wins, none does, and all of them are here.
 */
image_vec target_shadowed_modules(struct target *target);
/* The same kernel with this build in the winner's place. It lives as long as `target`. */
struct target *target_with_module(struct target *target, struct image *module);

/*
 * Look-ups by name. `only` keeps to one image; NULL means the kernel and all of its modules,
 * whatever -m chose. Results are sorted by compare_images, then name, then place or id.
 */
enum match {
	MATCH_EXACT,
	MATCH_PREFIX,
	MATCH_GLOB
};

struct symbol_hit {
	struct image *image;
	struct symbol symbol;
};
typedef VEC(struct symbol_hit) symbol_hit_vec;

symbol_hit_vec target_symbols(struct target *target, struct image *only, enum match match,
                              const char *name);
/* The symbols NAME.SUFFIX, such as clones and cold parts. */
symbol_hit_vec target_suffixed_symbols(struct target *target, struct image *only, const char *name);

/* An exact name, also in the module builds that a host may load though they do not win here. */
symbol_hit_vec target_symbols_of_all_builds(struct target *target, const char *name);

struct function_hit {
	struct image *image;
	struct function_row row;
};
typedef VEC(struct function_hit) function_hit_vec;

function_hit_vec target_functions(struct target *target, struct image *only, enum match match,
                                  const char *name);

struct file_hit {
	struct image *image;
	struct file_row row;
};
typedef VEC(struct file_hit) file_hit_vec;

/* The source files whose path is `suffix`, or ends in "/" and `suffix`. */
file_hit_vec target_files(struct target *target, struct image *only, const char *suffix);

/* Where a function or symbol of this name is outside the target: "RELEASE" or "RELEASE MODULE". */
string_vec target_name_elsewhere(struct target *target, const char *name);
