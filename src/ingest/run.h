/* The state of one `add`, which the files of this folder share. */
#pragma once

#include <stdatomic.h>

#include "base/map.h"
#include "ingest/add.h"
#include "ingest/lock.h"
#include "input/separate.h"

/* Where a file came from. Its text lives as long as the run. */
struct origin {
	const char *shown;            /* for messages */
	const char *path;             /* for the cache */
	const struct origin *package; /* NULL for a file on disk */
	bool is_named;                /* the user asked for this very file */
};
typedef VEC(struct origin) origin_vec;

/* What is known of one build-id. */
struct record {
	struct identity identity;    /* its ranks count what is stored, or queued for that */
	uint8_t claimed[PART_COUNT]; /* the ranks that workers have set out to index */
	enum outcome outcome;
	string_vec paths;         /* from which this run stored it */
	string_vec sources;       /* those of them that were indexed */
	const char *symbols_path; /* a kernel's file on disk that has a symbol table */
};

/* A file that has to wait until the others have been seen. */
struct postponed {
	struct origin origin;
	struct identity identity;
	bool is_copy; /* of a file that is being indexed: if that succeeds, only the path is new */
};

/* A dwz alternate file: on disk, or kept in memory because it came out of a package. */
struct alternate {
	const char *path;
	struct input_file input;
};

struct file_note {
	const char *shown;
	const char *text;
};

struct boot_image {
	const char *shown;
	const char *release;
};

struct run {
	struct cache *cache;
	const struct add_request *request;
	struct runner *runner;
	struct writer *writer;
	struct add_result *result;
	bool has_few_files; /* fewer than workers, so even small ones are shared out */
	unsigned retries;   /* how often the postponed files have been tried again */
	atomic_bool has_stopped;

	pthread_mutex_t lock; /* guards `result`, the builds, and all below */
	struct error *fatal;
	struct string_map met; /* the paths on disk that have been, or will be, looked at */
	struct string_map builds_by_id;
	VEC(struct record *) builds;
	struct string_map alternates_by_id;
	VEC(struct alternate *) alternates;
	VEC(struct postponed) postponed;
	string_vec folders; /* as the user named them */
	origin_vec packages;
	string_vec suspects; /* the paths of packages that proved damaged */
	origin_vec caches;
	string_vec fruitful; /* the paths of files that were a kernel, a module, or of use to one */
	VEC(struct file_note) notes;
	VEC(struct boot_image) boot_images;
	struct add_progress progress;
};

/* Holds all of the run's text and vectors. Workers use it only under the lock. */
static inline struct arena *run_arena(struct run *run)
{
	return &run->result->arena;
}

/* ledger.c: each takes the lock. */
MUST_CHECK struct error *ledger_load(struct run *run);
/* Makes one if the build-id is new. */
struct record *ledger_record(struct run *run, const struct identity *identity);
/* Takes the error, and puts `shown` in front. An error of the cache stops the run. NULL is fine. */
void record_failure(struct run *run, const char *shown, struct error *error);
void record_progress(struct run *run, const char *shown);
void postpone(struct run *run, const struct origin *origin, const struct identity *identity,
              bool is_copy);
/* Whether `have` is at least `offered` in every part. */
bool ranks_cover(const uint8_t have[PART_COUNT], const uint8_t offered[PART_COUNT]);

/* one_file.c. Any worker may call these. */
void ingest_from_disk(struct run *run, const struct origin *origin);
/* Takes `data`. */
void ingest_member(struct run *run, const struct origin *origin, uint8_t *data, size_t size);

/* one_image.c. It may close the file early. */
MUST_CHECK struct error *ingest_image(struct run *run, const struct origin *origin,
                                      struct elf_file *file, struct identity identity);
/* Records one more path of a build that the cache has. */
void store_path(struct run *run, const struct origin *origin, const struct identity *identity);

/* screen.c. Why a file is not one that can be indexed; NULL if it is. */
MUST_CHECK struct error *refuse_content(const struct input_file *input);
MUST_CHECK struct error *refuse_elf(enum elf_role role, const struct identity *identity);

/* alternates.c. May take `input`. */
void keep_alternate(struct run *run, const struct origin *origin, const char *build_id,
                    struct input_file *input);
/* `file->elf` stays NULL if it is not found. */
MUST_CHECK struct error *open_alternate(struct run *run, const struct origin *user,
                                        struct elf_link link, struct elf_file *file);

/* packages.c. `only`, unless NULL, holds the paths of the members to take. */
void ingest_packages(struct run *run, origin_vec packages, const struct string_map *only);

/*
 * Removes what a damaged package added, as a checksum comes after the members that it covers. The
 * other files of those builds are postponed.
 */
MUST_CHECK struct error *withdraw_suspects(struct run *run);

/* fetch.c. Appends the files that the request's build-ids stand for. */
MUST_CHECK struct error *fetch_files(struct run *run, origin_vec *files);

/* membership.c. `chosen` is the kernel that -k named, or NULL. */
MUST_CHECK struct error *bind_modules(struct run *run, const struct record *chosen);

/* summary.c */
/* Fails each folder and package that held nothing of use. */
void report_barren_paths(struct run *run);
void summarize(struct run *run);
