/* The default format: lines for kprobe_events. */
#include "output/formats.h"
#include "tracefs/backend.h"

void format_kprobe(struct buffer *out, const struct planned_spec *planned)
{
	vec_for_each(site, &planned->sites) {
		if (!site->is_printed)
			continue;
		buffer_append_string(out, site_definition(site));
		buffer_put_u8(out, '\n');
	}
}
