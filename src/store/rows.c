#include "store/rows.h"

#include "store/columns.h"

bool read_body_row(const struct cached_image *image, uint32_t id, struct body_row *row)
{
	sqlite3_stmt *found =
		db_query(image->cache, "SELECT unit, entry, instances FROM body WHERE id = ?",
	                 sql_int(body_key(image->id, id)));

	if (!db_step(image->cache, found)) {
		cached_image_corrupt(image, "a function body");
		return false;
	}
	*row = read_body(found);
	return true;
}

struct bytes read_type_record(const struct cached_image *image, type_id id, struct arena *arena)
{
	sqlite3_stmt *row =
		db_query(image->cache, "SELECT packed FROM type WHERE id = ?", sql_int(id));

	if (db_step(image->cache, row))
		return column_bytes_copy(arena, row, 0);
	cached_image_corrupt(image, "a type");
	return (struct bytes){ 0 };
}
