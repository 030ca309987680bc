#include "plan/slot_limit.h"

#include "target/code.h"

void add_slot_places(const struct plan *plan, const struct planned_spec *planned,
                     struct map *places)
{
	if (!kernel_slot_limit(plan->kernel))
		return;
	vec_for_each(site, &planned->sites) {
		struct image *image = site->site.at.image;

		if (site->is_printed && !is_module(image) &&
		    !(image_instruction_at(image, site->place).flags & INSN_FTRACE))
			map_add(places, site->place);
	}
}

void note_slot_limit(struct plan *plan, size_t count)
{
	unsigned limit = kernel_slot_limit(plan->kernel);

	if (count > limit)
		plan_add_note(plan, arena_printf(target_arena(plan->kernel->target),
		                                 "warning: %zu probes are within functions of "
		                                 "vmlinux, and this kernel holds only %u such at a "
		                                 "time: it refuses the rest with ENOMEM",
		                                 count, limit));
}
