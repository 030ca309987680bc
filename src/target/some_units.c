#include "target/some_units.h"

#include "base/string_list.h"
#include "target/target_state.h"

void need_all_units(struct image *image)
{
	if (image_lacks_units(image))
		image->target->snapshot->needs_all_units = true;
}

void need_units_with_function(struct image *image, const char *name)
{
	if (image_lacks_units(image) &&
	    !ends_with_any(name, image->target->snapshot->only_functions))
		need_all_units(image);
}
