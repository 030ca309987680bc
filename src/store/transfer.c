/*
 * Entries are read back into facts and stored as `add` stores them, a batch at a time. Only one of
 * the two caches is locked at any moment, so merges in opposite directions cannot deadlock.
 */
#include "store/transfer.h"

#include "store/builds.h"
#include "store/load.h"
#include "store/parts.h"
#include "store/store.h"
#include "store/type_walk.h"

struct path_row {
	const char *build_id;
	const char *path;
	uint64_t generation;
};

/* One batch, between the two caches. */
struct parcel {
	struct arena arena;
	VEC(struct addition) additions;
	type_record_vec types;
	VEC(struct path_row) paths;
	VEC(struct membership) members;
	build_vec source_builds; /* of a cache that is merged; none for a copy */
};

static void parcel_free(struct parcel *parcel)
{
	arena_free(&parcel->arena);
}

static bool has_better_part(const struct entry *entry, const struct entry *stored)
{
	for (enum part part = 0; stored && part < PART_COUNT; part++)
		if (entry->identity.ranks[part] > stored->identity.ranks[part])
			return true;
	return !stored;
}

/* Its release told a module's kernel there, but the receiver may have other builds of that. */
static string_vec kernels_of(struct parcel *parcel, const struct entry *entry)
{
	struct arena *arena = &parcel->arena;
	string_vec kernels = module_bindings(entry, arena);

	if (kernels.count || entry->identity.kind != IMAGE_MODULE)
		return kernels;
	vec_for_each(build, &parcel->source_builds)
		if (build->kernel && module_standing(build, entry, arena) == STANDING_MEMBER)
			vec_push_in(arena, &kernels, build->kernel->identity.build_id);
	return kernels;
}

static void pack_links(struct parcel *parcel, const struct entry *entry)
{
	struct arena *arena = &parcel->arena;
	const char *build_id = entry->identity.build_id;
	string_vec kernels = kernels_of(parcel, entry);
	sqlite3_stmt *rows =
		db_query(entry->cache, "SELECT path, generation FROM path WHERE image = ?",
	                 sql_int(entry->id));

	while (db_step(entry->cache, rows))
		vec_push_in(arena, &parcel->paths,
		            { build_id, arena_strdup(arena, column_text(rows, 0)),
		              column_u32(rows, 1) });
	vec_for_each(kernel, &kernels)
		vec_push_in(arena, &parcel->members, { *kernel, build_id });
}

static void pack_identity(struct parcel *parcel, const struct entry *entry)
{
	struct image_facts *facts = arena_new(&parcel->arena, struct image_facts);

	facts->identity = entry->identity;
	memset(facts->identity.ranks, 0, sizeof(facts->identity.ranks));
	vec_push_in(&parcel->arena, &parcel->additions, { .facts = facts, .completes = true });
}

static void pack_facts(struct parcel *parcel, struct cache *from, entry_vec entries)
{
	const struct image_facts *facts = load_facts(entries, &parcel->arena);
	CLEANUP(type_walk_free) struct type_walk walk = { .cache = from, .arena = &parcel->arena };

	for (size_t i = 0; i < entries.count; i++) {
		const struct identity *identity = &facts[i].identity;
		const char *part = corrupt_part(entries.items[i], &facts[i]);
		if (part)
			db_corrupt(from, "%s of %s %s", part, identity->name, identity->build_id);
		vec_for_each(chunk, &facts[i].chunks)
			type_walk_chunk(&walk, chunk);
		vec_push_in(&parcel->arena, &parcel->additions, { .facts = &facts[i] });
	}
	parcel->types = walk.records;
}

/* `stored` has the receiver's entry, or NULL, for each of the batch. */
static struct error *pack(struct parcel *parcel, struct cache *from, entry_vec batch,
                          struct entry *const *stored)
{
	entry_vec needed = { 0 };

	db_begin_read(from);
	for (size_t i = 0; i < batch.count; i++) {
		/* It may have changed or gone since the batches were planned. */
		struct entry *entry =
			entry_by_build_id(from, &parcel->arena, batch.items[i]->identity.build_id);
		if (!entry)
			continue;
		pack_links(parcel, entry);
		if (has_better_part(entry, stored[i]))
			vec_push_in(&parcel->arena, &needed, entry);
		else
			pack_identity(parcel, entry);
	}
	pack_facts(parcel, from, needed);
	return db_end(from);
}

