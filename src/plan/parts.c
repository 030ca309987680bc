#include "plan/parts.h"

#include <malloc.h>

#include "target/symbols.h"

#ifndef PART_SITES
#define PART_SITES 1024
#endif

struct site_parts site_parts_of(site_vec sites, struct arena *arena)
{
	uint32_t *bodies = arena_array(arena, uint32_t, sites.count);

	for (size_t i = 0; i < sites.count; i++) {
		const struct body *body = TAKE(sites.items[i].body);

		bodies[i] = body ? body->id + 1 : 0;
	}
	/* Finding the sites left holes in the heap that the parts are too small to fill. */
	malloc_trim(0);
	return (struct site_parts){ sites, bodies };
}

site_vec next_part(struct site_parts *parts)
{
	site_vec part = { parts->left.items, .count = MIN(parts->left.count, (size_t)PART_SITES) };
	struct image_place last = vec_last(&part)->at;
	place_t end = MAX(image_kallsyms_at(last.image, last.place).end, last.place + 1);

	while (part.count < parts->left.count && part.items[part.count].at.image == last.image &&
	       part.items[part.count].at.place < end)
		part.count++;
	target_forget_code(last.image->target);
	target_forget_bodies(last.image->target);
	vec_for_each(site, &part) {
		uint32_t body = *parts->bodies++;

		site->body = body ? image_body(site->at.image, body - 1) : NULL;
		/* A cache that has shown corruption meanwhile gives bodies of one instance. */
		if (site->body && site->instance >= site->body->instances.count)
			site->instance = 0;
	}
	parts->left.items += part.count;
	parts->left.count -= part.count;
	return part;
}
