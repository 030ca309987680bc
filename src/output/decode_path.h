/* Folds the events of %path's probes into one line for each completed call. */
#pragma once

#include "output/decode_event.h"

/* Start with { 0 }. It keeps a bounded number of calls that have not returned. */
struct path_folder {
	struct open_calls *buckets; /* by task */
	struct map routes;
	struct arena arena;
};

void path_folder_free(struct path_folder *folder);

/* Takes an event whose site has a `path`. True if it ended a call, whose line it then appends. */
bool fold_path_event(struct path_folder *folder, const struct decoded_event *event, bool json,
                     struct buffer *out);
/* The kernel lost events, which any call that has not returned may lack. */
void path_folder_lose_events(struct path_folder *folder);
