#include "store/builds.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/str.h"
#include "store/db.h"

static const char *build_id_of(const struct build *build)
{
	return build->kernel ? build->kernel->identity.build_id : "";
}

int compare_builds(const void *left, const void *right)
{
	const struct build *a = left, *b = right;
	int order = compare_releases(a->release, b->release);

	if (!order)
		order = strcmp(a->arch, b->arch);
	return order ? order : strcmp(build_id_of(a), build_id_of(b));
}

static bool has_release(const struct build *build, const char *release, const char *arch)
{
	return build->release && release && streq(build->release, release) &&
	       streq(build->arch, arch);
}

static const struct build *find_release(build_vec builds, const char *release, const char *arch)
{
	vec_for_each(build, &builds)
		if (has_release(build, release, arch))
			return build;
	return NULL;
}

struct build build_of(build_vec builds, struct cached_image *image)
{
	const struct identity *identity = &image->identity;
	const struct build *peer = find_release(builds, identity->release, identity->arch);
	struct build build = { .release = identity->release, .arch = identity->arch };

	if (identity->kind == IMAGE_KERNEL) {
		build.kernel = image;
		if (peer)
			build.peers = peer->peers;
	}
	return build;
}

/* `kernels` all have one release. */
static void add_kernels(build_vec *builds, cached_image_vec kernels, struct arena *arena)
{
	cached_image_vec current = current_images(kernels, arena);

	vec_for_each(kernel, &kernels) {
		struct build build = build_of((build_vec){ 0 }, *kernel);
		build.peers = current;
		build.superseded = !contains_image(current, *kernel);
		vec_push_in(arena, builds, build);
	}
}

build_vec cached_builds(struct cache *cache, struct arena *arena)
{
	cached_image_vec kernels = cached_kernels(cache, arena);
	build_vec builds = { 0 };

	for (size_t first = 0, end; first < kernels.count; first = end) {
		struct build build = build_of((build_vec){ 0 }, kernels.items[first]);
		for (end = first + 1; end < kernels.count; end++) {
			const struct identity *next = &kernels.items[end]->identity;
			if (!has_release(&build, next->release, next->arch))
				break;
		}
		add_kernels(&builds, (cached_image_vec){ kernels.items + first, end - first, 0 },
		            arena);
	}

	sqlite3_stmt *rows = db_query(cache, "SELECT release, arch FROM release WHERE id");
	while (db_step(cache, rows)) {
		const char *release = column_text(rows, 0), *arch = column_text(rows, 1);
		if (!find_release(builds, release, arch))
			vec_push_in(arena, &builds,
			            { .release = arena_strdup(arena, release),
			              .arch = arena_strdup(arena, arch) });
	}
	vec_sort(&builds, compare_builds);
	return builds;
}

struct error *error_list_builds(struct error *error, build_vec builds)
{
	vec_for_each(build, &builds) {
		CLEANUP(buffer_free) struct buffer line = { 0 };

		if (build->kernel) {
			error = error_list_images(error,
			                          (cached_image_vec){ &build->kernel, 1, 0 });
			continue;
		}
		append_printable(&line, release_string(build->release));
		buffer_append_string(&line, "  ");
		append_printable(&line, build->arch);
		error = error_hint(error, "%s  (modules only)", buffer_string(&line));
	}
	return error;
}

/* "4.7.0" starts "4.7.0+", but "6.1" does not start "6.12.3". */
static bool starts_release(const char *prefix, const char *release)
{
	size_t length = strlen(prefix);

	return length && starts_with(release, prefix) &&
	       !(isalnum((unsigned char)release[length - 1]) &&
	         isalnum((unsigned char)release[length]));
}

/* A release that has modules alone counts only if no kernel matches. */
static build_vec match_releases(build_vec builds, bool (*matches)(const char *, const char *),
                                const char *name, struct arena *arena)
{
	build_vec kernels = { 0 }, others = { 0 };

	vec_for_each(build, &builds) {
		build_vec *list = build->kernel ? &kernels : &others;
		if (build->release && !build->superseded && matches(name, build->release))
			vec_push_in(arena, list, *build);
	}
	return kernels.count ? kernels : others;
}

struct error *find_builds(struct cache *cache, struct arena *arena, build_vec builds,
                          const char *name, build_vec *found)
{
	*found = match_releases(builds, streq, name, arena);
	if (!found->count && is_glob(name)) {
		*found = match_releases(builds, glob_matches, name, arena);
		if (found->count)
			return NULL;
	}
	if (!found->count) {
		cached_image_vec kernels =
			cached_images_by_digits(cache, arena, IMAGE_KERNEL, name);
		vec_for_each(kernel, &kernels)
			vec_push_in(arena, found, build_of(builds, *kernel));
	}
	if (!found->count)
		*found = match_releases(builds, starts_release, name, arena);
	TRY(cache_error(cache));
	if (found->count == 1)
		return NULL;
	if (found->count)
		return error_list_builds(
			error_new("kernel '%s' is ambiguous: choose one of these by its build-id",
		                  name),
			*found);

	struct error *error = error_new("no kernel '%s' in %s", name, cache->path);
	if (!builds.count)
		return error_hint(error, "index one with 'dbgidx add PATH'");
	return error_list_builds(error_hint(error, "it has:"), builds);
}

