/* Deciding what each added file changes in its build-id's entry. */
#include "store/store.h"

#include "base/buffer.h"
#include "base/str.h"
#include "store/columns.h"
#include "store/digest.h"
#include "store/parts.h"

struct batch {
	struct cache *cache;
	struct arena arena;
	part_sources_vec changed;
	struct string_map positions; /* build-id to its index in `changed`, plus one */
	entry_vec outdated[PART_COUNT];
};

static void batch_free(struct batch *batch)
{
	string_map_free(&batch->positions);
	arena_free(&batch->arena);
}

struct error *cache_ranks(struct cache *cache, const char *build_id, uint8_t ranks[PART_COUNT])
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct entry *entry = entry_by_build_id(cache, &arena, build_id);

	for (enum part part = 0; part < PART_COUNT; part++)
		ranks[part] = entry ? entry->identity.ranks[part] : 0;
	return db_error(cache);
}

static uint32_t shelf_for(struct cache *cache, const struct identity *identity)
{
	if (!identity->release) {
		db_run(cache, "INSERT OR IGNORE INTO shelf (id) VALUES (0)");
		return 0;
	}

	int64_t id = db_integer(cache, "SELECT id FROM shelf WHERE release = ? AND arch = ?",
	                        sql_text(identity->release), sql_text(identity->arch));
	if (id)
		return (uint32_t)id;
	db_run(cache, "INSERT INTO shelf (release, arch) VALUES (?, ?)",
	       sql_text(identity->release), sql_text(identity->arch));
	return (uint32_t)sqlite3_last_insert_rowid(cache->db);
}

static struct entry *create_entry(struct batch *batch, const struct identity *identity)
{
	struct entry *entry = arena_new(&batch->arena, struct entry);

	entry->cache = batch->cache;
	entry->identity = *identity;
	memset(entry->identity.ranks, 0, sizeof(entry->identity.ranks));
	entry->shelf = shelf_for(batch->cache, identity);
	db_run(batch->cache, "INSERT INTO image (build_id, kind, arch, shelf) VALUES (?, ?, ?, ?)",
	       sql_text(identity->build_id), sql_int(identity->kind), sql_text(identity->arch),
	       sql_int(entry->shelf));
	entry->id = (uint32_t)sqlite3_last_insert_rowid(batch->cache->db);
	return entry;
}

static struct part_sources *changes_of(struct batch *batch, struct entry *entry)
{
	union map_value *position = string_map_slot(&batch->positions, entry->identity.build_id);

	if (!position->number) {
		vec_push_in(&batch->arena, &batch->changed, { .entry = entry });
		position->number = batch->changed.count;
	}
	return &batch->changed.items[position->number - 1];
}

/* As the batch has left it so far. */
static struct entry *find_entry(struct batch *batch, const char *build_id)
{
	uint64_t position = string_map_get(&batch->positions, build_id).number;

	return position && batch->changed.items
	               ? batch->changed.items[position - 1].entry
	               : entry_by_build_id(batch->cache, &batch->arena, build_id);
}

static void take_part(struct batch *batch, struct entry *entry, const struct image_facts *facts,
                      enum part part)
{
	struct part_sources *changes = changes_of(batch, entry);

	if (entry->identity.ranks[part] && !changes->facts[part])
		vec_push_in(&batch->arena, &batch->outdated[part], entry);
	changes->facts[part] = facts;
	entry->identity.ranks[part] = facts->identity.ranks[part];
	entry->digests[part] = part_digest(facts, part);
	if (part == PART_SYMBOLS) {
		entry->symbol_count = 0;
		for (size_t i = 0; i < facts->symbols.count; i++)
			entry->symbol_count += !repeats_previous_symbol(&facts->symbols, i);
	} else if (part == PART_DWARF) {
		entry->function_count = facts->functions.count;
		entry->inline_count = facts->inline_count;
	} else if (part == PART_MODULE_INFO) {
		entry->identity.name = facts->identity.name;
	}
}

/* True if the facts had anything that the entry lacked. */
static bool complete_entry(struct batch *batch, struct entry *entry,
                           const struct image_facts *facts)
{
	const struct identity *offered = &facts->identity;
	struct identity *stored = &entry->identity;
	bool improved = false;

	/* Only a forged build-id gets here, and its parts would not fit. */
	if (offered->kind != stored->kind || !streq(offered->arch, stored->arch))
		return false;
	if (offered->release && !stored->release) {
		stored->release = offered->release;
		stored->banner = offered->banner;
		shelf_for(batch->cache, stored);
		changes_of(batch, entry);
		improved = true;
	}
	for (enum part part = 0; part < PART_COUNT; part++) {
		if (offered->ranks[part] > stored->ranks[part]) {
			take_part(batch, entry, facts, part);
			improved = true;
		}
	}
	return improved;
}

