#include "query/site.h"

#include <string.h>

/* Instances are in preorder, so the last one that holds the place is the deepest. */
uint32_t innermost_instance(const struct body *body, place_t place)
{
	uint32_t index = (uint32_t)body->instances.count - 1;

	while (index && !instance_holds(&body->instances.items[index], place))
		index--;
	return index;
}

struct site call_site(struct image *image, const struct call *call, const struct site *callee)
{
	struct site site = { .at = { image, call->place },
		             .function = callee->function,
		             .found_as = callee->found_as,
		             .callee = callee,
		             .call_flags = call->flags };
	struct line_row row;

	if (image_line_at(image, call->place, &row) && row.file != NO_FILE) {
		site.file = image_file(image, row.file)->path;
		site.line = row.line;
	}
	return site;
}

int compare_sites(const void *a, const void *b)
{
	const struct site *first = a, *second = b;

	if (first->at.image != second->at.image)
		return compare_images(first->at.image, second->at.image);
	if (first->at.place != second->at.place)
		return COMPARE(first->at.place, second->at.place);

	int order = strcmp(site_name(first), site_name(second));
	if (order || !first->body != !second->body)
		return order ? order : COMPARE(!first->body, !second->body);
	/* The first at a place gets the probe, so the entry that DWARF names comes first. */
	order = COMPARE(first->is_duplicate, second->is_duplicate)
	                ?: COMPARE(first->instance, second->instance);
	order = order ?: strcmp(first->function, second->function);
	return order ?: COMPARE(first->line, second->line);
}

int compare_site_views(const void *a, const void *b)
{
	const struct site *x = a, *y = b;
	int order = COMPARE(x->at.place, y->at.place) ?: COMPARE(x->view, y->view);

	return order ?: COMPARE(x->line, y->line) ?: COMPARE(x->instance, y->instance);
}
