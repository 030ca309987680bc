/* Deciding what each added file changes in the cached image of its build-id. */
#include "store/store.h"

#include "base/str.h"
#include "store/chunks.h"
#include "store/columns.h"
#include "store/digest.h"
#include "store/module_index.h"
#include "store/parts.h"

struct batch {
	struct cache *cache;
	struct arena arena;
	part_sources_vec changed;
	struct string_map images;    /* by build-id */
	struct string_map positions; /* build-id to its index in `changed`, plus one */
	bool replaces;               /* some addition does */
	bool has_changed_release;
};

static void batch_free(struct batch *batch)
{
	string_map_free(&batch->images);
	string_map_free(&batch->positions);
	arena_free(&batch->arena);
}

struct error *cache_ranks(struct cache *cache, const char *build_id, uint8_t ranks[PART_COUNT])
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	cache_begin_read(cache);

	const struct cached_image *image = cached_image_by_build_id(cache, &arena, build_id);
	for (enum part part = 0; part < PART_COUNT; part++)
		ranks[part] = image ? image->identity.ranks[part] : 0;
	return cache_end(cache);
}

static uint32_t release_id_for(struct cache *cache, const struct identity *identity)
{
	if (!identity->release) {
		db_run(cache, "INSERT OR IGNORE INTO release (id) VALUES (0)");
		return 0;
	}

	int64_t id = db_integer(cache, "SELECT id FROM release WHERE release = ? AND arch = ?",
	                        sql_text(identity->release), sql_text(identity->arch));
	if (id)
		return (uint32_t)id;
	db_run(cache, "INSERT INTO release (release, arch) VALUES (?, ?)",
	       sql_text(identity->release), sql_text(identity->arch));
	return (uint32_t)sqlite3_last_insert_rowid(cache->db);
}

static struct part_sources *changes_of(struct batch *batch, struct cached_image *image)
{
	union map_value *position = string_map_slot(&batch->positions, image->identity.build_id);

	if (!position->number) {
		vec_push_in(&batch->arena, &batch->changed, { .image = image });
		position->number = batch->changed.count;
	}
	return &batch->changed.items[position->number - 1];
}

static struct cached_image *create_image(struct batch *batch, const struct identity *identity)
{
	struct cached_image *image = arena_new(&batch->arena, struct cached_image);

	image->cache = batch->cache;
	image->identity = *identity;
	memset(image->identity.ranks, 0, sizeof(image->identity.ranks));
	image->release_id = release_id_for(batch->cache, identity);
	db_run(batch->cache,
	       "INSERT INTO image (build_id, kind, arch, release_id) VALUES (?, ?, ?, ?)",
	       sql_text(identity->build_id), sql_int(identity->kind), sql_text(identity->arch),
	       sql_int(image->release_id));
	image->id = (uint32_t)sqlite3_last_insert_rowid(batch->cache->db);
	string_map_slot(&batch->images, identity->build_id)->pointer = image;
	return image;
}

/* Each is read once, so it has the changes that the batch has made so far. */
static struct cached_image *find_image(struct batch *batch, const char *build_id)
{
	struct cached_image *image = string_map_get(&batch->images, build_id).pointer;

	if (!image && (image = cached_image_by_build_id(batch->cache, &batch->arena, build_id)))
		string_map_slot(&batch->images, build_id)->pointer = image;
	return image;
}

/* The release can only differ from the stored one if that came from a corrupt file. */
static void take_release(struct batch *batch, struct cached_image *image,
                         const struct identity *offered)
{
	uint32_t release_id = release_id_for(batch->cache, offered);

	changes_of(batch, image);
	batch->has_changed_release |=
		image->identity.release && !streq(image->identity.release, offered->release);
	image->identity.release = offered->release;
	image->identity.banner = offered->banner;
	if (image->release_id == 0 || image->release_id == release_id)
		return;
	module_index_remove(batch->cache, (cached_image_vec){ &image, 1, 0 });
	move_named_rows(image, release_id);
	image->release_id = release_id;
}

static void take_part(struct batch *batch, struct cached_image *image,
                      const struct image_facts *facts, enum part part)
{
	struct part_sources *changes = changes_of(batch, image);

	if (image->identity.ranks[part] && !changes->facts[part])
		changes->outdated |= (uint64_t)1 << part;
	changes->facts[part] = facts;
	image->identity.ranks[part] = facts->identity.ranks[part];
	image->identity.versions[part] = facts->identity.versions[part];
	if (part == PART_SYMBOLS) {
		image->symbol_count = 0;
		for (size_t i = 0; i < facts->symbols.count; i++)
			image->symbol_count += !repeats_previous_symbol(&facts->symbols, i);
	} else if (part == PART_DWARF) {
		image->function_count = facts->functions.count;
		image->inline_count = facts->inline_count;
	} else if (part == PART_MODULE_INFO) {
		image->identity.name = facts->identity.name;
		if (facts->identity.release)
			take_release(batch, image, &facts->identity);
	}
}

static bool should_take(const struct addition *addition, const struct identity *stored,
                        enum part part)
{
	const struct identity *offered = &addition->facts->identity;

	if (addition->replaces)
		return offered->ranks[part] && offered->ranks[part] >= stored->ranks[part];
	return has_better_part(offered, stored, part);
}

