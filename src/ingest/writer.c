#include "ingest/writer.h"

#include "base/memory.h"
#include "ingest/interrupt.h"
#include "input/spool.h"

enum {
	/* Large enough to make a commit's syncs cheap, small enough not to keep readers waiting. */
	BATCH_WEIGHT = 128 << 20,
	MIN_WEIGHT = 32 << 10,
	/* With so much queued, workers wait for the writer, which bounds memory. */
	QUEUE_WEIGHT = 4 * BATCH_WEIGHT
};

typedef VEC(struct submission) submission_vec;

/* The ingest state's lock guards it. */
struct writer {
	struct ingest_state *state;
	submission_vec queue;
	uint64_t weight;
	bool is_storing;
	pthread_cond_t stored;
};

struct writer *writer_new(struct ingest_state *state)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	writer->state = state;
	pthread_cond_init(&writer->stored, NULL);
	return writer;
}

void writer_free(struct writer *writer)
{
	vec_for_each(submission, &writer->queue)
		facts_free(submission->facts);
	vec_free(&writer->queue);
	pthread_cond_destroy(&writer->stored);
	free(writer);
}

void facts_free(struct image_facts *facts)
{
	arena_free(&facts->arena);
	free(facts);
}

static void record_stored(struct ingest_state *state, const struct submission *submission,
                          const struct addition *addition)
{
	static const enum outcome outcomes[] = { [ADDITION_NEW] = OUTCOME_ADDED,
		                                 [ADDITION_UPGRADED] = OUTCOME_UPGRADED,
		                                 [ADDITION_KNOWN] = OUTCOME_KNOWN,
		                                 [ADDITION_VANISHED] = OUTCOME_NONE };
	struct build_state *build = submission->build;

	if (addition->outcome == ADDITION_VANISHED)
		postpone(state, &submission->origin, &submission->offered, false);

	HOLD(&state->lock);
	build->outcome = MAX(build->outcome, outcomes[addition->outcome]);
	if (addition->outcome == ADDITION_VANISHED)
		memset(build->identity.ranks, 0, sizeof(build->identity.ranks));
	else
		vec_push_in(state_arena(state), &build->paths, submission->origin.path);
	if (submission->weight)
		vec_push_in(state_arena(state), &build->indexed_paths, submission->origin.path);
	vec_for_each(note, &submission->facts->notes)
		vec_push_in(state_arena(state), &state->notes,
		            (struct file_note){ submission->origin.shown,
		                                arena_strdup(state_arena(state), *note) });
}

static struct error *store(struct ingest_state *state, const submission_vec *batch)
{
	AUTO_FREE struct addition *additions = xcalloc(batch->count, sizeof(*additions));

	for (size_t i = 0; i < batch->count; i++) {
		const struct submission *submission = &batch->items[i];

		additions[i] = (struct addition){
			.path = is_spooled(submission->origin.path) ? NULL
			                                            : submission->origin.path,
			.facts = submission->facts,
			.completes = !ranks_cover(submission->facts->identity.ranks,
			                          submission->offered.ranks) ||
			             !submission->offered.ranks[PART_SYMBOLS],
			.replaces = state->request->reindex,
		};
	}
	interrupts_hold();
	struct error *error = cache_store(state->cache, additions, batch->count);
	interrupts_release();
	for (size_t i = 0; !error && i < batch->count; i++)
		record_stored(state, &batch->items[i], &additions[i]);
	return error;
}

/* The lock is held, but not while the batch is stored. */
static void store_queue(struct writer *writer)
{
	struct ingest_state *state = writer->state;
	AUTO_VEC submission_vec batch = writer->queue;

	writer->queue = (submission_vec){ 0 };
	writer->weight = 0;
	writer->is_storing = true;
	pthread_cond_broadcast(&writer->stored);
	pthread_mutex_unlock(&state->lock);

	if (batch.count && !state->has_stopped)
		record_failure(state, batch.items[0].origin.shown, store(state, &batch));
	vec_for_each(submission, &batch)
		facts_free(submission->facts);

	pthread_mutex_lock(&state->lock);
	writer->is_storing = false;
	pthread_cond_broadcast(&writer->stored);
}

void writer_submit(struct writer *writer, struct submission submission)
{
	HOLD(&writer->state->lock);
	struct identity *queued = &submission.build->identity;
	const struct identity *offered = &submission.facts->identity;

	/* A later file may now skip these parts, because the queue stores it after this one. */
	for (size_t part = 0; part < PART_COUNT; part++) {
		if (has_better_part(offered, queued, part)) {
			queued->ranks[part] = offered->ranks[part];
			queued->versions[part] = offered->versions[part];
		}
	}
	vec_push(&writer->queue, submission);
	writer->weight += MAX(submission.weight, MIN_WEIGHT);

	while (writer->is_storing && writer->weight >= QUEUE_WEIGHT)
		pthread_cond_wait(&writer->stored, &writer->state->lock);
	while (!writer->is_storing && writer->weight >= BATCH_WEIGHT)
		store_queue(writer);
}

void writer_flush(struct writer *writer)
{
	HOLD(&writer->state->lock);

	store_queue(writer);
}
