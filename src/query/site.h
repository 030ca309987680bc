/* A site: one instruction, with the copy of a function and the source line that it belongs to. */
#pragma once

#include "facts/call.h"
#include "target/debug.h"

struct site {
	struct image_place at;
	const struct body *body; /* NULL where only a symbol is known */
	uint32_t instance;       /* the index in `body` of the function's copy */
	uint32_t view;           /* the DWARF location view: which line row at this place */
	const char *function;    /* its name in the source, else the symbol's */
	const char *found_as;    /* the name that led here, such as an alias; NULL: `function` */
	const char *file;        /* NULL if unknown */
	uint32_t line;
	uint32_t function_line; /* for the site of a function's line: what that counts from */
	bool is_entry;          /* the copy starts here, whether or not it is inlined */
	bool is_duplicate; /* it is a further entry of the copy, not the one that its DIE names */
	bool lacks_locations; /* those in the debug info may not be for this entry of the copy */
	unsigned call_flags;  /* enum call_flag, if it has a `callee` */
	/* NAME, if the site is the entry of sys_NAME's wrapper, whose one parameter is pt_regs. */
	const char *syscall;
	const struct merged_tail *merged_tails; /* other lines that a line's site fires for */
	/* If not NULL, the site calls this entry, whose names it has. It then has no `body`. */
	const struct site *callee;
	const struct path_point *path; /* for a site of %path: see plan/path.h */
};
typedef VEC(struct site) site_vec;

static inline bool site_is_inlined(const struct site *site)
{
	return site->body && site->instance != 0;
}

static inline bool site_is_out_of_line(const struct site *site)
{
	return site->is_entry && !site_is_inlined(site);
}

static inline const char *site_name(const struct site *site)
{
	return site->found_as ? site->found_as : site->function;
}

static inline bool instance_holds(const struct instance *instance, place_t place)
{
	return ranges_hold(instance->ranges, instance->range_count, place);
}

/* NULL for NO_FILE. */
static inline const char *file_path(struct image *image, uint32_t file)
{
	return file == NO_FILE ? NULL : image_file(image, file)->path;
}

/* The function that one of a body's instances is a copy of. */
static inline const struct function *instance_function(struct image *image, const struct body *body,
                                                       uint32_t instance)
{
	return image_function(image, body->instances.items[instance].function);
}

/* The same for a site, which must have a body. */
static inline const struct function *site_function(const struct site *site)
{
	return instance_function(site->at.image, site->body, site->instance);
}

/* The site of a call instruction, with its source line. `callee` must outlive it. */
struct site call_site(struct image *image, const struct call *call, const struct site *callee);

/* The deepest inlined copy whose ranges hold a place; 0, the body itself, if there is none. */
uint32_t innermost_instance(const struct body *body, place_t place);

/* For vec_sort: by image, place, name, then instance. */
int compare_sites(const void *a, const void *b);
/* For the sites of one image, in the line table's order: by place, view, line, then instance. */
int compare_site_views(const void *a, const void *b);