/* True if anything was taken from the facts. */
static bool complete_image(struct batch *batch, struct cached_image *image,
                           const struct addition *addition)
{
	const struct identity *offered = &addition->facts->identity;
	struct identity *stored = &image->identity;
	bool improved = false;

	/* Only a forged build-id gets here, and its parts would not fit. */
	if (offered->kind != stored->kind || !streq(offered->arch, stored->arch))
		return false;
	if (offered->release && !stored->release) {
		take_release(batch, image, offered);
		improved = true;
	}
	for (unsigned part = 0; part < MAX_PARTS; part++) {
		if (should_take(addition, stored, part)) {
			take_part(batch, image, addition->facts, part);
			improved = true;
		}
	}
	batch->replaces |= addition->replaces;
	return improved;
}

/* Makes this build the one that is at the path now. It writes nothing if that is so already. */
static void remember_path(const struct cached_image *image, const char *path)
{
	db_run(image->cache,
	       "INSERT INTO path VALUES (?1, ?2, 1 + (SELECT coalesce(max(generation), 0) "
	       "FROM path WHERE path = ?2 AND image != ?1)) "
	       "ON CONFLICT (image, path) DO UPDATE SET generation = excluded.generation "
	       "WHERE generation < excluded.generation",
	       sql_int(image->id), sql_text(path));
}

static bool has_any_part(const struct identity *identity)
{
	return memcmp(identity->ranks, (uint8_t[MAX_PARTS]){ 0 }, MAX_PARTS) != 0;
}

static bool stands_alone(const struct addition *addition)
{
	return !addition->completes && has_any_part(&addition->facts->identity);
}

static void take_addition(struct batch *batch, struct addition *addition)
{
	const struct image_facts *facts = addition->facts;
	struct cached_image *image = find_image(batch, facts->identity.build_id);

	if (image) {
		bool improved = complete_image(batch, image, addition);
		addition->outcome = improved ? ADDITION_UPGRADED : ADDITION_KNOWN;
	} else if (stands_alone(addition)) {
		image = create_image(batch, &facts->identity);
		complete_image(batch, image, addition);
		if (!facts->identity.ranks[PART_SYMBOLS])
			write_sections(image, &facts->sections);
		addition->outcome = ADDITION_NEW;
	} else {
		addition->outcome = ADDITION_VANISHED;
	}
}

static void update_image(const struct part_sources *changes)
{
	const struct cached_image *image = changes->image;
	const struct identity *identity = &image->identity;

	db_run(image->cache,
	       "UPDATE image SET name = ?, release = ?, banner = ?, release_id = ?, digest = ?, "
	       "symbol_count = ?, function_count = ?, inline_count = ? WHERE id = ?",
	       sql_text(identity->name), sql_text(identity->release), sql_text(identity->banner),
	       sql_int(image->release_id), sql_int(identity_digest(identity)),
	       sql_int(image->symbol_count), sql_int(image->function_count),
	       sql_int(image->inline_count), sql_int(image->id));
	if (changes->facts[PART_SYMBOLS])
		write_sections(image, &changes->facts[PART_SYMBOLS]->sections);
}

/* Blobs are deleted last, as a part that is indexed again has mostly the same ones. */
static void write_changes(struct batch *batch)
{
	struct cache *cache = batch->cache;
	CLEANUP(map_free) struct map blobs = { 0 };
	cached_image_vec changed = { 0 }, replaced = { 0 };

	vec_for_each(changes, &batch->changed) {
		update_image(changes);
		vec_push_in(&batch->arena, &changed, changes->image);
		if (changes->outdated)
			vec_push_in(&batch->arena, &replaced, changes->image);
	}
	module_index_remove(cache, replaced);
	delete_parts(cache, batch->changed, &blobs);
	insert_parts(cache, batch->changed);
	insert_types(cache, batch->changed, batch->replaces);
	module_index_add(cache, changed);
	delete_unused_blobs(cache, &blobs);
	if (batch->has_changed_release)
		delete_unused_releases(cache);
}

void store_additions(struct cache *cache, struct addition *additions, size_t count)
{
	CLEANUP(batch_free) struct batch batch = { .cache = cache };

	/* A file may complete one that comes later in the same batch. */
	for (size_t i = 0; i < count; i++)
		if (stands_alone(&additions[i]))
			take_addition(&batch, &additions[i]);
	for (size_t i = 0; i < count; i++)
		if (!stands_alone(&additions[i]))
			take_addition(&batch, &additions[i]);
	for (size_t i = 0; i < count; i++) {
		const struct cached_image *image =
			find_image(&batch, additions[i].facts->identity.build_id);
		if (image && additions[i].path)
			remember_path(image, additions[i].path);
	}
	write_changes(&batch);
}

struct error *cache_store(struct cache *cache, struct addition *additions, size_t count)
{
	cache_begin_write(cache);
	store_additions(cache, additions, count);
	return cache_end(cache);
}

void store_binding(struct cache *cache, const struct module_binding *binding)
{
	db_run(cache,
	       "INSERT OR IGNORE INTO binding SELECT m.id, k.id FROM image m, image k "
	       "WHERE m.build_id = ? AND k.build_id = ? AND m.kind = 1 AND k.kind = 0 "
	       "AND m.arch = k.arch AND coalesce(m.release = k.release, 1)",
	       sql_text(binding->module_build_id), sql_text(binding->kernel_build_id));
}

struct error *cache_bind_modules(struct cache *cache, const struct module_binding *bindings,
                                 size_t count)
{
	cache_begin_write(cache);
	for (size_t i = 0; i < count; i++)
		store_binding(cache, &bindings[i]);
	return cache_end(cache);
}