static struct error *find_kernel(struct cache *cache, const char *name, char **build_id)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	build_vec found;

	TRY(find_builds(cache, &arena, cached_builds(cache, &arena), name, &found));
	if (found.count != 1)
		return error_list_builds(error_new("'%s' matches several kernels", name), found);
	if (!found.items[0].kernel)
		return error_new("%s has modules of '%s', but not its vmlinux", cache->path, name);
	*build_id = xstrdup(build_id_of(&found.items[0]));
	return NULL;
}

struct error *cache_find_kernel(struct cache *cache, const char *name, char **build_id)
{
	cache_begin_read(cache);

	CLEANUP(error_free_p) struct error *error = find_kernel(cache, name, build_id);
	TRY(cache_end(cache));
	return TAKE(error);
}

/* A debug-only file is bound before its release is known, and that may prove to be another. */
string_vec module_bindings(const struct cached_image *module, struct arena *arena)
{
	string_vec kernels = { 0 };
	sqlite3_stmt *rows =
		db_query(module->cache,
	                 "SELECT build_id FROM binding, image WHERE module = ? AND id = kernel "
	                 "AND coalesce(release = ?, 1)",
	                 sql_int(module->id), sql_text(module->identity.release));

	while (db_step(module->cache, rows))
		vec_push_in(arena, &kernels, arena_strdup(arena, column_text(rows, 0)));
	vec_sort(&kernels, compare_strings);
	return kernels;
}

enum membership module_membership(const struct build *build, const struct cached_image *module,
                                  struct arena *arena)
{
	const struct identity *identity = &module->identity;
	bool releases_known = build->release && identity->release;

	if (!streq(build->arch, identity->arch) ||
	    (releases_known && !streq(build->release, identity->release)))
		return MEMBERSHIP_OTHER_RELEASE;
	if (!build->kernel)
		return releases_known ? MEMBERSHIP_CERTAIN : MEMBERSHIP_UNKNOWN;

	string_vec kernels = module_bindings(module, arena);
	vec_for_each(kernel, &kernels)
		if (streq(*kernel, build_id_of(build)))
			return MEMBERSHIP_CERTAIN;
	if (kernels.count)
		return MEMBERSHIP_OTHER_KERNEL;
	if (!releases_known)
		return MEMBERSHIP_UNKNOWN;
	vec_for_each(peer, &build->peers)
		if (!streq((*peer)->identity.build_id, build_id_of(build)))
			return MEMBERSHIP_AMBIGUOUS;
	return MEMBERSHIP_CERTAIN;
}

struct error *ambiguous_kernel_error(const struct build *build, const struct cached_image *module)
{
	struct error *error =
		error_new("module %s is ambiguous: several builds have its release, %s",
	                  module->identity.name, build->release);
	bool is_listed = false;

	vec_for_each(peer, &build->peers)
		is_listed |= streq((*peer)->identity.build_id, build_id_of(build));
	if (!is_listed)
		error = error_list_builds(error, (build_vec){ (struct build *)build, 1, 0 });
	return error_hint(error_list_images(error, build->peers),
	                  "name its kernel with 'dbgidx add -k BUILD-ID FILE'");
}

struct error *cache_check_membership(struct cache *cache, const char *module_build_id)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct cached_image *module =
		cached_image_by_build_id(cache, &arena, module_build_id);

	if (!module || module->identity.kind != IMAGE_MODULE ||
	    module_bindings(module, &arena).count)
		return cache_error(cache);

	build_vec builds = cached_builds(cache, &arena);
	vec_for_each(build, &builds)
		if (!build->superseded &&
		    module_membership(build, module, &arena) == MEMBERSHIP_AMBIGUOUS)
			return ambiguous_kernel_error(build, module);
	return cache_error(cache);
}

/* Counting keeps the order right for a whole tree that lies under some other updates/. */
static size_t updates_depth(const struct cached_image *module, struct arena *arena)
{
	string_vec paths = cached_image_paths(module, arena);
	size_t deepest = 0;

	vec_for_each(path, &paths) {
		size_t depth = 0;
		for (const char *at = *path; (at = strstr(at, "updates/")); at++)
			depth += at > *path && (at[-1] == '/' || at[-1] == '!');
		deepest = MAX(deepest, depth);
	}
	return deepest;
}

cached_image_vec winning_modules(cached_image_vec builds, struct arena *arena)
{
	cached_image_vec current = current_images(builds, arena);
	cached_image_vec winners = { 0 };
	size_t best = 0;

	if (current.count < 2)
		return current;
	vec_for_each(module, &current) {
		size_t depth = updates_depth(*module, arena);
		if (depth > best)
			winners.count = 0;
		if (depth >= best) {
			best = depth;
			vec_push_in(arena, &winners, *module);
		}
	}
	return winners;
}

struct error *ambiguous_module_error(cached_image_vec winners)
{
	return error_list_images(
		error_new("module %s is ambiguous: choose one of these with -m BUILD-ID",
	                  winners.items[0]->identity.name),
		winners);
}
