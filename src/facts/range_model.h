/*
 * Predicts the next range in a chunk of scopes from the earlier ones. Variables that are live
 * together start and end at the same few places, so most ranges need only the byte that says which
 * predictions hold. The packer and the unpacker each keep a model, in step.
 */
#pragma once

#include "facts/variable.h"

/* A place with its location view. */
struct bound {
	place_t place;
	uint32_t view;
};

/* The byte of a range. A view that is not as predicted is stored as the difference. */
enum {
	START_MASK = 3,
	START_IS_NEAR = 0, /* the list's last end, or the start of the list before */
	START_FOLLOWS = 1, /* where a list last went on from there */
	START_IS_RECENT_END = 2,
	START_IS_STORED = 3,

	END_SHIFT = 2,
	END_MASK = 3,
	END_AS_BEFORE = 0, /* that of the last range with this start */
	END_IS_START = 1,
	END_IS_RECENT_END = 2,
	END_IS_STORED = 3,

	HAS_START_VIEW = 0x10,
	HAS_END_VIEW = 0x20,

	PIECES_SHIFT = 6,
	PIECES_AS_LAST = 0,
	PIECES_AS_SECOND_LAST = 1,
	PIECES_AS_BEFORE = 2, /* those of the last location with this start */
	PIECES_ARE_STORED = 3,
};

enum {
	MODEL_SLOTS = 256
};

/* { 0 } is the start of a chunk. */
struct range_model {
	struct bound near;
	struct bound first_start; /* of the latest list */
	struct bound recent_end;  /* of its first range */
	const struct location *last[2];
	/* What came with a place. Places that share a slot only spoil a prediction. */
	struct model_slot {
		struct bound next_start;
		struct bound end;
		const struct location *location;
	} slots[MODEL_SLOTS];
};

static inline struct model_slot *model_slot(struct range_model *model, place_t place)
{
	return &model->slots[(place ^ place >> 8) % MODEL_SLOTS];
}

static inline void model_start_list(struct range_model *model)
{
	model->near = model->first_start;
}

/* For START_IS_STORED, the place that the stored distance counts from. */
static inline struct bound predict_start(struct range_model *model, unsigned how)
{
	if (how == START_FOLLOWS)
		return model_slot(model, model->near.place)->next_start;
	if (how == START_IS_RECENT_END)
		return model->recent_end;
	return how == START_IS_NEAR ? model->near : (struct bound){ model->near.place, 0 };
}

static inline struct bound predict_end(struct range_model *model, unsigned how, struct bound start)
{
	if (how == END_AS_BEFORE)
		return model_slot(model, start.place)->end;
	if (how == END_IS_RECENT_END)
		return model->recent_end;
	return how == END_IS_START ? start : (struct bound){ start.place, 0 };
}

/* A location with the predicted pieces, or NULL. */
static inline const struct location *predict_pieces(struct range_model *model, unsigned how,
                                                    place_t start)
{
	return how == PIECES_AS_BEFORE ? model_slot(model, start)->location : model->last[how];
}

static inline void model_add_range(struct range_model *model, struct bound start, struct bound end,
                                   bool is_first)
{
	if (is_first) {
		model->first_start = start;
		model->recent_end = end;
	} else if (start.place != model->near.place) {
		model_slot(model, model->near.place)->next_start = start;
	}
	model_slot(model, start.place)->end = end;
	model->near = end;
}

/* The location must outlive the chunk's model. */
static inline void model_add_pieces(struct range_model *model, const struct location *location,
                                    unsigned how)
{
	if (how != PIECES_AS_LAST) {
		model->last[1] = model->last[0];
		model->last[0] = location;
	}
	model_slot(model, location->range.start)->location = location;
}
