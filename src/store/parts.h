/* The rows and chunks of many entries, written or deleted together inside a transaction. */
#pragma once

#include "store/entry.h"

/* For each part of an entry, the facts that it is to be taken from; or NULL. */
struct part_sources {
	struct entry *entry;
	const struct image_facts *facts[PART_COUNT];
};
typedef VEC(struct part_sources) part_sources_vec;

void insert_parts(struct cache *cache, part_sources_vec sources);
/* Sorts them in place. */
void insert_type_records(struct cache *cache, type_record_vec records);
void delete_part(struct cache *cache, entry_vec entries, enum part part);

/* Replaces those that the entry had. */
void write_sections(const struct entry *entry, const section_vec *sections);
