/* Why a kernel refuses a definition. */
#pragma once

enum refusal {
	ACCEPTED,
	REFUSAL_COUNT
};

/* The stable code that JSON and the manual give: "init-code". */
const char *refusal_code(enum refusal refusal);
/* Words that a user can act on: "in .init.text, freed after boot". */
const char *refusal_text(enum refusal refusal);
