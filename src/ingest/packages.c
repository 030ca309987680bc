/* Workers take turns to read the next member of the packages, and each indexes what it read. */
#include "base/str.h"
#include "ingest/interrupt.h"
#include "ingest/pool.h"
#include "ingest/run.h"
#include "input/package.h"
#include "store/identities.h"

struct feed {
	struct run *run;
	const struct string_map *only;

	pthread_mutex_t lock;
	origin_vec packages;
	size_t next_package;
	struct package *open;
};

static struct origin member_origin(struct run *run, const struct origin *package, const char *name)
{
	HOLD(&run->lock);

	return (struct origin){ .shown = arena_printf(run_arena(run), "%s%s", package->shown, name),
		                .path = arena_printf(run_arena(run), "%s%s", package->path, name),
		                .package = package };
}

static void record_damage(struct run *run, const struct origin *origin, const char *suspect,
                          struct error *error)
{
	record_failure(run, origin->shown, error);
	if (!suspect)
		return;

	HOLD(&run->lock);
	vec_push_in(run_arena(run), &run->suspects,
	            arena_printf(run_arena(run), "%s%s!", origin->package->path, suspect));
}

static bool open_next_package(struct feed *feed)
{
	while (!feed->open && feed->next_package < feed->packages.count) {
		const struct origin *package = &feed->packages.items[feed->next_package++];

		record_failure(feed->run, package->shown,
		               package_open(package->path, runner_workers(feed->run->runner),
		                            &feed->open));
	}
	return feed->open;
}

/* False when all packages have ended. */
static bool next_member(struct feed *feed, struct package_member *member, struct origin *origin)
{
	HOLD(&feed->lock);

	while (!feed->run->has_stopped && open_next_package(feed)) {
		struct error *error = package_next(feed->open, member);

		if (!error && !member->data) {
			package_close(TAKE(feed->open));
		} else {
			*origin = member_origin(feed->run,
			                        &feed->packages.items[feed->next_package - 1],
			                        member->name);
			if (!error &&
			    (!feed->only || string_map_get(feed->only, origin->path).number))
				return true;
			record_damage(feed->run, origin, member->suspect, error);
		}
		package_member_free(member);
	}
	return false;
}

static bool take_member(void *context)
{
	struct feed *feed = context;
	CLEANUP(package_member_free) struct package_member member = { 0 };
	struct origin origin;

	if (!next_member(feed, &member, &origin))
		return false;
	record_progress(feed->run, origin.shown);
	ingest_member(feed->run, &origin, TAKE(member.data), member.size);
	return true;
}

void ingest_packages(struct run *run, origin_vec packages, const struct string_map *only)
{
	struct feed feed = {
		.run = run, .only = only, .lock = PTHREAD_MUTEX_INITIALIZER, .packages = packages
	};

	run->has_few_files = false;
	run->progress.total = 0;
	pool_repeat(run->runner, take_member, &feed);
	if (feed.open)
		package_close(feed.open);
}

static bool is_in_suspect(const struct run *run, const char *path)
{
	vec_for_each(package, &run->suspects)
		if (starts_with(path, *package))
			return true;
	return false;
}

static bool is_suspect(const struct run *run, const struct record *build)
{
	vec_for_each(path, &build->sources)
		if (is_in_suspect(run, *path))
			return true;
	return false;
}

static struct origin origin_of(struct run *run, const char *path)
{
	vec_for_each(package, &run->packages)
		if (starts_with(path, package->path) && path[strlen(package->path)] == '!')
			return member_origin(run, package, path + strlen(package->path));
	return (struct origin){ .shown = path, .path = path };
}

/* They were passed over as copies of what the damaged package held, or only completed that. */
static void postpone_sound_files(struct run *run, const struct record *build)
{
	vec_for_each(path, &build->paths) {
		if (is_in_suspect(run, *path))
			continue;

		struct origin origin = origin_of(run, *path);
		postpone(run, &origin, &build->identity, false);
	}
}

struct error *withdraw_suspects(struct run *run)
{
	AUTO_VEC string_vec build_ids = { 0 };

	vec_for_each(item, &run->builds) {
		struct record *build = *item;

		if (build->outcome == OUTCOME_KNOWN || !is_suspect(run, build))
			continue;
		if (build->outcome == OUTCOME_UPGRADED) {
			vec_push_in(run_arena(run), &run->notes,
			            (struct file_note){
					    build->identity.name,
					    "upgraded from a damaged package: to be sure of "
					    "it, 'dbgidx rm' it and add it again" });
			continue;
		}
		vec_push(&build_ids, build->identity.build_id);
		postpone_sound_files(run, build);
		*build = (struct record){ .identity = build->identity };
		memset(build->identity.ranks, 0, sizeof(build->identity.ranks));
	}
	if (!build_ids.count)
		return NULL;
	interrupts_hold();
	struct error *error = cache_withdraw(run->cache, build_ids);
	interrupts_release();
	return error;
}
