/* The state of one `add`, and the functions that the files of this folder share. */
#pragma once

#include <stdatomic.h>

#include "base/map.h"
#include "ingest/add.h"
#include "ingest/lock.h"
#include "input/separate.h"

/* Where a file came from. The strings live as long as the ingest state. */
struct origin {
	const char *shown;            /* for messages */
	const char *path;             /* for the cache */
	const struct origin *package; /* NULL for a file on disk */
	bool is_named;                /* the user asked for this very file */
	uint64_t size;                /* of a file on disk, for the progress */
};
typedef VEC(struct origin) origin_vec;

/* What the cache and the workers know about one build-id. */
struct build_state {
	struct identity identity;    /* its ranks count what is stored, or queued for that */
	uint8_t claimed[PART_COUNT]; /* the ranks that workers have begun to index */
	enum outcome outcome;
	string_vec paths;         /* the files that this `add` recorded for it */
	string_vec indexed_paths; /* those of them that were indexed */
	const char *symbols_path; /* a kernel's file on disk that has a symbol table */
};

/* A file that has to wait until the others have been seen. */
struct postponed {
	struct origin origin;
	struct identity identity;
	bool is_copy; /* of a file being indexed; if that succeeds, only the path is new */
};

/* A dwz supplementary file: on disk, or kept in memory because it came out of a package. */
struct dwz_file {
	const char *path;
	struct input_file input;
};

struct file_note {
	const char *shown;
	const char *message;
};

/* A boot image in a folder or a package that could not be read. */
struct skipped_image {
	const char *shown;
	const char *release; /* or NULL */
	const char *cause;
};

struct ingest_state {
	struct cache *cache;
	const struct add_request *request;
	struct runner *runner;
	struct writer *writer;
	struct add_result *result;
	bool has_few_files; /* fewer than workers, so even small ones are indexed in parallel */
	unsigned retries;   /* how often the postponed files have been tried again */
	atomic_bool has_stopped;

	pthread_mutex_t lock; /* guards `result`, the builds, and all below */
	struct error *fatal;
	struct string_map seen_paths; /* the paths on disk that have been, or will be, looked at */
	struct string_map builds_by_id;
	VEC(struct build_state *) builds;
	struct string_map dwz_files_by_id;
	VEC(struct dwz_file *) dwz_files;
	VEC(struct postponed) postponed;
	string_vec folders; /* as the user named them */
	origin_vec packages;
	string_vec corrupt_packages; /* their paths, each with a "!" at the end */
	origin_vec caches;
	string_vec used_paths; /* each kernel, module and dwz file that was found */
	VEC(struct file_note) notes;
	VEC(struct skipped_image) skipped_images;
	struct add_progress progress;
};

/* Holds all of the state's strings and vectors. Workers use it only under the lock. */
static inline struct arena *state_arena(struct ingest_state *state)
{
	return &state->result->arena;
}

/* state.c. Each takes the lock. */
MUST_CHECK struct error *load_cached_builds(struct ingest_state *state);
/* Creates one if the build-id is new. */
struct build_state *find_build(struct ingest_state *state, const struct identity *identity);
/*
 * Takes ownership of the error, which may be NULL, and prefixes it with the path. An error that is
 * not the input's fault stops all work.
 */
void record_failure(struct ingest_state *state, const char *shown, struct error *error);
/* Shows that work is at `shown`, and that `bytes` more of the input are done. */
void record_progress(struct ingest_state *state, const char *shown, uint64_t bytes);
void postpone(struct ingest_state *state, const struct origin *origin,
              const struct identity *identity, bool is_copy);
/* Whether `have` is at least `offered` in every part. */
bool ranks_cover(const uint8_t have[PART_COUNT], const uint8_t offered[PART_COUNT]);

/* classify.c. Any worker may call these. */
void ingest_from_disk(struct ingest_state *state, const struct origin *origin);
/* Takes ownership of `data`. */
void ingest_member(struct ingest_state *state, const struct origin *origin, uint8_t *data,
                   size_t size);

/* image.c. It may close the file early. */
MUST_CHECK struct error *ingest_image(struct ingest_state *state, const struct origin *origin,
                                      struct elf_file *file, struct identity identity);
/* Records one more path of a build that the cache has. */
void store_path(struct ingest_state *state, const struct origin *origin,
                const struct identity *identity);

/* ingest.c. Reads the headers of an ELF file, or of the kernel in a boot image. */
MUST_CHECK struct error *open_kernel_or_module(const char *path, struct elf_file *file);

/* reject.c. The reason why a file cannot be indexed, or NULL if it can. */
MUST_CHECK struct error *reject_content(const struct input_file *input);
MUST_CHECK struct error *reject_elf(enum elf_role role, const struct identity *identity);

/* dwz_files.c. May take ownership of `input`. */
void keep_dwz_file(struct ingest_state *state, const struct origin *origin, const char *build_id,
                   struct input_file *input);
/* `file->elf` stays NULL if it is not found. */
MUST_CHECK struct error *open_dwz_file(struct ingest_state *state, const struct origin *user,
                                       struct elf_link link, struct elf_file *file);

/* packages.c. `name` is a package_member's. */
struct origin member_origin(struct ingest_state *state, const struct origin *package,
                            const char *name);
/* `only`, unless NULL, holds the paths of the members to take. */
void ingest_packages(struct ingest_state *state, origin_vec packages,
                     const struct string_map *only);

/*
 * rollback.c. Removes the builds that corrupt packages added, and postpones the other files of
 * those builds so that they are indexed instead.
 */
MUST_CHECK struct error *roll_back_corrupt_packages(struct ingest_state *state);

/* fetch.c. Appends the files that the request's build-ids stand for. */
MUST_CHECK struct error *fetch_files(struct ingest_state *state, origin_vec *files);

/* membership.c. `chosen` is the kernel that -k named, or NULL. */
MUST_CHECK struct error *bind_modules(struct ingest_state *state, const struct build_state *chosen);

/* summary.c */
/* Records a failure for each folder and package that held no kernel or module. */
void report_empty_paths(struct ingest_state *state);
void summarize(struct ingest_state *state);
