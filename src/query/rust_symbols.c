#include "query/rust_symbols.h"

#include "base/str.h"
#include "query/match.h"
#include "target/debug.h"
#include "target/symbols.h"

static void add_symbols_of(const struct function_hit *hit, symbol_hit_vec *symbols)
{
	u32_vec bodies = function_bodies(hit);

	vec_for_each(id, &bodies) {
		const struct body *body = image_body(hit->image, *id);
		struct symbol_group group =
			image_symbols_at(hit->image, body->instances.items[0].entry);

		if (body->instances.items[0].function == hit->row.id && group.count)
			vec_push_in(target_arena(hit->image->target), symbols,
			            { hit->image, group.symbols[0] });
	}
}

symbol_hit_vec rust_symbols(struct target *target, struct image *only, const char *path)
{
	symbol_hit_vec symbols = { 0 };

	if (!strstr(path, RUST_PATH_SEPARATOR))
		return symbols;

	function_hit_vec hits = target_functions(target, only, match_for(path), path);
	vec_for_each(hit, &hits)
		add_symbols_of(hit, &symbols);
	return symbols;
}
