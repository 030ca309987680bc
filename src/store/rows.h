/* The rows that a query reads by id. Failures stick: see transaction.h. */
#pragma once

#include "store/cached_image.h"

/* The row's bytes hold until the next call. False, and corruption is recorded, if it is missing. */
bool read_body_row(const struct cached_image *image, uint32_t id, struct body_row *row);
/* Empty, and corruption is recorded, if it is missing. */
struct bytes read_type_record(const struct cached_image *image, type_id id, struct arena *arena);
