/*
 * The variables in scope at a site, and the entry of a location list that applies there. Lists are
 * in `arena`, and point at what target_forget_code frees.
 */
#pragma once

#include "query/c_type.h"
#include "query/site.h"
#include "target/debug.h"

struct visible_variable {
	const struct variable *variable;
	struct c_type type;        /* its `image` is the one that the locations belong to */
	const struct scope *scope; /* NULL for a global */
	bool may_have_ended;       /* its block may end before the site: read it only by name */
	bool is_ambiguous;         /* the site's line may mean another variable of this name */
};
typedef VEC(struct visible_variable) visible_variable_vec;

/* The outermost scope of one of a body's instances; NULL if the compiler described none. */
const struct scope *instance_scope(struct image *image, const struct body *body, uint32_t instance);

/* The outermost scope of the site's function, and its unit; NULL and NO_UNIT if unknown. */
struct prototype site_prototype(const struct site *site, struct arena *arena);

/*
 * The parameters, in order, then the locals of the site's own function. An inner variable shadows
 * an outer one of its name, and an inlined function does not see its caller's.
 */
visible_variable_vec site_locals(const struct site *site, struct arena *arena);
/* What the site's unit defines or declares outside its functions, each name once. */
visible_variable_vec site_globals(const struct site *site, struct arena *arena);
/* A global of the site's unit, else one that is not static, of its image or of the kernel. */
bool find_global(const struct site *site, const char *name, struct visible_variable *found);
/* A static of another source file of the site's module, if that has just one of the name. */
bool find_module_static(const struct site *site, const char *name, struct visible_variable *found);

/* A DWARF location view: one of the line rows that share an instruction. */
struct location_view {
	place_t place;
	uint32_t view;
};

#define LAST_VIEW UINT32_MAX

static inline bool location_is_whole_scope(const struct location *location)
{
	return location->range.start == NOWHERE;
}

bool location_holds(const struct location *location, struct location_view at);
/* NULL if the variable has none there. */
const struct location *location_at(const struct variable *variable, struct location_view at);
