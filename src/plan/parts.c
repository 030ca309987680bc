#include "plan/parts.h"

#include "base/compress.h"
#include "target/symbols.h"

static size_t first_part_size(const struct site *sites, size_t count)
{
	size_t size = MIN(count, (size_t)PART_SITES);
	struct image_place last = sites[size - 1].at;
	place_t end = MAX(image_kallsyms_at(last.image, last.place).end, last.place + 1);

	while (size < count && sites[size].at.image == last.image && sites[size].at.place < end)
		size++;
	return size;
}

static const uint32_t *take_bodies(struct site *sites, size_t count, struct arena *arena)
{
	uint32_t *bodies = arena_array(arena, uint32_t, count);

	for (size_t i = 0; i < count; i++) {
		const struct body *body = TAKE(sites[i].body);

		bodies[i] = body ? body->id + 1 : 0;
	}
	return bodies;
}

/* A kernel has a million sites, which are mostly zeros and the same few pointers. */
site_part_vec split_into_parts(site_vec sites, struct arena *arena)
{
	CLEANUP(compressor_free) struct compressor compressor = { 0 };
	site_part_vec parts = { 0 };

	for (size_t done = 0; done < sites.count; done += vec_last(&parts)->count) {
		struct site *first = sites.items + done;
		size_t count = first_part_size(first, sites.count - done);
		struct site_part part = { count, .bodies = take_bodies(first, count, arena) };
		struct bytes plain = { (const uint8_t *)first, count * sizeof(*first) };

		part.is_compressed = count < sites.count && plain.size <= COMPRESS_LIMIT;
		part.sites = part.is_compressed
		                     ? compress_bytes(&compressor, arena, plain)
		                     : (struct bytes){ arena_copy(arena, first, plain.size),
			                               plain.size };
		vec_push_in(arena, &parts, part);
	}
	return parts;
}

site_vec sites_of_part(const struct site_part *part, struct arena *arena)
{
	CLEANUP(compressor_free) struct compressor compressor = { 0 };
	struct bytes plain = part->sites;

	/* These bytes never left the process, so only a lack of memory can fail this. */
	if (part->is_compressed && !decompress_bytes(&compressor, arena, part->sites, &plain))
		abort();

	site_vec sites = { arena_copy(arena, plain.data, plain.size), part->count, part->count };
	for (size_t i = 0; i < sites.count; i++) {
		struct site *site = &sites.items[i];

		site->body =
			part->bodies[i] ? image_body(site->at.image, part->bodies[i] - 1) : NULL;
		/* A cache that has shown corruption meanwhile gives bodies of one instance. */
		if (site->body && site->instance >= site->body->instances.count)
			site->instance = 0;
	}
	return sites;
}