/* Makes this build the one that is at the path now. It writes nothing if that is so already. */
static void remember_path(const struct entry *entry, const char *path)
{
	db_run(entry->cache,
	       "INSERT INTO path VALUES (?1, ?2, 1 + (SELECT coalesce(max(generation), 0) "
	       "FROM path WHERE path = ?2 AND image != ?1)) "
	       "ON CONFLICT (image, path) DO UPDATE SET generation = excluded.generation "
	       "WHERE generation < excluded.generation",
	       sql_int(entry->id), sql_text(path));
}

static bool has_any_part(const struct identity *identity)
{
	return memcmp(identity->ranks, (uint8_t[PART_COUNT]){ 0 }, PART_COUNT) != 0;
}

static bool stands_alone(const struct addition *addition)
{
	return !addition->completes && has_any_part(&addition->facts->identity);
}

static void take_addition(struct batch *batch, struct addition *addition)
{
	const struct image_facts *facts = addition->facts;
	struct entry *entry = find_entry(batch, facts->identity.build_id);

	if (entry) {
		bool improved = complete_entry(batch, entry, facts);
		addition->outcome = improved ? ADDITION_UPGRADED : ADDITION_KNOWN;
	} else if (stands_alone(addition)) {
		entry = create_entry(batch, &facts->identity);
		complete_entry(batch, entry, facts);
		if (!facts->identity.ranks[PART_SYMBOLS])
			write_sections(entry, &facts->sections);
		addition->outcome = ADDITION_NEW;
	} else {
		addition->outcome = ADDITION_VANISHED;
	}
}

static void update_entry(const struct entry *entry)
{
	const struct identity *identity = &entry->identity;
	CLEANUP(buffer_free) struct buffer digests = { 0 };

	for (enum part part = 0; part < PART_COUNT; part++)
		buffer_put_u64(&digests, entry->digests[part]);
	buffer_put_u64(&digests, identity_digest(identity));
	db_run(entry->cache,
	       "UPDATE image SET name = ?, release = ?, banner = ?, ranks = ?, digests = ?, "
	       "symbol_count = ?, function_count = ?, inline_count = ? WHERE id = ?",
	       sql_text(identity->name), sql_text(identity->release), sql_text(identity->banner),
	       sql_blob((struct bytes){ identity->ranks, PART_COUNT }),
	       sql_blob(buffer_bytes(&digests)), sql_int(entry->symbol_count),
	       sql_int(entry->function_count), sql_int(entry->inline_count), sql_int(entry->id));
}

static void write_changes(struct batch *batch)
{
	for (enum part part = 0; part < PART_COUNT; part++)
		delete_part(batch->cache, batch->outdated[part], part);
	vec_for_each(changes, &batch->changed) {
		update_entry(changes->entry);
		if (changes->facts[PART_SYMBOLS])
			write_sections(changes->entry, &changes->facts[PART_SYMBOLS]->sections);
	}
	insert_parts(batch->cache, batch->changed);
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
		const struct entry *entry =
			find_entry(&batch, additions[i].facts->identity.build_id);
		if (entry && additions[i].path)
			remember_path(entry, additions[i].path);
	}
	write_changes(&batch);
}

struct error *cache_store(struct cache *cache, struct addition *additions, size_t count)
{
	db_begin_write(cache);
	store_additions(cache, additions, count);
	return db_end(cache);
}

void store_binding(struct cache *cache, const struct membership *member)
{
	db_run(cache,
	       "INSERT OR IGNORE INTO binding SELECT m.id, k.id FROM image m, image k "
	       "WHERE m.build_id = ? AND k.build_id = ? AND m.kind = 1 AND k.kind = 0 "
	       "AND m.arch = k.arch AND coalesce(m.release = k.release, 1)",
	       sql_text(member->module_build_id), sql_text(member->kernel_build_id));
}

struct error *cache_bind_modules(struct cache *cache, const struct membership *members,
                                 size_t count)
{
	db_begin_write(cache);
	for (size_t i = 0; i < count; i++)
		store_binding(cache, &members[i]);
	return db_end(cache);
}
