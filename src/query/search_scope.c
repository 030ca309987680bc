#include "query/search_scope.h"

#include "base/str.h"

struct error *search_scope(struct target *target, const char *module, image_vec *images)
{
	static struct image *everything[] = { NULL };

	if (module) {
		struct image *image;

		TRY(target_find_image(target, module, &image));
		*images = (image_vec){ 0 };
		vec_push_in(target_arena(target), images, image);
		return NULL;
	}
	*images = target_selection(target);
	if (!images->count)
		*images = (image_vec){ .items = everything, .count = 1 };
	return NULL;
}

const char *module_prefix(const char *name, struct arena *arena)
{
	/* A colon after a bracket belongs to a glob, as in [[:digit:]]. */
	size_t length = strcspn(name, ":[");

	if (!length || name[length] != ':' || starts_with(name + length, RUST_PATH_SEPARATOR))
		return NULL;
	return arena_strndup(arena, name, length);
}

struct error *search_scope_of_name(struct target *target, const char **name, image_vec *images)
{
	const char *module = module_prefix(*name, target_arena(target));

	if (module)
		*name += strlen(module) + 1;
	return search_scope(target, module, images);
}

const char *scope_name(struct target *target, const image_vec *images)
{
	if (images->count > 1)
		return "the chosen modules";
	return images->items[0] ? images->items[0]->identity.name : target_release(target);
}

struct error *with_scope_hint(struct error *error, struct target *target, const image_vec *images,
                              struct suggester *suggester, const char *name)
{
	struct image *only = images->count == 1 ? images->items[0] : NULL;
	const char *hint = suggest_names(suggester, target, only, name);

	if (!images->items[0] && !target_kernel(target))
		return error_hint(error,
		                  "its vmlinux is not cached, only modules: run 'dbgidx add "
		                  "VMLINUX'%s%s",
		                  hint ? "\n" : "", hint ?: "");
	return hint ? error_hint(error, "%s", hint) : error;
}

struct error *not_in_scope(struct target *target, const image_vec *images,
                           struct suggester *suggester, const char *what, const char *name)
{
	const char *scope = scope_name(target, images);
	struct error *error = is_glob(name) ? error_new("matches no %s in %s", what, scope)
	                                    : error_new("no such %s in %s", what, scope);

	return with_scope_hint(error, target, images, suggester, name);
}