/* Generations are copied as they are, so neither cache's build supersedes the other's by chance. */
static void store_path(struct cache *to, const struct path_row *row)
{
	db_run(to,
	       "INSERT INTO path SELECT id, ?, ? FROM image WHERE build_id = ? "
	       "ON CONFLICT (image, path) DO UPDATE SET generation = excluded.generation "
	       "WHERE generation < excluded.generation",
	       sql_text(row->path), sql_int(row->generation), sql_text(row->build_id));
}

static struct error *unpack(struct parcel *parcel, struct cache *to)
{
	db_begin_write(to);
	store_additions(to, parcel->additions.items, parcel->additions.count);
	insert_type_records(to, parcel->types);
	vec_for_each(path, &parcel->paths)
		store_path(to, path);
	vec_for_each(member, &parcel->members)
		store_binding(to, member);
	return db_end(to);
}

/* An entry that `rm` took from the receiver meanwhile counts as known, as it was just before. */
static void count_outcomes(const struct parcel *parcel, struct transfer_counts *counts)
{
	vec_for_each(addition, &parcel->additions) {
		if (addition->outcome == ADDITION_NEW)
			counts->added++;
		else if (addition->outcome == ADDITION_UPGRADED)
			counts->upgraded++;
		else
			counts->known++;
	}
}

static struct error *blame_source(struct error *error, enum error_kind kind)
{
	if (error)
		error->kind = kind;
	return error;
}

struct transfer {
	struct cache *to;
	struct cache *from;
	enum error_kind source_error_kind;
	struct transfer_counts *counts;
	build_vec source_builds;
};

static struct error *copy_batch(const struct transfer *transfer, entry_vec batch)
{
	CLEANUP(parcel_free) struct parcel parcel = { .source_builds = transfer->source_builds };
	struct entry **stored = arena_array(&parcel.arena, struct entry *, batch.count);

	db_begin_read(transfer->to);
	for (size_t i = 0; i < batch.count; i++)
		stored[i] = entry_by_build_id(transfer->to, &parcel.arena,
		                              batch.items[i]->identity.build_id);
	TRY(db_end(transfer->to));
	TRY(blame_source(pack(&parcel, transfer->from, batch, stored),
	                 transfer->source_error_kind));
	TRY(unpack(&parcel, transfer->to));
	count_outcomes(&parcel, transfer->counts);
	return NULL;
}

/* Kernels go first, so that no module arrives without the bindings that it has. */
static struct error *copy_entries(const struct transfer *transfer, entry_vec entries)
{
	AUTO_VEC entry_vec ordered = { 0 };

	TRY(blame_source(db_error(transfer->from), transfer->source_error_kind));
	for (enum image_kind kind = IMAGE_KERNEL; kind <= IMAGE_MODULE; kind++)
		vec_for_each(entry, &entries)
			if ((*entry)->identity.kind == kind)
				vec_push(&ordered, *entry);
	for (size_t done = 0; done < ordered.count;) {
		entry_vec batch = { ordered.items + done, ordered.count - done, 0 };
		batch.count = batch_length(batch);
		TRY(copy_batch(transfer, batch));
		done += batch.count;
	}
	return NULL;
}

struct error *cache_copy(struct cache *to, struct cache *from, string_vec build_ids,
                         struct transfer_counts *counts)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	entry_vec entries = { 0 };

	vec_for_each(build_id, &build_ids) {
		struct entry *entry = entry_by_build_id(from, &arena, *build_id);
		if (entry)
			vec_push_in(&arena, &entries, entry);
	}
	return copy_entries(&(struct transfer){ to, from, ERROR_CACHE, counts, { 0 } }, entries);
}

struct error *cache_merge(struct cache *cache, const char *path, struct transfer_counts *counts)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(cache_close_p) struct cache *from = NULL;

	TRY(blame_source(cache_open(path, CACHE_READ, &from), ERROR_INPUT));

	build_vec builds = cached_builds(from, &arena);
	return copy_entries(&(struct transfer){ cache, from, ERROR_INPUT, counts, builds },
	                    all_entries(from, &arena));
}
